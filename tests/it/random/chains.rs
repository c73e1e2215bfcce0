//! Deep chains of nodes that only wait, above a leaf that runs long and writes what they watch.
//!
//! An engine that skips sleeping parents must still enter each of them in the right tick.

use serde_json::{Value as Json, json};

use super::Formula;
use super::dice::{kind_of, variables_of};
use super::trees::Grower;

impl Grower<'_> {
    pub fn chain(&mut self) -> Json {
        let dice = self.dice;
        let key = dice.pick(variables_of(dice.pick(&['b', 'n', 'n', 'e'])));
        let leaf = match dice.below(8) {
            0 | 1 => self.subtree(),
            2 => self.action(),
            _ => self.writer(key),
        };
        (0..2 + dice.below(7)).fold(leaf, |child, _| self.link(key, child))
    }

    /// Returns a leaf that writes `key` again and again.
    pub fn writer(&mut self, key: &str) -> Json {
        let dice = self.dice;
        let config = json!({
            "key": key,
            "values": Vec::from_iter((0..2 + dice.below(4)).map(|_| dice.value_for(key))),
            "period": dice.pick(&[0.0, 0.0, 0.5, 1.0]),
            "writes": dice.pick(&[0, 0, 3, 6, 12]),
            "succeeds": !dice.one_in(3),
        });
        self.make("Drip", config, vec![])
    }

    fn link(&mut self, written: &'static str, child: Json) -> Json {
        let dice = self.dice;
        let key = if dice.one_in(2) { written } else { dice.variable() };
        let long = dice.pick(&[1.0, 1.75, 3.0, 5.0, 100.0]);
        let (kind, config) = match dice.below(22) {
            0..3 => ("Timeout", json!({ "timeout": long })),
            3 => ("Delay", json!({ "duration": dice.pick(&[0.0, 0.25, 0.5]) })),
            4 => (
                "Cooldown",
                json!({ "cooldownTime": dice.seconds(), "startOn": dice.pick(&["success", "end"]) }),
            ),
            5 => ("Service", json!({ "serviceName": "Pulse", "tickInterval": long })),
            6 => (
                "Pulse",
                self.writing(
                    json!({ "tickInterval": long, "randomDeviation": dice.pick(&[0.0, 0.4]) }),
                ),
            ),
            7 => (
                "Repeater",
                json!({ "repeatCount": dice.pick(&[-1, 2]), "endOnFailure": dice.one_in(2), "sameTick": dice.one_in(2) }),
            ),
            8 => ("Retry", json!({ "maxAttempts": 2 })),
            9 => (
                "Conditional",
                json!({ "blackboardKey": key, "operator": "notEquals", "expectedValue": dice.value_for(key) }),
            ),
            10 => ("RestartOnChange", json!({ "key": key })),
            11 => (
                "ForEach",
                json!({ "items": [1, 2, 3], "key": dice.pick(&["number0", "entity0", "any0"]) }),
            ),
            12 => {
                (dice.pick(&["Wrap", "UntilFail", "UntilSuccess", "Inverter", "Score"]), json!({}))
            }
            16 => ("Every", json!({ "interval": long })),
            17 => {
                ("TakeToken", json!({ "key": dice.pick(&["number1", "globalNumber"]), "limit": 3 }))
            }
            18..21 => return self.control_over(child, 1),
            13 => {
                let steps = vec![self.observer(key, "!=", "self"), child];
                return self.make("Sequence", json!({}), steps);
            }
            14 | 15 => {
                let steps = vec![self.observer(key, "==", "lower-priority"), self.action()];
                let branches = vec![self.make("Sequence", json!({}), steps), child];
                return self.make("Selector", json!({}), branches);
            }
            _ => {
                let mut children = vec![child];
                let other = if dice.one_in(2) { self.writer(key) } else { self.action() };
                children.insert(dice.below(2), other);
                return self.make("Parallel", json!({ "failurePolicy": "all" }), children);
            }
        };
        let node = self.make(kind, config, vec![child]);
        if matches!(kind, "Conditional" | "Cooldown" | "TakeToken") {
            self.observing(node, 1)
        } else {
            node
        }
    }

    fn observer(&mut self, key: &'static str, operator: &'static str, abort_type: &str) -> Json {
        let kind = if kind_of(key) == 'a' { 'n' } else { kind_of(key) };
        let parts =
            vec![Formula::Variable(key), Formula::random(self.dice, kind, self.dice.below(2))];
        let expr = self.text_of(Formula::Apply(operator, parts));
        let mut node = self.make("Check", json!({ "expr": expr }), vec![]);
        node["abortType"] = json!(abort_type);
        node
    }
}
