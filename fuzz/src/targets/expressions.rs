//! The text of an expression, over variables of every type.

use bt_core::document::Declaration;
use bt_core::json::Member;
use bt_core::prelude::*;
use bt_core::{Capture, Rng, ValueType};

use super::Target;
use crate::exercise::{accepted, library};
use crate::mutate::{Parts, pick};

pub const TARGET: Target = Target { seeds, mutate, run };

/// Each `_` stands for an expression.
const FORMS: &str = "_ ? _ : _;_ ?? _;_ || _;_ or _;_ && _;_ and _;_ == _;_ != _;_ < _;_ <= _;_ > _;\
    _ >= _;_ + _;_ - _;_ * _;_ / _;_ % _;-_;!_;not _;(_);_.x;_.z;_.list;_['text'];_[_];abs(_);\
    floor(_);ceil(_);sqrt(_);round(_);min(_, _);max(_, _, _);clamp(_, _, _);lerp(_, _, _);len(_);\
    distance(_, _);dot(_, _);vec2(_, _);vec3(_, _, _);normalize(_);str(_);\
    [];[_, _];append(_, _);without(_, _);contains(_, _);slice(_, _);slice(_, _, _)";
const ATOMS: &str = r#"n;n;huge;flag;text;v2;v3;pair;list;map;who;unset;体力;var('hit points');0;1;2;.5;
    -0;1e308;5e-324;1e19;true;false;null;'';'x';"é\n\\""#;

fn variables() -> Vec<(&'static str, Value)> {
    let list: Value = [Value::from(1), "a".into(), Value::NULL].into_iter().collect();
    vec![
        ("n", 2.5.into()),
        ("huge", f64::MAX.into()),
        ("flag", true.into()),
        ("text", "né".into()),
        ("v2", Vec2::new(3.0, -4.0).into()),
        ("v3", Vec3::new(1e200, 0.0, 1.0).into()),
        ("pair", [Value::from(1), 2.into()].into_iter().collect()),
        ("map", Value::map([("x", 1.into()), ("text", "t".into()), ("list", list.clone())])),
        ("list", list),
        ("who", Entity::from_bits(7).into()),
        ("体力", 0.into()),
        ("hit points", (-3).into()),
    ]
}

fn choose(choices: &'static str, dice: &Rng) -> &'static str {
    pick(&choices.split(';').collect::<Vec<_>>(), dice).trim()
}

/// Fills one hole of a form with `inner`, and the others with atoms.
fn fill(form: &str, inner: &str, dice: &Rng) -> String {
    let chosen = 1 + dice.index(form.matches('_').count());
    let piece = |(hole, after)| match hole {
        0 => String::from(after),
        _ if hole == chosen => format!("{inner}{after}"),
        _ => format!("{}{after}", choose(ATOMS, dice)),
    };
    form.split('_').enumerate().map(piece).collect()
}

fn seeds() -> Vec<Vec<u8>> {
    let dice = Rng::new(0);
    FORMS.split(';').map(|form| fill(form, choose(ATOMS, &dice), &dice).into_bytes()).collect()
}

/// Replaces a word, or the whole text, by an atom or by a form around it.
fn mutate(input: &[u8], _: &Parts, dice: &Rng) -> Option<Vec<u8>> {
    let text = str::from_utf8(input).ok()?;
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_operand = |word: &&str| ATOMS.split(';').any(|atom| atom == *word);
    let old = *pick(&words.filter(is_operand).chain([text]).collect::<Vec<_>>(), dice);
    let form = choose(FORMS, dice);
    let new = match dice.index(32) {
        0 => (0..dice.index(200)).fold(old.into(), |inner: String, _| fill(form, &inner, dice)),
        1..=12 => choose(ATOMS, dice).into(),
        _ => format!("({})", fill(form, old, dice)),
    };
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], &new, &text[start + old.len()..]].concat().into_bytes())
}

/// Its value, and whether it was a fault. `None` if it does not load.
fn evaluate(text: &str, are_types_declared: bool) -> Option<(Option<Value>, bool)> {
    let mut node = NodeSpec::new("SetBlackboardValue");
    node.config.push(Member::new("key", "result"));
    let expression = bt_core::json::JsonKind::Object(vec![Member::new("expr", text)]);
    node.bindings.push(Member::new("value", expression));
    let mut document = Document::new(node).declare(Declaration::new("unset", ValueType::Any));
    for (name, value) in variables() {
        let value_type = if are_types_declared { value.value_type() } else { ValueType::Any };
        document = document.declare(Declaration::new(name, value_type));
    }
    // Through text, so that an error has to find its spot among JSON's escapes.
    let tree = accepted(library().load_str(&document.to_json().to_string()))?;
    let (mut agent, mut host) = (Agent::new(&tree), Capture::new(()));
    variables().into_iter().for_each(|(name, value)| agent.set(name, value).unwrap());
    agent.tick(0.1, &mut host);
    Some((agent.get("result"), !host.faults.is_empty()))
}

fn run(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let Some(loose) = evaluate(&text, false) else { return false };
    let number = loose.0.as_ref().and_then(Value::to::<f64>);
    assert!(number.is_none_or(f64::is_finite), "{text} gives {number:?}");
    if let Some(typed) = evaluate(&text, true) {
        assert_eq!(typed, loose, "declaring the types changes {text}");
    }
    true
}
