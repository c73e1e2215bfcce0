//! Typed variable names.

use std::fmt;
use std::marker::PhantomData;

use super::{Globals, TOP_SCOPE, VariableTable, WriteError};
use crate::base::names::{self, normalize, quote};
use crate::base::value::Shape;
use crate::{Diagnostic, FromValue, Text, Value, ValueType};

/// A blackboard variable's name together with its Rust type, for use as a constant.
///
/// `get_var` and `set_var` take one, on an [`Agent`](crate::Agent), a manager's views and
/// [`Globals`]. Unlike `get` and `set`, they return an error if the tree has no such variable or
/// its type differs. [`Tree::check_vars`](crate::Tree::check_vars) finds those errors at load time.
///
/// ```
/// use bt_core::Var;
/// use bt_core::prelude::*;
///
/// const HEALTH: Var<f64> = Var::new("health");
/// const MISSPELT: Var<f64> = Var::new("helath");
///
/// let tree = Library::new(Registry::new()).load(Document::default().variable("health", 100))?;
/// tree.check_vars(&[&HEALTH])?;
///
/// let mut agent = Agent::new(&tree);
/// agent.set_var(HEALTH, 40.0)?;
/// assert_eq!(agent.get_var(HEALTH)?, Some(40.0));
/// assert!(agent.set_var(MISSPELT, 0.0).unwrap_err().to_string().contains("did you mean `health`?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Var<T>(AnyVar, PhantomData<fn(T) -> T>);

/// A [`Var`] with its type erased, for lists of variables. A `&Var<T>` coerces to a `&AnyVar`.
#[derive(Clone, Copy, Debug)]
pub struct AnyVar {
    name: &'static str,
    value_type: ValueType,
    shape: Shape,
}

impl<T: FromValue> Var<T> {
    /// Creates a name for a variable that holds a `T`.
    pub const fn new(name: &'static str) -> Self {
        Var(AnyVar { name, value_type: T::TYPE, shape: T::SHAPE }, PhantomData)
    }

    /// Converts a variable's value to `T`, for code that stores variables without a tree to check
    /// against. Returns `None` if the value is unset or null.
    ///
    /// # Errors
    ///
    /// Returns an error if the value has another type.
    pub fn convert(self, value: Option<&Value>) -> Result<Option<T>, VarError> {
        let Some(value) = value else { return Ok(None) };
        match value.to() {
            None if !T::SHAPE.is_nothing(value) => {
                let rust_type = std::any::type_name::<T>();
                Err(self.wrong_type(format!(
                    "is {}, which is not a valid `{rust_type}`",
                    value.describe()
                )))
            }
            read => Ok(read),
        }
    }
}

impl<T> std::ops::Deref for Var<T> {
    type Target = AnyVar;

    fn deref(&self) -> &AnyVar {
        &self.0
    }
}

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Var<T> {}

impl<T> fmt::Debug for Var<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Var").field(&self.name).finish()
    }
}

/// Limits the time spent searching for a similar name.
const MAX_CANDIDATES: usize = 2000;

impl AnyVar {
    /// Returns the variable's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn check_in_tree(&self, table: &VariableTable) -> Result<(), VarError> {
        let name = normalize(self.name);
        let home = table.locate(TOP_SCOPE, &name);
        if home.global.is_some() {
            return self.check_in_globals(&table.globals);
        }
        let Some(info) = table.find(home).map(|found| &table[found.slot]) else {
            let own = table.variables().filter(|(_, info)| info.scope == TOP_SCOPE);
            let globals = table.globals.declarations().iter().map(|global| &*global.name);
            let known = own.map(|(_, info)| &*info.name).chain(globals);
            return Err(self.unknown("the tree has no variable", known));
        };
        self.check_declared(info.declared_type.unwrap_or_default(), &info.options)?;
        if let Some(wanted) = info.of_fields.value_type
            && !(self.value_type.can_fit(wanted) || wanted.can_fit(self.value_type))
        {
            let (own, wanted) = (self.value_type.with_article(), wanted.with_article());
            return Err(self.wrong_type(format!("is {wanted} in the tree's nodes, not {own}")));
        }
        match self.options().find(|option| !info.of_fields.admits(option)) {
            Some(option) if info.options.is_empty() => Err(self.lacks(option)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_in_globals(&self, globals: &Globals) -> Result<(), VarError> {
        let declarations = globals.declarations();
        match globals.index_of(&normalize(self.name)).map(|index| &declarations[index]) {
            Some(global) => self.check_declared(global.value_type, &global.options),
            None => {
                let known = declarations.iter().map(|global| &*global.name);
                Err(self.unknown("no global is named", known))
            }
        }
    }

    fn check_declared(&self, declared: ValueType, options: &[Text]) -> Result<(), VarError> {
        use ValueType::{Any, Object, Vector2, Vector3};
        match (self.value_type, declared) {
            (_, Any) | (Vector2 | Vector3, Object) | (Object, Vector2 | Vector3) => {}
            (Any, _) if self.shape == Shape::Variants => {
                let problem = format!(
                    "is {}, and an enum with data needs the type `any`",
                    declared.with_article()
                );
                return Err(self.wrong_type(problem));
            }
            (own, _) if own == declared || own == Any => {}
            (own, _) => {
                let (own, declared) = (own.with_article(), declared.with_article());
                return Err(self.wrong_type(format!("is {declared}, not {own}")));
            }
        }
        let spellings = self.shape.options();
        if options.is_empty() || spellings.is_empty() {
            return Ok(());
        }
        if let Some(option) = self.options().find(|own| !options.iter().any(|one| one == own)) {
            return Err(self.lacks(option));
        }
        match options.iter().find(|one| names::find(one, spellings.iter().copied()).is_none()) {
            Some(option) => {
                Err(self
                    .wrong_type(format!("has the option {}, which the enum lacks", quote(option))))
            }
            None => Ok(()),
        }
    }

    /// Returns an enum's options, without their aliases.
    fn options(&self) -> impl Iterator<Item = &'static str> {
        self.shape.options().chunk_by(|one, next| one.1 == next.1).map(|spellings| spellings[0].0)
    }

    fn lacks(&self, option: &str) -> VarError {
        self.wrong_type(format!("lacks the enum's option {}", quote(option)))
    }

    #[cold]
    fn unknown<'n>(&self, problem: &str, known: impl Iterator<Item = &'n str>) -> VarError {
        let near = names::nearest(self.name, known.take(MAX_CANDIDATES));
        let hint = near.map(|near| format!("; did you mean {}?", quote(near))).unwrap_or_default();
        VarError {
            code: "unknown-variable",
            message: format!("{problem} {}{hint}", quote(self.name)),
        }
    }

    #[cold]
    fn wrong_type(&self, problem: String) -> VarError {
        WriteError::new(self.name, problem).into()
    }
}

/// The error returned when a [`Var`] cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VarError {
    code: &'static str,
    message: String,
}

impl VarError {
    pub(crate) fn into_diagnostic(self) -> Diagnostic {
        Diagnostic::error(self.code, self.message)
    }
}

impl From<WriteError> for VarError {
    fn from(error: WriteError) -> Self {
        VarError { code: "wrong-variable-type", message: error.0 }
    }
}
