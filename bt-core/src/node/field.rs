//! The Rust types that a node's config can have.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{Bind, BindKind, Key, Loader, Out, Setting, SettingKind};
use crate::base::value::{Shape, Spellings};
use crate::format::meta::{FieldType, OptionMeta};
use crate::{
    Comparison, Diagnostic, Entity, FromValue, List, LogLevel, Text, Value, ValueType, Vec2, Vec3,
};

/// A type that can be used as a node's config field. `#[node_data]` implements it for your own
/// types.
///
/// Implement it by hand to validate a value against game data at load time:
///
/// ```
/// use bt_core::{Diagnostic, Field, Loader, Setting, meta::FieldType};
///
/// struct Clips(Vec<String>);
/// struct Clip(usize);
///
/// impl Field for Clip {
///     type Literal = String;
///
///     fn field_type() -> FieldType {
///         FieldType::String
///     }
///
///     fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
///         let name = String::load(setting, loader)?;
///         let found = loader.resource::<Clips>().and_then(|clips| clips.0.iter().position(|c| *c == name));
///         if found.is_none() {
///             loader.report(setting.span(), Diagnostic::error("unknown-clip", format!("no clip is named {name}")));
///         }
///         found.map(Clip)
///     }
/// }
///
/// #[bt_core::node_executor(action)]
/// fn play_clip(ctx: &mut bt_core::Context, clip: &Clip) {
///     ctx.emit(clip.0);
/// }
///
/// let mut library = bt_nodes::library();
/// library.insert_resource(Clips(vec!["idle".into()]));
/// let text = r#"{ "root": { "type": "PlayClip", "config": { "clip": "dance" } } }"#;
/// assert!(library.load_str(text).unwrap_err().to_string().contains("no clip is named dance"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a config field",
    note = "put `#[node_data]` on your own struct or enum, wrap a serde type in `Serde`, or use `#[config(skip)]`",
    note = "a parameter from the game is marked `#[component]`, `#[resource]` or, for Bevy's `Query` and `Res`, `#[param]`, and only an `async fn` takes a `Task`",
    note = "`#[node_data]` adds no conversion to an enum whose crate already implements `Field`, `FromValue` or `From<…> for Value` for that name"
)]
pub trait Field: Sized {
    /// The type in which `#[config(default = …)]` is written.
    type Literal;

    /// The minimum and maximum, for a numeric type or a collection of one.
    const RANGE: Option<(f64, f64)> = None;

    /// Whether it is a [`Bind`].
    #[doc(hidden)]
    const BINDS: bool = false;

    /// Whether it is a list.
    #[doc(hidden)]
    const IS_LIST: bool = false;

    /// Whether it is or contains an [`Out`].
    #[doc(hidden)]
    const WRITES: bool = false;

    /// The options of the enum `T`, if it is or contains a [`Key<T>`] or an [`Out<T>`].
    #[doc(hidden)]
    const VARIABLE_OPTIONS: Spellings = &[];

    /// Returns the type that files must use for this field.
    fn field_type() -> FieldType;

    /// Builds the value from a validated setting. Returns `None` if an error has been reported.
    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self>;
}

pub(super) fn load_plain<T: FromValue>(setting: &Setting, loader: &mut Loader) -> Option<T> {
    let is_plain = !matches!(
        setting.kind,
        SettingKind::Bound(_) | SettingKind::Variable(_) | SettingKind::Expression(_)
    );
    setting.to_value().to().filter(|_| is_plain).or_else(|| loader.mismatch(setting))
}

macro_rules! plain {
    ($($rust:ty as $literal:ty => $field_type:expr $(, $constant:item)?;)+) => {$(
        impl Field for $rust {
            type Literal = $literal;
            $($constant)?
            fn field_type() -> FieldType {
                $field_type
            }
            fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
                load_plain(setting, loader)
            }
        }
    )+};
}

