//! Makes random documents that load without an error.
//!
//! Faults come from the variables of any type, from the readonly one, from the one with options, and from picking a tree that
//! is missing or running.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::dice::{Dice, FLAGS, MOODS, NUMBERS, PARAMETERS, VARIABLES, kind_of, variables_of};
use super::{Formula, TOP};

const SUBTREES: [&str; 3] = ["sub0", "sub1", "sub2"];
const OPERATORS: [&str; 6] =
    ["equals", "notEquals", "greaterThan", "lessThan", "greaterOrEqual", "lessOrEqual"];

/// Returns the trees by name, and adds their expressions to `formulas`.
pub fn forest(dice: &Dice, formulas: &mut BTreeMap<String, Formula>) -> BTreeMap<String, Json> {
    let names = [TOP].into_iter().chain(SUBTREES).enumerate();
    let tree = |(index, name)| {
        // A fixed SubTree names only later trees, so none includes itself.
        let mut grower = Grower { dice, tree: name, later: &SUBTREES[index..], nodes: 0, formulas };
        let root = match name {
            TOP if dice.one_in(6) => grower.calls(),
            TOP if dice.one_in(6) => grower.control(2 + dice.below(2)),
            TOP if dice.one_in(4) => grower.chain(),
            TOP if !dice.one_in(3) => grower.priorities(2 + dice.below(2)),
            TOP => grower.composite(2 + dice.below(3)),
            "sub2" if dice.one_in(2) => grower.test(1, false),
            _ if dice.one_in(3) => grower.chain(),
            _ => grower.node(1 + dice.below(2)),
        };
        (name.into(), json!({ "name": name, "blackboard": blackboard(dice, name), "root": root }))
    };
    names.map(tree).collect()
}

fn blackboard(dice: &Dice, tree: &str) -> Json {
    let mut typed: Vec<_> = VARIABLES
        .iter()
        .filter(|(kind, ..)| *kind != 'a')
        .flat_map(|(_, value_type, names)| names.iter().map(|name| (*name, value_type.name())))
        .filter(|(name, _)| !name.starts_with("global"))
        .collect();
    typed.dedup();
    let declare = |(name, value_type): (&str, &str)| {
        let mut declared = json!({ "name": name, "type": value_type });
        declared["readonly"] = json!(name == "numberReadonly");
        if name == "mood" {
            declared["options"] = json!(MOODS);
        }
        if let Some((_, direction)) = PARAMETERS.iter().find(|(one, _)| *one == name) {
            declared["parameter"] = json!(direction);
        }
        if name == "numberIn" || dice.one_in(2) || (tree == TOP && dice.one_in(2)) {
            declared["default"] = dice.value_for(name);
        }
        declared
    };
    typed.into_iter().map(declare).collect()
}

pub struct Grower<'a> {
    pub dice: &'a Dice,
    formulas: &'a mut BTreeMap<String, Formula>,
    tree: &'a str,
    later: &'a [&'static str],
    nodes: usize,
}

