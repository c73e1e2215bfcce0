//! What holds for every tree, shown on random ones. `BT_SEEDS=0..100000` tries more.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::trace::{HaltCause, TraceEvent, Tracer};
use bt_core::{AgentId, Manager, NodeRef, Status};

use crate::random::{Case, Seen, Step, World, seeds};
use crate::reference::Reference;

/// Keeps every start, finish and halt, in the reference's words.
#[derive(Default)]
struct Lifetimes {
    lines: Vec<String>,
    types_started: BTreeSet<String>,
    halts_by_observers: usize,
    halts_by_checks: usize,
    transitions: usize,
    cleanups_after_halts: usize,
    /// The most nodes that ran at once.
    most_running: usize,
    running: usize,
    private_writes: usize,
    global_writes: usize,
    entities_forgotten: usize,
}

impl Tracer for Lifetimes {
    fn trace(&mut self, event: &TraceEvent) {
        let (node, what): (NodeRef, _) = match *event {
            TraceEvent::Start { node, .. } => {
                self.types_started.insert(node.meta().name.clone());
                self.running += 1;
                self.most_running = self.most_running.max(self.running);
                (node, "start")
            }
            TraceEvent::Finish { node, status: Status::Success, .. } => (node, "Success"),
            TraceEvent::Finish { node, .. } => (node, "Failure"),
            TraceEvent::Halt { node, cause, .. } => {
                self.halts_by_observers += usize::from(matches!(cause, HaltCause::Observer(_)));
                self.halts_by_checks += usize::from(
                    matches!(cause, HaltCause::Observer(by) if by.meta().name == "Check"),
                );
                (node, "Halted")
            }
            TraceEvent::Decision { choice, reason, .. } => {
                self.transitions += usize::from(choice.is_some());
                self.cleanups_after_halts += usize::from(reason.ends_with("was halted"));
                return;
            }
            TraceEvent::Variable { name, private, value, node, .. } => {
                let by_leaf = node.is_some_and(|node| node.meta().name != "SubTree");
                self.private_writes += usize::from(by_leaf && private);
                self.global_writes += usize::from(by_leaf && name.starts_with("global"));
                let is_forgotten = node.is_none() && value.is_some_and(|value| value.is_null());
                self.entities_forgotten += usize::from(is_forgotten && name.starts_with("entity"));
                return;
            }
            _ => return,
        };
        self.running -= usize::from(what != "start");
        self.lines.push(format!("{} {what}", node.id().unwrap()));
    }
}

#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(case: &Case, step: usize, got: &T, expected: &T) {
    assert!(
        got == expected,
        "{case}\nin step {step}, {:?}\n     got {got:?}\nexpected {expected:?}",
        case.steps[step]
    );
}

#[test]
fn the_engine_runs_as_the_plain_interpreter_does_traced_or_not() {
    for case in seeds(1000).map(Case::new) {
        let (tree, mut reference) = (case.load(), Reference::new(&case));
        let (mut plain, mut traced) = (case.agent(&tree), case.agent(&tree));
        let (mut world, mut traced_world) = (World::default(), World::default());
        traced.set_tracer(Lifetimes::default());
        for (index, step) in case.steps.iter().enumerate() {
            let expected = reference.run(step);
            assert_same(&case, index, &step.run(&mut plain, &mut world), &expected);
            assert_same(&case, index, &step.run(&mut traced, &mut traced_world), &expected);
            let trace = std::mem::take(&mut traced.tracer_mut::<Lifetimes>().unwrap().lines);
            assert_same(&case, index, &trace, &std::mem::take(&mut reference.trace));
        }
    }
}

/// [`Step::run`] for an agent in a manager.
fn run_managed(step: &Step, manager: &mut Manager, id: AgentId, world: &mut World) -> Seen {
    for input in &step.inputs {
        input.apply_managed(manager.get_mut(id).unwrap(), world);
    }
    manager.tick(step.dt, world);
    Seen::of(&manager.get(id).unwrap().to_agent(), world)
}

