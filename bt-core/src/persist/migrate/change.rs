use std::fmt;

use crate::base::names::{printable, quote};

/// One way in which a restore or a reload could not leave an agent exactly as it was.
///
/// `Display` gives a line for a log. A node is named by its path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The tree's nodes, config or variables are not those that it had. Its nodes were matched by id and by place.
    #[non_exhaustive]
    TreeChanged {
        /// The tree's name.
        tree: String,
    },
    /// A node that was running is gone, or has moved to where it cannot go on.
    #[non_exhaustive]
    NodeGone {
        /// The node, in the old tree.
        node: String,
    },
    /// A node that was running starts again in the next tick.
    #[non_exhaustive]
    NodeStartsAgain {
        /// The node.
        node: String,
        /// Why.
        reason: String,
    },
    /// A running node that [declares a lost end](crate::NodeExecutor::missed_halt) was dropped without a halt.
    #[non_exhaustive]
    HaltMissed {
        /// The node, in the old tree.
        node: String,
        /// What was done in place of its end, or what is left to do.
        advice: String,
        /// The global or the agent's variable from which the game has yet to subtract 1, as for a token.
        counter: Option<String>,
    },
    /// A node has lost what it keeps between runs, such as a cooldown.
    #[non_exhaustive]
    StateLost {
        /// The node.
        node: String,
        /// Why.
        reason: String,
    },
    /// A variable did not get its value back.
    #[non_exhaustive]
    VariableLost {
        /// Its name.
        name: String,
        /// Why.
        reason: String,
    },
    /// An event that was sent for the next tick is lost.
    #[non_exhaustive]
    EventLost {
        /// Its name.
        name: String,
        /// Why.
        reason: String,
    },
    /// The agent's own set of globals does not fit the new tree, so it uses the tree's.
    GlobalsReplaced,
    /// The code of a node's state panicked, where that could not be put down to one node.
    #[non_exhaustive]
    Panicked {
        /// What panicked, with its message, and what became of the agent.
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
