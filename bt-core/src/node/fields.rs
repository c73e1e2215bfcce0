//! The three field types that access blackboard variables.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::vm::expr::Formula;
use crate::vm::variables::VarRef;
use crate::{Text, Value};

/// A config field that is either a literal or bound to a variable or an expression. Read it with
/// [`Context::value`](crate::Context::value).
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// #[node_executor(condition)]
/// fn is_hurried(ctx: &Context, speed: &Bind<f64>) -> NodeResult<bool> {
///     Ok(ctx.value(speed)? > 5.0)
/// }
///
/// let tree = bt_nodes::library().load_str(r#"{
///     "blackboard": { "pace": 4 },
///     "root": { "type": "IsHurried", "bindings": { "speed": "pace" } }
/// }"#)?;
/// let mut agent = Agent::new(&tree);
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Failure);
/// agent.set("pace", 8)?;
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bind<T>(pub(crate) BindKind<T>);

#[derive(Clone, Debug)]
pub(crate) enum BindKind<T> {
    Literal(T),
    /// The binding and its fallback value.
    Bound(Box<(Binding, Option<T>)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub source: BindingSource,
    pub min: f64,
    pub max: f64,
    /// Whether null is a valid value. Otherwise null selects the fallback.
    pub takes_null: bool,
    pub field: Text,
    /// The binding's source text.
    pub text: Text,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum BindingSource {
    Variable(VarRef),
    Expression(Arc<Formula>),
    Several(Box<[BindingSource]>),
}

impl<T> Bind<T> {
    /// Returns the constant value, or `None` if the field is bound.
    pub fn literal(&self) -> Option<&T> {
        if let BindKind::Literal(literal) = &self.0 { Some(literal) } else { None }
    }

    /// Returns the variable or expression that the field is bound to, as written in the file.
    pub fn bound_to(&self) -> Option<&str> {
        if let BindKind::Bound(bound) = &self.0 { Some(&bound.0.text) } else { None }
    }
}

impl<T> From<T> for Bind<T> {
    fn from(literal: T) -> Self {
        Bind(BindKind::Literal(literal))
    }
}

/// A config field that names a variable: a [`Key`] or an [`Out`].
pub trait VariableField: Copy + sealed::Sealed {
    /// The type that the node expects the variable to hold.
    type Item;
}

pub(crate) mod sealed {
    #[derive(Debug)]
    pub struct Resolved(pub(crate) crate::vm::variables::VarRef);

    pub trait Sealed {
        fn resolved(self) -> Resolved;
    }
}

macro_rules! variable_field {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<T = Value>(pub(crate) VarRef, pub(crate) PhantomData<fn() -> T>);

        impl<T> $name<T> {
            /// Returns the same variable with another type, which is checked on each use and not at
            /// load time.
            pub fn cast<U>(self) -> $name<U> {
                $name(self.0, PhantomData)
            }
        }

        impl<T> VariableField for $name<T> {
            type Item = T;
        }

        impl<T> sealed::Sealed for $name<T> {
            #[inline]
            fn resolved(self) -> sealed::Resolved {
                sealed::Resolved(self.0)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0.slot == other.0.slot
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.slot).finish()
            }
        }

        /// Always fails. The impl exists so that `#[node_data]` works on config structs as well as
        /// state.
        impl<T> Serialize for $name<T> {
            fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
                Err(serde::ser::Error::custom(BELONGS_IN_CONFIG))
            }
        }

        /// Always fails. The impl exists so that `#[node_data]` works on config structs as well as
        /// state.
        impl<'de, T> Deserialize<'de> for $name<T> {
            fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
                Err(serde::de::Error::custom(BELONGS_IN_CONFIG))
            }
        }
    };
}

const BELONGS_IN_CONFIG: &str =
    "a `Key` or `Out` is valid only in its own tree: keep it in config, not in state";

variable_field! {
    /// A config field that names a blackboard variable to read with
    /// [`Context::get`](crate::Context::get).
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::testing::NodeTest;
    /// #[node_executor(condition)]
    /// fn is_out_of(ctx: &Context, stock: Key<u32>) -> NodeResult<bool> {
    ///     Ok(ctx.get(stock)?.unwrap_or(0) == 0)
    /// }
    ///
    /// let mut test = NodeTest::new::<IsOutOf>(r#"{ "stock": "ammo" }"#).with_variable("ammo", 3);
    /// assert_eq!(test.tick(0.1)?, Status::Failure);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Key
}
variable_field! {
    /// A config field that names a blackboard variable to write with
    /// [`Context::set`](crate::Context::set). It can also be read.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// # use bt_core::testing::NodeTest;
    /// #[node_executor(action)]
    /// fn note_time(ctx: &mut Context, into: Out<f64>) -> NodeResult<()> {
    ///     ctx.set(into, ctx.time())
    /// }
    ///
    /// let mut test = NodeTest::new::<NoteTime>(r#"{ "into": "lastSeen" }"#);
    /// test.tick(0.5)?;
    /// assert_eq!(test.agent.get("lastSeen"), Some(0.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Out
}
