//! The page's calls to the server. Each takes and returns JSON. They are not a public API.

mod editing;
mod files;
mod game;
mod project;
mod running;

use std::collections::BTreeMap;
use std::sync::Mutex;

use bt_core::json::Json;
use bt_core::{Globals, Library};
use hyper::StatusCode;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::backups::Backups;
use crate::catalog::{Catalog, Entry};
use crate::draft::Drafts;
use crate::game::{GameLink, Viewer};
use crate::globals;
use crate::http::Address;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::run::{Replay, Simulation, compile_condition, names_in};
use crate::saving::check_scenario;
use crate::store::Store;

pub(crate) struct Api {
    pub catalog: Catalog,
    pub link: Mutex<GameLink>,
    pub address: Address,
    store: Store,
    backups: Mutex<Backups>,
    /// Stays unchanged. Each call that compiles a tree works on a copy.
    library: Library,
    /// The game's, which replace those of `library`.
    pub globals: Mutex<Globals>,
    /// The tree that the page opens first.
    first: Option<Entry>,
    hot_reload: bool,
    viewer: Mutex<Viewer>,
    simulations: Mutex<BTreeMap<u64, Simulation>>,
    /// The trace file that is being opened.
    replay: Mutex<Replay>,
    /// Held from comparing a file's version until it is replaced.
    saving: Mutex<()>,
}

impl Api {
    pub fn new(
        catalog: Catalog,
        library: Library,
        first: Option<Entry>,
        hot_reload: bool,
        store: Store,
        address: Address,
    ) -> Api {
        Api {
            address,
            backups: Mutex::new(Backups::new(store.clone())),
            store,
            catalog,
            globals: Mutex::new(library.globals().clone()),
            library,
            first,
            hot_reload,
            link: Mutex::default(),
            viewer: Mutex::default(),
            simulations: Mutex::default(),
            replay: Mutex::default(),
            saving: Mutex::default(),
        }
    }

    /// Returns a copy of the library with the current files and the game's globals.
    fn game_library(&self) -> Library {
        let mut library = self.library.clone();
        library.set_globals(lock(&self.globals).clone());
        Drafts::overlay([], &self.catalog, &mut library);
        self.catalog.assets.update(&mut library, &self.catalog);
        library
    }

    /// Returns a copy of the library for drafts, with the globals that their file now declares.
    fn library(&self) -> Library {
        let mut library = self.library.clone();
        library.set_globals(lock(&self.globals).clone());
        if let Some(source) = self.catalog.globals_source() {
            library.set_globals(globals::read(&source, library.limits()).0);
        }
        library
    }

    pub fn call(&self, name: &str, body: &[u8]) -> Answer<String> {
        match name {
            "project" => write(self.project()),
            "hello" => write(self.hello()),
            "goodbye" => {
                lock(&self.backups).close_page(&read::<files::PageRequest>(body)?.page);
                write(())
            }
            "trees" => write(self.listing(read(body).unwrap_or_default())),
            "parse" => write(self.parse(read(body)?)?),
            "delete" => write(self.delete(read(body)?)?),
            "backup/put" => write(self.back_up(read(body)?)?),
            "backup/get" => write(lock(&self.backups).get(&read(body)?)),
            "open" => write(self.open(read(body)?)?),
            "check" => write(self.check(read(body)?)?),
            "rename" => write(self.rename(read(body)?, read(body)?)?),
            "uses" => write(self.uses(read(body)?)?),
            "save" => write(self.save(read(body)?, read(body)?)?),
            "simulation/start" => write(self.start(read(body)?, read(body)?)?),
            "simulation/step" => write(self.step(read(body)?, read(body)?)?),
            "simulation/set" => write(self.set(read(body)?, read(body)?)?),
            "simulation/force" => write(self.force(read(body)?, read(body)?)?),
            "simulation/send" => write(self.send(read(body)?, read(body)?)?),
            "simulation/save" => write(self.save_run(read(body)?, read(body)?, read(body)?)?),
            "scenario/check" => write(check_scenario(&self.catalog, &read(body)?)?),
            "trace" => write(self.trace(read(body)?)?),
            "game/poll" => write(lock(&self.viewer).poll(
                read(body)?,
                &self.link,
                &self.library,
                &self.catalog.folder,
            )?),
            "game/usage" => write(self.usage(read(body)?)),
            "game/send" => write(self.send_file(read(body)?)),
            "condition" => {
                let running::Condition { text } = read(body)?;
                compile_condition(&text)?;
                write(names_in(&text))
            }
            "game/order" => write(self.order(read(body)?)?),
            "game/leave" => {
                lock(&self.link).leave(&read::<files::PageRequest>(body)?.page);
                write(())
            }
            _ => Err(Refusal::with_status(StatusCode::NOT_FOUND, "There is no such call.")),
        }
    }
}

/// Deserializes the members of a request that `T` has, and ignores the rest.
fn read<T: DeserializeOwned>(body: &[u8]) -> Answer<T> {
    serde_json::from_slice(body)
        .map_err(|error| Refusal::new(format!("The request is malformed: {error}.")))
}

fn write(answer: impl Serialize) -> Answer<String> {
    serde_json::to_string(&answer)
        .map_err(|error| Refusal::with_status(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

/// Serializes JSON without reordering its keys.
pub(crate) fn in_order<S: Serializer>(json: &Json, serializer: S) -> Result<S::Ok, S::Error> {
    RawValue::from_string(json.to_string())
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}
