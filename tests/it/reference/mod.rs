//! A plain recursive interpreter of docs/rules.md, for the trees that `random` makes.
//!
//! It walks down from the root on every tick, looks at every observer, and finds variables by name.
//! Of the engine it uses only values and the generator.

mod aborts;
mod composites;
mod control;
mod decorators;
pub mod expressions;
mod leaves;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bt_core::{Ending, Rng, Status, Value};
use serde_json::Value as Json;

use crate::random::{Case, Input, Seen, Step, TOP};
use variables::{Home, Variables};

/// An index into [`Reference::nodes`].
type Id = usize;

/// Why a node fails without giving an answer of its own.
enum Stop {
    Fault,
    /// A node below it, in the same test, has faulted.
    FaultBelow,
    /// A bound field has no value.
    NoValue,
}

type Answer<T = Status> = Result<T, Stop>;

struct Node {
    spec: Rc<Json>,
    children: Vec<Id>,
    /// The children as the file lists them, with `None` for a disabled one.
    places: Vec<Option<Id>>,
    scope: usize,
    /// The trees that it stands in, outermost first.
    trees: Vec<String>,
    /// What it remembers while it runs.
    run: Option<Run>,
    life: Life,
}

#[derive(Default)]
struct Run {
    since: f64,
    count: usize,
    passes: f64,
    deviation: f64,
    results: BTreeMap<Id, Status>,
    notes: BTreeMap<Id, bool>,
    items: Vec<Value>,
    last: Value,
    /// How a Finally's body ended.
    body: Option<Status>,
    /// A machine's current state.
    state: Id,
}

/// What a node remembers for as long as the agent lives.
#[derive(Default)]
struct Life {
    cooling_since: Option<f64>,
    starts: usize,
    place: usize,
    /// What a RunLimit's `resetOn` held at its last start.
    reset_on: Value,
    inner_scope: usize,
    /// The tree that a SubTree names, or last picked.
    tree: String,
    picked: BTreeMap<String, Vec<Id>>,
    /// The variables that the trees around a bound SubTree gave an initial value.
    initialised: BTreeSet<Home>,
}

pub struct Reference<'c> {
    case: &'c Case,
    nodes: Vec<Node>,
    root: Option<Id>,
    variables: Variables,
    rng: Rng,
    time: f64,
    is_paused: bool,
    is_raining: bool,
    status: Option<Status>,
    /// What this tick sees.
    events: Vec<(String, Value)>,
    /// What the next tick will see: first the tree's own events, and then the host's.
    raised: Vec<(String, Value)>,
    sent: Vec<(String, Value)>,
    /// Running nodes that are halted as soon as another acts.
    interrupted: Vec<Id>,
    journal: Vec<String>,
    /// Every node's start, finish and halt.
    pub trace: Vec<String>,
}

impl<'c> Reference<'c> {
    pub fn new(case: &'c Case) -> Self {
        let mut reference = Reference {
            case,
            nodes: Vec::new(),
            root: None,
            variables: Variables::new(),
            rng: Rng::new(case.seed),
            time: 0.0,
            is_paused: false,
            is_raining: false,
            status: None,
            events: Vec::new(),
            raised: Vec::new(),
            sent: Vec::new(),
            interrupted: Vec::new(),
            journal: Vec::new(),
            trace: Vec::new(),
        };
        reference.root = reference.load(TOP, 0, &[], BTreeSet::new());
        reference
    }

    pub fn run(&mut self, step: &Step) -> Seen {
        for input in &step.inputs {
            match input {
                Input::Set(name, value) | Input::SetGlobal(name, value) => {
                    self.variables.store(0, name, Some(value.clone()));
                }
                Input::Unset(name) => self.variables.store(0, name, None),
                Input::Send(event, payload) => self.sent.push((event.to_string(), payload.clone())),
                Input::Rain(is_raining) => self.is_raining = *is_raining,
                Input::Despawn(entity) => self.variables.dead.push(*entity),
                Input::Restart => {
                    self.forget_dead();
                    let waiting = std::mem::take(&mut self.raised);
                    self.root.into_iter().for_each(|root| self.halt(root));
                    self.raised.extend(waiting);
                    (self.status, self.is_paused) = (None, false);
                }
                Input::Pause => self.is_paused = true,
                Input::Resume => self.is_paused = false,
            }
        }
        self.forget_dead();
        if !self.is_paused {
            self.events = self.raised.drain(..).chain(self.sent.drain(..)).collect();
            self.time += step.dt;
            self.status = Some(self.root.map_or(Status::Failure, |root| self.tick(root)));
            self.events.clear();
        }
        let journal = std::mem::take(&mut self.journal);
        Seen::new(self.status, journal, self.variables.of_the_host())
    }

    fn forget_dead(&mut self) {
        self.variables.forget_dead();
        for (_, payload) in self.raised.iter_mut().chain(&mut self.sent) {
            *payload = self.variables.without_dead(payload);
        }
    }

    /// Adds a tree and its fixed subtrees.
    fn load(
        &mut self,
        tree: &str,
        scope: usize,
        above: &[String],
        mut initialised: BTreeSet<Home>,
    ) -> Option<Id> {
        let first = self.nodes.len();
        let root = self.add_tree(tree, scope, above, &mut initialised);
        for node in &mut self.nodes[first..] {
            if node.spec["type"] == "SubTree" {
                node.life.initialised = initialised.clone();
            }
        }
        root
    }