plain! {
    bool as bool => FieldType::Boolean;
    String as String => FieldType::String;
    Text as String => FieldType::String;
    Entity as Entity => FieldType::Entity;
    Vec2 as Vec2 => FieldType::Vector2;
    Vec3 as Vec3 => FieldType::Vector3;
    Value as Value => FieldType::Any;
    List as Vec<Value> => FieldType::List { item: Box::new(FieldType::Any) }, const IS_LIST: bool = true;;
    Comparison as Comparison => options(COMPARISONS);
    LogLevel as LogLevel => options(LOG_LEVELS);
}

macro_rules! numbers {
    ($field_type:ident: $($rust:ty),+) => {$(
        impl Field for $rust {
            type Literal = $rust;
            const RANGE: Option<(f64, f64)> = Some((<$rust>::MIN as f64, <$rust>::MAX as f64));
            fn field_type() -> FieldType {
                FieldType::$field_type
            }
            fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
                let number: f64 = load_plain(setting, loader)?;
                if !(<$rust>::MIN as f64..=<$rust>::MAX as f64).contains(&number) {
                    let message = format!("this field holds numbers from {:?} to {:?}", <$rust>::MIN, <$rust>::MAX);
                    loader.report(setting.span, Diagnostic::error("out-of-range", message));
                    return None;
                }
                Some(number as $rust)
            }
        }
    )+};
}

