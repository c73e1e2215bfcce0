/// What a restore does about a running node that it drops without a halt.
/// [`NodeExecutor::missed_halt`](crate::NodeExecutor::missed_halt) declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissedHalt {
    /// Reports this text, which says what is left undone and what to do about it.
    Report(&'static str),
    /// Subtracts the 1 that each run adds to the variable of
    /// [`Loader::match_by_variable`](crate::Loader::match_by_variable), if that was saved with the agent.
    Decrement,
}
