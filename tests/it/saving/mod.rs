//! Snapshots, copies and hashes.

mod damage;
mod formats;
mod golden;
mod hashes;
mod lockstep;
mod managers;
mod panics;
mod random_runs;
mod states;

use serde::Serialize;
use serde::de::DeserializeOwned;

fn through_json<T: Serialize + DeserializeOwned>(snapshot: &T) -> T {
    serde_json::from_str(&serde_json::to_string(snapshot).unwrap()).unwrap()
}

fn through_postcard<T: Serialize + DeserializeOwned>(snapshot: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(snapshot).unwrap()).unwrap()
}
