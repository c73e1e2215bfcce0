use bt_core::prelude::*;

/// Runs its children in order until one fails.
///
/// Succeeds when every child has succeeded. Fails as soon as one fails. Runs while a child runs,
/// and resumes at that child in the next tick.
#[node_executor(composite, manual, category = "Composite", flow = Sequence)]
pub struct Sequence;

/// Tries its children in order until one succeeds.
///
/// Succeeds as soon as a child succeeds. Fails when every child has failed. Runs while a child
/// runs, and resumes at that child in the next tick.
#[node_executor(composite, manual, category = "Composite", flow = Selector)]
pub struct Selector;
