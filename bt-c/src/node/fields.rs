//! The fields of one node of a tree, read by their metadata.

use bt_core::meta::{FieldMeta, FieldType, OptionMeta};
use bt_core::names::{self, quote};
use bt_core::{
    Bind, Context, Entity, Expression, Field, FromValue, Key, List, Loader, NodeError, NodeResult,
    Out, Text, Value, ValueType, Vec2, Vec3,
};

use super::numbers::NumberField;
use crate::error::{Error, Result};
use crate::value::{Arena, BT_NULL, bt_value};

type Evaluate = Box<dyn Fn(&Context) -> NodeResult<Value> + Send + Sync>;

enum Source {
    Literal(Value),
    Evaluated(Evaluate),
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    key: Key,
    holds: ValueType,
}

/// How a field serves `bt_get` or `bt_set`.
#[derive(Clone, Copy)]
enum Use<T> {
    Given(T),
    LeftOut,
    Never,
}

struct Evaluated {
    index: usize,
    evaluate: Evaluate,
    options: Box<[OptionMeta]>,
}

pub(super) struct Fields {
    /// What is known at load. Its text and lists are in `arena`.
    pub literals: Box<[bt_value]>,
    arena: Arena,
    evaluated: Box<[Evaluated]>,
    variables: Box<[Use<Variable>]>,
    outputs: Box<[Use<Out>]>,
    pub numbers: Box<[Option<NumberField>]>,
}

// SAFETY: the arena and what points into it are only read after the load.
unsafe impl Send for Fields {}
// SAFETY: as above.
unsafe impl Sync for Fields {}

fn without_optional(field_type: &FieldType) -> &FieldType {
    if let FieldType::Optional { item } = field_type { item } else { field_type }
}

fn reaches_variables(field_type: &FieldType) -> bool {
    matches!(field_type, FieldType::Variable { .. } | FieldType::Expression { .. })
        || has_variables_inside(field_type)
}

fn has_variables_inside(field_type: &FieldType) -> bool {
    match field_type {
        FieldType::List { item } | FieldType::Map { item } | FieldType::Optional { item } => {
            reaches_variables(item)
        }
        FieldType::Struct { fields } => fields.iter().any(|one| reaches_variables(&one.field_type)),
        FieldType::Tuple { items } => items.iter().any(reaches_variables),
        FieldType::Variants { variants } => {
            variants.iter().flat_map(|variant| &variant.data).any(reaches_variables)
        }
        _ => false,
    }
}

fn default_is_out_of_range(field: &FieldMeta) -> bool {
    field.default.as_ref().and_then(serde_json::Value::as_f64).is_some_and(|default| {
        field.min.is_some_and(|min| default < min) || field.max.is_some_and(|max| default > max)
    })
}

/// Returns what is wrong with a node type's fields.
pub(super) fn check(fields: &[FieldMeta]) -> Option<String> {
    let mut names = std::collections::HashSet::new();
    fields.iter().find_map(|field| {
        let field_type = without_optional(&field.field_type);
        let problem = if !names.insert(names::fold(&field.name)) {
            "is there twice"
        } else if has_variables_inside(field_type) {
            "has a variable or an expression inside it, where only a whole field can be one"
        } else if field.bindable && reaches_variables(field_type) {
            "is a variable or an expression, and cannot also be `bindable`"
        } else if !field.bindable && *field_type == FieldType::Object {
            "is an `object`, which no file can write, so it must be `bindable`"
        } else if default_is_out_of_range(field) {
            "has a default that is outside its `min` and `max`: change it, or make it required"
        } else {
            return None;
        };
        Some(format!("the field {} {problem}", quote(&field.name)))
    })
}

/// Evaluates `$body` with `$rust` as the Rust type of a `ValueType`, so that the core checks it.
macro_rules! with_type {
    ($value_type:expr, $rust:ident => $body:expr) => {
        with_type!($value_type, $rust => $body; Boolean: bool, Number: f64, String: Text,
            Vector2: Vec2, Vector3: Vec3, Entity: Entity, Array: List)
    };
    ($value_type:expr, $rust:ident => $body:expr; $($variant:ident: $type:ty),+) => {
        match $value_type {
            $(ValueType::$variant => { type $rust = $type; $body })+
            _ => { type $rust = Value; $body }
        }
    };
}

fn load_bind<T>(name: &str, loader: &mut Loader) -> Option<Source>
where
    T: Field + FromValue + Into<Value> + Clone + Send + Sync + 'static,
{
    let bind: Bind<T> = loader.field(name)?;
    Some(match bind.literal() {
        Some(literal) => Source::Literal(literal.clone().into()),
        None => Source::Evaluated(Box::new(move |context| context.value(&bind).map(T::into))),
    })
}

fn load_expression<T>(name: &str, loader: &mut Loader) -> Option<Source>
where
    T: FromValue + Into<Value> + 'static,
{
    Some(match loader.field::<Option<Expression<T>>>(name)? {
        Some(formula) => Source::Evaluated(Box::new(move |context| {
            Ok(context.evaluate(&formula)?.map_or(Value::NULL, T::into))
        })),
        None => Source::Literal(Value::NULL),
    })
}

fn load_value(field: &FieldMeta, loader: &mut Loader) -> Option<Source> {
    let (name, value_type) = (&field.name, field.field_type.value_type());
    let is_optional = matches!(field.field_type, FieldType::Optional { .. });
    match (without_optional(&field.field_type), is_optional) {
        (FieldType::Expression { gives }, _) => {
            with_type!(gives, T => load_expression::<T>(name, loader))
        }
        (FieldType::Integer, false) => load_bind::<i64>(name, loader),
        (FieldType::Integer, true) => load_bind::<Option<i64>>(name, loader),
        (_, false) => with_type!(value_type, T => load_bind::<T>(name, loader)),
        (_, true) => with_type!(value_type, T => load_bind::<Option<T>>(name, loader)),
    }
}

