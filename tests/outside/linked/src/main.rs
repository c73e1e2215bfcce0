//! Another crate's nodes register themselves, even where the optimiser sees the whole program.
#![forbid(unsafe_code)]
#![deny(warnings)]

use bt_core::prelude::*;
// Nothing else here names the crate, and a crate that nothing names is not linked.
use combat as _;

fn main() -> Result<(), bt_core::Diagnostics> {
    let mut library = bt_nodes::library();
    let tree = library.load_str(r#"{ "root": { "type": "DelayAction" } }"#)?;
    assert_eq!(Agent::new(&tree).run_to_end(0.5, 3, &mut ()), Status::Success);
    assert_eq!(library.registry_mut().remove_plugin("combat"), 5);
    println!("linked: found the five nodes of another crate");
    Ok(())
}
