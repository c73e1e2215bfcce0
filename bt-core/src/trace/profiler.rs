//! The tracer that counts time and calls.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use super::{TraceEvent, Tracer};
use crate::{NodeRef, Tree};

const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A tracer that counts each node's calls and time. `Display` gives a table, costliest first.
///
/// The times include the cost of tracing, some tens of nanoseconds a call. They stay 0 on
/// `wasm32-unknown-unknown`, which has no clock.
#[derive(Debug, Default)]
pub struct Profiler {
    trees: Vec<(Tree, Vec<NodeCost>)>,
    /// The nodes that are being called, outermost first: a tree's index here, and a position in it.
    stack: Vec<(usize, usize)>,
    since: Option<Instant>,
    /// By a tree's index, a position in it and a choice: how often that was made.
    choices: BTreeMap<(usize, usize, usize), u64>,
}

/// What one node has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeCost {
    /// How often it started.
    pub starts: u64,
    /// How often its code was called. A node that only routes has none.
    pub calls: u64,
    /// The time in its own code and its observers', without its children's.
    pub time: Duration,
}

impl Profiler {
    /// A profiler that has counted nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every node of the trees that it has seen, with its cost.
    pub fn costs(&self) -> impl Iterator<Item = (NodeRef<'_>, NodeCost)> {
        self.trees.iter().flat_map(|(tree, costs)| tree.nodes().zip(costs.iter().copied()))
    }

    /// Returns how often a node has made one of its [choices](NodeRef::choices).
    pub fn times_chosen(&self, node: NodeRef, choice: usize) -> u64 {
        let tree = self.trees.iter().position(|(known, _)| known.is_same(node.tree()));
        tree.and_then(|tree| self.choices.get(&(tree, node.position(), choice)))
            .copied()
            .unwrap_or(0)
    }

    fn index_of(&mut self, tree: &Tree) -> usize {
        self.trees.iter().position(|(known, _)| known.is_same(tree)).unwrap_or_else(|| {
            self.trees.push((tree.clone(), vec![NodeCost::default(); tree.nodes().len()]));
            self.trees.len() - 1
        })
    }
}

fn is_called(node: NodeRef) -> bool {
    node.tree.is_called(node.index)
}

impl Tracer for Profiler {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        if let Some((since, &(tree, node))) = self.since.zip(self.stack.last()) {
            self.trees[tree].1[node].time += since.elapsed();
        }
        match *event {
            TraceEvent::Reset { agent } => _ = self.index_of(agent.tree()),
            TraceEvent::Start { node } | TraceEvent::Resume { node } => {
                let tree = self.index_of(node.tree());
                let cost = &mut self.trees[tree].1[node.position()];
                cost.starts += u64::from(matches!(event, TraceEvent::Start { .. }));
                if is_called(node) {
                    cost.calls += 1;
                    self.stack.push((tree, node.position()));
                }
            }
            TraceEvent::Yield { node } | TraceEvent::Finish { node, .. } if is_called(node) => {
                _ = self.stack.pop()
            }
            TraceEvent::Decision { node, choice: Some(choice), .. } => {
                let tree = self.index_of(node.tree());
                *self.choices.entry((tree, node.position(), choice)).or_default() += 1;
            }
            // A panic leaves calls that never returned.
            TraceEvent::TickEnd { .. } => self.stack.clear(),
            _ => {}
        }
        self.since = HAS_CLOCK.then(Instant::now);
    }
}

impl fmt::Display for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> =
            self.costs().filter(|(_, cost)| cost.starts + cost.calls > 0).collect();
        rows.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        write!(f, "{:>12} {:>10} {:>10}  node", "own µs", "calls", "starts")?;
        for (node, cost) in rows {
            write!(
                f,
                "\n{:>12.1} {:>10} {:>10}  {}",
                cost.time.as_secs_f64() * 1e6,
                cost.calls,
                cost.starts,
                node.path()
            )?;
            if let Some(place) = node.place() {
                write!(f, " (line {})", place.line())?;
            }
        }
        Ok(())
    }
}
