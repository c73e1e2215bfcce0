use bt_core::prelude::*;

use crate::comparing::prepare_literal;

/// Runs its child only if a variable compares as stated. With abortType `self` it compares on every tick.
#[node_executor(decorator, manual, category = "Decorator", decides, pure, observes = "both")]
pub struct Conditional {
    /// The variable to compare. An unset one counts as null.
    blackboard_key: Key,
    /// How to compare.
    #[config(default)]
    operator: Comparison,
    /// What to compare it with.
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
