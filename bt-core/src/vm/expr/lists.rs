//! The list and string functions, and the size limits on what an expression builds.

use std::fmt::{self, Write};

use super::Operation::{self, Append, Contains, Slice, Without};
use crate::base::value::Repr;
use crate::{NodeError, NodeResult, Value};

/// Otherwise, a tree that appends a value to itself in every tick would soon exhaust memory.
pub(super) const MAX_BYTES: usize = 1 << 20;
/// Comparing, saving and dropping a value each recurse.
const MAX_LEVELS: u16 = 64;

/// Returns `None` unless `operation` is one of these functions and accepts the arguments.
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
            // The cast rounds down, and turns a negative number into 0.
            let to = (to.as_number()? as usize).min(items.len());
            items[(from.as_number()? as usize).min(to)..to].iter().cloned().collect()
        }
        _ => return None,
    }))
}

/// Returns a newly built list, or an error if it exceeds a limit.
pub(super) fn bounded(list: Value) -> NodeResult<Value> {
    let (limit, unit) = match list.summary() {
        summary if summary.levels > MAX_LEVELS => (MAX_LEVELS.into(), "levels"),
        summary if summary.bytes as usize > MAX_BYTES => (MAX_BYTES, "bytes"),
        _ => return Ok(list),
    };
    Err(NodeError::new(format_args!("the list would exceed the limit of {limit} {unit}")))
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
        NodeError::new(format_args!("`str` would exceed the limit of {MAX_BYTES} bytes of text"))
    })
}
