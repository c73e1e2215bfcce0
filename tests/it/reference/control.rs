//! State machines, and the composites in which each child's place has a meaning.

use std::collections::BTreeSet;

use bt_core::Status::{self, Failure, Running, Success};
use bt_core::Value;
use serde_json::Value as Json;

use super::{Answer, Id, Reference, Stop};

impl Reference<'_> {
    fn tick_place(&mut self, node: Id, place: usize) -> Status {
        let child = self.nodes[node].places.get(place).copied().flatten();
        child.map_or(Failure, |child| self.tick(child))
    }

    fn running_place(&self, node: Id) -> Option<usize> {
        let is_running = |child: &Option<Id>| child.is_some_and(|child| self.is_running(child));
        self.nodes[node].places.iter().position(is_running)
    }

    fn switch_to(&mut self, node: Id, place: usize) -> Status {
        if let Some(other) = self.running_place(node).filter(|running| *running != place) {
            self.halt(self.nodes[node].places[other].unwrap());
        }
        self.tick_place(node, place)
    }

    pub(super) fn if_else(&mut self, node: Id) -> Status {
        match self.running_place(node) {
            Some(place @ 1..) if self.config(node, "recheck") != true => {
                self.tick_place(node, place)
            }
            _ => match self.tick_place(node, 0) {
                Running => Running,
                Success => self.switch_to(node, 1),
                Failure => self.switch_to(node, 2),
            },
        }
    }

    pub(super) fn switch(&mut self, node: Id) -> Answer {
        if let Some(place) = self.running_place(node)
            && self.config(node, "recheck") != true
        {
            return Ok(self.tick_place(node, place));
        }
        let literal = self.nodes[node].spec["config"].get("value").cloned().map(Value::from);
        let value = self.bound(node, "value")?.or(literal).ok_or(Stop::NoValue)?;
        let cases = self.config(node, "cases").as_array().unwrap().iter();
        let place = cases.take_while(|case| Value::from((*case).clone()) != value).count();
        Ok(self.switch_to(node, place))
    }

    pub(super) fn finally(&mut self, node: Id) -> Status {
        if self.run_of(node).body.is_none() {
            match self.tick_place(node, 0) {
                Running => return Running,
                status => self.run_of(node).body = Some(status),
            }
        }
        match self.tick_place(node, 1) {
            Running => Running,
            _ => self.run_of(node).body.unwrap(),
        }
    }

    pub(super) fn clean_up_after_halt(&mut self, node: Id) {
        if self.run_of(node).body.is_none() && self.tick_place(node, 1) == Running {
            self.halt(self.nodes[node].places[1].unwrap());
        }
    }

    pub(super) fn machine(&mut self, node: Id, is_start: bool) -> Answer {
        if is_start {
            let initial = self.state_named(node, self.config(node, "initial"));
            self.run_of(node).state = initial.unwrap_or(self.nodes[node].children[0]);
        }
        let current = self.run_of(node).state;
        let target = match self.first_transition(node, node, Running)? {
            Some(target) => Some(target).filter(|target| *target != current),
            None => self.first_transition(node, current, Running)?,
        };
        if let Some(target) = target {
            self.halt(current);
            self.run_of(node).state = target;
        }
        let mut ticked = BTreeSet::new();
        loop {
            let current = self.run_of(node).state;
            let status = if ticked.insert(current) { self.tick(current) } else { Running };
            if status == Running {
                return Ok(Running);
            }
            let mut target = self.first_transition(node, current, status)?;
            if target.is_none() {
                target = self.first_transition(node, node, status)?;
            }
            let Some(target) = target else { return Ok(status) };
            self.run_of(node).state = target;
        }
    }

    fn state_named(&self, machine: Id, name: &Json) -> Option<Id> {
        let mut states = self.nodes[machine].children.iter().copied();
        states.find(|state| self.nodes[*state].spec["name"] == *name)
    }

    /// Returns the target of the first of `owner`'s transitions that holds after this status.
    fn first_transition(&self, machine: Id, owner: Id, status: Status) -> Answer<Option<Id>> {
        for transition in self.config(owner, "transitions").as_array().unwrap() {
            let Some(target) = self.state_named(machine, &transition["to"]) else { continue };
            let is_its_turn = match transition["on"].as_str() {
                None => status == Running,
                Some("end") => status != Running,
                Some(on) => on == status.to_string(),
            };
            let (event, when) = (transition["event"].as_str(), transition["when"].as_str());
            if is_its_turn
                && event.is_none_or(|event| self.payload(event).is_some())
                && when.map_or(Ok(true), |when| self.is_true(owner, when))?
            {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }
}