    fn add_tree(
        &mut self,
        tree: &str,
        scope: usize,
        above: &[String],
        initialised: &mut BTreeSet<Home>,
    ) -> Option<Id> {
        let document = &self.case.trees[tree];
        for declared in document["blackboard"].as_array().unwrap() {
            if let Some(initial) = declared.get("default") {
                let name = declared["name"].as_str().unwrap();
                self.variables.initialise(scope, name, initial, initialised);
            }
        }
        self.add(&document["root"], scope, &[above, &[tree.into()]].concat(), initialised)
    }

    fn add(
        &mut self,
        spec: &Json,
        scope: usize,
        trees: &[String],
        initialised: &mut BTreeSet<Home>,
    ) -> Option<Id> {
        let listed = spec["children"].as_array().unwrap();
        if spec["disabled"] == true {
            return None;
        }
        let places: Vec<_> =
            listed.iter().map(|child| self.add(child, scope, trees, initialised)).collect();
        let mut children: Vec<_> = places.iter().flatten().copied().collect();
        if children.is_empty() && !listed.is_empty() {
            return None;
        }
        let mut life = Life::default();
        if spec["type"] == "SubTree" {
            life.inner_scope = self.variables.open_scope(scope, &spec["config"]);
            for (name, value) in spec["config"]["args"].as_object().into_iter().flatten() {
                self.variables.initialise(life.inner_scope, name, value, initialised);
            }
            if spec.get("bindings").is_none() {
                let tree = spec["config"]["treeAssetId"].as_str().unwrap();
                life.tree = tree.into();
                children.extend(self.add_tree(tree, life.inner_scope, trees, initialised));
            }
        }
        let (spec, trees) = (Rc::new(spec.clone()), trees.to_vec());
        self.nodes.push(Node { spec, children, places, scope, trees, run: None, life });
        Some(self.nodes.len() - 1)
    }

    fn tick(&mut self, node: Id) -> Status {
        self.tick_in_test(node).unwrap_or(Status::Failure)
    }

    /// An error is a fault that fails the test around the node too, if there is one.
    fn tick_in_test(&mut self, node: Id) -> Answer {
        let is_start = !self.is_running(node);
        if is_start {
            if self.acts(node) {
                std::mem::take(&mut self.interrupted).into_iter().for_each(|old| self.halt(old));
            }
            self.nodes[node].run = Some(Run { since: self.time, ..Run::default() });
            self.trace.push(format!("{} start", self.id(node)));
        }
        let answer = self.execute(node, is_start).or_else(|stop| self.stopped(node, stop));
        match answer {
            Ok(Status::Running) => {}
            Ok(Status::Success) => self.end(node, Ending::Success),
            _ => self.end(node, Ending::Failure),
        }
        answer
    }

    fn execute(&mut self, node: Id, is_start: bool) -> Answer {
        let spec = self.nodes[node].spec.clone();
        let kind = spec["type"].as_str().unwrap();
        if leaves::CONDITIONS.contains(&kind) {
            self.condition(node, kind).map(Status::from)
        } else if composites::is_composite(kind) {
            self.composite(node, kind, is_start)
        } else if kind == "SubTree" {
            self.subtree(node, is_start)
        } else if let Some(child) = self.nodes[node].children.first() {
            self.decorator(node, kind, *child, is_start)
        } else {
            self.action(node, kind, is_start)
        }
    }

    fn stopped(&mut self, node: Id, stop: Stop) -> Answer {
        match stop {
            Stop::NoValue => return Ok(Status::Failure),
            Stop::Fault => self.say(node, "fault"),
            Stop::FaultBelow => {}
        }
        Err(Stop::FaultBelow)
    }

    /// Ticks a child of a node that may be part of a test.
    fn tick_child(&mut self, parent: Id, child: Id) -> Answer {
        if self.is_test(parent) { self.tick_in_test(child) } else { Ok(self.tick(child)) }
    }

    fn halt(&mut self, node: Id) {
        if self.is_running(node) {
            self.end(node, Ending::Halted);
        }
    }

    fn end(&mut self, node: Id, ending: Ending) {
        self.nodes[node].children.clone().into_iter().for_each(|child| self.halt(child));
        match self.kind(node) {
            "Work" | "Drip" | "Nap" | "Wrap" => {
                if ending == Ending::Halted {
                    self.say(node, "halt");
                }
                self.say(node, &format!("end {ending:?}"));
            }
            "Pulse" | "Service" => self.say(node, "end"),
            "Finally" if ending == Ending::Halted => self.clean_up_after_halt(node),
            "TakeToken" => self.return_token(node),
            "Cooldown" => self.end_cooldown(node, ending),
            _ => {}
        }
        self.nodes[node].run = None;
        self.trace.push(format!("{} {ending:?}", self.id(node)));
    }

    fn kind(&self, node: Id) -> &str {
        self.nodes[node].spec["type"].as_str().unwrap()
    }

    fn id(&self, node: Id) -> &str {
        self.nodes[node].spec["id"].as_str().unwrap()
    }

    fn config(&self, node: Id, field: &str) -> &Json {
        &self.nodes[node].spec["config"][field]
    }

    fn is_running(&self, node: Id) -> bool {
        self.nodes[node].run.is_some()
    }

    fn run_of(&mut self, node: Id) -> &mut Run {
        self.nodes[node].run.as_mut().unwrap()
    }

    fn is_due(&self, since: f64, duration: f64) -> bool {
        self.time - since >= duration - 1e-6
    }

    fn say(&mut self, node: Id, what: &str) {
        self.journal.push(format!("{} {what}", self.id(node)));
    }
}
