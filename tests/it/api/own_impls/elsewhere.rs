use bt_core::Value;

use super::Apart;

impl From<Apart> for Value {
    fn from(Apart::Wait(seconds): Apart) -> Value {
        seconds.into()
    }
}

/// It only shares its name with the enum.
pub struct Derived;

impl From<Derived> for Value {
    fn from(_: Derived) -> Value {
        Value::NULL
    }
}
