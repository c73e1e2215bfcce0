//! Finds the typed form of a term. Each function returns `None` for a term that has none.

use super::range::Monotone;
use super::typed::{Number, Test, Vector, VectorStep};
use super::{Infix, Operation, RangeTest, Term};
use crate::node::{BindKind, BindingSource};
use crate::vm::variables::VarRef;
use crate::{Bind, Comparison, Value, ValueType};

type Links = [(Infix, Term)];

/// Solving a longer chain at load time is not worth the cost.
const MAX_SOLVED_STEPS: usize = 8;

impl Test {
    /// The test of [`Context::compare`](crate::Context::compare).
    pub fn comparing(variable: VarRef, operator: Comparison, to: &Bind<Value>) -> Option<Test> {
        let binding = match &to.0 {
            BindKind::Literal(literal) => return Some(with_literal(variable, operator, literal)),
            BindKind::Bound(bound) => Some(&bound.0)
                .filter(|binding| binding.min.is_infinite() && binding.max.is_infinite())?,
        };
        let right = match &binding.source {
            BindingSource::Variable(right) => Number::Variable(*right),
            BindingSource::Expression(formula) => number(&formula.term)?,
            BindingSource::Several(_) => return None,
        };
        Some(Test::Numbers(operator, Box::new([Number::Variable(variable), right])))
    }
}

fn with_literal(variable: VarRef, operator: Comparison, literal: &Value) -> Test {
    RangeTest::new(variable, &[], operator, literal)
        .map_or_else(|| Test::Literal(variable, operator, literal.clone()), Test::Range)
}

pub(super) fn test(term: &Term) -> Option<Test> {
    match term {
        Term::Variable(variable) => Some(Test::Range(RangeTest::flag(*variable))),
        Term::Not(operand) => Some(match test(operand)? {
            Test::Range(mut range) => {
                range.is_negated = !range.is_negated;
                Test::Range(range)
            }
            other => Test::Not(Box::new(other)),
        }),
        Term::Chain(first, links) => match &**links {
            [(Infix::Compare(operator), right)] => comparison(first, *operator, right),
            [(infix @ (Infix::And | Infix::Or), _), ..] => {
                let terms = std::iter::once(&**first).chain(links.iter().map(|(_, term)| term));
                Some(Test::Until(*infix == Infix::Or, terms.map(test).collect::<Option<_>>()?))
            }
            _ => None,
        },
        _ => None,
    }
}

fn comparison(left: &Term, operator: Comparison, right: &Term) -> Option<Test> {
    let against_literal = match (left, right) {
        (term, Term::Literal(literal)) => Some((term, operator, literal)),
        (Term::Literal(literal), term) => Some((term, operator.mirrored(), literal)),
        _ => None,
    };
    if let Some((term, operator, literal)) = against_literal {
        let mut steps = Vec::new();
        match monotone(term, &mut steps) {
            Some(variable) if steps.is_empty() => {
                return Some(with_literal(variable, operator, literal));
            }
            Some(variable) if steps.len() <= MAX_SOLVED_STEPS => {
                return RangeTest::new(variable, &steps, operator, literal).map(Test::Range);
            }
            _ => {}
        }
    }
    Some(Test::Numbers(operator, Box::new([number(left)?, number(right)?])))
}

/// If a term only scales and shifts one variable, returns that variable and collects the steps.
fn monotone(term: &Term, steps: &mut Vec<Monotone>) -> Option<VarRef> {
    let literal =
        |term: &Term| if let Term::Literal(value) = term { value.as_number() } else { None };
    let (first, mut links) = match term {
        Term::Variable(variable) => return Some(*variable),
        Term::Chain(first, links) => (&**first, &**links),
        _ => return None,
    };
    let variable = match (literal(first), links) {
        (Some(first), [(Infix::Apply(operation), second), rest @ ..]) => {
            let variable = monotone(second, steps)?;
            steps.push(Monotone::new(*operation, first, true)?);
            links = rest;
            variable
        }
        _ => monotone(first, steps)?,
    };
    for (infix, right) in links {
        let Infix::Apply(operation) = infix else { return None };
        steps.push(Monotone::new(*operation, literal(right)?, false)?);
    }
    Some(variable)
}

