//! Reads and checks expressions.
//!
//! `lex` and `parse` turn the text into a syntax tree. `check` turns that into a [`Term`], with its
//! types checked and its names resolved.

mod check;
mod lex;
mod parse;
mod places;
mod rewrite;
mod signatures;
mod types;

use std::ops::Range;

pub(super) use check::Surroundings;
pub(super) use places::Places;
pub use rewrite::rename_in_expression;

use crate::vm::expr::{Formula, Infix, Operation, Term};
use crate::{Diagnostic, ValueType};

/// Bytes of an expression's text.
pub(super) type Spot = Range<usize>;

type Problem = (Spot, Diagnostic);

/// Compiles the expression for `what`, which must return a `wanted`. Returns `None` after reporting
/// an error.
pub(super) fn compile(
    text: &str,
    what: &str,
    wanted: ValueType,
    surroundings: &mut dyn Surroundings,
) -> Option<Formula> {
    let syntax =
        parse::parse(text).map_err(|(spot, error)| surroundings.report(spot, error)).ok()?;
    Some(Formula::new(text, check::check(&syntax, what, wanted, surroundings)?))
}
