use bt_core::json::Json;
use serde_json::json;

use super::SCENARIO_VERSION;
use super::read::MOST_TICKS;

/// The JSON Schema of scenario files.
pub fn json_schema() -> Json {
    let text = |about: &str| json!({ "type": "string", "description": about });
    let values = |about: &str| json!({ "type": "object", "description": about });
    let texts = |about: &str| json!({ "type": "array", "items": { "type": "string" }, "description": about });
    let names = |about: &str| json!({ "type": ["array", "string"], "items": { "type": "string" }, "description": about });
    let by_name = |each: serde_json::Value, about: &str| json!({ "type": "object", "additionalProperties": each, "description": about });
    let objects = json!({ "type": "array", "items": { "type": "object" } });
    let tree = |about: &str| json!({ "type": ["string", "object"], "description": about });
    let ticks = |about: &str| json!({ "type": "integer", "minimum": 1, "maximum": MOST_TICKS, "default": 1, "description": about });
    let object = |properties| json!({ "type": "object", "additionalProperties": false, "properties": properties });

    let mock = object(json!({
        "kind": { "enum": ["action", "condition", "service", "decorator", "composite"], "default": "action" },
        "ticks": ticks("An action runs until this tick of its run."),
        "result": {
            "enum": ["success", "failure", "running", true, false],
            "default": "success",
            "description": "What an action or a condition answers. With `running` an action never ends. A decorator gives it in place of its child's.",
        },
        "key": text("A condition holds, and a decorator lets its child start, while this variable is true."),
        "sets": values("Variables that an action writes as it ends, and a service on each tick."),
    }));
    let mut event = object(json!({ "event": { "type": "string" }, "payload": {} }));
    event["required"] = json!(["event"]);
    let expect = object(json!({
        "status": { "enum": ["success", "failure", "running"], "description": "The root's answer in the step's last tick." },
        "blackboard": values("These variables' values after the step. Null also stands for unset."),
        "calls": texts("All that the mocks received in the step, in order, as `Name:start`."),
        "log": texts("All that Log nodes wrote in the step."),
        "events": { "type": "array", "items": event, "description": "All that EmitEvent sent in the step." },
        "faults": { "type": "integer", "minimum": 0, "default": 0, "description": "How many faults the step has." },
        "active": names("Nodes or states that run after the step, by name, id or type."),
        "inactive": names("Nodes or states that do not run after the step."),
        "called": names("Calls that mocks received in the step, as `Name` or `Name:start`."),
        "notCalled": names("Calls that no mock received in the step."),
        "calledWith": by_name(json!({ "type": "object" }), "By mock: values that these fields had in one of its calls."),
        "ran": texts("All the actions and conditions that were ticked or halted in the step, in order, as `Name:running`."),
        "changes": { "type": "array", "items": { "type": "object" }, "description": "All that nodes changed in the step, in order, as `{ \"name\": value }`." },
        "given": by_name(objects, "By mock: all the values that its fields had in the step."),
    }));
    let step = object(json!({
        "description": text("What the step shows."),
        "reload": tree("A tree to hot-reload before the step: a path, or a document in place."),
        "set": values("Variables to write before the step."),
        "setPrivate": by_name(json!({ "type": "object" }), "By SubTree node: private variables to write before the step."),
        "force": by_name(json!({ "enum": ["success", "failure", null] }), "By action or condition: its result from this step on. Null lets it run again."),
        "send": values("Events to send before the step: name to payload."),
        "ticks": ticks("How many ticks the step has."),
        "within": { "type": "integer", "minimum": 1, "maximum": MOST_TICKS, "description": "In place of `ticks`: the step ends as soon as `expect` holds, which must be within this many ticks." },
        "expect": expect,
    }));
    let mut schema = object(json!({
        "$schema": { "type": "string" },
        "version": { "const": SCENARIO_VERSION },
        "name": text("How results call it."),
        "description": text("What it shows."),
        "tree": tree("The tree: a path relative to this file, or a document in place."),
        "trees": { "type": "object", "additionalProperties": tree("A path or a document."), "description": "Trees for SubTree nodes, by name." },
        "mocks": { "type": "object", "additionalProperties": mock, "description": "Stand-ins for nodes, by name." },
        "globals": { "type": ["object", "array", "string"], "description": "The globals, declared as a blackboard is, or the path of a file that does." },
        "seed": { "type": "integer", "minimum": 0, "default": 0, "description": "The seed of the agent's generator." },
        "dt": { "type": "number", "minimum": 0, "description": "The seconds of each tick. By default 1/60." },
        "steps": { "type": "array", "minItems": 1, "items": step },
    }));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A bt scenario");
    schema["required"] = json!(["tree", "steps"]);
    schema.into()
}
