//! A plain evaluator, written from the manual's rules. It shares no code with the real one.

use serde_json::{Value as Json, json};

pub enum Formula {
    Literal(Json),
    Variable(&'static str),
    /// An operator or a function, by its name. `?` has three parts, `[` two, and `-` one or two.
    Apply(&'static str, Vec<Formula>),
}

pub struct Fault;

fn truth(value: Json) -> Result<bool, Fault> {
    if value.is_null() { Ok(false) } else { value.as_bool().ok_or(Fault) }
}

pub fn evaluate(formula: &Formula, variables: &Json) -> Result<Json, Fault> {
    let (name, parts) = match formula {
        Formula::Literal(value) => return Ok(value.clone()),
        Formula::Variable(name) => return Ok(variables[name].clone()),
        Formula::Apply(name, parts) => (*name, parts),
    };
    let part = |index: usize| evaluate(&parts[index], variables);
    Ok(match name {
        "?" => part(if truth(part(0)?)? { 1 } else { 2 })?,
        "??" => part(usize::from(part(0)?.is_null()))?,
        "||" | "or" => json!(truth(part(0)?)? || truth(part(1)?)?),
        "&&" | "and" => json!(truth(part(0)?)? && truth(part(1)?)?),
        "!" | "not" => json!(!truth(part(0)?)?),
        "==" => json!(part(0)? == part(1)?),
        "!=" => json!(part(0)? != part(1)?),
        "<" | "<=" | ">" | ">=" => json!(is_ordered(name, &part(0)?, &part(1)?)),
        _ => {
            let values = (0..parts.len()).map(part).collect::<Result<Vec<_>, _>>()?;
            if values.contains(&Json::Null) {
                Json::Null
            } else {
                apply(name, &values).ok_or(Fault)?
            }
        }
    })
}

fn is_ordered(operator: &str, left: &Json, right: &Json) -> bool {
    let order = match (left, right) {
        (Json::Number(_), Json::Number(_)) => left.as_f64().partial_cmp(&right.as_f64()),
        (Json::String(left), Json::String(right)) => Some(left.cmp(right)),
        _ => None,
    };
    order.is_some_and(|order| operator.contains(['<', '=', '>'][(order as i8 + 1) as usize]))
}

fn axes(value: &Json) -> Option<Vec<f64>> {
    let axes: Vec<_> = match value {
        Json::Array(items) => items.iter().map(Json::as_f64).collect::<Option<_>>()?,
        Json::Object(members) => {
            let names = ["x", "y", "z"].get(..members.len())?;
            names.iter().map(|name| value[name].as_f64()).collect::<Option<_>>()?
        }
        _ => return None,
    };
    (axes.len() == 2 || axes.len() == 3).then_some(axes)
}

fn vector(axes: impl Iterator<Item = f64>) -> Json {
    let members: Json = ["x", "y", "z"].into_iter().zip(axes).collect();
    // `Json::from` makes null of a number that is not finite.
    if members.as_object().unwrap().values().any(Json::is_null) { Json::Null } else { members }
}

fn lerp(from: f64, to: f64, share: f64) -> f64 {
    if share == 1.0 { to } else { from + (to - from) * share }
}

fn apply(name: &str, values: &[Json]) -> Option<Json> {
    if let Some(numbers) = values.iter().map(Json::as_f64).collect::<Option<Vec<_>>>() {
        return of_numbers(name, &numbers);
    }
    let each = |value, map: &dyn Fn(f64) -> f64| Some(vector(axes(value)?.into_iter().map(map)));
    let pairs = |a, b| {
        let (a, b) = (axes(a)?, axes(b)?);
        (a.len() == b.len()).then(|| a.into_iter().zip(b))
    };
    Some(match (name, values) {
        ("+", [Json::String(a), Json::String(b)]) => json!(format!("{a}{b}")),
        ("+", [a, b]) => vector(pairs(a, b)?.map(|(a, b)| a + b)),
        ("-", [a, b]) => vector(pairs(a, b)?.map(|(a, b)| a - b)),
        ("-", [a]) => each(a, &|axis| -axis)?,
        ("*", [a, Json::Number(n)] | [Json::Number(n), a]) => {
            each(a, &|axis| axis * n.as_f64().unwrap())?
        }
        ("/", [a, Json::Number(n)]) => each(a, &|axis| axis / n.as_f64().unwrap())?,
        ("lerp", [a, b, Json::Number(t)]) => {
            vector(pairs(a, b)?.map(|(a, b)| lerp(a, b, t.as_f64().unwrap())))
        }
        ("dot", [a, b]) => json!(pairs(a, b)?.map(|(a, b)| a * b).sum::<f64>()),
        ("distance", [a, b]) => {
            json!(pairs(a, b)?.map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt())
        }
        ("len", [Json::String(text)]) => json!(text.chars().count() as f64),
        ("len", [Json::Array(items)]) => json!(items.len() as f64),
        ("len", [object]) => match axes(object) {
            Some(axes) => json!(axes.iter().map(|axis| axis * axis).sum::<f64>().sqrt()),
            None => json!(object.as_object()?.len() as f64),
        },
        ("[", [Json::Array(items), Json::Number(index)]) => {
            let is_meant = |(at, _): &(usize, _)| *at as f64 == index.as_f64().unwrap().floor();
            json!(items.iter().enumerate().find(is_meant).map(|(_, item)| item))
        }
        ("[", [object @ Json::Object(_), Json::String(name)]) => object[name].clone(),
        ("[", [list, Json::String(name)]) => vector(axes(list)?.into_iter())[name].clone(),
        _ => return None,
    })
}

fn of_numbers(name: &str, numbers: &[f64]) -> Option<Json> {
    Some(json!(match (name, numbers) {
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("%", [a, b]) if *b > 0.0 => a.rem_euclid(*b),
        ("%", [a, b]) => -(-a).rem_euclid(-b),
        ("-", [a]) => -a,
        ("abs", [a]) => a.abs(),
        ("floor", [a]) => a.floor(),
        ("ceil", [a]) => a.ceil(),
        ("round", [a]) => a.round(),
        ("sqrt", [a]) => a.sqrt(),
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("clamp", [a, least, most]) => a.max(*least).min(*most),
        ("lerp", [a, b, t]) => lerp(*a, *b, *t),
        ("vec2" | "vec3", _) => return Some(vector(numbers.iter().copied())),
        _ => return None,
    }))
}
