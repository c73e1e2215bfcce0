//! Snapshots, copies and hashes.

mod random_runs;

use bt_core::Snapshot;

fn through_json(snapshot: &Snapshot) -> Snapshot {
    Snapshot::from_json(&snapshot.to_json()).unwrap()
}

fn through_postcard(snapshot: &Snapshot) -> Snapshot {
    postcard::from_bytes(&postcard::to_stdvec(snapshot).unwrap()).unwrap()
}
