use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, Weak};

use super::word::differs;
use super::{WriteError, admit};
use crate::base::names::normalize;
use crate::format::document::Declaration;
use crate::node::host::without_dead;
use crate::{FromValue, Host, Value, Var, VarError};

/// One set of variables that agents share. A clone is another handle to the same set.
///
/// Give the library one with [`Library::set_globals`](crate::Library::set_globals), and its trees'
/// agents use that. For a set of its own for each squad, see [`Globals::fresh`].
#[derive(Clone, Debug, Default)]
pub struct Globals(Arc<Set>);

#[derive(Debug, Default)]
struct Set {
    declared: Arc<Declared>,
    values: RwLock<Vec<Option<Value>>>,
    /// Counts changes, so that an agent can tell with one load that its copies are current.
    version: AtomicU64,
    /// Whether a value may hold an entity, which could die. Written under the lock on `values`.
    holds_entities: AtomicBool,
}

#[derive(Debug, Default)]
struct Declared {
    list: Vec<Declaration>,
    by_name: HashMap<String, usize>,
}

/// A handle that does not keep its set. No other set has its address while it lasts.
#[derive(Clone)]
pub(crate) struct WeakGlobals(Weak<Set>);

impl WeakGlobals {
    pub fn upgrade(&self) -> Option<Globals> {
        self.0.upgrade().map(Globals)
    }
}

impl Globals {
    /// A set of these variables, at their initial values.
    pub fn new(declarations: impl IntoIterator<Item = Declaration>) -> Result<Self, WriteError> {
        let mut declared = Declared::default();
        for mut declaration in declarations {
            let Declaration { name, value_type, default, options, .. } = &mut declaration;
            *default = default
                .take()
                .map(|initial| admit(name, *value_type, options, initial))
                .transpose()?;
            if declared.by_name.insert(name.clone(), declared.list.len()).is_some() {
                return Err(WriteError::new(name, "is declared twice"));
            }
            declared.list.push(declaration);
        }
        Ok(Globals::of(Arc::new(declared)))
    }

    /// For declarations that a reader has checked.
    pub(super) fn of_checked(list: Vec<Declaration>) -> Self {
        let by_name =
            list.iter().enumerate().map(|(index, one)| (one.name.clone(), index)).collect();
        Globals::of(Arc::new(Declared { list, by_name }))
    }

    fn of(declared: Arc<Declared>) -> Self {
        let values: Vec<_> = declared.list.iter().map(|one| one.default.clone()).collect();
        let holds_entities =
            AtomicBool::new(values.iter().map(Option::as_ref).any(Value::holds_entities));
        let values = RwLock::new(values);
        Globals(Arc::new(Set { declared, values, version: AtomicU64::new(0), holds_entities }))
    }

    /// Another set from the same declaration, at its initial values.
    pub fn fresh(&self) -> Self {
        Globals::of(self.0.declared.clone())
    }

    /// The declared variables.
    pub fn declarations(&self) -> &[Declaration] {
        &self.0.declared.list
    }

    /// A variable's value, unless it is unset or of another type.
    pub fn get<T: FromValue>(&self, name: &str) -> Option<T> {
        self.values()[self.index_of(&normalize(name))?].as_ref()?.to()
    }

