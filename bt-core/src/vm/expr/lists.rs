//! The functions of lists and text, and the bounds on what an expression builds.

use std::fmt::{self, Write};

use super::Operation::{self, Append, Contains, Slice, Without};
use crate::base::value::Repr;
use crate::{NodeError, NodeResult, Value};

/// A tree that joins a value to itself in every tick would otherwise soon have all the memory.
pub(super) const MAX_BYTES: usize = 1 << 20;
/// Comparing, saving and dropping a value each recurse.
const MAX_LEVELS: u16 = 64;

/// Returns `None` unless this is such a function, with arguments that it takes.
pub(super) fn apply(operation: Operation, arguments: &[Value]) -> Option<NodeResult<Value>> {
    let (first, rest) = arguments.split_first()?;
    Some(Ok(match (operation, &first.0, rest) {
        (Operation::Str, Repr::Null, _) => return None,
        (Operation::Str, Repr::Text(_), _) => first.clone(),
        (Operation::Str, ..) => return Some(text_of(first)),
        (Append, Repr::List(items), [item]) => {
            return Some(bounded(items.iter().chain([item]).cloned().collect()));
        }
        (Without, Repr::List(items), [item]) => {
            items.iter().filter(|one| *one != item).cloned().collect()
        }
        (Contains, Repr::List(items), [item]) => items.contains(item).into(),
        (Contains, Repr::Text(text), [part]) => text.contains(part.as_str()?).into(),
        (Slice, Repr::List(items), [from, to]) => {
            // The cast rounds down, and makes 0 of a negative number.
            let to = (to.as_number()? as usize).min(items.len());
            items[(from.as_number()? as usize).min(to)..to].iter().cloned().collect()
        }
        _ => return None,
    }))
}

/// Returns a list that has just been built, unless it passes a limit.
pub(super) fn bounded(list: Value) -> NodeResult<Value> {
    let (limit, unit) = match list.summary() {
        summary if summary.levels > MAX_LEVELS => (MAX_LEVELS.into(), "levels"),
        summary if summary.bytes as usize > MAX_BYTES => (MAX_BYTES, "bytes"),
        _ => return Ok(list),
    };
    Err(NodeError::new(format_args!("the list would pass the limit of {limit} {unit}")))
}

struct BoundedText(String);

impl Write for BoundedText {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        if self.0.len() + part.len() > MAX_BYTES { Err(fmt::Error) } else { self.0.write_str(part) }
    }
}

fn text_of(value: &Value) -> NodeResult<Value> {
    let mut text = BoundedText(String::new());
    write!(text, "{value}").map(|()| text.0.into()).map_err(|fmt::Error| {
        NodeError::new(format_args!("`str` would pass the limit of {MAX_BYTES} bytes of text"))
    })
}
