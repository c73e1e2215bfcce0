//! Evaluates expressions.
//!
//! The compiler produces a [`Term`]. `lower` converts it to a `typed` form, which handles the
//! common cases. `eval` interprets the term itself in all others.

mod eval;
mod lists;
mod lower;
mod operation;
mod range;
mod typed;

pub(crate) use operation::Operation;
pub(crate) use range::RangeTest;
pub(crate) use typed::Test;
use typed::{Number, Vector};

use crate::base::names::quote;
use crate::vm::variables::VarRef;
use crate::{Comparison, Context, NodeError, NodeResult, Text, Value, Vec2};

/// An expression that is ready to run.
#[derive(Debug)]
pub(crate) struct Formula {
    pub text: Text,
    pub term: Term,
    /// A term may have several typed forms if its variables have the type `any`.
    number: Option<Number>,
    vector: Option<Vector>,
    test: Option<Test>,
}

impl Formula {
    pub fn new(text: &str, term: Term) -> Formula {
        // Only these compute a new value. Any other term may return a variable unchanged, including
        // null or -0.
        let computes = match &term {
            Term::Chain(_, links) => {
                !matches!(links[0].0, Infix::OrElse | Infix::Apply(Operation::Index))
            }
            term => matches!(term, Term::Call(..) | Term::Not(_)),
        };
        let computed = Some(&term).filter(|_| computes);
        let (number, vector) = (computed.and_then(lower::number), computed.and_then(lower::vector));
        Formula { text: text.into(), number, vector, test: computed.and_then(lower::test), term }
    }

    /// Returns a test of whether the expression is true, with null as false.
    pub fn to_test(&self) -> Option<Test> {
        lower::test(&self.term)
    }

    /// Returns NaN if the expression does not compute a number, or if [`Formula::evaluate`] is
    /// needed.
    #[inline]
    pub(super) fn computed_number(&self, ctx: &Context) -> f64 {
        self.number.as_ref().map_or(f64::NAN, |number| number.value(ctx))
    }

    pub(super) fn evaluate(&self, ctx: &Context) -> NodeResult<Value> {
        if let Some(holds) = self.test.as_ref().and_then(|test| test.holds(ctx)) {
            return Ok(holds.into());
        }
        let number = self.computed_number(ctx);
        if !number.is_nan() {
            return Ok(number.into());
        }
        if let Some((axes, size)) = self.vector.as_ref().and_then(|vector| vector.value(ctx)) {
            return Ok(if size == 2 { Vec2::new(axes.x, axes.y).into() } else { axes.into() });
        }
        let value = self.term.value(&ctx.blackboard());
        value.map_err(|error| {
            NodeError::new(format_args!("in the expression {}, {error}", quote(&self.text)))
        })
    }
}

#[derive(Debug)]
pub(crate) enum Term {
    Literal(Value),
    Variable(VarRef),
    Not(Box<Term>),
    /// The condition, the result if it is true, and the result if it is not.
    Choice(Box<[Term; 3]>),
    /// Applied from the left in a loop, so that a long sum takes no more stack than a short one.
    Chain(Box<Term>, Box<[(Infix, Term)]>),
    Call(Operation, Box<[Term]>),
    List(Box<[Term]>),
}

/// A binary operator in a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Infix {
    OrElse,
    Or,
    And,
    Compare(Comparison),
    Apply(Operation),
}
