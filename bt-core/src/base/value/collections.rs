//! Conversions between [`Value`] and arrays, tuples and maps.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{FromValue, List, Repr, Text, Value, ValueType};

/// Returns the items of a list, or the axes of a vector.
fn items(value: &Value) -> Option<List> {
    match &value.0 {
        Repr::List(list) => Some(list.clone()),
        Repr::Vec2(vector) => Some(List::from_iter(<[f64; 2]>::from(*vector))),
        Repr::Vec3(vector) => Some(List::from_iter(<[f64; 3]>::from(*vector))),
        _ => None,
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    const TYPE: ValueType = ValueType::Array;

    fn from_value(value: &Value) -> Option<Self> {
        let items: Option<Vec<T>> = items(value)?.iter().map(T::from_value).collect();
        items?.try_into().ok()
    }
}

/// Calls a macro for each length of tuple, with a type and a name for each item.
macro_rules! for_each_tuple {
    ($macro:ident) => {
        $macro!(A a);
        $macro!(A a, B b);
        $macro!(A a, B b, C c);
        $macro!(A a, B b, C c, D d);
        $macro!(A a, B b, C c, D d, E e);
        $macro!(A a, B b, C c, D d, E e, F f);
    };
}

pub(crate) use for_each_tuple;

macro_rules! tuple {
    ($($type:ident $item:ident),+) => {
        impl<$($type: Into<Value>),+> From<($($type,)+)> for Value {
            fn from(($($item,)+): ($($type,)+)) -> Self {
                Value::from_iter([$(Into::<Value>::into($item)),+])
            }
        }

        impl<$($type: FromValue),+> FromValue for ($($type,)+) {
            const TYPE: ValueType = ValueType::Array;

            fn from_value(value: &Value) -> Option<Self> {
                let [$($item),+] = &*items(value)? else { return None };
                Some(($($item.to::<$type>()?,)+))
            }
        }
    };
}

for_each_tuple!(tuple);

/// A type that can be the key of a map, because it always converts to a string.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a map in a file or a variable",
    note = "a key is a `String`, a `Text`, or a `#[node_data]` enum whose variants have no data"
)]
pub trait MapKey: FromValue + Into<Value> {}

impl MapKey for String {}
impl MapKey for Text {}

fn to_object(entries: impl IntoIterator<Item = (impl MapKey, impl Into<Value>)>) -> Value {
    let name = |key: Value| key.to::<Text>().unwrap_or_default();
    Value::map(entries.into_iter().map(|(key, item)| (name(key.into()), item.into())))
}

fn from_object<K: MapKey, T: FromValue, M: FromIterator<(K, T)>>(value: &Value) -> Option<M> {
    let entry = |(key, item): (Text, Value)| Some((Value::from(key).to()?, item.to()?));
    value.members()?.into_iter().map(entry).collect()
}

impl<K: MapKey, T: Into<Value>> From<BTreeMap<K, T>> for Value {
    fn from(map: BTreeMap<K, T>) -> Self {
        to_object(map)
    }
}

impl<K: MapKey, T: Into<Value>, S> From<HashMap<K, T, S>> for Value {
    fn from(map: HashMap<K, T, S>) -> Self {
        to_object(map)
    }
}

impl<K: MapKey + Ord, T: FromValue> FromValue for BTreeMap<K, T> {
    const TYPE: ValueType = ValueType::Object;

    fn from_value(value: &Value) -> Option<Self> {
        from_object(value)
    }
}

impl<K: MapKey + Eq + Hash, T: FromValue, S: BuildHasher + Default> FromValue for HashMap<K, T, S> {
    const TYPE: ValueType = ValueType::Object;

    fn from_value(value: &Value) -> Option<Self> {
        from_object(value)
    }
}
