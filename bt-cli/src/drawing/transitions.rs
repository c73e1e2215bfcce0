//! Reads the transitions of state machines from a tree file, in order to draw them.

use std::collections::HashMap;

use bt_core::NodeSpec;
use bt_core::json::{Json, Member};
use bt_core::meta::NodeMeta;
use bt_core::names::{fold, normalize};

use super::{Card, MAX_VALUE_LENGTH, shown};

const FIELD: &str = "transitions";

pub struct Transition {
    target_name: String,
    /// The target's index among the machine's children, if that state exists.
    pub target: Option<usize>,
    /// A description of when the transition is taken.
    pub trigger: String,
}

impl Transition {
    /// Returns the transition's line in its node's box.
    pub fn line(&self) -> String {
        format!("→ {} {}", shown(&self.target_name, MAX_VALUE_LENGTH), self.trigger)
    }
}

/// Returns the node's `transitions` field and its entries, or `None` if any is invalid.
pub fn read<'n>(node: &'n NodeSpec, meta: &NodeMeta) -> Option<(&'n Member, Vec<Transition>)> {
    meta.field(FIELD).filter(|_| matches!(&*meta.name, "StateMachine" | "State"))?;
    let field = member(&node.config, FIELD)?;
    Some((field, field.value.as_list()?.iter().map(read_one).collect::<Option<_>>()?))
}

fn read_one(written: &Json) -> Option<Transition> {
    let members = written.as_object()?;
    let part = |key: &str| member(members, key)?.value.as_str().filter(|text| !text.is_empty());
    let words = [("on", "on"), ("event", "on event"), ("when", "when")].into_iter();
    let words: Vec<_> = words
        .filter_map(|(key, word)| Some(format!("{word} {}", shown(part(key)?, MAX_VALUE_LENGTH))))
        .collect();
    Some(Transition { target_name: part("to")?.into(), target: None, trigger: words.join(" ") })
}

fn member<'m>(members: &'m [Member], key: &str) -> Option<&'m Member> {
    members.iter().find(|member| fold(&member.key) == key)
}

/// Resolves the targets of the transitions of a machine and its states.
pub fn connect(machine: &mut Card, states: &[NodeSpec]) {
    let names = states.iter().enumerate().rev();
    let places: HashMap<_, _> =
        names.filter_map(|(place, state)| Some((normalize(state.name.as_ref()?), place))).collect();
    let own_states = machine.children.iter_mut().filter(|child| !child.is_machine);
    let of_states = own_states.flat_map(|state| &mut state.transitions);
    for transition in machine.transitions.iter_mut().chain(of_states) {
        transition.target = places.get(&*normalize(&transition.target_name)).copied();
    }
}

impl Card {
    /// Returns the transitions of a machine and its states that have a target.
    pub(super) fn arrows(&self) -> impl Iterator<Item = Arrow<'_>> {
        let states = self.children.iter().enumerate().filter(|(_, child)| !child.is_machine);
        let sources = [(None, self)].into_iter().chain(states.map(|(at, state)| (Some(at), state)));
        sources.filter(|_| self.is_machine).flat_map(|(from, card)| {
            card.transitions.iter().enumerate().filter_map(move |(index, transition)| {
                Some(Arrow { from, index, to: transition.target?, label: &transition.trigger })
            })
        })
    }
}

pub struct Arrow<'c> {
    /// The source state, or `None` if the transition belongs to the machine itself.
    pub from: Option<usize>,
    /// The index among the source node's transitions.
    pub index: usize,
    pub to: usize,
    pub label: &'c str,
}
