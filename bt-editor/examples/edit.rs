//! The editor without a game: `cargo run -p bt-editor --example edit -- FOLDER [TREE]`.
//!
//! If the folder has a `globals.json` or a `game.manifest.json`, it loads the globals and the
//! game's nodes from them.

use std::path::Path;

use bt_core::diagnostic::Source;
use bt_core::{Diagnostics, Limits, export};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).unwrap_or_else(|| ".".into());
    let (mut library, globals) = (bt_nodes::library(), Path::new(&folder).join("globals.json"));
    if globals.exists() {
        library.set_globals(bt_core::Globals::load_file(globals)?);
    }
    let manifest = Path::new(&folder).join("game.manifest.json");
    if manifest.exists() {
        let (limits, mut problems) = (Limits::default(), Diagnostics::new());
        for node in
            export::read_manifest(&Source::read(&manifest, &limits)?, &limits, &mut problems)
        {
            library.registry_mut().replace(bt_nodes::mock::from_meta(node));
        }
        eprint!("{problems}");
    }
    let mut builder = bt_editor::Editor::builder(folder);
    if let Some(name) = std::env::args().nth(2) {
        builder = builder.first_tree(&name);
    }
    let editor = builder.start(&library)?;
    println!("The editor is at {}", editor.url());
    loop {
        std::thread::park();
    }
}
