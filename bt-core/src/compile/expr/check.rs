//! Checks the types in a syntax tree, and resolves its names.

use super::parse::{Kind, Link, Syntax};
use super::signatures::FUNCTIONS;
use super::types::Types;
use super::{Infix, Operation, Spot, Term};
use crate::base::names::{self, quote};
use crate::vm::variables::VarRef;
use crate::{Comparison, Diagnostic, Value, ValueType};

/// The tree that contains an expression.
pub(crate) trait Surroundings {
    /// Resolves a variable's name, and records that the node reads it.
    fn variable(&mut self, name: &str, spot: Spot) -> Option<VarRef>;

    fn report(&mut self, spot: Spot, problem: Diagnostic);
}

pub(super) fn check(
    syntax: &Syntax,
    what: &str,
    wanted: ValueType,
    surroundings: &mut dyn Surroundings,
) -> Option<Term> {
    let mut checker = Checker { surroundings, errors: 0 };
    let (term, _) = checker.term(syntax, Need { by: what, wanted });
    (checker.errors == 0).then_some(term)
}

/// The type that a term must have, and what requires it.
#[derive(Clone, Copy)]
struct Need<'n> {
    by: &'n str,
    wanted: ValueType,
}

const ANYTHING: Need = Need { by: "", wanted: ValueType::Any };

const fn boolean_for(by: &str) -> Need<'_> {
    Need { by, wanted: ValueType::Boolean }
}

type Typed = (Term, Types);

/// Replaces an invalid term. It matches every type, so that one mistake causes one error.
const BROKEN: Typed = (Term::Literal(Value::NULL), Types::ANY);

struct Checker<'s> {
    surroundings: &'s mut dyn Surroundings,
    errors: usize,
}

