//! The trait bounds on the impls that `#[node_data]` generates.

use std::marker::PhantomData;

use super::{Field, Loader, Setting};
use crate::base::value::Spellings;
use crate::format::meta::FieldType;
use crate::{FromValue, Value, ValueType};

/// A wrapper of `T` for use in bounds such as `for<'any> Deferred<'any, T>: Field`.
///
/// The compiler checks such a bound only where the impl is used. So the bound may be false, and two
/// types may contain each other, and each type can still be a node's state.
#[derive(Debug)]
pub struct Deferred<'any, T>(T, PhantomData<&'any ()>);

impl<T> Deferred<'_, T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Deferred(value, PhantomData)
    }

    /// Returns the value.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T: Field> Field for Deferred<'_, T> {
    type Literal = T::Literal;
    const RANGE: Option<(f64, f64)> = T::RANGE;
    const WRITES: bool = T::WRITES;
    const VARIABLE_OPTIONS: Spellings = T::VARIABLE_OPTIONS;

    fn field_type() -> FieldType {
        T::field_type()
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        T::load(setting, loader).map(Deferred::new)
    }
}

impl<T: FromValue> FromValue for Deferred<'_, T> {
    const TYPE: ValueType = T::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Deferred::new)
    }
}

impl<T: Into<Value>> From<Deferred<'_, T>> for Value {
    fn from(deferred: Deferred<'_, T>) -> Value {
        deferred.0.into()
    }
}
