//! The decorators that have no code of their own.

use bt_core::prelude::*;

/// Gives its child's answer. A tree needs none.
#[node_executor(decorator, manual, category = "Decorator", flow = Pass)]
pub struct Root;

/// Swaps its child's success and failure.
#[node_executor(decorator, manual, category = "Decorator", flow = Invert)]
pub struct Inverter;

/// Succeeds when its child finishes, however it does.
#[node_executor(decorator, manual, category = "Decorator", flow = Succeed)]
pub struct AlwaysSucceed;

/// Fails when its child finishes, however it does.
#[node_executor(decorator, manual, category = "Decorator", flow = Fail)]
pub struct AlwaysFail;

/// Runs the game's service of this name while its child runs.
#[node_executor(decorator, manual, name = "Service", category = "Decorator", flow = Named)]
pub struct NamedService {
    /// The service.
    service_name: Text,
    /// Seconds between the service's ticks. Unless it is 0, there is no tick on start.
    #[config(default = 0, min = 0)]
    tick_interval: Bind<f64>,
}
