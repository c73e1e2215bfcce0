//! The built-in nodes of `bt`, and mocks and scenarios for testing trees.
//!
//! The nodes are written with the same macro and the same API as a game's own.
//!
//! ```
//! use bt_core::prelude::*;
//!
//! let tree = bt_nodes::library().load_str(r#"{
//!     "blackboard": { "steps": 0 },
//!     "root": { "type": "Repeater", "config": { "repeatCount": 3 }, "children": [
//!         { "type": "ModifyBlackboardValue", "config": { "key": "steps", "value": 1 } }
//!     ] }
//! }"#)?;
//!
//! let mut agent = Agent::new(&tree);
//! assert_eq!(agent.run_to_end(0.1, 100, &mut ()), Status::Success);
//! assert_eq!(agent.get("steps"), Some(3));
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```

mod actions;
mod comparing;
mod composites;
mod conditions;
mod decorators;
// Shared by `bt trace` and the editor, and not part of the stable API.
#[doc(hidden)]
pub mod halts;
pub mod mock;
pub mod scenario;
pub mod usage;

use bt_core::{Library, Plugin, Registry};

/// Creates a library with the built-in nodes and every `#[node_executor]` node in the program.
///
/// ```
/// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "Wait" } }"#)?;
/// assert_eq!(tree.nodes().len(), 1);
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
pub fn library() -> Library {
    let mut registry = registry();
    registry.discover();
    Library::new(registry)
}

/// Creates a registry with only the built-in nodes.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_plugin(&plugin()).expect("the built-ins have unique names");
    registry
}

/// Returns the built-in nodes as a plugin.
pub fn plugin() -> Plugin {
    let kinds = [composites::add, decorators::add, actions::add, conditions::add];
    kinds.iter().fold(bt_core::plugin![].built_in(), |plugin, add| add(plugin))
}
