//! State machines, and the composites in which each child's place has a meaning.

use serde_json::{Value as Json, json};

use super::Formula;
use super::dice::FLAGS;
use super::trees::Grower;

const STATES: [&str; 4] = ["A", "B", "C", "D"];

impl Grower<'_> {
    pub fn control(&mut self, depth: usize) -> Json {
        let child = self.node(depth - 1);
        self.control_over(child, depth)
    }

    /// Returns one of these nodes with `child` in it. Its other children are less deep than `depth`.
    pub fn control_over(&mut self, child: Json, depth: usize) -> Json {
        let (dice, recheck) = (self.dice, self.dice.one_in(2));
        let mut children: Vec<_> = (0..dice.below(3)).map(|_| self.node(depth - 1)).collect();
        children.insert(0, child);
        match dice.below(6) {
            0 => {
                let condition = if recheck { self.test(1, true) } else { self.node(depth - 1) };
                children.truncate(2);
                children.insert(0, condition);
                self.make("If", json!({ "recheck": recheck }), children)
            }
            1 => {
                let key = dice.pick(&["flag0", "flag1", "number0", "any0", "mood"]);
                let cases = (dice.below(2)..children.len()).map(|_| dice.value_for(key));
                let config = json!({ "cases": Json::from_iter(cases), "recheck": recheck });
                let mut node = self.make("Switch", config, children);
                node["bindings"] = json!({ "value": key });
                node
            }
            2 | 3 => {
                children.truncate(1);
                children.push(self.node(depth - 1));
                self.make("Finally", json!({}), children)
            }
            _ => self.machine(children),
        }
    }

    fn machine(&mut self, trees: Vec<Json>) -> Json {
        let names = &STATES[..trees.len()];
        let mut states = Vec::new();
        for (name, tree) in names.iter().zip(trees) {
            let config = self.transitions(names, 3);
            let mut state = self.make("State", config, vec![tree]);
            state["name"] = json!(name);
            states.push(state);
        }
        let mut config = self.transitions(names, 2);
        if self.dice.one_in(3) {
            config["initial"] = json!(self.dice.pick(names));
        }
        self.make("StateMachine", config, states)
    }

    fn transitions(&mut self, names: &[&str], most: usize) -> Json {
        let dice = self.dice;
        let transition = |_| {
            let mut transition = json!({ "to": dice.pick(names) });
            // One bit each for `on`, `event` and `when`.
            let parts = dice.pick(&[1, 1, 1, 2, 2, 4, 4, 4, 3, 5, 6, 7]);
            if parts & 1 != 0 {
                transition["on"] = json!(dice.pick(&["success", "failure", "end"]));
            }
            if parts & 2 != 0 {
                transition["event"] = json!(dice.event());
            }
            if parts & 4 != 0 {
                transition["when"] = json!(match dice.one_in(2) {
                    true => self.text_of(Formula::Variable(dice.pick(&FLAGS))),
                    false => self.expression('b'),
                });
            }
            transition
        };
        json!({ "transitions": Json::from_iter((0..dice.below(most + 1)).map(transition)) })
    }
}
