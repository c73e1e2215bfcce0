use bt_core::prelude::*;

/// Sets the score of its branch, for a parent that is a WeightedSelector or a UtilitySelector.
///
/// Succeeds, fails or runs as its child does.
#[node_executor(decorator, manual, category = "Decorator", decides, pure)]
pub struct Score {
    /// The score. The parent skips a branch that scores 0 or less.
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
