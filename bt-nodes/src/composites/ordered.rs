use bt_core::prelude::*;

/// Runs its children in order until one fails. It resumes at the child that is running.
#[node_executor(composite, manual, category = "Composite", flow = Sequence)]
pub struct Sequence;

/// Tries its children in order until one succeeds. It resumes at the child that is running.
#[node_executor(composite, manual, category = "Composite", flow = Selector)]
pub struct Selector;
