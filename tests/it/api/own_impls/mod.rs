//! An enum with data keeps the conversions that a program wrote for it under the first release.

mod elsewhere;

use bt_core::prelude::*;
use bt_core::{FromValue, ValueType};

#[node_data]
#[derive(Debug, PartialEq)]
enum Handwritten {
    Hold,
    Wait(f64),
}

impl From<Handwritten> for Value {
    fn from(order: Handwritten) -> Value {
        if let Handwritten::Wait(seconds) = order { seconds.into() } else { 0.into() }
    }
}

impl FromValue for Handwritten {
    const TYPE: ValueType = ValueType::Number;

    fn from_value(value: &Value) -> Option<Self> {
        let seconds: f64 = value.to()?;
        Some(if seconds > 0.0 { Handwritten::Wait(seconds) } else { Handwritten::Hold })
    }
}

#[node_data]
enum Derived {
    Wait(f64),
}

/// Its conversion is in another file.
#[node_data]
enum Apart {
    Wait(f64),
}

#[test]
fn the_macro_writes_conversions_only_for_an_enum_without_its_own() {
    assert_eq!(Value::from(Handwritten::Wait(2.0)), Value::from(2));
    assert_eq!(Value::from(0).to(), Some(Handwritten::Hold));
    assert_eq!(Value::from(Apart::Wait(2.0)), Value::from(2));
    assert_eq!(Value::from(elsewhere::Derived), Value::NULL);
    assert_eq!(Value::from(Derived::Wait(2.0)), Value::map([("wait", Value::from(2))]));
}
