use crate::Diagnostic;

/// How large a file or a tree may be. Past a limit, loading is refused with one diagnostic.
///
/// Reading, running and dropping a tree use stack in proportion to the two depths. The defaults
/// fit in 1 MB; a host that raises them gives its threads more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one file. 64 MiB by default.
    pub file_bytes: usize,
    /// Levels of nodes, with subtrees expanded. 128 by default.
    pub node_depth: usize,
    /// Nodes in one tree, with subtrees expanded. 250,000 by default.
    pub nodes: usize,
    /// Levels of lists and objects in one value. 64 by default.
    pub value_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { file_bytes: 64 << 20, node_depth: 128, nodes: 250_000, value_depth: 64 }
    }
}

impl Limits {
    /// Refuses the `count`-th node of a tree, on level `depth` counted from 1, if it is past a limit.
    pub(crate) fn check_nodes(&self, count: usize, depth: usize) -> Result<(), Diagnostic> {
        if depth > self.node_depth {
            let message =
                format!("the tree is deeper than the limit of {} levels", self.node_depth);
            Err(Diagnostic::error("too-deep", message)
                .with_help("flatten it, or raise `Limits::node_depth`"))
        } else if count > self.nodes {
            let message = format!("the tree has more than the limit of {} nodes", self.nodes);
            let help = "each use of a subtree counts in full: use fewer, or raise `Limits::nodes`";
            Err(Diagnostic::error("too-many-nodes", message).with_help(help))
        } else {
            Ok(())
        }
    }

    /// A node is an object in a list, and a few levels wrap the tree and each value.
    pub(crate) fn json_depth(&self) -> usize {
        self.node_depth.saturating_mul(2).saturating_add(self.value_depth).saturating_add(16)
    }

    /// Bounds the memory of a file that is dense with tiny values.
    pub(crate) fn json_values(&self) -> usize {
        self.nodes.saturating_mul(12).max(1_000_000)
    }
}
