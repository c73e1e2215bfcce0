//! A node's reads and writes of variables, in every case that [`Context`] does not handle inline.
//!
//! These take only what fits in registers, so that the inline cases copy nothing.

use std::borrow::Cow;

use super::table::Place;
use super::{ELSEWHERE, Mask, READONLY, Word, WriteError};
use crate::base::names::{normalize, quote};
use crate::node::host::without_dead;
use crate::node::{Binding, BindingSource};
use crate::vm::agent_state::Flags;
use crate::vm::expr::Formula;
use crate::{Bind, Comparison, Context, FromValue, NodeError, NodeResult, Value, ValueType};

/// Returns the word of a constant, an unlisted variable, or an arg whose first field only reads it.
#[inline(never)]
pub(in crate::vm) fn word_elsewhere(ctx: &Context, word: u32) -> Word {
    let slot = word ^ ELSEWHERE;
    match ctx.view.program().variables.places.get(slot as usize) {
        Some(Place::Constant(word)) if !ctx.agent.flags.has(Flags::OVERRIDES) => *word,
        _ => word_of_value(ctx, slot),
    }
}

#[inline(never)]
fn word_of_value(ctx: &Context, slot: u32) -> Word {
    Word::standing_for(ctx.blackboard().read(slot).as_deref())
}

#[cold]
fn of_another_tree() -> NodeError {
    NodeError::new("the field belongs to another tree")
}

#[inline(never)]
pub(in crate::vm) fn get<T: FromValue>(ctx: &Context, word: u32) -> NodeResult<Option<T>> {
    let blackboard = ctx.blackboard();
    let slot = blackboard.table.slot_of(word);
    let Some(value) = blackboard.read(slot) else {
        return if slot < blackboard.table.len() { Ok(None) } else { Err(of_another_tree()) };
    };
    match value.to() {
        None if !T::SHAPE.is_nothing(&value) => Err(wrong_type::<T>(
            &format!("the variable {}", quote(blackboard.table.name(slot))),
            &value,
        )),
        read => Ok(read),
    }
}

#[inline(never)]
pub(in crate::vm) fn compare(
    ctx: &Context,
    slot: u32,
    operator: Comparison,
    to: &Bind<Value>,
) -> NodeResult<bool> {
    let holds = |right: &Value| {
        operator.holds(ctx.blackboard().read(slot).as_deref().unwrap_or(&Value::NULL), right)
    };
    to.literal().map_or_else(|| Ok(holds(&ctx.value(to)?)), |literal| Ok(holds(literal)))
}

#[inline(never)]
pub(in crate::vm) fn write(
    ctx: &mut Context,
    word: u32,
    write_mask: Mask,
    value: Option<Value>,
) -> NodeResult<()> {
    let slot = ctx.view.program().variables.slot_of(word);
    let info = ctx.view.program().variables.info(slot).ok_or_else(of_another_tree)?;
    if write_mask == READONLY {
        return Err(WriteError::new(&info.name, "is readonly").into());
    }
    // A number becomes an entity only here, and must be checked like any other.
    let value = value.map(|value| {
        info.declared_type.unwrap_or_default().admit(value).unwrap_or_else(|unfit| unfit)
    });
    let (value, node) = (value.map(|value| living(ctx, value)), ctx.node());
    Ok(ctx.blackboard_mut().write(slot, value, Some(node))?)
}

pub(in crate::vm) fn write_named(ctx: &mut Context, name: &str, value: Value) -> NodeResult<()> {
    let (value, node) = (living(ctx, value), ctx.node());
    let (table, scope) = (&ctx.view.program().variables, node.info().scope);
    if ctx.step.is_parallel && table.locate(scope, &normalize(name)).global.is_some() {
        let problem = "is a global, which in a parallel tick only an `Out` field can write";
        return Err(WriteError::new(name, problem).into());
    }
    Ok(ctx.blackboard_mut().write_named(scope, name, Some(value), Some(node))?)
}

fn living(ctx: &Context, value: Value) -> Value {
    without_dead(&value, ctx.host).unwrap_or(value)
}

