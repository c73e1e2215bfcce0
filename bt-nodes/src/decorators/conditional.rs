use bt_core::prelude::*;

use crate::comparing::prepare_literal;

/// Runs its child only if a comparison of a blackboard variable with a value is true.
///
/// Fails if the comparison is false when it starts. Otherwise it succeeds, fails or runs as its
/// child does. With the `abortType` `self` or `both` it compares in every tick, and halts the child
/// and fails once the comparison is false.
#[node_executor(decorator, manual, category = "Decorator", decides, pure, observes = "both")]
pub struct Conditional {
    /// The variable to compare. If it is unset, it counts as null.
    blackboard_key: Key,
    /// The comparison to make.
    #[config(default)]
    operator: Comparison,
    /// The value to compare it with.
    #[config(default)]
    expected_value: Bind<Value>,
    #[config(skip)]
    aborts_self: bool,
}

impl NodeExecutor for Conditional {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        if (ctx.is_start() || self.aborts_self) && !self.allows(ctx, &())? {
            return Ok(Status::Failure);
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn allows(&self, ctx: &Context, _: &()) -> NodeResult<bool> {
        ctx.compare(self.blackboard_key, self.operator, &self.expected_value)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.check_options("blackboardKey", "expectedValue");
        prepare_literal(loader, self.blackboard_key, "expectedValue", &mut self.expected_value);
        loader.forwards_ticks();
        self.aborts_self = loader.abort_type().aborts_self();
    }
}
