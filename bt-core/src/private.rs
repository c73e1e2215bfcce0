//! Support code for the macros' output. None of it is public API.

use std::any::TypeId;
use std::time::Duration;

pub use inventory;
pub use serde;
use serde::Serialize;

use crate::base::names;
use crate::base::value::Repr;
pub use crate::base::value::{MapKey, Shape, Spellings};
use crate::format::meta::{FieldMeta, NodeMeta, PluginMeta};
use crate::node::SettingKind;
pub use crate::node::parameters::{
    Lender, Need, NotClone, Parameter, Plan, Probe, Reach, Source, read, read_optional, share_host,
};
pub use crate::node::registry::Registration;
pub use crate::node::{Deferred, GenericNode, TaskState};
use crate::{Field, FromValue, NodeDefinition, NodeError, NodeResult, Setting, Status, Value};

/// Records the Rust type `T` and the crate that a definition comes from.
#[track_caller]
pub fn defined_by<T: 'static>(
    definition: NodeDefinition,
    name: &str,
    version: &str,
) -> NodeDefinition {
    NodeDefinition {
        rust_type: Some(TypeId::of::<T>()),
        location: std::panic::Location::caller(),
        ..definition.in_plugin(&PluginMeta::new(name, version))
    }
}

/// The type of [`GenericNode::definition`].
pub type Define = fn(fn(&mut NodeMeta)) -> NodeDefinition;

/// Returns a generic node's `definition`, and fails to compile if its type arguments are invalid.
pub const fn checked<N: GenericNode>() -> Define {
    let () = N::CHECKS;
    N::definition
}

/// Returns the metadata of a field of type `T`.
pub fn field<T: Field>(name: &str, min: Option<f64>, max: Option<f64>) -> FieldMeta {
    // The bounds of a wide type would only clutter an editor.
    let narrow = |bound: f64| (bound.abs() <= u16::MAX.into()).then_some(bound);
    let mut field = FieldMeta::new(name, T::field_type());
    field.min = min.or(T::RANGE.and_then(|(low, _)| narrow(low)));
    field.max = max.or(T::RANGE.and_then(|(_, high)| narrow(high)));
    field.bindable = T::BINDS;
    field.variable_options = T::VARIABLE_OPTIONS.iter().map(|(name, _)| (*name).into()).collect();
    field
}

/// Inserts a node's own fields before those that every node of its kind has.
pub fn add_fields(meta: &mut NodeMeta, fields: Vec<FieldMeta>) {
    meta.fields.splice(0..0, fields);
}

/// An integer literal in `default = …`, which is accepted for any numeric type.
#[derive(Debug)]
pub struct Whole(pub i128);

/// A type that is accepted as the default of a field whose literals are `T`s.
#[diagnostic::on_unimplemented(
    message = "this default is not a `{T}`",
    label = "the field needs a `{T}`"
)]
pub trait DefaultOf<T> {
    /// Converts the default to the JSON that a file would contain.
    fn into_json(self) -> serde_json::Value;
}

impl<T: Serialize> DefaultOf<T> for T {
    fn into_json(self) -> serde_json::Value {
        // Going through text keeps an `f32` of 0.1 as 0.1. Going through `Value` turns 1.0 into 1.
        let json = serde_json::to_string(&self)
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text));
        Value::from(json.unwrap_or_default()).to_serde()
    }
}

macro_rules! defaults {
    ($($written:ty => $($literal:ty),+: |$default:ident| $value:expr;)+) => {$(
        defaults!(@each $written, $default, $value, $($literal),+);
    )+};
    (@each $written:ty, $default:ident, $value:expr, $($literal:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl DefaultOf<$literal> for $written {
            fn into_json(self) -> serde_json::Value {
                let $default = self;
                Value::from($value).to_serde()
            }
        }
    )+};
}

defaults! {
    Whole => i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64, Duration, Value: |whole| whole.0 as f64;
    f64 => f32, Duration, Value: |number| number;
    bool => Value: |flag| flag;
    &str => String, Value: |text| text;
}

/// Returns the JSON for `default = …`.
pub fn default_of<T: Field>(default: impl DefaultOf<T::Literal>) -> serde_json::Value {
    T::field_type().conform(default.into_json())
}

