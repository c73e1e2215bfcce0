//! An editor and live debugger for behavior trees, in the browser.
//!
//! `bt edit FOLDER` opens it without a game. A game can serve the same page with its own nodes in
//! the palette, and one call per frame lets the page watch, pause and hot-reload its agents. The
//! page is embedded in this crate, and is served only on the loopback address.
//!
//! ```
//! use bt_core::prelude::*;
//! use bt_editor::Editor;
//!
//! let folder = tempfile::tempdir()?; // A game has a folder such as "assets/ai".
//! let file = folder.path().join("guard.bt.json");
//! std::fs::write(&file, r#"{ "root": { "type": "Wait", "config": { "duration": 5 } } }"#)?;
//!
//! let mut library = bt_nodes::library();
//! let tree = library.load_file(&file)?;
//! let mut guards = [Agent::new(&tree), Agent::new(&tree)];
//!
//! let editor = Editor::start(&folder, &library)?;
//! println!("The editor is at {}", editor.url());
//! assert!(editor.url().starts_with("http://127.0.0.1:"));
//!
//! for _frame in 0..60 {
//!     for guard in &mut guards {
//!         guard.tick(1.0 / 60.0, &mut ());
//!     }
//!     editor.sync(|agents| {
//!         for (number, guard) in guards.iter_mut().enumerate() {
//!             agents.offer(number, guard, &mut ());
//!         }
//!     });
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The address is for a browser. The routes below it are private to the page, and may change in
//! any release.

mod api;
mod assets;
mod backups;
mod catalog;
mod digest;
mod draft;
mod editor;
mod folder;
mod game;
mod globals;
mod http;
mod lock;
mod new_name;
mod nodes;
mod overlay;
mod problem;
mod refusal;
mod renaming;
mod run;
mod saving;
mod spelling;
mod store;
mod syntax;
mod variables;
mod writing;

pub use editor::{Editor, EditorBuilder};
pub use game::Agents;
