use bt_core::json::Json;
use serde_json::json;

use super::SCENARIO_VERSION;
use super::read::MAX_TICKS;

/// Returns the JSON Schema of scenario files.
pub fn json_schema() -> Json {
    let text = |about: &str| json!({ "type": "string", "description": about });
    let values = |about: &str| json!({ "type": "object", "description": about });
    let texts = |about: &str| json!({ "type": "array", "items": { "type": "string" }, "description": about });
    let names = |about: &str| json!({ "type": ["array", "string"], "items": { "type": "string" }, "description": about });
    let by_name = |each: serde_json::Value, about: &str| json!({ "type": "object", "additionalProperties": each, "description": about });
    let objects = json!({ "type": "array", "items": { "type": "object" } });
    let tree = |about: &str| json!({ "type": ["string", "object"], "description": about });
    let ticks = |about: &str| json!({ "type": "integer", "minimum": 1, "maximum": MAX_TICKS, "default": 1, "description": about });
    let object = |properties| json!({ "type": "object", "additionalProperties": false, "properties": properties });

    let mock = object(json!({
        "kind": { "enum": ["action", "condition", "service", "decorator", "composite"], "default": "action" },
        "ticks": ticks("How many ticks an action takes."),
        "result": {
            "enum": ["success", "failure", "running", true, false],
            "default": "success",
            "description": "What an action or a condition returns. With `running`, an action never finishes. A decorator returns it instead of its child's status.",
        },
        "key": text("A condition succeeds, and a decorator lets its child start, while this variable is true."),
        "sets": values("Variables that an action sets when it finishes, or a service in each of its ticks."),
    }));
    let mut event = object(json!({ "event": { "type": "string" }, "payload": {} }));
    event["required"] = json!(["event"]);
    let expect = object(json!({
        "status": { "enum": ["success", "failure", "running"], "description": "The root's status in the step's last tick." },
        "blackboard": values("The values of these variables after the step. Null also matches an unset variable."),
        "calls": texts("Every call that mocks received in the step, in order, as `Name:start`."),
        "log": texts("Every line that Log nodes wrote in the step."),
        "events": { "type": "array", "items": event, "description": "Every event that EmitEvent sent in the step." },
        "faults": { "type": "integer", "minimum": 0, "default": 0, "description": "The number of faults in the step." },
        "active": names("Nodes or states that are running after the step, by name, id or type."),
        "inactive": names("Nodes or states that are not running after the step."),
        "called": names("Calls that mocks received in the step, as `Name` or `Name:start`."),
        "notCalled": names("Calls that no mock received in the step."),
        "calledWith": by_name(json!({ "type": "object" }), "For each mock, the values that these fields had in one of its calls."),
        "ran": texts("All the actions and conditions that were ticked or halted in the step, in order, as `Name:running`."),
        "changes": { "type": "array", "items": { "type": "object" }, "description": "Every change that nodes made to a variable in the step, in order, as `{ \"name\": value }`." },
        "given": by_name(objects, "For each mock, all the values that its fields had in the step."),
    }));
    let step = object(json!({
        "description": text("What the step tests."),
        "reload": tree("A tree to hot-reload before the step: a path, or a tree written inline."),
        "set": values("Variables to set before the step."),
        "setPrivate": by_name(json!({ "type": "object" }), "For each SubTree node, private variables to set before the step."),
        "force": by_name(json!({ "enum": ["success", "failure", null] }), "For each action or condition, a result to force from this step on. Null stops forcing it."),
        "send": values("Events to send before the step, as names and payloads."),
        "ticks": ticks("The number of ticks in the step."),
        "within": { "type": "integer", "minimum": 1, "maximum": MAX_TICKS, "description": "Use instead of `ticks`. The step ends as soon as `expect` is met, and fails if that takes more than this many ticks." },
        "expect": expect,
    }));
    let mut schema = object(json!({
        "$schema": { "type": "string" },
        "version": { "const": SCENARIO_VERSION },
        "name": text("The name shown in test results."),
        "description": text("What the scenario tests."),
        "tree": tree("The tree: a path relative to this file, or a tree written inline."),
        "trees": { "type": "object", "additionalProperties": tree("A path, or a tree written inline."), "description": "Trees for SubTree nodes, by name." },
        "mocks": { "type": "object", "additionalProperties": mock, "description": "Mocks for the game's nodes, by name." },
        "globals": { "type": ["object", "array", "string"], "description": "The globals, declared like a blackboard, or the path of a file that declares them." },
        "seed": { "type": "integer", "minimum": 0, "default": 0, "description": "The seed of the agent's random number generator." },
        "dt": { "type": "number", "minimum": 0, "description": "The length of each tick, in seconds. The default is 1/60." },
        "steps": { "type": "array", "minItems": 1, "items": step },
    }));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A bt scenario");
    schema["required"] = json!(["tree", "steps"]);
    schema.into()
}