/// An option is given by its index, and in the spelling of the metadata.
fn convert(value: &Value, options: &[OptionMeta], arena: &mut Arena) -> NodeResult<bt_value> {
    let Some(text) = value.as_str().filter(|_| !options.is_empty()) else {
        return Ok(bt_value::of(Some(value), arena));
    };
    let spellings = options.iter().enumerate().flat_map(|(index, option)| {
        std::iter::once(&option.name).chain(&option.aliases).map(move |name| (&**name, index))
    });
    let index = names::find(text, spellings).ok_or_else(|| {
        let known: Vec<_> = options.iter().map(|option| &*option.name).collect();
        NodeError::new(format!("{} is none of the options {}", quote(text), known.join(", ")))
    })?;
    Ok(bt_value { option: index as i32, ..bt_value::of_text(&options[index].name, arena) })
}

impl Fields {
    /// Every field is loaded before any failure counts, so that all errors are reported.
    pub fn load(metas: &[FieldMeta], loader: &mut Loader) -> Option<Fields> {
        let count = metas.len();
        let mut fields = Fields {
            literals: vec![bt_value::UNSET; count].into(),
            arena: Arena::default(),
            evaluated: Box::default(),
            variables: vec![Use::Never; count].into(),
            outputs: vec![Use::Never; count].into(),
            numbers: vec![None; count].into(),
        };
        let mut evaluated = Vec::new();
        let load = |(index, meta)| fields.load_one(index, meta, loader, &mut evaluated);
        let loaded = metas.iter().enumerate().filter_map(load).count();
        fields.evaluated = evaluated.into();
        (loaded == count).then_some(fields)
    }

    fn load_one(
        &mut self,
        index: usize,
        meta: &FieldMeta,
        loader: &mut Loader,
        evaluated: &mut Vec<Evaluated>,
    ) -> Option<()> {
        let options = match *without_optional(&meta.field_type) {
            FieldType::Variable { holds, writes } => {
                let key: Option<Key> = loader.field(&meta.name)?;
                self.variables[index] =
                    key.map_or(Use::LeftOut, |key| Use::Given(Variable { key, holds }));
                let mut out: Option<Out> = None;
                if writes {
                    out = loader.field(&meta.name)?;
                    self.outputs[index] = out.map_or(Use::LeftOut, Use::Given);
                }
                match key {
                    None => self.literals[index].r#type = BT_NULL,
                    Some(key) if holds == ValueType::Number => {
                        let written = out.map(|out| NumberField::Written(out.cast()));
                        self.numbers[index] = written.or(Some(NumberField::Read(key.cast())));
                    }
                    Some(_) => {}
                }
                return Some(());
            }
            FieldType::Options { ref options } => &options[..],
            _ => &[],
        };
        match load_value(meta, loader)? {
            Source::Literal(value) => {
                self.literals[index] = convert(&value, options, &mut self.arena).ok()?
            }
            Source::Evaluated(evaluate) => {
                evaluated.push(Evaluated { index, evaluate, options: options.into() });
            }
        }
        Some(())
    }

    /// Returns whether the values are always `literals`.
    #[inline(always)]
    pub fn are_literal(&self) -> bool {
        self.evaluated.is_empty()
    }

    /// Returns the fields' values now. If `is_lenient`, one that has none is left unset.
    #[inline(never)]
    pub fn values(
        &self,
        context: &Context,
        arena: &mut Arena,
        is_lenient: bool,
    ) -> NodeResult<*const bt_value> {
        let values = arena.values(self.literals.len());
        // SAFETY: the arena has room for that many, and never moves what it holds.
        let slots = unsafe { std::slice::from_raw_parts_mut(values, self.literals.len()) };
        slots.copy_from_slice(&self.literals);
        for field in &self.evaluated {
            match (field.evaluate)(context).and_then(|value| convert(&value, &field.options, arena))
            {
                Ok(value) => slots[field.index] = value,
                Err(_) if is_lenient => {}
                Err(error) => return Err(error),
            }
        }
        Ok(values)
    }

    #[inline(always)]
    pub fn variable(&self, field: u32) -> Result<Option<&Variable>> {
        find(&self.variables, field, "name a variable")
    }

    #[inline(always)]
    pub fn output(&self, field: u32) -> Result<Option<Out>> {
        find(&self.outputs, field, "name a variable and have `writes`").map(Option::<&Out>::copied)
    }
}

#[inline(always)]
fn find<'f, T>(uses: &'f [Use<T>], field: u32, needed: &'static str) -> Result<Option<&'f T>> {
    #[cold]
    #[inline(never)]
    fn wrong_field(field: u32, needed: &str) -> Error {
        Error::argument(format!("the node has no field at index {field} that would {needed}"))
    }
    match uses.get(field as usize) {
        Some(Use::Given(given)) => Ok(Some(given)),
        Some(Use::LeftOut) => Ok(None),
        _ => Err(wrong_field(field, needed)),
    }
}

impl Variable {
    pub fn get(&self, context: &Context) -> NodeResult<Option<Value>> {
        fn get<T: FromValue + Into<Value>>(
            key: Key,
            context: &Context,
        ) -> NodeResult<Option<Value>> {
            Ok(context.get(key.cast::<T>())?.map(T::into))
        }
        with_type!(self.holds, T => get::<T>(self.key, context))
    }
}