#[test]
fn an_agent_that_a_manager_lets_sleep_runs_as_one_that_is_always_ticked() {
    let (mut steps, mut asleep) = (0, 0);
    for case in seeds(1000).map(Case::new) {
        let (tree, mut manager) = (case.load(), Manager::new());
        let (mut alone, id) = (case.agent(&tree), manager.add(case.agent(&tree)));
        let (mut world, mut managed_world) = (World::default(), World::default());
        for (index, step) in case.steps.iter().enumerate() {
            let seen = run_managed(step, &mut manager, id, &mut managed_world);
            assert_same(&case, index, &seen, &step.run(&mut alone, &mut world));
            let managed = manager.get(id).unwrap();
            assert_same(&case, index, &managed.time(), &alone.time());
            (steps, asleep) = (steps + 1, asleep + usize::from(managed.is_asleep()));
        }
    }
    assert!(steps < 3000 || asleep * 20 > steps, "asleep after only {asleep} of {steps} steps");
}

/// Runs a case and stops the agent. Gives what its hooks said, and what its tracer heard.
fn run_and_stop(case: &Case) -> (Vec<String>, Lifetimes) {
    let (mut agent, mut world) = (case.agent(&case.load()), World::default());
    agent.set_tracer(Lifetimes::default());
    let mut seen: Vec<_> = case.steps.iter().map(|step| step.run(&mut agent, &mut world)).collect();
    agent.stop(&mut world);
    assert_eq!(agent.active_nodes(), []);
    seen.push(Seen::of(&agent, &mut world));
    let journal = seen.into_iter().flat_map(|seen| seen.journal).collect();
    (journal, std::mem::take(agent.tracer_mut().unwrap()))
}

fn assert_balanced(case: &Case, lines: &[String], ends: &[&str]) {
    // A subtree's ids recur with each use of it, so several runs of one id can be open.
    let mut open = BTreeMap::<&str, usize>::new();
    for line in lines {
        let words: Vec<_> = line.split(' ').collect();
        let runs = open.entry(words[0]).or_default();
        if words[1] == "start" {
            *runs += 1;
        } else if ends.contains(&words[1]) {
            *runs = runs.checked_sub(1).unwrap_or_else(|| panic!("{case}\nno start for {line}"));
        }
    }
    open.retain(|_, runs| *runs > 0);
    assert!(open.is_empty(), "{case}\nnever ended: {open:?}");
}

#[test]
fn every_start_meets_exactly_one_finish_or_halt() {
    for case in seeds(300).map(Case::new) {
        let (journal, lifetimes) = run_and_stop(&case);
        assert_balanced(&case, &journal, &["end"]);
        assert_balanced(&case, &lifetimes.lines, &["Success", "Failure", "Halted"]);
    }
}

#[test]
fn the_random_trees_run_every_node_and_meet_aborts_and_faults() {
    // These belong to the rules of expressions, which have tests of their own.
    let scored = ["WeightedSelector", "UtilitySelector", "SetRandom", "EmitEvent"];
    let registry = crate::random::registry();
    let mut unused: BTreeSet<_> = registry.nodes().map(|meta| &*meta.name).collect();
    unused.retain(|name| !scored.contains(name));
    let mut cases_with = BTreeMap::new();
    for (journal, lifetimes) in (0..400).map(|seed| run_and_stop(&Case::new(seed))) {
        unused.retain(|name| !lifetimes.types_started.contains(*name));
        for (what, happened) in [
            ("an abort", lifetimes.halts_by_observers > 0),
            ("an abort by an expression", lifetimes.halts_by_checks > 0),
            ("a transition", lifetimes.transitions > 0),
            ("a clean-up after a halt", lifetimes.cleanups_after_halts > 0),
            ("a fault", journal.iter().any(|line| line.ends_with("fault"))),
            ("eight nodes running", lifetimes.most_running >= 8),
            ("a write to a private variable", lifetimes.private_writes > 0),
            ("a write to a global", lifetimes.global_writes > 0),
            ("an entity set to null", lifetimes.entities_forgotten > 0),
        ] {
            *cases_with.entry(what).or_insert(0) += usize::from(happened);
        }
    }
    assert_eq!(unused, BTreeSet::new());
    assert!(cases_with.values().all(|cases| *cases >= 12), "of 400 cases: {cases_with:?}");
}
