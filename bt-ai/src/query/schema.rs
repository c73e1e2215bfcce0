//! The JSON Schema of query files.

use bt_core::json::Json;
use serde_json::{Map, Value, json};

use super::format::{Absent, Field, GENERATORS, Holds, Part, TESTS, TOP_SHARE, VERSION};
use crate::teams::ATTITUDES;

/// Returns the JSON Schema of query files. Print it with `{:#}`.
pub fn json_schema() -> Json {
    schema().into()
}

fn schema() -> Value {
    let end = json!({ "$ref": "#/definitions/context" });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Environment query",
        "type": "object",
        "required": ["generator"],
        "additionalProperties": false,
        "properties": {
            "$schema": { "type": "string" },
            "version": { "const": VERSION },
            "name": {
                "type": "string",
                "description": "The name that RunQuery uses. By default, the file's name up to its first dot.",
            },
            "description": { "type": "string" },
            "generator": one_of(GENERATORS),
            "tests": { "type": "array", "items": one_of(TESTS) },
            "topShare": field(&TOP_SHARE),
        },
        "definitions": {
            "context": {
                "type": ["string", "object"],
                "examples": ["querier", { "variable": "target" }],
                "required": ["variable"],
                "additionalProperties": false,
                "properties": { "variable": { "type": "string" } },
            },
            "line": {
                "type": "object",
                "additionalProperties": false,
                "properties": { "from": end, "to": end, "facing": end },
                "if": { "required": ["facing"] },
                "then": { "maxProperties": 1 },
                "else": { "required": ["from", "to"] },
            },
        },
    })
}

/// `if` and `then` produce one message for a mistake, while `oneOf` produces one for each kind.
fn one_of(parts: &[Part]) -> Value {
    let case = |part: &Part| {
        let fields = part.fields.iter().map(|it| (it.name.to_string(), field(it)));
        let properties: Map<_, _> =
            [("type".into(), json!(true))].into_iter().chain(fields).collect();
        let required = part.fields.iter().filter(|it| matches!(it.absent, Absent::Error));
        json!({
            "if": { "required": ["type"], "properties": { "type": { "const": part.name } } },
            "then": {
                "required": required.map(|it| it.name).collect::<Vec<_>>(),
                "additionalProperties": false,
                "properties": properties,
            },
        })
    };
    json!({
        "type": "object",
        "required": ["type"],
        "properties": {
            "type": {
                "enum": parts.iter().map(|part| part.name).collect::<Vec<_>>(),
                "enumDescriptions": parts.iter().map(|part| part.description).collect::<Vec<_>>(),
            },
        },
        "allOf": parts.iter().map(case).collect::<Vec<_>>(),
    })
}

fn field(field: &Field) -> Value {
    let mut schema = match field.holds {
        Holds::Number { min, max, whole } => {
            let mut literal = json!({ "type": if whole { "integer" } else { "number" } });
            for (keyword, bound) in [("minimum", min), ("maximum", max)] {
                if bound.abs() < f64::MAX {
                    literal[keyword] = json!(bound);
                }
            }
            let mut either = literal.clone();
            either["type"] = json!([literal["type"], "object"]);
            either["required"] = json!(["variable"]);
            either["additionalProperties"] = json!(false);
            either["properties"] = json!({ "variable": { "type": "string" }, "default": literal });
            either
        }
        Holds::Boolean => json!({ "type": "boolean" }),
        Holds::Context => json!({ "allOf": [{ "$ref": "#/definitions/context" }] }),
        Holds::Line => json!({ "allOf": [{ "$ref": "#/definitions/line" }] }),
        Holds::Attitudes => {
            json!({ "type": "array", "items": { "enum": ATTITUDES.map(|(name, _)| name) } })
        }
        Holds::Name => json!({ "type": "string" }),
    };
    schema["description"] = json!(field.description);
    if let Some(default) = field.default() {
        schema["default"] = default;
    }
    schema
}
