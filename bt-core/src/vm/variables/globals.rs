use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, Weak};

use super::word::differs;
use super::{WriteError, admit};
use crate::base::names::normalize;
use crate::format::document::Declaration;
use crate::node::host::without_dead;
use crate::{FromValue, Host, Value, Var, VarError};

/// A set of blackboard variables that several agents share. A clone is another handle to the same
/// set.
///
/// Pass one to [`Library::set_globals`](crate::Library::set_globals), and the agents of that
/// library's trees use it. To give each squad its own set, see [`Globals::fresh`].
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::{ValueType, document::Declaration};
///
/// let globals = Globals::new([Declaration::new("alarm", ValueType::Boolean).with_default(false)])?;
/// let mut library = bt_nodes::library();
/// library.set_globals(globals.clone());
/// let tree = library.load(Document::new(NodeSpec::new("Check").set("expr", "alarm")))?;
///
/// let mut guard = Agent::new(&tree);
/// assert_eq!(guard.tick(0.1, &mut ()), Status::Failure);
/// globals.set("alarm", true)?;
/// assert_eq!(guard.tick(0.1, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Globals(Arc<Set>);

#[derive(Debug, Default)]
struct Set {
    declared: Arc<Declarations>,
    values: RwLock<Vec<Option<Value>>>,
    /// Counts changes, so that an agent can tell with one load that its copies are current.
    version: AtomicU64,
    /// Whether a value may refer to an entity. Written under the lock on `values`.
    holds_entities: AtomicBool,
}

#[derive(Debug, Default)]
struct Declarations {
    list: Vec<Declaration>,
    by_name: HashMap<String, usize>,
}

/// A handle that does not keep its set alive. No other set can have its address while it exists.
#[derive(Clone)]
pub(crate) struct WeakGlobals(Weak<Set>);

impl WeakGlobals {
    pub fn upgrade(&self) -> Option<Globals> {
        self.0.upgrade().map(Globals)
    }
}

impl Globals {
    /// Creates a set of the declared variables, with their initial values.
    ///
    /// # Errors
    ///
    /// Returns an error if a name is declared twice, or a variable cannot hold its initial value.
    pub fn new(declarations: impl IntoIterator<Item = Declaration>) -> Result<Self, WriteError> {
        let mut declared = Declarations::default();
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

    /// Creates a set from declarations that a reader has already checked.
    pub(super) fn of_checked(list: Vec<Declaration>) -> Self {
        let by_name =
            list.iter().enumerate().map(|(index, one)| (one.name.clone(), index)).collect();
        Globals::of(Arc::new(Declarations { list, by_name }))
    }

    fn of(declared: Arc<Declarations>) -> Self {
        let values: Vec<_> = declared.list.iter().map(|one| one.default.clone()).collect();
        let holds_entities =
            AtomicBool::new(values.iter().map(Option::as_ref).any(Value::holds_entities));
        let values = RwLock::new(values);
        Globals(Arc::new(Set { declared, values, version: AtomicU64::new(0), holds_entities }))
    }

    /// Creates another set with the same declarations, and their initial values.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::{ValueType, document::Declaration};
    /// # let mut library = bt_nodes::library();
    /// # library.set_globals(Globals::new([Declaration::new("alarm", ValueType::Boolean).with_default(false)])?);
    /// # let tree = library.load(Document::new(NodeSpec::new("Idle")))?;
    /// let squad = library.globals().fresh();
    /// let (mut member, outsider) = (Agent::new(&tree), Agent::new(&tree));
    /// member.set_globals(&squad)?;
    ///
    /// squad.set("alarm", true)?;
    /// assert_eq!(member.get("alarm"), Some(true));
    /// assert_eq!(outsider.get("alarm"), Some(false));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fresh(&self) -> Self {
        Globals::of(self.0.declared.clone())
    }

    /// Returns the declarations of the variables.
    pub fn declarations(&self) -> &[Declaration] {
        &self.0.declared.list
    }

    /// Returns a variable's value, or `None` if it is unknown, is unset or has another type.
    pub fn get<T: FromValue>(&self, name: &str) -> Option<T> {
        self.values()[self.index_of(&normalize(name))?].as_ref()?.to()
    }

    /// Writes a variable. Agents' nodes see the new value from their next tick.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such global, or it cannot hold the value.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        self.write_named(name, Some(value.into()))
    }

    /// Returns the value of a typed variable, or `None` if it is unset or null.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such global, or its type differs.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        var.check_in_globals(self)?;
        var.convert(self.get::<Value>(var.name()).as_ref())
    }

    /// Writes a typed variable.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such global, its type differs, or it cannot hold the value.
    pub fn set_var<T: Into<Value>>(&self, var: Var<T>, value: T) -> Result<(), VarError> {
        var.check_in_globals(self)?;
        Ok(self.set(var.name(), value)?)
    }

    /// Unsets a variable.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such global.
    pub fn unset(&self, name: &str) -> Result<(), WriteError> {
        self.write_named(name, None)
    }

    /// Returns whether both are handles to the same set.
    pub fn is_same_set(&self, other: &Globals) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Sets references to despawned entities to null. Each agent's tick does this for its set.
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
            // If another thread has written it since, keep that value.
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

    /// Returns whether any variable's type can hold an entity.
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
        let index = index.ok_or_else(|| WriteError::new(name, "is not a global"))?;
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

    /// Replaces all values at once, exactly. They must come from a set with the same declarations.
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

    /// Returns an address that no other live set has.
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

    /// Returns whether a tree compiled against `other` can use this set in its place.
    pub(crate) fn can_replace(&self, other: &Globals) -> bool {
        let shape = |one: &Declaration| (one.name.clone(), one.value_type);
        Arc::ptr_eq(&self.0.declared, &other.0.declared)
            || self.declarations().iter().map(shape).eq(other.declarations().iter().map(shape))
    }
}
