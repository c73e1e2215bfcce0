//! Formats [`Json`] as a person would: a value that fits on one line stays on one line.

use std::fmt::{self, Write};

use super::{Json, JsonKind};

const LINE_WIDTH: usize = 100;

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { write_indented(f, self, 0, 0) } else { write_inline(f, self) }
    }
}

fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

/// The brackets of a list or an object, and its parts with their keys.
type Parts<'a> = ([&'static str; 2], Box<dyn Iterator<Item = (Option<&'a str>, &'a Json)> + 'a>);

fn parts(json: &Json) -> Option<Parts<'_>> {
    match &json.kind {
        JsonKind::List(items) if !items.is_empty() => {
            Some((["[", "]"], Box::new(items.iter().map(|item| (None, item)))))
        }
        JsonKind::Object(members) if !members.is_empty() => {
            Some((["{ ", " }"], Box::new(members.iter().map(|m| (Some(m.key.as_str()), &m.value)))))
        }
        _ => None,
    }
}

fn label(key: Option<&str>) -> String {
    key.map(|key| format!("{}: ", quoted(key))).unwrap_or_default()
}

fn write_inline(out: &mut dyn Write, json: &Json) -> fmt::Result {
    let Some(([open, close], parts)) = parts(json) else {
        return write!(out, "{}", json.to_serde());
    };
    for (index, (key, part)) in parts.enumerate() {
        write!(out, "{}{}", if index == 0 { open } else { ", " }, label(key))?;
        write_inline(out, part)?;
    }
    out.write_str(close)
}

fn write_indented(out: &mut dyn Write, json: &Json, indent: usize, column: usize) -> fmt::Result {
    let stays_inline = indent > 0
        && !holds_list_of_objects(json)
        && write_inline(&mut Room(LINE_WIDTH.saturating_sub(column)), json).is_ok();
    let Some(([open, close], parts)) = parts(json).filter(|_| !stays_inline) else {
        return write_inline(out, json);
    };
    let inner = indent + 2;
    for (index, (key, part)) in parts.enumerate() {
        let label = label(key);
        write!(out, "{}\n{:inner$}{label}", if index == 0 { open.trim() } else { "," }, "")?;
        write_indented(out, part, inner, inner + label.chars().count())?;
    }
    write!(out, "\n{:indent$}{}", "", close.trim())
}

/// Children get a line each, so that adding or moving one makes a small diff.
fn holds_list_of_objects(json: &Json) -> bool {
    let is_such_list = |json: &Json| {
        json.as_list().is_some_and(|items| items.iter().any(|item| item.as_object().is_some()))
    };
    is_such_list(json)
        || json.as_object().is_some_and(|members| members.iter().any(|m| is_such_list(&m.value)))
}

/// Fails once more characters are written than it has room for.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.chars().count()).ok_or(fmt::Error)?;
        Ok(())
    }
}
