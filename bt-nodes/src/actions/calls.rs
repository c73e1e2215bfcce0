//! Actions that stand for something else.

use std::collections::BTreeMap;

use bt_core::prelude::*;

/// Calls the action that the game registered under this name.
#[node_executor(action, manual, category = "Action", flow = Named)]
pub struct ExecuteAction {
    /// The action.
    action_name: Text,
}

/// Stands for another tree. Each SubTree node has its own cooldowns and limits.
#[node_executor(action, manual, display_name = "SubTree", category = "Action", flow = SubTree)]
pub struct SubTree {
    /// The tree's `name`, or its file's path under the library's folder. Bound, it is picked at each start.
    tree_asset_id: Bind<Text>,
    /// Whether a name inside means the same variable as outside. If not, it is private to this node.
    #[config(default = true)]
    share_blackboard: bool,
    /// Names inside, each with the name outside that is the same variable.
    #[config(default)]
    remap: BTreeMap<String, Text>,
    /// Names inside, each with a value. Those are private to this node, and written at each start.
    /// For an `in` parameter the value can be `{ "expr": "…" }`.
    #[config(default)]
    args: BTreeMap<String, Value>,
}