numbers!(Number: f32, f64);
numbers!(Integer: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// Files write a duration as a number of seconds.
impl Field for Duration {
    type Literal = Duration;
    const RANGE: Option<(f64, f64)> = Some((0.0, u64::MAX as f64));

    fn field_type() -> FieldType {
        FieldType::Number
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        let time = Duration::try_from_secs_f64(load_plain(setting, loader)?).ok();
        if time.is_none() {
            let message = "this field holds a time, from 0 up to 1.8e19 seconds";
            loader.report(setting.span, Diagnostic::error("out-of-range", message));
        }
        time
    }
}

type Options<T> = &'static [(&'static str, T, &'static str)];

const COMPARISONS: Options<Comparison> = &[
    ("equals", Comparison::Equals, "Equal by value. Different types are not equal."),
    ("notEquals", Comparison::NotEquals, "Not equal."),
    ("greaterThan", Comparison::GreaterThan, "Greater, of two numbers or two strings."),
    ("lessThan", Comparison::LessThan, "Less, of two numbers or two strings."),
    (
        "greaterOrEqual",
        Comparison::GreaterOrEqual,
        "Greater or equal, of two numbers or two strings.",
    ),
    ("lessOrEqual", Comparison::LessOrEqual, "Less or equal, of two numbers or two strings."),
];

const LOG_LEVELS: Options<LogLevel> = &[
    ("info", LogLevel::Info, "News."),
    ("warn", LogLevel::Warn, "Something looks wrong."),
    ("error", LogLevel::Error, "Something is wrong."),
];

fn options<T>(options: Options<T>) -> FieldType {
    FieldType::Options {
        options: options.iter().map(|(name, _, about)| OptionMeta::new(*name, *about)).collect(),
    }
}

macro_rules! from_option_name {
    ($($rust:ty => $options:ident),+) => {$(
        impl FromValue for $rust {
            const TYPE: ValueType = ValueType::String;
            fn from_value(value: &Value) -> Option<Self> {
                crate::base::names::find(value.as_str()?, $options.iter().map(|(name, option, _)| (*name, *option)))
            }
        }
    )+};
}

from_option_name!(Comparison => COMPARISONS, LogLevel => LOG_LEVELS);

impl<T: Field> Field for Option<T> {
    type Literal = T::Literal;
    const RANGE: Option<(f64, f64)> = T::RANGE;
    const IS_LIST: bool = T::IS_LIST;
    const WRITES: bool = T::WRITES;
    const VARIABLE_OPTIONS: Spellings = T::VARIABLE_OPTIONS;

    fn field_type() -> FieldType {
        FieldType::Optional { item: Box::new(T::field_type()) }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        match &setting.kind {
            SettingKind::Value(value) if value.is_null() => Some(None),
            _ => T::load(setting, loader).map(Some),
        }
    }
}

impl<T: Field> Field for Vec<T> {
    type Literal = Vec<T::Literal>;
    const RANGE: Option<(f64, f64)> = T::RANGE;
    const IS_LIST: bool = true;
    const WRITES: bool = T::WRITES;
    const VARIABLE_OPTIONS: Spellings = T::VARIABLE_OPTIONS;

    fn field_type() -> FieldType {
        FieldType::List { item: Box::new(T::field_type()) }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        if let SettingKind::Value(value) = &setting.kind
            && let Some(items) = value.as_list()
        {
            let item = |value: &Value| Setting {
                kind: SettingKind::Value(value.clone()),
                span: setting.span,
            };
            return items.iter().map(|value| T::load(&item(value), loader)).collect();
        }
        let SettingKind::List(items) = &setting.kind else { return loader.mismatch(setting) };
        // Load every item before failing, so that all errors are reported.
        let items: Vec<_> = items.iter().map(|item| T::load(item, loader)).collect();
        items.into_iter().collect()
    }
}

/// One of the game's own objects, for use as `Bind<Arc<T>>`.
impl<T: Any + Send + Sync> Field for Arc<T> {
    type Literal = std::convert::Infallible;

    fn field_type() -> FieldType {
        FieldType::Object
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        loader.mismatch(setting)
    }
}

impl<T: Field + FromValue> Field for Bind<T> {
    type Literal = T::Literal;
    const RANGE: Option<(f64, f64)> = T::RANGE;
    const BINDS: bool = true;
    const IS_LIST: bool = T::IS_LIST;

    fn field_type() -> FieldType {
        T::field_type()
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        let SettingKind::Bound(bound) = &setting.kind else {
            return T::load(setting, loader).map(Bind::from);
        };
        let fallback = match &bound.1 {
            Some(literal) => Some(T::load(literal, loader)?),
            None => None,
        };
        Some(Bind(BindKind::Bound(Box::new((bound.0.clone(), fallback)))))
    }
}

/// Returns whether a variable of the `declared` type can hold every `T`. An enum with data is a
/// string in some variants and an object in others.
fn has_room<T: FromValue>(declared: ValueType) -> bool {
    T::SHAPE != Shape::Variants || declared == ValueType::Any || declared == T::TYPE
}

fn report_no_room<T>(declared: ValueType, setting: &Setting, loader: &mut Loader) -> Option<T> {
    let declared = declared.with_article();
    let message = format!("this writes an enum with data, and the variable is {declared}");
    let help = r#"declare it with "type": "any", or with null as its value"#;
    loader.report(setting.span, Diagnostic::error("wrong-variable-type", message).with_help(help));
    None
}

macro_rules! variable {
    ($($name:ident writes $writes:literal),+) => {$(
        impl<T: FromValue> Field for $name<T> {
            type Literal = String;
            const WRITES: bool = $writes;
            const VARIABLE_OPTIONS: Spellings = T::SHAPE.options();

            fn field_type() -> FieldType {
                FieldType::Variable { holds: T::TYPE, writes: $writes }
            }

            fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
                match setting.kind {
                    SettingKind::Variable(variable) if $writes && !has_room::<T>(variable.value_type) => {
                        report_no_room(variable.value_type, setting, loader)
                    }
                    SettingKind::Variable(variable) => Some($name(variable, PhantomData)),
                    _ => loader.mismatch(setting),
                }
            }
        }
    )+};
}

variable!(Key writes false, Out writes true);

/// A config field of any type that implements `Deserialize` and schemars's `JsonSchema`.
///
/// Use it for a type from another crate. serde reads the value, and schemars describes it to
/// editors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Serde<T>(pub T);

impl<T> std::ops::Deref for Serde<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: DeserializeOwned + schemars::JsonSchema> Field for Serde<T> {
    type Literal = T;

    fn field_type() -> FieldType {
        let settings = schemars::generate::SchemaSettings::draft07().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        FieldType::Schema {
            schema: settings.into_generator().into_root_schema_for::<T>().to_value(),
        }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        let loaded = serde_json::from_value(setting.to_value().to_serde());
        loaded
            .map(Serde)
            .map_err(|error| {
                loader.report(setting.span, Diagnostic::error("wrong-type", error.to_string()))
            })
            .ok()
    }
}
