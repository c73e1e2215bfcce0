use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::SettingKind;
use crate::format::meta::FieldType;
use crate::vm::expr::Formula;
use crate::{Field, FromValue, Loader, Setting, Value};

/// A config field that contains an expression of type `T`. Read it with
/// [`Context::evaluate`](crate::Context::evaluate).
///
/// Any [`Bind`](crate::Bind) field can be bound to an expression. Use this type for a field that is
/// always an expression.
///
/// ```
/// use bt_core::prelude::*;
///
/// /// Runs until a formula is true.
/// #[node_executor(action)]
/// fn wait_until(ctx: &mut Context, until: &Expression<bool>) -> NodeResult {
///     // The agent is woken when a variable that the expression reads changes.
///     ctx.sleep();
///     Ok(if ctx.evaluate(until)? == Some(true) { Status::Success } else { Status::Running })
/// }
///
/// let mut library = Library::new(Registry::new());
/// library.registry_mut().discover();
/// let tree = library.load_str(r#"{
///     "blackboard": { "ammo": 0 },
///     "root": { "type": "WaitUntil", "config": { "until": "ammo >= 3" } }
/// }"#)?;
///
/// let mut agent = Agent::new(&tree);
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Running);
/// agent.set("ammo", 3)?;
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Expression<T = Value>(pub(crate) Arc<Formula>, PhantomData<fn() -> T>);

impl<T> Expression<T> {
    /// Returns the expression's source text.
    pub fn text(&self) -> &str {
        &self.0.text
    }
}

impl<T> Clone for Expression<T> {
    fn clone(&self) -> Self {
        Expression(self.0.clone(), PhantomData)
    }
}

impl<T> std::fmt::Debug for Expression<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Expression").field(&self.text()).finish()
    }
}

const BELONGS_IN_CONFIG: &str =
    "an `Expression` is valid only in its own tree: keep it in config, not in state";

/// Always fails. The impl exists so that `#[node_data]` works on config structs as well as state.
impl<T> Serialize for Expression<T> {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(BELONGS_IN_CONFIG))
    }
}

/// Always fails. The impl exists so that `#[node_data]` works on config structs as well as state.
impl<'de, T> Deserialize<'de> for Expression<T> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom(BELONGS_IN_CONFIG))
    }
}

impl<T: FromValue> Field for Expression<T> {
    type Literal = String;

    fn field_type() -> FieldType {
        FieldType::Expression { gives: T::TYPE }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        match &setting.kind {
            SettingKind::Expression(formula) => Some(Expression(formula.clone(), PhantomData)),
            _ => loader.mismatch(setting),
        }
    }
}
