//! Random formulas, printed with as few brackets as the manual allows, against the plain evaluator.

use bt_core::{Agent, Rng, Value};
use serde_json::{Value as Json, json};

use super::{result_of, writing};
use crate::random::{Formula, seeds};
use crate::reference::expressions::{self, Fault};

/// Each variable's name is the letter of its kind, or else that twice.
fn variables() -> Json {
    json!({
        "n": 2.5, "nn": -3.0, "b": true, "bb": false, "s": "x", "ss": "é",
        "v": { "x": 1.0, "y": -2.0 }, "vv": [0.5, 4.0],
        "w": { "x": 3.0, "y": 0.0, "z": 1e200 }, "ww": [1.0, 2.0, 3.0],
        "l": [7.0, null, 9.0, 1.0], "ll": [], "o": { "x": 4.0, "é": 5.0 }, "oo": {},
    })
}

const NAMES: [&str; 14] =
    ["n", "nn", "b", "bb", "s", "ss", "v", "vv", "w", "ww", "l", "ll", "o", "oo"];

fn pick<T: Copy>(rng: &Rng, choices: &[T]) -> T {
    choices[rng.index(choices.len())]
}

/// Mostly of the kind that is asked for, so that most formulas get as far as a value.
fn random(rng: &Rng, kind: char, depth: usize) -> Formula {
    let kind = if rng.index(25) == 0 { pick(rng, &NAMES).chars().next().unwrap() } else { kind };
    if depth > 0 && rng.index(5) > 0 {
        return Formula::compound(rng, kind, |kind| random(rng, kind, depth - 1));
    }
    match (rng.index(30), kind) {
        (0, _) => Formula::Literal(Json::Null),
        (1, _) => Formula::Variable("unset"),
        (..15, 'n') => Formula::Literal(json!(pick(rng, &[0.0, 1.0, 2.0, 7.0, 0.1, 1e-7, 1e300]))),
        (..15, 'b') => Formula::Literal(json!(rng.index(2) == 0)),
        (..15, 's') => Formula::Literal(json!(pick(rng, &["", "x", "y", "z", "a \"b\""]))),
        _ => Formula::Variable(
            NAMES.iter().filter(|name| name.starts_with(kind)).nth(rng.index(2)).unwrap(),
        ),
    }
}

fn evaluate(formula: &Formula, variables: &Json) -> Result<Value, Fault> {
    expressions::evaluate(formula, &|name| variables[name].clone().into())
}

#[test]
fn the_evaluator_agrees_with_a_plain_one_with_types_declared_or_not() {
    let (mut library, variables) = (bt_nodes::library(), variables());
    let untyped: Json = NAMES
        .iter()
        .map(|name| json!({ "name": name, "type": "any", "default": variables[name] }))
        .collect();
    let [mut values, mut faults, mut refusals] = [0; 3];
    for rng in seeds(1500).map(Rng::new) {
        let formula =
            random(&rng, pick(&rng, &['n', 'n', 'b', 'b', 's', 'v', 'w', 'l']), 1 + rng.index(4));
        let expected = evaluate(&formula, &variables).ok();
        let text = formula.to_string();
        for blackboard in [&untyped, &variables] {
            let file = json!({ "blackboard": blackboard, "root": writing(&text) });
            match library.load_str(&file.to_string()) {
                Ok(tree) => {
                    assert_eq!(result_of(Agent::new(&tree)).ok(), expected, "{text}");
                    values += usize::from(expected.as_ref().is_some_and(|value| !value.is_null()));
                    faults += usize::from(expected.is_none());
                }
                Err(problems) => {
                    let mut errors = problems.iter().filter(|problem| problem.is_error());
                    assert!(errors.all(|error| error.code() == "wrong-type"), "{problems}");
                    assert!(!is_well_typed(&formula, &variables), "{problems}");
                    refusals += 1;
                }
            }
        }
    }
    assert!(
        values > 3 * refusals && refusals > faults && faults > 0,
        "{values} {faults} {refusals}"
    );
}

/// Whether every part, needed or not, gives a value that is not null, and like is compared with like.
/// No such formula may be refused.
fn is_well_typed(formula: &Formula, variables: &Json) -> bool {
    let value = |part| evaluate(part, variables).ok().filter(|value| !value.is_null());
    let kind = |part| value(part).map(|value| value.value_type());
    let Formula::Apply(name, parts) = formula else { return value(formula).is_some() };
    let (first, last) = (parts.first().and_then(kind), parts.last().and_then(kind));
    let fits = match *name {
        "?" => kind(&parts[1]) == last,
        "??" | "||" | "or" | "&&" | "and" | "==" | "!=" => first == last,
        "<" | "<=" | ">" | ">=" => {
            first == last && first.is_some_and(|kind| matches!(kind.name(), "number" | "string"))
        }
        _ => true,
    };
    fits && value(formula).is_some() && parts.iter().all(|part| is_well_typed(part, variables))
}
