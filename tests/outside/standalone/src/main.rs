//! With bt-core and bt-nodes alone, a game defines a node, runs it, and exports its schema.
#![forbid(unsafe_code)]
#![deny(warnings)]

use bt_core::prelude::*;

#[node_data]
#[derive(Copy, PartialEq)]
enum Gait {
    Walk,
    FullGallop,
}

#[node_data]
struct Ridden {
    metres: f64,
}

/// Rides for twenty metres.
#[node_executor(action)]
fn ride(
    ctx: &Context,
    #[config(default, bind)] gait: Gait,
    #[state] ridden: &mut Ridden,
) -> Status {
    ridden.metres += ctx.dt() * if gait == Gait::FullGallop { 10.0 } else { 1.0 };
    if ridden.metres < 20.0 { Status::Running } else { Status::Success }
}

fn main() -> Result<(), bt_core::Diagnostics> {
    let mut library = bt_nodes::library();
    let tree = library
        .load_str(r#"{ "root": { "type": "Ride", "config": { "gait": "fullGallop" } } }"#)?;
    let mut agent = Agent::new(&tree);
    assert_eq!((agent.run_to_end(1.0, 100, &mut ()), agent.time()), (Status::Success, 2.0));

    let schema = bt_core::export::json_schema(library.registry().nodes()).to_string();
    for part in ["\"Ride\"", "\"fullGallop\"", "Rides for twenty metres."] {
        assert!(schema.contains(part), "the schema lacks {part}");
    }
    println!("standalone: defined, ran and exported a node");
    Ok(())
}
