//! Expressions compiled for the types that they usually meet: numbers, booleans and vectors.
//!
//! Each form gives up on null, on another type and on a result that is not finite, and `eval` then
//! takes over. So faults and the rules for null are implemented only there.

use super::{Operation, RangeTest};
use crate::base::value::Repr;
use crate::vm::variables::{VarRef, Word};
use crate::{Comparison, Context, Value, Vec3};

/// Evaluates to whether an expression is true, with null as false. It gives up by returning `None`.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Test {
    Range(RangeTest),
    Numbers(Comparison, Box<[Number; 2]>),
    /// A comparison of a variable with a literal that cannot be a range test, such as a string.
    Literal(VarRef, Comparison, Value),
    Not(Box<Test>),
    /// Evaluates the tests in order until one has this result: false for `and`, and true for `or`.
    Until(bool, Box<[Test]>),
}

/// Evaluates to a number. It gives up by returning NaN.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Number {
    Literal(f64),
    Variable(VarRef),
    Chain(Box<Number>, Box<[(Operation, Number)]>),
    Call(Operation, Box<[Number]>),
    /// A length, or with a second vector a distance or a dot product.
    Measure(Operation, Box<Vector>, Option<Box<Vector>>),
    Axis(Box<Vector>, usize),
    Choice(Box<Test>, Box<[Number; 2]>),
    /// `??` after a variable.
    OrElse(VarRef, Box<Number>),
}

/// Evaluates to a vector's components and their count. It gives up by returning `None`.
#[derive(Clone, Debug)]
pub(crate) enum Vector {
    Variable(VarRef),
    Axes(Box<[Number]>),
    Chain(Box<Vector>, Box<[VectorStep]>),
}

#[derive(Clone, Debug)]
pub(crate) enum VectorStep {
    Add(Vector),
    Subtract(Vector),
    Multiply(Number),
    Divide(Number),
}

impl Test {
    #[inline(always)]
    pub(in crate::vm) fn holds(&self, ctx: &Context) -> Option<bool> {
        if let Test::Range(range) = self { range.holds(ctx) } else { self.compute(ctx) }
    }

    /// Evaluates the most common compound test, an `and` or `or` of ranges, without a call. Returns
    /// `None` for any other.
    #[inline(always)]
    pub(in crate::vm) fn holds_in(&self, words: &[Word]) -> Option<bool> {
        let Test::Until(decisive, tests) = self else { return None };
        for test in tests {
            let Test::Range(range) = test else { return None };
            if range.holds_in(words)? == *decisive {
                return Some(*decisive);
            }
        }
        Some(!decisive)
    }

    #[inline(never)]
    pub(in crate::vm) fn compute(&self, ctx: &Context) -> Option<bool> {
        match self {
            Test::Until(decisive, tests) => {
                for test in tests {
                    if test.holds(ctx)? == *decisive {
                        return Some(*decisive);
                    }
                }
                Some(!decisive)
            }
            Test::Numbers(operator, sides) => {
                let (left, right) = (sides[0].value(ctx), sides[1].value(ctx));
                (!left.is_nan() && !right.is_nan()).then(|| operator.holds_for_numbers(left, right))
            }
            Test::Literal(variable, operator, literal) => {
                Some(compare(ctx, variable, *operator, literal))
            }
            Test::Not(test) => test.holds(ctx).map(|holds| !holds),
            Test::Range(range) => range.holds(ctx),
        }
    }
}

#[inline(never)]
fn compare(ctx: &Context, variable: &VarRef, operator: Comparison, literal: &Value) -> bool {
    operator.holds(ctx.blackboard().read(variable.slot).as_deref().unwrap_or(&Value::NULL), literal)
}

/// Returns 0 for a finite number, and NaN otherwise. Adding it also turns -0 into 0, as the rules
/// require.
#[inline(always)]
#[expect(clippy::eq_op)]
fn taint(number: f64) -> f64 {
    number - number
}

impl Number {
    #[inline(always)]
    pub(in crate::vm) fn value(&self, ctx: &Context) -> f64 {
        match self {
            Number::Literal(number) => *number,
            Number::Variable(variable) => ctx.word(variable).number(),
            _ => self.compute(ctx),
        }
    }

