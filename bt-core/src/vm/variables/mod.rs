//! How variables are stored, and how names are resolved.

pub(super) mod access;
mod batch;
mod blackboard;
mod globals;
mod globals_file;
mod of_fields;
mod table;
mod unlisted;
mod var;
mod word;

use std::fmt;
use std::sync::Arc;

pub use batch::NumberBatch;
pub(super) use blackboard::{Blackboard, BlackboardMut};
pub use globals::Globals;
pub(crate) use globals::WeakGlobals;
use of_fields::OfFields;
pub(crate) use table::{
    Declared, Home, Scope, ScopeId, TOP_SCOPE, VariableInfo, VariableTable, mask_of,
};
pub(super) use unlisted::{Links, Unlisted};
pub use var::{AnyVar, Var, VarError};
pub(super) use word::{Kind, Word, differs, overwrite};

use super::expr::Formula;
use crate::base::names::{quote, suggest};
use crate::format::document::is_option;
use crate::{Text, Value, ValueType};

/// A name resolved at load, with all that a read or a write needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VarRef {
    /// Its place in the table.
    pub slot: u32,
    /// Its index in a block's words, if it had one when the name was resolved, or else its slot
    /// with [`ELSEWHERE`] set. A node's code loads only this and `write_mask`.
    pub(in crate::vm) word: u32,
    /// Its bit if a write needs nothing more than a store, [`READONLY`], or else 0.
    pub(in crate::vm) write_mask: Mask,
    pub mask: Mask,
    pub value_type: ValueType,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Local,
    /// The slot is a copy, and a write also goes to the agent's [`Globals`].
    Global,
    Readonly,
}

/// What a subtree's variable gets at each start.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Literal(Value),
    /// It names variables of the including tree.
    Expression(Arc<Formula>),
}

/// An index past every block's words and boxes.
const NO_WORD: u32 = u32::MAX;

/// In [`VarRef::word`], it puts an index past every block's words.
const ELSEWHERE: u32 = 1 << 31;

/// In [`VarRef::write_mask`]. No variable has this bit.
pub(super) const READONLY: Mask = POLLED;

/// A set of variables. Several may share a bit, which costs only an unnecessary evaluation.
pub(crate) type Mask = u64;

/// The bit for inputs that are not variables, and so may change at any time.
pub(crate) const POLLED: Mask = 1 << 63;

/// Part of every pure observer's mask, so that one without variables is still evaluated when an
/// event arrives or is cleared, which sets all bits. A variable may share this bit.
pub(crate) const EVENTS: Mask = 1 << 62;

/// The error returned when a variable cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WriteError(String);

impl WriteError {
    pub(crate) fn new(name: &str, problem: impl fmt::Display) -> Self {
        WriteError(format!("the variable {} {problem}", quote(name)))
    }
}

/// Checks a value against a variable's type and options, and converts it to the form that is
/// stored.
pub(crate) fn admit(
    name: &str,
    value_type: ValueType,
    options: &[Text],
    value: Value,
) -> Result<Value, WriteError> {
    let summary = value.summary();
    if !summary.is_within_limits() {
        let problem = format_args!("cannot hold a value that is {}", summary.excess());
        return Err(WriteError::new(name, problem));
    }
    if !is_option(options, &value) {
        return Err(not_an_option(name, options, &value));
    }
    if !summary.is_finite() {
        return Err(WriteError::new(
            name,
            "cannot hold a number that is not finite, or an integer so large that it would be rounded",
        ));
    }
    value_type.admit(value).map_err(|value| {
        WriteError::new(
            name,
            format_args!("holds {}, not {}", value_type.with_article(), value.describe()),
        )
    })
}

#[cold]
fn not_an_option(name: &str, options: &[Text], value: &Value) -> WriteError {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let hint = suggest(&text, options.iter().take(100).map(|option| &**option));
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    WriteError::new(name, format_args!("has no option {}{hint}", quote(&text)))
}
