use crate::base::value::Repr;
use crate::{Entity, Value};

/// A variable's storage: 16 bytes, where a [`Value`] takes 32.
#[derive(Clone, Debug, Default)]
pub(crate) enum Slot {
    #[default]
    Unset,
    Null,
    Bool(bool),
    Number(f64),
    Entity(Entity),
    /// The box is reused by every later write, so that a vector over a vector allocates nothing.
    Boxed(Box<Value>),
}

impl Slot {
    pub fn new(value: Option<Value>) -> Slot {
        let Some(value) = value else { return Slot::Unset };
        match value.0 {
            Repr::Null => Slot::Null,
            Repr::Bool(flag) => Slot::Bool(flag),
            Repr::Number(number) => Slot::Number(number),
            Repr::Entity(entity) => Slot::Entity(entity),
            _ => Slot::Boxed(Box::new(value)),
        }
    }

    /// Lends the value to `read`, without a clone.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(Option<&Value>) -> R) -> R {
        let small;
        let value = match self {
            Slot::Unset => None,
            Slot::Boxed(value) => Some(&**value),
            _ => {
                small = self.get();
                small.as_ref()
            }
        };
        read(value)
    }

    #[inline]
    pub fn get(&self) -> Option<Value> {
        Some(match self {
            Slot::Unset => return None,
            Slot::Null => Value::NULL,
            Slot::Bool(flag) => (*flag).into(),
            Slot::Number(number) => (*number).into(),
            Slot::Entity(entity) => (*entity).into(),
            Slot::Boxed(value) => (**value).clone(),
        })
    }

    /// Writes or unsets it, and says whether that changed it.
    pub fn set(&mut self, value: Option<Value>) -> bool {
        let changed = self.with(|old| differs(old, value.as_ref()));
        match (self, value) {
            (Slot::Boxed(boxed), Some(value)) => **boxed = value,
            (slot, value) => *slot = Slot::new(value),
        }
        changed
    }
}

/// An entity equals the number that a file writes for it, and yet a reader can tell them apart.
pub(super) fn differs(old: Option<&Value>, new: Option<&Value>) -> bool {
    old != new || old.map(Value::value_type) != new.map(Value::value_type)
}