impl Grower<'_> {
    pub fn make(&mut self, kind: &str, config: Json, children: Vec<Json>) -> Json {
        self.nodes += 1;
        let id = format!("{}.{}", self.tree, self.nodes);
        let mut node = json!({ "id": id, "type": kind, "config": config, "children": children });
        if let Some((field, kind)) = bindable(&node).filter(|_| self.dice.one_in(3)) {
            node["bindings"][field] = self.binding(kind);
        }
        node
    }

    fn binding(&mut self, kind: char) -> Json {
        if kind != 'a' && self.dice.one_in(2) {
            json!({ "expr": self.expression(kind) })
        } else {
            json!(self.dice.mostly(kind))
        }
    }

    pub fn expression(&mut self, kind: char) -> String {
        let depth = self.dice.pick(&[0, 1, 1, 1, 2, 2, 3, 4]);
        self.text_of(Formula::random(self.dice, kind, depth))
    }

    /// Prints a formula, and keeps it for the reference.
    pub fn text_of(&mut self, formula: Formula) -> String {
        let text = formula.to_string();
        self.formulas.insert(text.clone(), formula);
        text
    }

    pub fn observing(&self, mut node: Json, one_in: usize) -> Json {
        if self.dice.one_in(one_in) {
            node["abortType"] = json!(self.dice.pick(&["self", "lower-priority", "both", "both"]));
        }
        node
    }

    pub fn node(&mut self, depth: usize) -> Json {
        let mut node = match self.dice.below(if depth == 0 { 4 } else { 15 }) {
            0 => self.test(depth.min(2), false),
            1..4 => self.action(),
            4..8 => self.decorator(depth),
            8 => self.priorities(depth),
            9 => self.chain(),
            10 | 11 => self.control(depth),
            _ => self.composite(depth),
        };
        if self.dice.one_in(50) {
            node["disabled"] = json!(true);
        }
        node
    }

    fn composite(&mut self, depth: usize) -> Json {
        let dice = self.dice;
        let count = if dice.one_in(40) { 0 } else { 1 + dice.below(3) };
        let mut children: Vec<_> = (0..count).map(|_| self.node(depth - 1)).collect();
        let policy = || dice.pick(&["all", "one"]);
        let reruns = dice.one_in(3);
        let (kind, config) = match dice.below(16) {
            0..3 => ("Sequence", json!({})),
            3..8 => ("Selector", json!({})),
            8..10 => (
                dice.pick(&["ReactiveSequence", "ReactiveSelector"]),
                json!({ "haltFirst": !dice.one_in(3) }),
            ),
            10 => (dice.pick(&["RandomSequence", "RandomSelector"]), json!({})),
            11 => (
                "Parallel",
                json!({ "successPolicy": policy(), "failurePolicy": policy(), "rerunFinished": reruns }),
            ),
            12 => {
                ("ParallelSelector", json!({ "failurePolicy": policy(), "rerunFinished": reruns }))
            }
            13 => (
                "Quorum",
                json!({ "needed": dice.pick(&[0, 1, 1, 2, 2, 3]), "waitForAll": dice.one_in(3) }),
            ),
            14 => ("ResumableSequence", json!({})),
            _ => (dice.pick(&["Race", "Parallel"]), json!({})),
        };
        // Chance alone seldom makes the shapes in which aborts happen.
        if count > 0 && kind.ends_with("Selector") && !dice.one_in(4) {
            let guarded = vec![self.test(1, false), self.node(depth - 1)];
            children.insert(dice.below(count), self.make("Sequence", json!({}), guarded));
        } else if count > 0 && kind.ends_with("Sequence") && dice.one_in(2) {
            children.insert(dice.below(count), self.test(1, false));
        }
        self.make(kind, config, children)
    }

    /// The usual shape of a game's tree: branches behind observers, then one that takes its time.
    fn priorities(&mut self, depth: usize) -> Json {
        let mut branches = Vec::new();
        for _ in 0..1 + self.dice.below(2) {
            let flag = self.make("IsTrue", json!({ "key": self.dice.mostly('b') }), vec![]);
            let test = match self.dice.below(8) {
                0 => self.make("ReceivedEvent", json!({ "event": self.dice.event() }), vec![]),
                1..3 => flag,
                3..6 => {
                    let parts = vec![
                        Formula::Variable(self.dice.pick(&FLAGS)),
                        Formula::random(self.dice, 'b', 1),
                    ];
                    let expr = self.text_of(Formula::Apply("!=", parts));
                    self.make("Check", json!({ "expr": expr }), vec![])
                }
                _ => self.test(1, true),
            };
            let steps = vec![self.observing(test, 1), self.node(depth - 1)];
            branches.push(self.make("Sequence", json!({}), steps));
        }
        let last = self.node(depth - 1);
        branches.push(self.make("Repeater", json!({ "repeatCount": 3 }), vec![last]));
        let selector = self.make("Selector", json!({}), branches);
        // Observers that are not reached in every tick must still see what changed in between.
        if self.dice.one_in(5) {
            self.make("EveryOther", json!({}), vec![selector])
        } else {
            selector
        }
    }

    fn decorator(&mut self, depth: usize) -> Json {
        let (dice, key) = (self.dice, self.dice.variable());
        let (kind, config) = match dice.below(22) {
            0..3 => (dice.pick(&["Root", "Inverter", "AlwaysSucceed", "AlwaysFail"]), json!({})),
            3 => (dice.pick(&["UntilSuccess", "UntilFail"]), json!({})),
            4 => ("Repeater", json!({ "repeatCount": dice.pick(&[-1, 0, 1, 2, 3]), "endOnFailure": dice.one_in(2), "sameTick": dice.one_in(2) })),
            5 => ("Retry", json!({ "maxAttempts": 1 + dice.below(3), "sameTick": dice.one_in(2) })),
            6..8 => ("Conditional", json!({ "blackboardKey": key, "operator": self.operator(key), "expectedValue": dice.value_for(key) })),
            8..10 => ("Cooldown", json!({ "cooldownTime": dice.seconds(), "startOn": dice.pick(&["success", "end"]) })),
            10 => ("Timeout", json!({ "timeout": dice.seconds() })),
            11 => ("Delay", json!({ "duration": dice.seconds() })),
            12 => ("RunLimit", json!({ "limit": dice.below(4), "resetOn": dice.one_in(2).then_some(key) })),
            13 => ("ForEach", json!({ "items": dice.pick(&[json!([]), json!([1, 2]), json!([0, "a", 1])]), "key": dice.mostly(dice.pick(&['n', 'n', 'e'])) })),
            14 => ("RestartOnChange", json!({ "key": key })),
            15 => ("Service", json!({ "serviceName": "Pulse", "tickInterval": dice.seconds() })),
            16 => ("Pulse", self.writing(json!({ "tickInterval": dice.seconds(), "randomDeviation": dice.pick(&[0.0, 0.4]) }))),
            17 => ("Wrap", json!({})),
            18 => ("Every", json!({ "interval": dice.pick(&[0.1, 0.25, 0.4, 1.0]) })),
            19 | 20 => ("TakeToken", json!({ "key": dice.mostly('n'), "limit": dice.below(4) })),
            _ => ("EveryOther", json!({})),
        };
        let child = self.node(depth - 1);
        let node = self.make(kind, config, vec![child]);
        if matches!(kind, "Conditional" | "Cooldown" | "TakeToken") {
            self.observing(node, 2)
        } else {
            node
        }
    }

    pub fn action(&mut self) -> Json {
        let (dice, key) = (self.dice, self.dice.variable());
        let (kind, config) = match dice.below(27) {
            0..5 => (
                "Work",
                self.writing(json!({ "ticks": dice.below(5), "succeeds": !dice.one_in(3) })),
            ),
            5..7 => ("Nap", json!({ "key": dice.mostly('b') })),
            7..10 => ("Wait", json!({ "duration": dice.seconds() })),
            10 => (
                "WaitForEvent",
                json!({ "event": dice.event(), "key": dice.one_in(2).then_some(key) }),
            ),
            11 => ("Log", json!({ "message": format!("{{{key}}} and {{{}}}", dice.variable()) })),
            12 | 18 | 19 => {
                ("SetBlackboardValue", json!({ "key": key, "value": dice.value_for(key) }))
            }
            13 => ("ClearBlackboardValue", json!({ "key": key })),
            14 => {
                let operation = dice.pick(&["add", "subtract", "multiply", "divide", "set"]);
                (
                    "ModifyBlackboardValue",
                    json!({ "key": dice.mostly('n'), "operation": operation, "value": dice.pick(&[0.0, 0.5, 1.0, 2.0]) }),
                )
            }
            15..17 => (dice.pick(&["Succeed", "Fail", "Idle", "Idle"]), json!({})),
            17 => ("ExecuteAction", json!({ "actionName": "raise" })),
            21 | 22 => {
                ("RaiseEvent", json!({ "event": dice.event(), "payload": dice.value_for("any0") }))
            }
            20 => return self.writer(key),
            _ => return self.subtree(),
        };
        self.make(kind, config, vec![])
    }

    pub fn subtree(&mut self) -> Json {
        let dice = self.dice;
        let mut config = json!({ "shareBlackboard": !dice.one_in(3) });
        if dice.one_in(2) {
            config["remap"] = json!({
                "flag0": dice.pick(&FLAGS),
                "number0": dice.pick(&NUMBERS),
                "entity0": dice.pick(variables_of('e')),
                "any0": "any1",
            });
        }
        for (name, _) in PARAMETERS.iter().filter(|_| dice.one_in(4)) {
            config["remap"][name] = json!(dice.pick(&NUMBERS));
        }
        if config["remap"].get("numberIn").is_none() && !dice.one_in(3) {
            config["args"]["numberIn"] = match dice.one_in(3) {
                true => dice.value_for("numberIn"),
                false => json!({ "expr": self.expression('n') }),
            };
        }
        if !dice.one_in(3) {
            // `flag0` is also written by name, which no load can see.
            for name in ["flag0", "flag1", "flag2", "number1", "any1", "entity1", "vector0", "list"]
            {
                if config["remap"].get(name).is_none() && !dice.one_in(3) {
                    config["args"][name] = dice.value_for(name);
                }
            }
        }
        let mut node = self.make("SubTree", config, vec![]);
        let is_bound = self.later.is_empty() || dice.one_in(3);
        if is_bound {
            // A picked tree's declaration does not make an entity of the number in `args`.
            node["config"]
                .get_mut("args")
                .map(|args| args.as_object_mut().unwrap().remove("entity1"));
            let name =
                if dice.one_in(4) { json!({ "expr": self.tree_name() }) } else { json!("pick") };
            node["bindings"] = json!({ "treeAssetId": name });
        }
        if !is_bound || dice.one_in(2) {
            node["config"]["treeAssetId"] =
                json!(dice.pick(if is_bound { &SUBTREES } else { self.later }));
        }
        node
    }

    /// Several uses of the subtrees, each with its own `args`, that start again and again.
    fn calls(&mut self) -> Json {
        let calls = (0..2 + self.dice.below(2)).map(|_| self.subtree()).collect();
        match self.dice.below(3) {
            0 => self.make("Sequence", json!({}), calls),
            _ => self.make(
                "Parallel",
                json!({ "failurePolicy": "all", "rerunFinished": true }),
                calls,
            ),
        }
    }

    fn tree_name(&mut self) -> String {
        let (asked, name) = (Formula::random(self.dice, 'b', 1), self.dice.pick(&SUBTREES));
        let parts = vec![asked, Formula::Literal(json!(name)), Formula::Variable("pick")];
        self.text_of(Formula::Apply("?", parts))
    }

    pub fn test(&mut self, depth: usize, is_inner: bool) -> Json {
        let (dice, key) = (self.dice, self.dice.variable());
        let (kind, config, children) = match dice.below(if depth == 0 { 9 } else { 12 }) {
            _ if dice.one_in(4) => ("Check", json!({ "expr": self.expression('b') }), 0),
            0..3 => (
                "BlackboardCompare",
                json!({ "key": key, "operator": self.operator(key), "compareValue": dice.value_for(key) }),
                0,
            ),
            3..5 => ("IsTrue", json!({ "key": dice.mostly('b') }), 0),
            5 => ("BlackboardExists", json!({ "key": key, "checkNull": dice.one_in(2) }), 0),
            6 => ("ReceivedEvent", json!({ "event": dice.event() }), 0),
            7 if dice.one_in(2) => ("ExecuteCondition", json!({ "conditionName": "raining" }), 0),
            7 => ("IsRaining", json!({}), 0),
            8 if !is_inner => {
                // An observer may not draw on chance, and RunLimit keeps this out of any test.
                let draw = self.make("RandomProbability", json!({ "probability": 0.5 }), vec![]);
                return self.make("RunLimit", json!({ "limit": 1000 }), vec![draw]);
            }
            8 => ("IsTrue", json!({ "key": "flag0" }), 0),
            9 => (dice.pick(&["Inverter", "Inverter", "Root"]), json!({}), 1),
            _ => (dice.pick(&["Sequence", "Selector"]), json!({}), 2),
        };
        let children = (0..children).map(|_| self.test(depth - 1, true)).collect();
        let node = self.make(kind, config, children);
        let node = self.observing(node, if is_inner { 5 } else { 2 });
        if is_inner { node } else { self.observing(node, 2) }
    }

    fn operator(&self, key: &str) -> &'static str {
        self.dice.pick(&OPERATORS[..if FLAGS.contains(&key) { 2 } else { 6 }])
    }

    pub fn writing(&self, mut config: Json) -> Json {
        if self.dice.one_in(2) {
            let key = self.dice.variable();
            config["key"] = json!(key);
            config["value"] = self.dice.value_for(if self.dice.one_in(6) { "any0" } else { key });
        }
        config
    }
}

/// Returns a field of the node that can be bound, and the kind of value that suits it.
fn bindable(node: &Json) -> Option<(&'static str, char)> {
    let like = |field: &str| kind_of(node["config"][field].as_str().unwrap());
    Some(match node["type"].as_str()? {
        // A huge bound count would only make the test slow.
        _ if node["config"]["sameTick"] == true => return None,
        "Repeater" => ("repeatCount", 'n'),
        "Quorum" => ("needed", 'n'),
        "TakeToken" => ("limit", 'n'),
        "RaiseEvent" => ("payload", 'e'),
        "Retry" => ("maxAttempts", 'n'),
        "Conditional" => ("expectedValue", like("blackboardKey")),
        "Cooldown" => ("cooldownTime", 'n'),
        "Timeout" => ("timeout", 'n'),
        "Delay" | "Wait" => ("duration", 'n'),
        "ForEach" => ("items", 'l'),
        "Service" | "Pulse" => ("tickInterval", 'n'),
        "SetBlackboardValue" => ("value", like("key")),
        "ModifyBlackboardValue" => ("value", 'n'),
        "BlackboardCompare" => ("compareValue", like("key")),
        "RandomProbability" => ("probability", 'n'),
        _ => return None,
    })
}
