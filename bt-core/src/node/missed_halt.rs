/// What a restore does when it drops a running node without halting it.
///
/// A node type declares this with [`NodeExecutor::missed_halt`](crate::NodeExecutor::missed_halt).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissedHalt {
    /// Reports this text, which should say what was left undone and how to fix it.
    Report(&'static str),
    /// Subtracts 1 from the variable passed to
    /// [`Loader::match_by_variable`](crate::Loader::match_by_variable), if that variable was saved
    /// with the agent. This is for a node that adds 1 while it runs.
    Decrement,
}
