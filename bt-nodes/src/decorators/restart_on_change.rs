use bt_core::prelude::*;

/// Halts its child and starts it again whenever a blackboard variable changes.
///
/// Succeeds, fails or runs as its child does.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct RestartOnChange {
    /// The variable to watch.
    key: Key,
}

impl NodeExecutor for RestartOnChange {
    type State = Value;

    fn execute(&self, ctx: &mut Context, last: &mut Value) -> NodeResult {
        let now = ctx.get(self.key)?.unwrap_or_default();
        if now != *last {
            ctx.halt_child(0);
            *last = now;
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
