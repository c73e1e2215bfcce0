//! Finds the nodes and transitions that no scenario reached, for `bt test --coverage`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bt_core::Agent;
use bt_core::diagnostic::Place;
use bt_core::names::printable;
use bt_core::trace::Profiler;

use crate::output::{Color, Output, count};

/// Maps a file and an offset to the item's description, and whether any scenario reached it.
type Tally = BTreeMap<(PathBuf, usize), (String, bool)>;

#[derive(Default)]
pub struct Coverage {
    nodes: Tally,
    transitions: Tally,
}

impl Coverage {
    pub fn add(&mut self, agent: &Agent) {
        let Some(profiler) = agent.tracer::<Profiler>() else { return };
        let mut real_paths = BTreeMap::new();
        let mut note =
            |tally: &mut Tally, place: Option<Place>, what: &dyn Fn() -> String, is_met| {
                let Some(place) = place else { return };
                // Scenarios in different folders reach one tree by different paths.
                let name = PathBuf::from(place.source().name());
                let file = real_paths
                    .entry(name.clone())
                    .or_insert_with(|| name.canonicalize().unwrap_or(name));
                let describe = || (printable(&format!("{place}  {}", what()), usize::MAX), false);
                tally.entry((file.clone(), place.span().start())).or_insert_with(describe).1 |=
                    is_met;
            };
        for (node, cost) in profiler.costs() {
            note(&mut self.nodes, node.place(), &|| node.path(), cost.starts > 0);
            for (choice, (label, place)) in node.choices().enumerate() {
                let is_taken = profiler.times_chosen(node, choice) > 0;
                note(&mut self.transitions, place, &|| label.into(), is_taken);
            }
        }
    }

    pub fn show(&self, output: &mut Output) {
        output.line("");
        show(&self.nodes, "node", ["reached", "not reached:"], output);
        if !self.transitions.is_empty() {
            show(&self.transitions, "transition", ["took", "not taken:"], output);
        }
        output.line("");
    }
}

fn show(tally: &Tally, noun: &str, [verb, heading]: [&str; 2], output: &mut Output) {
    let missed: Vec<_> = tally.values().filter(|(_, is_met)| !is_met).collect();
    output.line(format_args!(
        "{verb} {} of {}",
        tally.len() - missed.len(),
        count(tally.len(), noun)
    ));
    for (description, _) in missed {
        output.line(format_args!("{} {description}", output.paint(Color::Yellow, heading)));
    }
}
