use std::fmt;

use crate::base::names::{printable, quote};

/// Something that a restore or a reload could not preserve exactly.
///
/// `Display` formats it as a log line. Nodes are identified by their paths.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The tree's nodes, config or variables have changed. Its nodes were matched by id and by
    /// position.
    #[non_exhaustive]
    TreeChanged {
        /// The tree's name.
        tree: String,
    },
    /// A running node was removed, or moved to where it cannot continue.
    #[non_exhaustive]
    NodeGone {
        /// The node, in the old tree.
        node: String,
    },
    /// A running node restarts in the next tick.
    #[non_exhaustive]
    NodeStartsAgain {
        /// The node.
        node: String,
        /// Why it restarts.
        reason: String,
    },
    /// A running node that declares [`missed_halt`](crate::NodeExecutor::missed_halt) was dropped
    /// without being halted.
    #[non_exhaustive]
    HaltMissed {
        /// The node, in the old tree.
        node: String,
        /// What was done instead of the halt, or what the game still needs to do.
        advice: String,
        /// The global or agent variable from which the game still needs to subtract 1, as for a
        /// token.
        counter: Option<String>,
    },
    /// A node has lost the state that it keeps between runs, such as a cooldown.
    #[non_exhaustive]
    StateLost {
        /// The node.
        node: String,
        /// Why it was lost.
        reason: String,
    },
    /// A variable's value could not be restored.
    #[non_exhaustive]
    VariableLost {
        /// Its name.
        name: String,
        /// Why it was lost.
        reason: String,
    },
    /// An event that was sent for the next tick was lost.
    #[non_exhaustive]
    EventLost {
        /// Its name.
        name: String,
        /// Why it was lost.
        reason: String,
    },
    /// The agent's own set of globals does not fit the new tree, so it uses the tree's.
    GlobalsReplaced,
    /// The code of a node's state panicked, and the effect was not limited to that node.
    #[non_exhaustive]
    Panicked {
        /// What panicked, the panic's message, and what happened to the agent.
        reason: String,
    },
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = match self {
            Change::TreeChanged { tree } => format!("the tree {} has changed", quote(tree)),
            Change::NodeGone { node } => format!("the running node {node} is gone"),
            Change::NodeStartsAgain { node, reason } => format!("{node} starts again: {reason}"),
            Change::HaltMissed { node, advice, .. } => {
                format!("{node} was dropped without a halt: {advice}")
            }
            Change::StateLost { node, reason } => format!("{node} has lost its state: {reason}"),
            Change::VariableLost { name, reason } => {
                format!("the variable {} has lost its value: {reason}", quote(name))
            }
            Change::EventLost { name, reason } => {
                format!("the event {} is lost: {reason}", quote(name))
            }
            Change::Panicked { reason } => reason.clone(),
            Change::GlobalsReplaced => {
                "the agent's globals do not fit the new tree, so it uses the tree's".into()
            }
        };
        f.write_str(&printable(&line, usize::MAX))
    }
}
