//! Actions that write variables.

use bt_core::prelude::*;
use bt_core::{Diagnostic, ValueType};

/// Sets a blackboard variable to a value.
///
/// Succeeds immediately. Writing a value of the wrong type, or to a readonly variable, is a fault.
#[node_executor(action, manual, category = "Blackboard")]
pub struct SetBlackboardValue {
    /// The variable to set.
    key: Out,
    /// The value to write.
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

/// Unsets a blackboard variable.
///
/// Succeeds immediately. Unsetting a readonly variable is a fault.
#[node_executor(action, manual, category = "Blackboard")]
pub fn clear_blackboard_value(
    ctx: &mut Context,
    /// The variable to unset.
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

/// Adds to, subtracts from, multiplies, divides or sets a number on the blackboard.
///
/// Succeeds immediately. It is a fault if the variable is readonly or not a number, or the result
/// is not finite.
#[node_executor(action, manual, category = "Blackboard")]
pub struct ModifyBlackboardValue {
    /// The variable to change. If it is unset or null, it counts as 0.
    key: Out,
    /// The operation to apply.
    #[config(default)]
    operation: Operation,
    /// The operand, such as the amount to add.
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

/// Warns of a write of the wrong type. The rules make it a fault at run time, so the tree still
/// loads.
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
