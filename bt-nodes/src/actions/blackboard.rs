//! Actions that write variables.

use bt_core::prelude::*;
use bt_core::{Diagnostic, ValueType};

/// Writes a variable.
#[node_executor(action, manual, category = "Blackboard")]
pub struct SetBlackboardValue {
    /// The variable.
    key: Out,
    /// What to write.
    #[config(default)]
    value: Bind<Value>,
}

impl NodeExecutor for SetBlackboardValue {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.set(self.key, ctx.value(&self.value)?)?;
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.check_options("key", "value");
        if let Some(literal) = self.value.literal() {
            warn_if_unfit(loader, self.key, literal.value_type());
        }
    }
}

/// Unsets a variable.
#[node_executor(action, manual, category = "Blackboard")]
pub fn clear_blackboard_value(
    ctx: &mut Context,
    /// The variable.
    key: Out,
) -> NodeResult<()> {
    ctx.unset(key)
}

#[node_data]
#[derive(Copy, PartialEq)]
pub enum Operation {
    /// Adds the value.
    Add,
    /// Subtracts the value.
    Subtract,
    /// Multiplies by the value.
    Multiply,
    /// Divides by the value. Dividing by 0 changes nothing.
    Divide,
    /// Replaces the number with the value.
    Set,
}

/// Does arithmetic on a number.
#[node_executor(action, manual, category = "Blackboard")]
pub struct ModifyBlackboardValue {
    /// The variable. Unset or null, it counts as 0.
    key: Out,
    /// What to do to it.
    #[config(default)]
    operation: Operation,
    /// What to do it with.
    #[config(default = 0)]
    value: Bind<f64>,
}

impl NodeExecutor for ModifyBlackboardValue {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let (key, value) = (self.key.cast::<f64>(), ctx.value(&self.value)?);
        let number = ctx.get(key)?.unwrap_or(0.0);
        let result = match self.operation {
            Operation::Add => number + value,
            Operation::Subtract => number - value,
            Operation::Multiply => number * value,
            Operation::Divide if value == 0.0 => number,
            Operation::Divide => number / value,
            Operation::Set => value,
        };
        ctx.set(key, result)?;
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        warn_if_unfit(loader, self.key, ValueType::Number);
    }
}

/// By the rules such a write is a fault when it happens, so the tree still loads.
pub fn warn_if_unfit(loader: &mut Loader, key: Out, written: ValueType) {
    let declared = loader.declared_type(key);
    if !written.can_fit(declared) {
        let message = format!(
            "this writes a value of type {written} to a variable of type {declared}, which will fail"
        );
        let warning = Diagnostic::warning("wrong-variable-type", message);
        loader.report(
            loader.span_of("key"),
            warning.with_help("change the value, or the variable's declared type"),
        );
    }
}
