//! What differs between a process and a wasm module: streams, files and the size of the stack.

use bt_core::prelude::*;
use bt_core::{ManagerSnapshot, Snapshot};

pub use streams::{say, start};

#[cfg(not(target_family = "wasm"))]
mod streams {
    /// Returns all of the input.
    pub fn start() -> String {
        std::io::read_to_string(std::io::stdin()).unwrap()
    }

    pub fn say(line: &str) {
        println!("{line}");
    }
}

#[cfg(target_family = "wasm")]
mod streams {
    #[link(wasm_import_module = "streams")]
    unsafe extern "C" {
        /// -1 at the end of the input.
        safe fn read_byte() -> i32;
        safe fn write_byte(descriptor: u32, byte: u8);
    }

    /// Returns all of the input.
    pub fn start() -> String {
        std::panic::set_hook(Box::new(|panic| write_line(2, &panic.to_string())));
        String::from_utf8(std::iter::from_fn(|| read_byte().try_into().ok()).collect()).unwrap()
    }

    pub fn say(line: &str) {
        write_line(1, line);
    }

    fn write_line(descriptor: u32, line: &str) {
        line.bytes().chain([b'\n']).for_each(|byte| write_byte(descriptor, byte));
    }
}

pub fn assert_missing_files_are_errors(snapshot: &ManagerSnapshot) {
    let (mut library, file) = (bt_nodes::library(), "nowhere/file.json");
    let caller = r#"{ "root": { "type": "SubTree", "config": { "treeAssetId": "file.json" } } }"#;
    library.set_folder("nowhere");
    let errors = [
        library.load_file(file).unwrap_err().to_string(),
        library.load_all(file).unwrap_err().to_string(),
        library.load_str(caller).unwrap_err().to_string(),
        Globals::load_file(file).unwrap_err().to_string(),
        Snapshot::read_file(file).unwrap_err().to_string(),
        snapshot.write_file(file).unwrap_err().to_string(),
    ];
    for error in errors {
        assert!(error.contains("file.json"), "{error}");
    }
    assert!(library.reload().is_empty());
}

pub fn assert_the_deepest_tree_fits_the_stack() {
    let mut library = bt_nodes::library();
    let above = library.limits().node_depth - 1;
    let (opening, closing) = (r#"{ "type": "Timeout", "children": ["#, "] }");
    let root = [&opening.repeat(above), r#"{ "type": "Idle" }"#, &closing.repeat(above)].concat();
    let tree = library.load_str(&format!(r#"{{ "root": {root} }}"#)).unwrap();
    assert_eq!(Agent::new(&tree).run_to_end(0.4, 10, &mut ()), Status::Failure);
}