    #[inline(never)]
    fn compute(&self, ctx: &Context) -> f64 {
        let result = match self {
            Number::Literal(_) | Number::Variable(_) => return self.value(ctx),
            Number::Choice(test, sides) => {
                return test
                    .holds(ctx)
                    .map_or(f64::NAN, |holds| sides[usize::from(!holds)].value(ctx));
            }
            Number::OrElse(variable, otherwise) => {
                let word = ctx.word(variable);
                return if word.is_null_or_unset() { otherwise.value(ctx) } else { word.number() };
            }
            Number::Axis(vector, axis) => {
                let axes = vector.value(ctx).filter(|(_, size)| axis < size);
                return axes.map_or(f64::NAN, |(axes, _)| <[f64; 3]>::from(axes)[*axis]);
            }
            Number::Chain(first, links) => {
                // `min` and `max` would drop a NaN, and a division an infinity.
                let (mut left, mut tainted) = (first.value(ctx), 0.0);
                for (operation, right) in links {
                    let right = right.value(ctx);
                    tainted += taint(left) + taint(right);
                    left = operation.of_two_numbers(left, right).unwrap_or(f64::NAN);
                }
                left + tainted
            }
            Number::Call(operation, terms) => {
                let (mut arguments, mut tainted) = ([0.0; 3], 0.0);
                for (argument, term) in arguments.iter_mut().zip(terms) {
                    *argument = term.value(ctx);
                    tainted += taint(*argument);
                }
                operation.of_numbers(arguments).unwrap_or(f64::NAN) + tainted
            }
            Number::Measure(operation, first, second) => {
                measure(ctx, *operation, first, second.as_deref()).unwrap_or(f64::NAN)
            }
        };
        result + taint(result)
    }
}

#[inline]
fn measure(
    ctx: &Context,
    operation: Operation,
    first: &Vector,
    second: Option<&Vector>,
) -> Option<f64> {
    let (a, size) = first.value(ctx)?;
    let Some(second) = second else { return Some(a.length()) };
    let b = second.of_size(ctx, size)?;
    Some(if operation == Operation::Dot { a.dot(b) } else { a.distance(b) })
}

impl Vector {
    #[inline(always)]
    pub(in crate::vm) fn value(&self, ctx: &Context) -> Option<(Vec3, usize)> {
        if let Vector::Variable(variable) = self
            && let Some(Some(value)) =
                ctx.word(variable).box_index().and_then(|index| ctx.storage.parts().1.get(index))
        {
            return axes(value);
        }
        self.compute(ctx)
    }

    #[inline(always)]
    fn of_size(&self, ctx: &Context, wanted: usize) -> Option<Vec3> {
        self.value(ctx).filter(|(_, size)| *size == wanted).map(|(axes, _)| axes)
    }

    #[inline(never)]
    fn compute(&self, ctx: &Context) -> Option<(Vec3, usize)> {
        let (result, size) = match self {
            Vector::Variable(variable) => return axes(&*ctx.blackboard().read(variable.slot)?),
            Vector::Axes(terms) => {
                let mut axes = [0.0; 3];
                axes.iter_mut().zip(terms).for_each(|(axis, term)| *axis = term.value(ctx));
                (axes.into(), terms.len())
            }
            Vector::Chain(first, steps) => {
                // An axis that is not finite stays so, since no step divides by a vector.
                let (mut left, size) = first.value(ctx)?;
                for step in steps {
                    left = match step {
                        VectorStep::Add(right) => left + right.of_size(ctx, size)?,
                        VectorStep::Subtract(right) => left - right.of_size(ctx, size)?,
                        VectorStep::Multiply(factor) => left * factor.value(ctx),
                        VectorStep::Divide(divisor) => left / divisor.value(ctx),
                    };
                }
                (left + Vec3::ZERO, size)
            }
        };
        result.is_finite().then_some((result, size))
    }
}

#[inline(always)]
fn axes(value: &Value) -> Option<(Vec3, usize)> {
    match value.0 {
        Repr::Vec2(flat) => Some((Vec3::new(flat.x, flat.y, 0.0), 2)),
        Repr::Vec3(axes) => Some((axes, 3)),
        _ => None,
    }
}
