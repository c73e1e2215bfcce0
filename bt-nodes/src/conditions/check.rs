use bt_core::prelude::*;

/// Is an expression true?
#[node_executor(condition, manual, category = "Condition", pure)]
pub struct Check {
    /// A formula over variables, such as `distance(position, threat) < 5`. Null counts as false.
    expr: Expression<bool>,
}

impl Condition for Check {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        Ok(ctx.evaluate(&self.expr)?.unwrap_or(false))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.answers_by_evaluating(&self.expr);
    }
}
