//! Reads and checks expressions.
//!
//! `lex` and `parse` make a syntax tree of the text, and `check` makes a [`Term`] of that, with its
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

/// Compiles the text that gives `what` a `wanted`. `None` means that an error has been reported.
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
