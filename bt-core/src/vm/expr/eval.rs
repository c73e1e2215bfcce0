//! Evaluates a term on values of any type. It allocates only to build a string or a list, or for a
//! fault.

use std::borrow::Cow;

use super::{Infix, Operation, Term, lists};
use crate::base::value::Repr;
use crate::vm::variables::Blackboard;
use crate::{NodeError, NodeResult, Value};

impl Term {
    /// Most terms are leaves, and are read without a call.
    #[inline]
    pub(super) fn value(&self, variables: &Blackboard) -> NodeResult<Value> {
        match self {
            Term::Literal(value) => Ok(value.clone()),
            Term::Variable(variable) => {
                Ok(variables.read(variable.slot).map(Cow::into_owned).unwrap_or_default())
            }
            _ => self.compute(variables),
        }
    }

    fn compute(&self, variables: &Blackboard) -> NodeResult<Value> {
        match self {
            Term::Literal(_) | Term::Variable(_) => self.value(variables),
            Term::Not(operand) => Ok((!truth(&operand.value(variables)?, "not")?).into()),
            Term::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let chosen =
                    if truth(&condition.value(variables)?, "?")? { then } else { otherwise };
                chosen.value(variables)
            }
            Term::Chain(first, links) => chain(first, links, variables),
            Term::Call(operation, terms) => call(*operation, terms, variables),
            Term::List(items) => lists::bounded(
                items.iter().map(|item| item.value(variables)).collect::<NodeResult<_>>()?,
            ),
        }
    }
}

fn chain(first: &Term, links: &[(Infix, Term)], variables: &Blackboard) -> NodeResult<Value> {
    let mut left = first.value(variables)?;
    for (infix, right) in links {
        // All links of a chain have the same short-circuit behavior.
        match infix {
            Infix::OrElse if !left.is_null() => break,
            Infix::Or if truth(&left, "or")? => break,
            Infix::And if !truth(&left, "and")? => return Ok(false.into()),
            _ => left = join(left, *infix, right.value(variables)?)?,
        }
    }
    Ok(left)
}

#[inline]
fn join(left: Value, infix: Infix, right: Value) -> NodeResult<Value> {
    match infix {
        Infix::OrElse => Ok(right),
        Infix::Or => Ok(truth(&right, "or")?.into()),
        Infix::And => Ok(truth(&right, "and")?.into()),
        Infix::Compare(how) => Ok(how.holds(&left, &right).into()),
        Infix::Apply(operation) => {
            let numbers = left.as_number().zip(right.as_number());
            match numbers.and_then(|(a, b)| operation.of_two_numbers(a, b)) {
                Some(result) => Ok(super::operation::number(result)),
                None => apply(operation, &[left, right]),
            }
        }
    }
}

fn call(operation: Operation, terms: &[Term], variables: &Blackboard) -> NodeResult<Value> {
    let mut arguments = [Value::NULL, Value::NULL, Value::NULL];
    for (argument, term) in arguments.iter_mut().zip(terms) {
        *argument = term.value(variables)?;
    }
    apply(operation, &arguments[..terms.len()])
}

#[inline(never)]
fn apply(operation: Operation, arguments: &[Value]) -> NodeResult<Value> {
    if let (Operation::Add, [Value(Repr::Text(a)), Value(Repr::Text(b))]) = (operation, arguments)
        && a.len() + b.len() > lists::MAX_BYTES
    {
        let limit = lists::MAX_BYTES;
        return Err(NodeError::new(format_args!(
            "`+` would exceed the limit of {limit} bytes of text"
        )));
    }
    if let Some(result) = lists::apply(operation, arguments) {
        return result;
    }
    operation.apply(arguments).ok_or_else(|| {
        NodeError::new(operation.refusal(&Vec::from_iter(arguments.iter().map(Value::describe))))
    })
}

#[inline]
fn truth(value: &Value, operator: &str) -> NodeResult<bool> {
    match value.0 {
        Repr::Bool(flag) => Ok(flag),
        Repr::Null => Ok(false),
        _ => Err(not_boolean(value, operator)),
    }
}

#[cold]
fn not_boolean(value: &Value, operator: &str) -> NodeError {
    NodeError::new(format_args!("`{operator}` needs a boolean, not {}", value.describe()))
}
