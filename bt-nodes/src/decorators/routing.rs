//! The decorators that have no code of their own.

use bt_core::prelude::*;

/// Marks the top of a tree. It is optional, and has no effect.
///
/// Succeeds, fails or runs as its child does.
#[node_executor(decorator, manual, category = "Decorator", flow = Pass)]
pub struct Root;

/// Inverts its child's result.
///
/// Succeeds when the child fails, and fails when the child succeeds. Runs while the child runs.
#[node_executor(decorator, manual, category = "Decorator", flow = Invert)]
pub struct Inverter;

/// Turns its child's failure into success.
///
/// Runs while the child runs, and succeeds when it finishes. It never fails.
#[node_executor(decorator, manual, category = "Decorator", flow = Succeed)]
pub struct AlwaysSucceed;

/// Turns its child's success into failure.
///
/// Runs while the child runs, and fails when it finishes. It never succeeds.
#[node_executor(decorator, manual, category = "Decorator", flow = Fail)]
pub struct AlwaysFail;

/// Runs one of the game's services, chosen by name, while its child runs.
///
/// Succeeds, fails or runs as its child does.
#[node_executor(decorator, manual, name = "Service", category = "Decorator", flow = Named)]
pub struct NamedService {
    /// The name of the service.
    service_name: Text,
    /// Seconds between the service's ticks. With 0 it ticks in every tick. Otherwise its first tick
    /// comes one interval after the start.
    #[config(default = 0, min = 0)]
    tick_interval: Bind<f64>,
}
