//! An editor and live debugger for behavior trees, in the browser.
//!
//! `bt edit FOLDER` opens it without a game. A game serves the same page with its own nodes in the
//! palette, and with one call a frame lets it watch, pause and hot-reload the agents. The page is
//! built into this crate, and is served on loopback only.
//!
//! ```no_run
//! use bt_core::prelude::*;
//! use bt_editor::Editor;
//!
//! let mut library = bt_nodes::library();
//! let tree = library.load_file("assets/ai/guard.bt.json")?;
//! let mut guards = [Agent::new(&tree), Agent::new(&tree)];
//!
//! let editor = Editor::start("assets/ai", &library)?;
//! println!("The editor is at {}", editor.url());
//!
//! loop {
//!     for guard in &mut guards {
//!         guard.tick(1.0 / 60.0, &mut ());
//!     }
//!     editor.sync(|agents| {
//!         for (number, guard) in guards.iter_mut().enumerate() {
//!             agents.agent(number, guard, &mut ());
//!         }
//!     });
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod draft;
mod editor;
mod folder;
mod game;
mod http;
mod nodes;
mod patch;
mod refusal;
mod run;
mod saving;
mod shelf;
mod spelling;
mod variables;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use editor::{Editor, EditorBuilder};
pub use game::Agents;

/// A panic in one request, or in the game, does not take the editor down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
