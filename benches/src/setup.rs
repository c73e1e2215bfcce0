//! The costs outside a frame: making agents, and loading a tree. Each is one "frame".

use bt_core::prelude::*;
use serde_json::json;

use crate::{Case, Subject, crowd, guard};

struct Create {
    tree: Tree,
    manager: Manager,
    agents: usize,
}

/// Makes guards and adds them to a manager.
pub fn create(case: &Case) -> Box<dyn Subject> {
    Box::new(Create { tree: guard::tree(), manager: Manager::new(), agents: case.agents })
}

impl Subject for Create {
    fn frame(&mut self) {
        (0..self.agents).for_each(|_| _ = self.manager.add(Agent::new(&self.tree)));
    }

    fn checksum(&self) -> u64 {
        self.manager.len() as u64
    }
}

struct Load {
    text: String,
    library: Library,
    nodes: usize,
}

/// Loads a tree from text. Its "agents" are its nodes, a quarter each of Sequence, test, Cooldown and Wait.
pub fn load(case: &Case) -> Box<dyn Subject> {
    let branch = |index: usize| {
        json!({ "type": "Sequence", "name": format!("branch {index}"), "children": [
            { "type": "BlackboardCompare", "abortType": "both", "config": { "key": "mood", "compareValue": index } },
            { "type": "Cooldown", "children": [{ "type": "Wait", "bindings": { "duration": "pause" } }] },
        ] })
    };
    let mut children: Vec<_> = (0..case.agents / 4 - 1).map(branch).collect();
    children.push(
        json!({ "type": "Sequence", "children": [{ "type": "Succeed" }, { "type": "Idle" }] }),
    );
    let tree = json!({ "blackboard": { "mood": 0, "pause": 1 }, "root": { "type": "Selector", "children": children } });
    Box::new(Load { text: tree.to_string(), library: bt_nodes::library(), nodes: 0 })
}

impl Subject for Load {
    fn frame(&mut self) {
        self.nodes = crowd::load(&mut self.library, &self.text).nodes().len();
    }

    fn checksum(&self) -> u64 {
        self.nodes as u64
    }
}
