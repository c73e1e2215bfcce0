//! What BlackboardCompare and Conditional do with their literal at load.

use bt_core::prelude::*;
use bt_core::{Diagnostic, ValueType};

/// Reads a list as a vector where the variable is one, and warns of a literal that can never match.
pub fn prepare_literal(loader: &mut Loader, key: Key, field: &str, value: &mut Bind<Value>) {
    let (declared, Some(literal)) = (loader.declared_type(key), value.literal()) else { return };
    let as_vector = match declared {
        ValueType::Vector2 => literal.to::<Vec2>().map(Value::from),
        ValueType::Vector3 => literal.to::<Vec3>().map(Value::from),
        _ => None,
    };
    if let Some(vector) = as_vector {
        *value = vector.into();
    } else if !literal.value_type().can_fit(declared) {
        let message = format!(
            "this compares a variable of type {declared} with a value of type {}, and different types never match",
            literal.value_type()
        );
        let help = match literal.as_str() {
            Some(_) => {
                "remove the quotes or, if this is the name of a variable, move it to `bindings`"
            }
            None => "change the value, or the variable's declared type",
        };
        loader.report(
            loader.span_of(field),
            Diagnostic::warning("never-matches", message).with_help(help),
        );
    }
}
