use crate::Diagnostic;

/// The maximum size of a file or a tree. Loading anything larger fails with a single error.
///
/// Reading, running and dropping a tree use stack space in proportion to the two depths. The
/// defaults fit in a 1 MB stack. If you raise them, give your threads a larger one.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
///
/// let mut library = Library::new(bt_nodes::registry());
/// library.limits_mut().nodes = 1;
/// let two_nodes = NodeSpec::new("Sequence").child(NodeSpec::new("Succeed"));
/// let problems = library.load(Document::new(two_nodes)).unwrap_err();
/// assert_eq!(problems.iter().next().unwrap().code(), "too-many-nodes");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The maximum size of one file in bytes. The default is 64 MiB.
    pub file_bytes: usize,
    /// The maximum depth of a tree, with subtrees expanded. The default is 128.
    pub node_depth: usize,
    /// The maximum number of nodes in one tree, with subtrees expanded. The default is 250,000.
    pub nodes: usize,
    /// The maximum nesting depth of lists and objects in one value. The default is 64.
    pub value_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 64 << 20, node_depth: 128, nodes: 250_000, value_depth: 64 }
    }
}

impl Limits {
    /// Checks the `count`-th node of a tree, at `depth` counted from 1, against the limits.
    pub(crate) fn check_nodes(&self, count: usize, depth: usize) -> Result<(), Diagnostic> {
        if depth > self.node_depth {
            let message =
                format!("the tree is deeper than the limit of {} levels", self.node_depth);
            Err(Diagnostic::error("too-deep", message)
                .with_help("flatten it, or raise `Limits::node_depth`"))
        } else if count > self.nodes {
            let message = format!("the tree has more than the limit of {} nodes", self.nodes);
            let help = "a subtree's nodes count each time it is used: use fewer subtrees, or raise `Limits::nodes`";
            Err(Diagnostic::error("too-many-nodes", message).with_help(help))
        } else {
            Ok(())
        }
    }

    /// Returns the maximum JSON depth. Each node is an object in an array, and a few more levels
    /// surround the tree and each value.
    pub(crate) fn json_depth(&self) -> usize {
        self.node_depth.saturating_mul(2).saturating_add(self.value_depth).saturating_add(16)
    }

    /// Returns the maximum number of JSON values, which bounds the memory for a file of many tiny
    /// values.
    pub(crate) fn json_values(&self) -> usize {
        self.nodes.saturating_mul(12).max(1_000_000)
    }
}