/// Returns the JSON for a `default` without a value.
pub fn usual_default<T: Field<Literal: Default + Serialize>>() -> serde_json::Value {
    T::field_type().conform(T::Literal::default().into_json())
}

/// A named constant, as written in `default = …`.
#[derive(Debug)]
pub struct Constant<T>(pub T);

macro_rules! constants {
    ($($number:ty),+) => {$(
        impl Constant<$number> {
            /// Converts the constant to an `f64`.
            pub const fn to_f64(self) -> f64 {
                self.0 as f64
            }
        }
    )+};
}

constants!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);

impl Constant<Duration> {
    /// Returns the duration in seconds.
    pub const fn to_f64(self) -> f64 {
        self.0.as_secs_f64()
    }
}

/// Returns whether `number` is within a numeric type's range.
pub const fn holds(range: Option<(f64, f64)>, number: f64) -> bool {
    match range {
        Some((low, high)) => low <= number && number <= high,
        None => true,
    }
}

/// Returns whether a struct can be read from `value`.
pub fn has_members(value: &Value) -> bool {
    matches!(value.0, Repr::Map(_) | Repr::Vec2(_) | Repr::Vec3(_))
}

/// Reads one member of a struct from a variable's value.
pub fn member<T: FromValue>(
    value: &Value,
    name: &str,
    default: impl FnOnce() -> Option<serde_json::Value>,
) -> Option<T> {
    value.member(name).or_else(|| default().map(Value::from)).unwrap_or_default().to()
}

/// Returns the index of the enum option that a string value names.
pub fn option(value: &Value, spellings: &[(&str, usize)]) -> Option<usize> {
    names::find(value.as_str()?, spellings.iter().copied())
}

/// Returns the index and data of the enum variant in a variable's value.
pub fn variant(value: &Value, spellings: Spellings) -> Option<(usize, Option<&Value>)> {
    let Repr::Map(members) = &value.0 else { return Some((option(value, spellings)?, None)) };
    let [(name, data)] = &**members else { return None };
    Some((names::find(name, spellings.iter().copied())?, Some(data)))
}

/// Returns the index and data of the enum variant in a file's setting.
pub fn variant_in_file(
    setting: &Setting,
    spellings: Spellings,
) -> Option<(usize, Option<&Setting>)> {
    if let SettingKind::Value(name) = &setting.kind {
        return Some((option(name, spellings)?, None));
    }
    let [(name, data)] = setting.members() else { return None };
    Some((names::find(name, spellings.iter().copied())?, Some(data)))
}

/// Checks a function's state type, so that an unsuitable type causes one error and not one for each
/// missing trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a node's state",
    note = "put `#[node_data]` on it, or wrap it in `Transient`"
)]
pub trait AsState {
    /// The type itself.
    type State: crate::NodeState;
}

#[diagnostic::do_not_recommend]
impl<T: crate::NodeState> AsState for T {
    type State = T;
}

/// A return type that is allowed for a node function.
#[diagnostic::on_unimplemented(
    message = "this kind of node cannot return `{Self}`",
    note = "a condition returns `bool`, a service `()`, and any other node `Status`; each also in a `NodeResult`",
    note = "an action that returns a Bevy component is marked `system`"
)]
pub trait Answer<T> {
    /// Converts the return value to the node's result.
    fn into_result(self) -> NodeResult<T>;
}

macro_rules! answers {
    ($($given:ty => $answer:ty: |$value:pat_param| $convert:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl Answer<$answer> for $given {
            #[inline]
            fn into_result(self) -> NodeResult<$answer> {
                let $value = self;
                Ok($convert)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<E: Into<NodeError>> Answer<$answer> for Result<$given, E> {
            #[inline]
            fn into_result(self) -> NodeResult<$answer> {
                self.map_err(Into::into).and_then(Answer::into_result)
            }
        }
    )+};
}

answers! {
    Status => Status: |status| status;
    bool => Status: |success| success.into();
    () => Status: |()| Status::Success;
    bool => bool: |holds| holds;
    () => (): |()| ();
}
