//! Actions that run a closure or another tree.

use std::collections::BTreeMap;

use bt_core::prelude::*;

/// Calls a closure that the game registered as an action.
///
/// Succeeds, fails or runs as the closure does.
#[node_executor(action, manual, category = "Action", flow = Named)]
pub struct ExecuteAction {
    /// The name under which the action was registered.
    action_name: Text,
}

/// Runs another tree. Each SubTree node has its own node states, such as cooldowns and run limits.
///
/// Succeeds, fails or runs as the root of that tree does.
#[node_executor(action, manual, display_name = "SubTree", category = "Action", flow = SubTree)]
pub struct SubTree {
    /// The tree's `name`, or the path of its file under the library's folder. Bind it for a dynamic
    /// subtree, which is chosen each time this node starts.
    tree_asset_id: Bind<Text>,
    /// Whether the subtree shares its parent tree's variables. If not, its variables are private to
    /// this node.
    #[config(default = true)]
    share_blackboard: bool,
    /// Maps variables of the subtree to variables of the parent tree, as `{ "inner": "outer" }`.
    #[config(default)]
    remap: BTreeMap<String, Text>,
    /// Values for variables of the subtree. These variables are private to this node, and are set
    /// each time it starts. For an `in` parameter, the value can be `{ "expr": "…" }`.
    #[config(default)]
    args: BTreeMap<String, Value>,
}
