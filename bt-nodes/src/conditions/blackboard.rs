use bt_core::prelude::*;

use crate::comparing::prepare_literal;

/// Compares a variable with a value.
#[node_executor(condition, manual, category = "Blackboard", pure)]
pub struct BlackboardCompare {
    /// The variable. An unset one counts as null.
    key: Key,
    /// How to compare.
    #[config(default)]
    operator: Comparison,
    /// What to compare it with.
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

/// Is a variable set?
#[node_executor(condition, manual, category = "Blackboard", pure)]
pub fn blackboard_exists(
    ctx: &Context,
    /// The variable.
    key: Key,
    /// Count null as not set.
    #[config(default = true)]
    check_null: bool,
) -> NodeResult<bool> {
    Ok(ctx.get(key)?.is_some_and(|value| !(check_null && value.is_null())))
}
