//! Splits a file's text where its values begin and end.
//!
//! The page keeps each piece with the node or variable that it belongs to, and joins the pieces
//! again to save. That is how comments, spelling and layout follow a node through any edit.

use std::ops::Range;

use bt_core::json::{Json, JsonKind};
use serde::Serialize;

/// A whole file. Its pieces, in order, are the file's text.
#[derive(Serialize)]
pub(crate) struct FileSyntax {
    before: String,
    value: Syntax,
    after: String,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Syntax {
    Scalar {
        text: String,
        value: serde_json::Value,
    },
    #[serde(rename_all = "camelCase")]
    Container {
        is_list: bool,
        /// The commas, space and comments before each part, and before the closing bracket.
        gaps: Vec<String>,
        parts: Vec<Part>,
    },
}

#[derive(Serialize)]
struct Part {
    /// A member's key, in its standard spelling.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    /// The text from the start of the key to the value.
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    value: Syntax,
}

impl FileSyntax {
    /// `json` has its spans in `text`.
    pub fn new(text: &str, json: &Json) -> FileSyntax {
        let Range { start, end } = json.span.range();
        FileSyntax {
            before: text[..start].into(),
            value: cut(text, json),
            after: text[end..].into(),
        }
    }
}

fn cut(text: &str, json: &Json) -> Syntax {
    let values: Vec<_> = match &json.kind {
        JsonKind::List(items) => items.iter().map(|item| (None, item.span, item)).collect(),
        JsonKind::Object(members) => {
            members.iter().map(|one| (Some(one.key.clone()), one.key_span, &one.value)).collect()
        }
        _ => {
            return Syntax::Scalar { text: text[json.span.range()].into(), value: json.to_serde() };
        }
    };
    let (mut gaps, mut parts, mut at) = (Vec::new(), Vec::new(), json.span.start() + 1);
    for (key, start, value) in values {
        gaps.push(text[at..start.start()].into());
        let label = text[start.start()..value.span.start()].into();
        parts.push(Part { key, label, value: cut(text, value) });
        at = value.span.range().end;
    }
    gaps.push(text[at..json.span.range().end - 1].into());
    Syntax::Container { is_list: json.as_list().is_some(), gaps, parts }
}
