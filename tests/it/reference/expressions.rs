//! A plain evaluator, written from the manual's rules. It shares no code with the real one.

use bt_core::{Value, ValueType};

use crate::random::Formula;

pub struct Fault;

fn truth(value: Value) -> Result<bool, Fault> {
    if value.is_null() { Ok(false) } else { value.to().ok_or(Fault) }
}

pub fn evaluate(formula: &Formula, read: &dyn Fn(&str) -> Value) -> Result<Value, Fault> {
    let (name, parts) = match formula {
        Formula::Literal(value) => return Ok(value.clone().into()),
        Formula::Variable(name) => return Ok(read(name)),
        Formula::Apply(name, parts) => (*name, parts),
    };
    let part = |index: usize| evaluate(&parts[index], read);
    Ok(match name {
        "?" => part(if truth(part(0)?)? { 1 } else { 2 })?,
        "??" => part(usize::from(part(0)?.is_null()))?,
        "||" | "or" => (truth(part(0)?)? || truth(part(1)?)?).into(),
        "&&" | "and" => (truth(part(0)?)? && truth(part(1)?)?).into(),
        "!" | "not" => (!truth(part(0)?)?).into(),
        "==" => (part(0)? == part(1)?).into(),
        "!=" => (part(0)? != part(1)?).into(),
        "<" | "<=" | ">" | ">=" => is_ordered(name, &part(0)?, &part(1)?).into(),
        "list" => (0..parts.len()).map(part).collect::<Result<_, _>>()?,
        _ => {
            let values = (0..parts.len()).map(part).collect::<Result<Vec<_>, _>>()?;
            let is_of_an_item =
                matches!(name, "append" | "without" | "contains") && values[0].as_list().is_some();
            if !is_of_an_item && values.iter().any(Value::is_null) {
                Value::NULL
            } else {
                apply(name, &values).ok_or(Fault)?
            }
        }
    })
}

fn is_ordered(operator: &str, left: &Value, right: &Value) -> bool {
    let numbers = left.to::<f64>().zip(right.to::<f64>()).and_then(|(l, r)| l.partial_cmp(&r));
    let order = numbers.or(left.as_str().zip(right.as_str()).map(|(l, r)| l.cmp(r)));
    order.is_some_and(|order| operator.contains(['<', '=', '>'][(order as i8 + 1) as usize]))
}

fn axes(value: &Value) -> Option<Vec<f64>> {
    let axes: Vec<f64> = match value.value_type() {
        ValueType::Array => value.as_list()?.iter().map(Value::to).collect::<Option<_>>()?,
        ValueType::Vector2 | ValueType::Vector3 => {
            value.members()?.iter().map(|(_, axis)| axis.to()).collect::<Option<_>>()?
        }
        _ => return None,
    };
    (axes.len() == 2 || axes.len() == 3).then_some(axes)
}

fn number(number: f64) -> Value {
    if number.is_finite() { (number + 0.0).into() } else { Value::NULL }
}

fn vector(axes: impl Iterator<Item = f64>) -> Value {
    let axes: Vec<_> = axes.map(number).collect();
    if axes.iter().any(Value::is_null) {
        return Value::NULL;
    }
    Value::map(["x", "y", "z"].into_iter().zip(axes))
}

fn length(axes: impl IntoIterator<Item = f64>) -> f64 {
    axes.into_iter().map(|axis| axis * axis).sum::<f64>().sqrt()
}

fn lerp(from: f64, to: f64, share: f64) -> f64 {
    if share == 1.0 { to } else { from + (to - from) * share }
}

fn apply(name: &str, values: &[Value]) -> Option<Value> {
    if let ("str", [value]) = (name, values) {
        return Some(value.as_str().map_or(value.to_string(), String::from).into());
    }
    if let Some(numbers) = values.iter().map(Value::to).collect::<Option<Vec<f64>>>() {
        return of_numbers(name, &numbers);
    }
    let each = |value, map: &dyn Fn(f64) -> f64| Some(vector(axes(value)?.into_iter().map(map)));
    let pairs = |a, b| {
        let (a, b) = (axes(a)?, axes(b)?);
        (a.len() == b.len()).then(|| a.into_iter().zip(b))
    };
    Some(match (name, values) {
        ("+", [a, b]) if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) => {
            format!("{a}{b}").into()
        }
        ("+", [a, b]) => vector(pairs(a, b)?.map(|(a, b)| a + b)),
        ("-", [a, b]) => vector(pairs(a, b)?.map(|(a, b)| a - b)),
        ("-", [a]) => each(a, &|axis| -axis)?,
        ("*", [a, n] | [n, a]) if let Some(n) = n.to::<f64>() => each(a, &|axis| axis * n)?,
        ("/", [a, n]) if let Some(n) = n.to::<f64>() => each(a, &|axis| axis / n)?,
        ("lerp", [a, b, t]) if let Some(t) = t.to() => {
            vector(pairs(a, b)?.map(|(a, b)| lerp(a, b, t)))
        }
        ("normalize", [a]) => {
            let largest = axes(a)?.into_iter().map(f64::abs).fold(0.0, f64::max);
            let scale = if (1e-150..1e150).contains(&largest) { 1.0 } else { largest };
            let length = length(axes(a)?.into_iter().map(|axis| axis / scale));
            each(a, &|axis| axis / scale / length)?
        }
        ("append", [list, item]) => list.as_list()?.iter().chain([item]).cloned().collect(),
        ("without", [list, item]) => {
            list.as_list()?.iter().filter(|one| *one != item).cloned().collect()
        }
        ("contains", [text, part]) if let Some(text) = text.as_str() => {
            text.contains(part.as_str()?).into()
        }
        ("contains", [list, item]) => list.as_list()?.contains(item).into(),
        ("slice", [list, from, to @ ..]) => {
            let to = to.first().map_or(Some(f64::MAX), Value::to)?;
            let range = from.to::<f64>()?.floor()..to.floor();
            let items =
                (0..).zip(list.as_list()?).filter(|(at, _)| range.contains(&f64::from(*at)));
            items.map(|(_, item)| item.clone()).collect()
        }
        ("dot", [a, b]) => number(pairs(a, b)?.map(|(a, b)| a * b).sum()),
        ("distance", [a, b]) => number(length(pairs(a, b)?.map(|(a, b)| a - b))),
        ("len", [a]) if let Some(text) = a.as_str() => text.chars().count().into(),
        ("len", [a]) if let Some(items) = a.as_list() => items.len().into(),
        ("len", [a]) if let Some(axes) = axes(a) => number(length(axes)),
        ("len", [a]) => a.members()?.len().into(),
        ("[", [list, index]) if let Some(index) = index.to::<f64>() => {
            let mut items = list.as_list()?.iter().enumerate();
            items.find(|(at, _)| *at as f64 == index.floor()).map(|(_, item)| item.clone()).into()
        }
        ("[", [object, name]) if object.members().is_some() => object.member(name.as_str()?).into(),
        ("[", [list, name]) => vector(axes(list)?.into_iter()).member(name.as_str()?).into(),
        _ => return None,
    })
}

fn of_numbers(name: &str, numbers: &[f64]) -> Option<Value> {
    Some(number(match (name, numbers) {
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