pub(super) fn number(term: &Term) -> Option<Number> {
    use Operation::{Distance, Dot, Len};
    let boxed_vector = |term| vector(term).map(Box::new);
    Some(match term {
        Term::Literal(value) => Number::Literal(value.as_number()?),
        Term::Variable(variable) if variable.value_type.can_fit(ValueType::Number) => {
            Number::Variable(*variable)
        }
        Term::Choice(parts) => Number::Choice(
            Box::new(test(&parts[0])?),
            Box::new([number(&parts[1])?, number(&parts[2])?]),
        ),
        Term::Chain(first, links) => return number_chain(first, links),
        Term::Call(Len, terms) => Number::Measure(Len, boxed_vector(&terms[0])?, None),
        Term::Call(operation @ (Distance | Dot), terms) => {
            Number::Measure(*operation, boxed_vector(&terms[0])?, Some(boxed_vector(&terms[1])?))
        }
        Term::Call(operation, terms) if operation.of_numbers([0.0; 3]).is_some() => {
            Number::Call(*operation, terms.iter().map(number).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn number_chain(first: &Term, links: &Links) -> Option<Number> {
    Some(match (first, links) {
        (Term::Variable(variable), [(Infix::OrElse, otherwise)]) => {
            Number::OrElse(*variable, Box::new(number(otherwise)?))
        }
        (_, [(Infix::Apply(Operation::Index), Term::Literal(name))]) => {
            let axis = ["x", "y", "z"].iter().position(|axis| name.as_str() == Some(axis))?;
            Number::Axis(Box::new(vector(first)?), axis)
        }
        _ => {
            let link = |(infix, right): &(Infix, Term)| match infix {
                Infix::Apply(operation) if operation.of_two_numbers(0.0, 0.0).is_some() => {
                    Some((*operation, number(right)?))
                }
                _ => None,
            };
            Number::Chain(Box::new(number(first)?), links.iter().map(link).collect::<Option<_>>()?)
        }
    })
}

pub(super) fn vector(term: &Term) -> Option<Vector> {
    let can_be_vector =
        |held: ValueType| held.can_fit(ValueType::Vector2) || held.can_fit(ValueType::Vector3);
    let is_number = |term: &Term| match term {
        Term::Variable(variable) => variable.value_type == ValueType::Number,
        _ => matches!(term, Term::Literal(_)),
    };
    let step = |(infix, right): &(Infix, Term)| match infix {
        Infix::Apply(Operation::Add) => vector(right).map(VectorStep::Add),
        Infix::Apply(Operation::Subtract) => vector(right).map(VectorStep::Subtract),
        Infix::Apply(Operation::Multiply) => number(right).map(VectorStep::Multiply),
        Infix::Apply(Operation::Divide) => number(right).map(VectorStep::Divide),
        _ => None,
    };
    let (first, factor, links): (_, _, &Links) = match term {
        Term::Variable(variable) if can_be_vector(variable.value_type) => {
            return Some(Vector::Variable(*variable));
        }
        Term::Call(Operation::MakeVec2 | Operation::MakeVec3, terms) => {
            return terms.iter().map(number).collect::<Option<_>>().map(Vector::Axes);
        }
        Term::Call(Operation::Negate, terms) => (&terms[0], Some(Number::Literal(-1.0)), &[]),
        Term::Chain(first, links) => match &**links {
            [(Infix::Apply(Operation::Multiply), second), rest @ ..] if is_number(first) => {
                (second, Some(number(first)?), rest)
            }
            links => (&**first, None, links),
        },
        _ => return None,
    };
    let steps = factor
        .map(|factor| Some(VectorStep::Multiply(factor)))
        .into_iter()
        .chain(links.iter().map(step));
    Some(Vector::Chain(Box::new(vector(first)?), steps.collect::<Option<_>>()?))
}