/// `bound` is the binding and its fallback value.
#[inline]
pub(in crate::vm) fn bound_value<T: FromValue + Clone>(
    ctx: &Context,
    bound: &(Binding, Option<T>),
    clamps: bool,
) -> NodeResult<T> {
    if T::TYPE == ValueType::Number
        && let number = bound_number(ctx, &bound.0)
        && (bound.0.min..=bound.0.max).contains(&number)
        && let Some(read) = std::mem::ManuallyDrop::new(Value::from(number)).to()
    {
        return Ok(read);
    }
    any_bound_value(ctx, bound, clamps)
}

/// Returns the bound number, or NaN for any other value.
#[inline(always)]
fn bound_number(ctx: &Context, binding: &Binding) -> f64 {
    match &binding.source {
        BindingSource::Variable(variable) => ctx.word(variable).number(),
        BindingSource::Expression(formula) => formula.computed_number(ctx),
        BindingSource::Several(_) => f64::NAN,
    }
}

#[inline(never)]
fn any_bound_value<T: FromValue + Clone>(
    ctx: &Context,
    (binding, fallback): &(Binding, Option<T>),
    clamps: bool,
) -> NodeResult<T> {
    let value =
        read_binding(ctx, &binding.source)?.filter(|value| binding.takes_null || !value.is_null());
    let Some(value) = value else { return fallback.clone().ok_or(NodeError::NO_VALUE) };
    let value = if clamps { clamp(value, binding) } else { value };
    let is_incomplete = || {
        matches!(binding.source, BindingSource::Several(_))
            && value.as_list().is_some_and(|items| items.iter().any(Value::is_null))
    };
    match value.to() {
        Some(read) => Ok(read),
        None if is_incomplete() || (!value.is_null() && T::SHAPE.is_nothing(&value)) => {
            fallback.clone().ok_or(NodeError::NO_VALUE)
        }
        None => Err(wrong_type::<T>(
            &format!("`{}`, bound to {},", binding.field, quote(&binding.text)),
            &value,
        )),
    }
}

fn read_binding(ctx: &Context, source: &BindingSource) -> NodeResult<Option<Value>> {
    Ok(match source {
        BindingSource::Variable(variable) => {
            ctx.blackboard().read(variable.slot).map(Cow::into_owned)
        }
        BindingSource::Expression(formula) => Some(formula.evaluate(ctx)?),
        BindingSource::Several(sources) => {
            Some(sources.iter().map(|one| read_binding(ctx, one)).collect::<NodeResult<_>>()?)
        }
    })
}

pub(in crate::vm) fn evaluate<T: FromValue>(
    ctx: &Context,
    formula: &Formula,
) -> NodeResult<Option<T>> {
    let value = formula.evaluate(ctx)?;
    match value.to() {
        None if !T::SHAPE.is_nothing(&value) => {
            Err(wrong_type::<T>(&format!("the expression {}", quote(&formula.text)), &value))
        }
        read => Ok(read),
    }
}

fn clamp(value: Value, binding: &Binding) -> Value {
    let is_bounded = binding.min.is_finite() || binding.max.is_finite();
    match (value.as_number(), value.as_list()) {
        // Adding 0 turns -0 into 0. Platforms differ in which of the two `min` and `max` return.
        (Some(number), _) => (number.max(binding.min).min(binding.max) + 0.0).into(),
        (_, Some(items)) if is_bounded => {
            items.iter().map(|item| clamp(item.clone(), binding)).collect()
        }
        _ => value,
    }
}

const NULL_HINT: &str = "; only an `Option` can read a null, such as a despawned entity";

#[cold]
fn wrong_type<T: FromValue>(what: &str, found: &Value) -> NodeError {
    if found.value_type() == T::TYPE {
        let rust_type = std::any::type_name::<T>();
        let has_null = found.as_list().is_some_and(|items| items.iter().any(Value::is_null));
        let hint = if has_null { NULL_HINT } else { "" };
        return NodeError::new(format_args!(
            "{what} is {}, which is not a valid `{rust_type}`{hint}",
            found.describe()
        ));
    }
    NodeError::new(format_args!("{what} is {}, not {}", found.describe(), T::TYPE.with_article()))
}
