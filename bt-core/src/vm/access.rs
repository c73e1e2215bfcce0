//! What a node does with variables.

use std::hint::cold_path;
use std::mem::ManuallyDrop;

use super::{AgentState, Blackboard};
use crate::base::names::{normalize, quote};
use crate::node::host::without_dead;
use crate::node::{BindKind, Binding, BindingSource, VariableField};
use crate::vm::variables::{Access, Slot, VarRef, WriteError};
use crate::{
    Bind, Comparison, Context, Expression, FromValue, Key, NodeError, NodeResult, Out, Value,
};

impl Context<'_> {
    #[inline]
    pub(crate) fn blackboard(&self) -> Blackboard<'_, &[Slot], &AgentState> {
        Blackboard {
            table: &self.frame.tree.0.variables,
            slots: self.slots,
            links: self.links,
            mind: self.mind,
        }
    }

    #[inline]
    pub(super) fn blackboard_mut(&mut self) -> Blackboard<'_, &mut [Slot], &mut AgentState> {
        Blackboard {
            table: &self.frame.tree.0.variables,
            slots: self.slots,
            links: self.links,
            mind: self.mind,
        }
    }

    /// Reads the variable that a field names.
    ///
    /// Gives `None` while it is unset or null, though for a `Key<Value>` null is a value. A value
    /// of another type is an error.
    #[inline(always)]
    pub fn get<F: VariableField<Item: FromValue>>(&self, field: F) -> NodeResult<Option<F::Item>> {
        let variable = field.resolved().0;
        match self.quick(variable).and_then(|value| value.to()) {
            Some(read) => Ok(Some(read)),
            None => {
                cold_path();
                self.get_any(variable.slot)
            }
        }
    }

    /// A number or a boolean, in a form from which the other types fold away. It has nothing to drop.
    #[inline(always)]
    fn quick(&self, variable: VarRef) -> Option<ManuallyDrop<Value>> {
        match self.slots.get(variable.slot as usize)? {
            Slot::Number(number) => Some(ManuallyDrop::new((*number).into())),
            Slot::Bool(flag) => Some(ManuallyDrop::new((*flag).into())),
            _ => None,
        }
    }

    /// The slow paths are given only what fits in registers, so that the quick ones copy nothing.
    fn variable_at(&self, slot: u32, access: Access) -> NodeResult<VarRef> {
        let table = &self.frame.tree.0.variables;
        let is_own = (slot as usize) < table.list.len();
        is_own
            .then(|| table.reference(slot, access == Access::Readonly))
            .ok_or_else(|| NodeError::new("the field belongs to another tree"))
    }

    #[inline(never)]
    fn get_any<T: FromValue>(&self, slot: u32) -> NodeResult<Option<T>> {
        let variable = self.variable_at(slot, Access::Local)?;
        self.blackboard().slot(variable).with(|value| {
            match value.map(|value| (value, value.to())) {
                Some((value, None)) if !value.is_null() => {
                    let name = quote(self.frame.tree.0.variables.name(variable));
                    Err(wrong_type::<T>(&format!("the variable {name}"), value))
                }
                read => Ok(read.and_then(|(_, read)| read)),
            }
        })
    }

    /// Whether a variable compares in this way to a field's value. An unset variable counts as null.
    #[inline]
    pub fn compare(
        &self,
        variable: Key,
        operator: Comparison,
        to: &Bind<Value>,
    ) -> NodeResult<bool> {
        match (self.slots.get(variable.0.slot as usize), to.literal().and_then(Value::as_number)) {
            (Some(Slot::Number(left)), Some(right)) => Ok(operator.holds_for_numbers(*left, right)),
            _ => self.compare_any(variable.0, operator, to),
        }
    }

    #[inline(never)]
    fn compare_any(
        &self,
        variable: VarRef,
        operator: Comparison,
        to: &Bind<Value>,
    ) -> NodeResult<bool> {
        let holds = |right: &Value| {
            self.blackboard()
                .slot(variable)
                .with(|left| operator.holds(left.unwrap_or(&Value::NULL), right))
        };
        to.literal().map_or_else(|| Ok(holds(&self.value(to)?)), |literal| Ok(holds(literal)))
    }

    /// Writes the variable that a field names. A value that its type refuses, a number that is not
    /// finite and a readonly variable are errors. An entity that is dead is stored as null.
    #[inline(always)]
    pub fn set<T: Into<Value>>(&mut self, field: Out<T>, value: T) -> NodeResult<()> {
        let value = value.into();
        if (field.0.access == Access::Local) & !self.is_traced
            && self.blackboard_mut().overwrite(field.0, &value)
        {
            // It is a number or a boolean, and a drop would be a call.
            std::mem::forget(value);
            return Ok(());
        }
        cold_path();
        self.write(field.0.slot, field.0.access, Some(value))
    }

    /// Unsets the variable that a field names.
    pub fn unset<T>(&mut self, field: Out<T>) -> NodeResult<()> {
        self.write(field.0.slot, field.0.access, None)
    }

    #[inline(never)]
    fn write(&mut self, slot: u32, access: Access, value: Option<Value>) -> NodeResult<()> {
        let variable = self.variable_at(slot, access)?;
        if variable.access == Access::Readonly {
            return Err(
                WriteError::new(self.frame.tree.0.variables.name(variable), "is readonly").into()
            );
        }
        // A number becomes an entity only here, and must be checked like any other.
        let value =
            value.map(|value| variable.value_type.admit(value).unwrap_or_else(|unfit| unfit));
        let (value, node) = (value.map(|value| self.living(value)), self.node());
        Ok(self.blackboard_mut().write(variable, value, Some(node))?)
    }

    fn living(&self, value: Value) -> Value {
        without_dead(&value, self.host).unwrap_or(value)
    }

    /// The name of the variable that a field names.
    pub fn name_of(&self, field: impl VariableField) -> &str {
        self.frame.tree.0.variables.name(field.resolved().0)
    }

    /// Reads a variable by name, for quick work. A [`Key`](crate::Key) field is faster and is checked
    /// at load, and only a field wakes a sleeping node or counts for a `pure` one.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.blackboard().read_named(self.node().info().scope, name)
    }

    /// Writes a variable by name, for quick work. See [`Context::variable`].
    pub fn set_variable(&mut self, name: &str, value: impl Into<Value>) -> NodeResult<()> {
        let (value, node) = (self.living(value.into()), self.node());
        let (table, is_side_by_side) = (
            &node.tree.0.variables,
            self.outbox.as_ref().is_some_and(|outbox| outbox.is_side_by_side),
        );
        if is_side_by_side && table.locate(node.info().scope, &normalize(name)).global.is_some() {
            return Err(WriteError::new(
                name,
                "is a global, which in a parallel tick only an `Out` field can write",
            )
            .into());
        }
        Ok(self.blackboard_mut().write_named(node.info().scope, name, Some(value), Some(node))?)
    }

    /// A field's value now: its literal, or what it is bound to, clamped to the field's range.
    ///
    /// While the variable is unset or null, the field has its literal or its default. With neither,
    /// this is an error that fails the node and is no fault.
    #[inline]
    pub fn value<T: FromValue + Clone>(&self, field: &Bind<T>) -> NodeResult<T> {
        match &field.0 {
            BindKind::Literal(literal) => Ok(literal.clone()),
            BindKind::Bound(bound) => self.bound_value(&bound.0, &bound.1, true),
        }
    }

    /// [`Context::value`], for a node with a rule of its own for numbers outside the field's range.
    pub fn value_unclamped<T: FromValue + Clone>(&self, field: &Bind<T>) -> NodeResult<T> {
        match &field.0 {
            BindKind::Literal(literal) => Ok(literal.clone()),
            BindKind::Bound(bound) => self.bound_value(&bound.0, &bound.1, false),
        }
    }

    #[inline(never)]
    fn bound_value<T: FromValue + Clone>(
        &self,
        binding: &Binding,
        fallback: &Option<T>,
        clamps: bool,
    ) -> NodeResult<T> {
        if let BindingSource::Variable(variable) = binding.source
            && let Some(Slot::Number(number)) = self.slots.get(variable.slot as usize)
            && (binding.min..=binding.max).contains(number)
            && let Some(read) = ManuallyDrop::new(Value::from(*number)).to()
        {
            return Ok(read);
        }
        let value = self
            .read_binding(&binding.source)?
            .filter(|value| binding.takes_null || !value.is_null());
        let Some(value) = value else { return fallback.clone().ok_or(NodeError::NO_VALUE) };
        let value = if clamps { clamp(value, binding) } else { value };
        let is_incomplete = || {
            matches!(binding.source, BindingSource::Several(_))
                && value.as_list().is_some_and(|items| items.iter().any(Value::is_null))
        };
        match value.to() {
            Some(read) => Ok(read),
            None if is_incomplete() => fallback.clone().ok_or(NodeError::NO_VALUE),
            None => Err(wrong_type::<T>(
                &format!("`{}`, bound to {},", binding.field, quote(&binding.text)),
                &value,
            )),
        }
    }

    fn read_binding(&self, source: &BindingSource) -> NodeResult<Option<Value>> {
        Ok(match source {
            BindingSource::Variable(variable) => self.blackboard().slot(*variable).get(),
            BindingSource::Expression(formula) => Some(formula.evaluate(&self.blackboard())?),
            BindingSource::Several(sources) => {
                Some(sources.iter().map(|one| self.read_binding(one)).collect::<NodeResult<_>>()?)
            }
        })
    }

    /// What an expression gives now.
    ///
    /// Gives `None` for null, though for an `Expression<Value>` null is a value. A value of another
    /// type is an error.
    pub fn evaluate<T: FromValue>(&self, expression: &Expression<T>) -> NodeResult<Option<T>> {
        let value = expression.0.evaluate(&self.blackboard())?;
        match value.to() {
            None if !value.is_null() => Err(wrong_type::<T>(
                &format!("the expression {}", quote(expression.text())),
                &value,
            )),
            read => Ok(read),
        }
    }
}

fn clamp(value: Value, binding: &Binding) -> Value {
    let is_bounded = binding.min.is_finite() || binding.max.is_finite();
    match (value.as_number(), value.as_list()) {
        // Adding 0 turns -0 into 0. Which of the two `min` and `max` give differs between platforms.
        (Some(number), _) => (number.max(binding.min).min(binding.max) + 0.0).into(),
        (_, Some(items)) if is_bounded => {
            items.iter().map(|item| clamp(item.clone(), binding)).collect()
        }
        _ => value,
    }
}

#[cold]
fn wrong_type<T: FromValue>(what: &str, found: &Value) -> NodeError {
    if found.value_type() == T::TYPE {
        let rust_type = std::any::type_name::<T>();
        return NodeError::new(format_args!(
            "{what} is {}, which is no `{rust_type}`",
            found.describe()
        ));
    }
    NodeError::new(format_args!("{what} is {}, not {}", found.describe(), T::TYPE.with_article()))
}
