use bt_core::prelude::*;

use crate::comparing::prepare_literal;

/// Compares a blackboard variable with a value.
///
/// Succeeds if the comparison is true, and fails otherwise.
#[node_executor(condition, manual, category = "Blackboard", pure)]
pub struct BlackboardCompare {
    /// The variable to compare. If it is unset, it counts as null.
    key: Key,
    /// The comparison to make.
    #[config(default)]
    operator: Comparison,
    /// The value to compare it with.
    #[config(default)]
    compare_value: Bind<Value>,
}

impl Condition for BlackboardCompare {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        ctx.compare(self.key, self.operator, &self.compare_value)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.check_options("key", "compareValue");
        prepare_literal(loader, self.key, "compareValue", &mut self.compare_value);
        loader.answers_by_comparing(self.key, self.operator, &self.compare_value);
    }
}

/// Checks whether a blackboard variable is set.
///
/// Succeeds if it is set and, with `checkNull`, not null. Fails otherwise.
#[node_executor(condition, manual, category = "Blackboard", pure)]
pub fn blackboard_exists(
    ctx: &Context,
    /// The variable to check.
    key: Key,
    /// Treat null as not set.
    #[config(default = true)]
    check_null: bool,
) -> NodeResult<bool> {
    Ok(ctx.get(key)?.is_some_and(|value| !(check_null && value.is_null())))
}
