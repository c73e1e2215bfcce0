use bt_core::prelude::*;

/// Evaluates an expression.
///
/// Succeeds if the result is true, and fails if it is false or null.
#[node_executor(condition, manual, category = "Condition", pure)]
pub struct Check {
    /// An expression over blackboard variables, such as `distance(position, threat) < 5`.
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
