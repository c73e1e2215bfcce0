//! Random formulas, printed with as few brackets as the manual allows, against the plain evaluator.

use bt_core::{Agent, Rng, Value};
use serde_json::{Value as Json, json};

use super::plain::{self, Formula};
use super::{result_of, writing};
use crate::random::seeds;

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

/// The ways to make a value of a kind: an operator or a function, and the kinds of its parts.
fn ways(kind: char) -> &'static str {
    match kind {
        'n' => {
            "+ nn,- nn,* nn,/ nn,% nn,+ nn,- nn,* nn,/ nn,- n,abs n,min nn,max nn,clamp nnn,floor n,\
             ceil n,round n,sqrt n,lerp nnn,len s,len v,len l,len o,distance vv,distance ww,dot vv,\
             dot ww,[ ln,[ os,[ vs,[ ws,? bnn,?? nn"
        }
        'b' => {
            "|| bb,or bb,&& bb,and bb,! b,not b,== nn,!= nn,< nn,<= nn,> nn,>= nn,== bb,< ss,== vv,\
                ? bbb,?? bb"
        }
        's' => "+ ss,? bss,?? ss",
        'v' => "+ vv,- vv,- v,* vn,* nv,/ vn,lerp vvn,vec2 nn",
        'w' => "+ ww,- ww,- w,* wn,* nw,/ wn,lerp wwn,vec3 nnn",
        'l' => "?? ll",
        _ => "? boo",
    }
}

fn pick<T: Copy>(rng: &Rng, choices: &[T]) -> T {
    choices[rng.index(choices.len())]
}

/// Mostly of the kind that is asked for, so that most formulas get as far as a value.
fn random(rng: &Rng, kind: char, depth: usize) -> Formula {
    let kind = if rng.index(25) == 0 { pick(rng, &NAMES).chars().next().unwrap() } else { kind };
    if depth > 0 && rng.index(5) > 0 {
        let (name, kinds) =
            pick(rng, &Vec::from_iter(ways(kind).split(','))).split_once(' ').unwrap();
        return Formula::Apply(
            name,
            kinds.chars().map(|kind| random(rng, kind, depth - 1)).collect(),
        );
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

const BINARY: [&str; 6] = ["??", "|| or", "&& and", "== != < <= > >=", "+ -", "* / %"];
const COMPARING: usize = 4;
const UNARY: usize = 7;
const TIGHTEST: usize = 8;

/// In brackets if it binds less tightly than its place needs.
fn print(formula: &Formula, needed: usize) -> String {
    let (name, parts) = match formula {
        Formula::Literal(number @ Json::Number(_)) if needed == TIGHTEST => {
            return format!("({number})");
        }
        Formula::Literal(value) => return value.to_string(),
        Formula::Variable(name) => return name.to_string(),
        Formula::Apply(name, parts) => (*name, &parts[..]),
    };
    let row = BINARY.iter().position(|row| row.split(' ').any(|operator| operator == name));
    let (tightness, text) = match (name, parts, row) {
        ("?", [a, b, c], _) => (0, format!("{}?{}:{}", print(a, 1), print(b, 0), print(c, 0))),
        ("-" | "!", [a], _) => (UNARY, format!("{name}{}", print(a, UNARY))),
        ("not", [a], _) => (UNARY, format!("not {}", print(a, UNARY))),
        ("[", [a, Formula::Literal(Json::String(member))], _) if member.len() == 1 => {
            (TIGHTEST, format!("{}.{member}", print(a, TIGHTEST)))
        }
        ("[", [a, b], _) => (TIGHTEST, format!("{}[{}]", print(a, TIGHTEST), print(b, 0))),
        (_, [a, b], Some(row)) => {
            let (own, gap) = (row + 1, if matches!(name, "or" | "and") { " " } else { "" });
            let left = print(a, own + usize::from(own == COMPARING));
            (own, format!("{left}{gap}{name}{gap}{}", print(b, own + 1)))
        }
        _ => {
            let arguments: Vec<_> = parts.iter().map(|part| print(part, 0)).collect();
            (TIGHTEST, format!("{name}({})", arguments.join(", ")))
        }
    };
    if tightness < needed { format!("({text})") } else { text }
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
            random(&rng, pick(&rng, &['n', 'n', 'b', 'b', 's', 'v', 'w']), 1 + rng.index(4));
        let expected = plain::evaluate(&formula, &variables).ok().map(Value::from);
        let text = print(&formula, 0);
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
    let value = |part| plain::evaluate(part, variables).ok().filter(|value| !value.is_null());
    let kind = |part| value(part).map(|value| Value::from(value).value_type());
    let Formula::Apply(name, parts) = formula else { return value(formula).is_some() };
    let (first, last) = (kind(&parts[0]), kind(&parts[parts.len() - 1]));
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
