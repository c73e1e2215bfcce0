use bt_core::prelude::*;

/// Is an expression true?
#[node_executor(condition, manual, category = "Condition", pure)]
pub fn check(
    ctx: &Context,
    /// A formula over variables, such as `distance(position, threat) < 5`. Null counts as false.
    expr: &Expression<bool>,
) -> NodeResult<bool> {
    Ok(ctx.evaluate(expr)?.unwrap_or(false))
}