    /// Writes a variable. Agents see it from their next tick.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        self.write_named(name, Some(value.into()))
    }

    /// Returns a variable's value, or `None` while it is unset or null.
    ///
    /// # Errors
    /// If no global has that name and type.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        var.check_in_globals(self)?;
        var.convert(self.get::<Value>(var.name()).as_ref())
    }

    /// Writes a variable.
    ///
    /// # Errors
    /// As [`Globals::get_var`], and for a value that the variable cannot hold.
    pub fn set_var<T: Into<Value>>(&self, var: Var<T>, value: T) -> Result<(), VarError> {
        var.check_in_globals(self)?;
        Ok(self.set(var.name(), value)?)
    }

    /// Unsets a variable.
    pub fn unset(&self, name: &str) -> Result<(), WriteError> {
        self.write_named(name, None)
    }

    /// Whether both are handles to one set.
    pub fn is_same_set(&self, other: &Globals) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Makes null of every entity that the host no longer has. Each agent's tick does this for its set.
    #[inline]
    pub fn forget_dead(&self, host: &dyn Host) {
        if self.0.holds_entities.load(Ordering::Relaxed) {
            self.sweep(host);
        }
    }

    fn sweep(&self, host: &dyn Host) {
        let swept = |(index, seen): (usize, &Option<Value>)| {
            Some((index, without_dead(seen.as_ref()?, host)?, seen.clone()))
        };
        let swept: Vec<_> = self.values().iter().enumerate().filter_map(swept).collect();
        for (index, value, seen) in swept {
            let mut values = self.0.values.write().unwrap_or_else(PoisonError::into_inner);
            // Another thread's write since then stands.
            if values[index] == seen {
                values[index] = Some(value);
                self.0.holds_entities.store(
                    values.iter().map(Option::as_ref).any(Value::holds_entities),
                    Ordering::Relaxed,
                );
                self.0.version.fetch_add(1, Ordering::Release);
            }
        }
    }

    pub(crate) fn downgrade(&self) -> WeakGlobals {
        WeakGlobals(Arc::downgrade(&self.0))
    }

    /// Whether the type of any of them has room for an entity.
    pub(crate) fn can_hold_entities(&self) -> bool {
        self.declarations().iter().any(|one| one.value_type.can_hold_entities())
    }

    pub(crate) fn write_named(&self, name: &str, value: Option<Value>) -> Result<(), WriteError> {
        self.admit(name, value).map(|(index, value)| self.write(index, value))
    }

    /// Returns a variable's index, and a value as that variable would hold it.
    pub(crate) fn admit(
        &self,
        name: &str,
        value: Option<Value>,
    ) -> Result<(usize, Option<Value>), WriteError> {
        let index = self.index_of(&normalize(name));
        let index = index.ok_or_else(|| WriteError::new(name, "is not among the globals"))?;
        let Declaration { value_type, options, .. } = &self.declarations()[index];
        Ok((index, value.map(|value| admit(name, *value_type, options, value)).transpose()?))
    }

    pub(crate) fn write(&self, index: usize, value: Option<Value>) {
        let mut values = self.0.values.write().unwrap_or_else(PoisonError::into_inner);
        if differs(values[index].as_ref(), value.as_ref()) {
            self.0
                .holds_entities
                .fetch_or(Value::holds_entities(value.as_ref()), Ordering::Relaxed);
            values[index] = value;
            self.0.version.fetch_add(1, Ordering::Release);
        }
    }

    /// Replaces every value at once, to the bit. They are those of a set with the same declarations.
    pub(crate) fn replace_values(&self, new: &[Option<Value>]) {
        let mut values = self.0.values.write().unwrap_or_else(PoisonError::into_inner);
        let holds_entities = new.iter().map(Option::as_ref).any(Value::holds_entities);
        self.0.holds_entities.store(holds_entities, Ordering::Relaxed);
        values.clone_from_slice(new);
        self.0.version.fetch_add(1, Ordering::Release);
    }

    pub(crate) fn values(&self) -> RwLockReadGuard<'_, Vec<Option<Value>>> {
        self.0.values.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells it from every other set that is alive.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    #[inline]
    pub(crate) fn version(&self) -> u64 {
        self.0.version.load(Ordering::Acquire)
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.0.declared.by_name.get(name).copied()
    }

    /// Whether a tree compiled against `other` can use this set in its place.
    pub(crate) fn can_replace(&self, other: &Globals) -> bool {
        let shape = |one: &Declaration| (one.name.clone(), one.value_type);
        Arc::ptr_eq(&self.0.declared, &other.0.declared)
            || self.declarations().iter().map(shape).eq(other.declarations().iter().map(shape))
    }
}
