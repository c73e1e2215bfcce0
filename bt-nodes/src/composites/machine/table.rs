//! Checks a machine's states, and resolves the targets of its transitions.

use std::collections::HashMap;

use bt_core::names::{self, normalize, quote};
use bt_core::prelude::*;
use bt_core::{Diagnostic, ListedChild};

use super::State;
use super::transition::{StateName, Transition};

/// A hint costs a look at every name, so a machine with thousands of mistakes gets only so many.
const MAX_HINTS: usize = 50;

/// A transition that leads to an enabled state.
pub struct Edge {
    pub transition: Transition,
    pub target: usize,
    /// The number by which traces and coverage know it.
    pub choice: usize,
}

#[derive(Default)]
pub struct Table {
    pub initial: usize,
    /// The machine's own transitions.
    pub edges: Vec<Edge>,
    /// Each enabled state's transitions.
    pub edges_of_states: Vec<Vec<Edge>>,
}

impl Table {
    pub fn load(initial: Option<&StateName>, own: &[Transition], loader: &mut Loader) -> Table {
        let listed = loader.listed_children();
        if listed.is_empty() {
            return Table::default();
        }
        let mut names = Names::load(listed, loader);
        let enabled: Vec<_> = listed.iter().filter(|child| child.index().is_some()).collect();
        let table = Table {
            initial: initial.and_then(|initial| names.initial(initial, loader)).unwrap_or(0),
            edges: names.resolve("any state", own, loader),
            edges_of_states: Vec::from_iter(enabled.iter().map(|child| {
                let transitions = child.config::<State>().map(|state| &state.transitions[..]);
                names.resolve(
                    child.name().unwrap_or_default(),
                    transitions.unwrap_or_default(),
                    loader,
                )
            })),
        };
        // A mistake, or a State that did not load, hides transitions.
        if names.mistakes == 0 && enabled.iter().all(|child| child.config::<State>().is_some()) {
            table.warn_of_unreachable(&enabled, loader);
        }
        table
    }

    fn warn_of_unreachable(&self, states: &[&ListedChild], loader: &mut Loader) {
        let mut is_target = vec![false; states.len()];
        let of_states = self
            .edges_of_states
            .iter()
            .enumerate()
            .flat_map(|(from, edges)| edges.iter().filter(move |edge| edge.target != from));
        let targets = self.edges.iter().chain(of_states).map(|edge| edge.target);
        targets.chain([self.initial]).for_each(|target| is_target[target] = true);
        for (state, _) in states.iter().zip(is_target).filter(|(_, is_target)| !is_target) {
            let message = format!(
                "no transition leads to the state {}",
                quote(state.name().unwrap_or_default())
            );
            let warning = Diagnostic::warning("unreachable", message);
            loader.report(state.span(), warning.with_help("add a transition to it, or remove it"));
        }
    }
}

struct Names {
    /// Each state's index, unless it is disabled.
    indexes: HashMap<String, Option<usize>>,
    in_order: Vec<String>,
    mistakes: usize,
}

impl Names {
    fn load(listed: &[ListedChild], loader: &mut Loader) -> Names {
        let mut names = Names { indexes: HashMap::new(), in_order: Vec::new(), mistakes: 0 };
        for child in listed {
            let is_state = |index: usize| loader.children()[index].name == "State";
            let error = match (child.index(), child.name().filter(|name| !name.is_empty())) {
                (Some(index), _) if !is_state(index) => Diagnostic::error(
                    "not-a-state",
                    "the children of a StateMachine must be States",
                )
                .with_help("put this node in a State"),
                (None, None) => continue,
                (Some(_), None) => Diagnostic::error("missing-field", "a State needs a `name`")
                    .with_help("write its `name` beside its `type`"),
                (index, Some(name)) if names.add(name, index) => continue,
                (_, Some(name)) => {
                    let message = format!("an earlier state is also named {}", quote(name));
                    Diagnostic::error("duplicate-state", message)
                        .with_help("give each state a unique name")
                }
            };
            names.mistakes += 1;
            loader.report(child.span(), error);
        }
        names
    }

    /// Returns false if two enabled states have the name. A disabled one is a spare copy.
    fn add(&mut self, name: &str, index: Option<usize>) -> bool {
        let name = normalize(name).into_owned();
        if !self.indexes.contains_key(&name) {
            self.in_order.push(name.clone());
        }
        let known = self.indexes.entry(name).or_default();
        let is_distinct = known.is_none() || index.is_none();
        *known = known.or(index);
        is_distinct
    }

    /// Returns `None` for a disabled state, and for an unknown one, which it reports.
    fn find(&mut self, state: &StateName, loader: &mut Loader) -> Option<usize> {
        if let Some(index) = self.indexes.get(&*state.name) {
            return *index;
        }
        self.mistakes += 1;
        let known = self.in_order.iter().map(String::as_str);
        let hint = (self.mistakes <= MAX_HINTS).then(|| names::suggest(&state.name, known));
        let help = hint.flatten().unwrap_or_else(|| "use the `name` of one of its States".into());
        let message = format!("the machine has no state named {}", quote(&state.name));
        loader.report(state.span, Diagnostic::error("unknown-state", message).with_help(help));
        None
    }

    fn initial(&mut self, state: &StateName, loader: &mut Loader) -> Option<usize> {
        if self.indexes.get(&*state.name) == Some(&None) {
            let message = format!(
                "the state {} is disabled, so the machine starts in its first enabled one",
                quote(&state.name)
            );
            let warning = Diagnostic::warning("disabled-initial-state", message);
            loader.report(state.span, warning.with_help("enable it, or change `initial`"));
        }
        self.find(state, loader)
    }

    fn resolve(&mut self, from: &str, written: &[Transition], loader: &mut Loader) -> Vec<Edge> {
        let resolve = |transition: &Transition| {
            let target = self.find(&transition.to, loader)?;
            let label = format!("from {} {}", names::printable(from, 80), transition.label());
            let choice = loader.add_choice(transition.span, &label);
            Some(Edge { transition: transition.clone(), target, choice })
        };
        written.iter().filter_map(resolve).collect()
    }
}
