use bt_core::prelude::*;

/// Gives its child's answer, and gives a WeightedSelector or UtilitySelector directly above it a score.
#[node_executor(decorator, manual, category = "Decorator", decides, pure)]
pub struct Score {
    /// The score. A child with 0 or less is left out.
    #[config(default = 1)]
    value: Bind<f64>,
}

impl NodeExecutor for Score {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        ctx.value(&self.value)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
