//! The smallest tree: one Log, built in code and run to its end.

use bt_core::Diagnostics;
use bt_core::prelude::*;

fn main() -> Result<(), Diagnostics> {
    let greet = NodeSpec::new("Log").set("message", "Hello, {who}!");
    let tree = bt_nodes::library().load(Document::new(greet).variable("who", "world"))?;

    // `()` is a host with no world in it. It prints log lines to standard error.
    let status = Agent::new(&tree).run_to_end(1.0 / 60.0, 100, &mut ());
    println!("The tree ended in {status}.");
    Ok(())
}