impl Checker<'_> {
    fn fail(&mut self, spot: &Spot, error: Diagnostic) -> Types {
        self.errors += 1;
        self.surroundings.report(spot.clone(), error);
        Types::ANY
    }

    fn term(&mut self, syntax: &Syntax, need: Need) -> Typed {
        let (term, types) = match &syntax.kind {
            Kind::Literal(value) => {
                (Term::Literal(value.clone()), Types::held_by(value.value_type()))
            }
            Kind::Name(name) => self.variable(name, &syntax.spot),
            Kind::Not(operand) => self.not(operand),
            Kind::Negate(operand) => {
                self.apply(Operation::Negate, &syntax.spot, std::slice::from_ref(operand))
            }
            Kind::Choice(parts) => self.choice(parts, need),
            Kind::Chain(first, links) => self.chain(first, links, need),
            Kind::Call(name, spot, arguments) => self.call(name, spot, arguments),
            Kind::List(items) => self.list(items),
        };
        (term, self.meet(need, types, &syntax.spot))
    }

    fn meet(&mut self, Need { by, wanted }: Need, types: Types, spot: &Spot) -> Types {
        if types.overlaps(Types::serving_as(wanted)) {
            return types;
        }
        let help = match wanted {
            ValueType::Boolean if by == "`not`" => {
                "`not` and `!` apply only to the value after them: write `not (a == b)`".into()
            }
            ValueType::Boolean => "compare it with something, as in `a > 0` or `a != null`".into(),
            _ => format!("use an expression that returns {}", wanted.with_article()),
        };
        let message = format!("{by} needs {}, but this is {types}", wanted.with_article());
        self.fail(spot, Diagnostic::error("wrong-type", message).with_help(help))
    }

    fn variable(&mut self, name: &str, spot: &Spot) -> Typed {
        let variable = self.surroundings.variable(name, spot.clone());
        self.errors += usize::from(variable.is_none());
        variable.map_or(BROKEN, |found| (Term::Variable(found), Types::held_by(found.value_type)))
    }

    fn list(&mut self, items: &[Syntax]) -> Typed {
        let terms: Box<[_]> = items.iter().map(|item| self.term(item, ANYTHING).0).collect();
        let literal =
            |term: &Term| if let Term::Literal(value) = term { Some(value.clone()) } else { None };
        // A list of literals is built once, so that looking something up in it allocates nothing.
        let constant: Option<Value> = terms.iter().map(literal).collect();
        (constant.map_or(Term::List(terms), Term::Literal), Types::ARRAY)
    }

    fn not(&mut self, operand: &Syntax) -> Typed {
        let errors = self.errors;
        let (term, _) = self.term(operand, boolean_for("`not`"));
        if self.errors > errors { BROKEN } else { (Term::Not(Box::new(term)), Types::BOOLEAN) }
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Syntax; 3], need: Need) -> Typed {
        let (condition, _) = self.term(condition, boolean_for("`?`"));
        let (then, otherwise) = (self.term(then, need), self.term(otherwise, need));
        (Term::Choice(Box::new([condition, then.0, otherwise.0])), then.1.or(otherwise.1))
    }

    fn chain(&mut self, first: &Syntax, links: &[Link], need: Need) -> Typed {
        let operands = match links[0].infix {
            Infix::OrElse => need,
            Infix::Or => boolean_for("`or`"),
            Infix::And => boolean_for("`and`"),
            Infix::Compare(_) | Infix::Apply(_) => ANYTHING,
        };
        let (first, mut left) = self.term(first, operands);
        let mut terms = Vec::with_capacity(links.len());
        for link in links {
            let (term, right) = self.term(&link.right, operands);
            left = self.join(left, link, right);
            terms.push((link.infix, term));
        }
        (Term::Chain(Box::new(first), terms.into()), left)
    }

    fn join(&mut self, left: Types, link: &Link, right: Types) -> Types {
        match (link.infix, &link.right.kind) {
            (Infix::OrElse, _) => left.or(right),
            (Infix::Or | Infix::And, _) => Types::BOOLEAN,
            (Infix::Compare(how), _) => self.compare(left, how, right, &link.spot),
            (Infix::Apply(Operation::Index), Kind::Literal(part))
                if let Some(name) = part.as_str() =>
            {
                self.member(left, name, &link.spot)
            }
            (Infix::Apply(operation), _) => self.result(operation, &[left, right], &link.spot),
        }
    }

    fn compare(&mut self, left: Types, how: Comparison, right: Types, spot: &Spot) -> Types {
        let (can_hold, help) = match how {
            Comparison::Equals | Comparison::NotEquals => {
                (left.can_equal(right), "values of different types are never equal")
            }
            _ => (left.can_order(right), "`<`, `<=`, `>` and `>=` need two numbers or two strings"),
        };
        if !can_hold {
            let message = format!("this compares {left} with {right}");
            self.fail(spot, Diagnostic::error("wrong-type", message).with_help(help));
        }
        Types::BOOLEAN
    }

    fn member(&mut self, whole: Types, name: &str, spot: &Spot) -> Types {
        // An array has members only when it is used as a vector.
        let is_possible = whole != Types::ARRAY || matches!(name, "x" | "y" | "z");
        let gives = Operation::Index.gives(&[whole, Types::STRING]).filter(|_| is_possible);
        gives.unwrap_or_else(|| {
            let help = match name {
                "length" | "len" | "count" | "size" => "for its length, write len(…)",
                _ => "only objects and vectors have members",
            };
            let message = format!("{whole} has no member {}", quote(name));
            self.fail(spot, Diagnostic::error("wrong-type", message).with_help(help))
        })
    }

    fn result(&mut self, operation: Operation, arguments: &[Types], spot: &Spot) -> Types {
        operation.gives(arguments).unwrap_or_else(|| {
            let arguments: Vec<_> = arguments.iter().map(Types::to_string).collect();
            let error = Diagnostic::error("wrong-type", operation.refusal(&arguments));
            self.fail(spot, error.with_help(usage(operation)))
        })
    }

    fn call(&mut self, name: &str, spot: &Spot, arguments: &[Syntax]) -> Typed {
        let count = arguments.len();
        let error = match FUNCTIONS.iter().find(|function| function.wording().0 == name) {
            Some(function @ (Operation::Min | Operation::Max)) if count >= 2 => {
                return self.fold(*function, spot, arguments);
            }
            Some(function)
                if count == function.arity() || (*function, count) == (Operation::Slice, 2) =>
            {
                return self.apply(*function, spot, arguments);
            }
            Some(function) => {
                let plural = if count == 1 { "" } else { "s" };
                let message = format!("`{name}` cannot take {count} argument{plural}");
                Diagnostic::error("wrong-arguments", message).with_help(usage(*function))
            }
            None if name == "var" => match arguments {
                [Syntax { kind: Kind::Literal(name), spot }]
                    if let Some(name) = name.as_str().filter(|name| !name.is_empty()) =>
                {
                    return self.variable(name, spot);
                }
                _ => Diagnostic::error("wrong-arguments", "`var` takes one name in quotes")
                    .with_help("write it as in var('hit points')"),
            },
            None => unknown_function(name),
        };
        self.fail(spot, error);
        arguments.iter().for_each(|argument| _ = self.term(argument, ANYTHING));
        BROKEN
    }

    fn apply(&mut self, operation: Operation, spot: &Spot, arguments: &[Syntax]) -> Typed {
        let (mut terms, mut types) = (Vec::new(), Vec::new());
        for argument in arguments {
            let (term, gives) = self.term(argument, ANYTHING);
            terms.push(term);
            types.push(gives);
        }
        if operation == Operation::Slice && terms.len() == 2 {
            terms.push(Term::Literal(f64::MAX.into()));
        }
        let term = match (operation, &terms[..]) {
            (Operation::Negate, [Term::Literal(value)]) if let Some(number) = value.as_number() => {
                Term::Literal((0.0 - number).into())
            }
            _ => Term::Call(operation, terms.into()),
        };
        (term, self.result(operation, &types, spot))
    }

    /// Applies a binary function to the first two arguments, then to that result and the third, and
    /// so on.
    fn fold(&mut self, operation: Operation, spot: &Spot, arguments: &[Syntax]) -> Typed {
        let (first, mut left) = self.term(&arguments[0], ANYTHING);
        let mut terms = Vec::new();
        for argument in &arguments[1..] {
            let (term, right) = self.term(argument, ANYTHING);
            left = self.result(operation, &[left, right], spot);
            terms.push((Infix::Apply(operation), term));
        }
        (Term::Chain(Box::new(first), terms.into()), left)
    }
}

fn usage(operation: Operation) -> String {
    let (name, takes) = operation.wording();
    format!("`{name}` takes {takes}")
}

fn unknown_function(name: &str) -> Diagnostic {
    let known: Vec<_> = FUNCTIONS.iter().map(|one| one.wording().0).chain(["var"]).collect();
    let meant = match &*names::fold(name) {
        "length" | "size" | "count" | "magnitude" => Some("len"),
        _ => names::nearest(name, known.iter().copied()),
    };
    let help = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the functions are {}", known.join(", ")),
    };
    Diagnostic::error("unknown-function", format!("no function is named {}", quote(name)))
        .with_help(help)
}
