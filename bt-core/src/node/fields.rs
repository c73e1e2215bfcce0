//! The three kinds of field that reach variables.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::vm::expr::Formula;
use crate::vm::variables::VarRef;
use crate::{Text, Value};

/// A field that a designer sets to a literal, or binds to a variable or an expression. Read it with
/// [`Context::value`](crate::Context::value).
#[derive(Clone, Debug)]
pub struct Bind<T>(pub(crate) BindKind<T>);

#[derive(Clone, Debug)]
pub(crate) enum BindKind<T> {
    Literal(T),
    /// With the value to fall back on.
    Bound(Box<(Binding, Option<T>)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub source: BindingSource,
    pub min: f64,
    pub max: f64,
    /// Whether null is an ordinary value, and no reason to fall back.
    pub takes_null: bool,
    pub field: Text,
    /// The source as the file wrote it.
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
    /// Its value, if it is not bound and so never changes.
    pub fn literal(&self) -> Option<&T> {
        if let BindKind::Literal(literal) = &self.0 { Some(literal) } else { None }
    }

    /// What it is bound to, as the file wrote it.
    pub fn bound_to(&self) -> Option<&str> {
        if let BindKind::Bound(bound) = &self.0 { Some(&bound.0.text) } else { None }
    }
}

impl<T> From<T> for Bind<T> {
    fn from(literal: T) -> Self {
        Bind(BindKind::Literal(literal))
    }
}

/// A [`Key`] or an [`Out`].
pub trait VariableField: Copy + sealed::Sealed {
    /// What the node expects the variable to hold.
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
            /// The same variable as another type, which is then checked at each use and not at load.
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

        /// Always an error. It lets `#[node_data]` serve both config structs and state.
        impl<T> Serialize for $name<T> {
            fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
                Err(serde::ser::Error::custom(BELONGS_IN_CONFIG))
            }
        }

        /// Always an error. It lets `#[node_data]` serve both config structs and state.
        impl<'de, T> Deserialize<'de> for $name<T> {
            fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
                Err(serde::de::Error::custom(BELONGS_IN_CONFIG))
            }
        }
    };
}

const BELONGS_IN_CONFIG: &str =
    "a `Key` or `Out` belongs to one tree: keep it in config, not in state";

variable_field! {
    /// A field that names a variable to read, with [`Context::get`](crate::Context::get).
    Key
}
variable_field! {
    /// A field that names a variable to write, with [`Context::set`](crate::Context::set). It can be read too.
    Out
}
