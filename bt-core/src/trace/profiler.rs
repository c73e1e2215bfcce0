//! A tracer that measures time and counts calls.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use super::{TraceEvent, Tracer};
use crate::{NodeRef, Tree};

const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A tracer that measures each node's calls and time. `Display` prints a table, slowest node first.
///
/// The times include the cost of tracing, some tens of nanoseconds a call. They stay 0 on
/// `wasm32-unknown-unknown`, which has no clock.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
/// use bt_core::trace::Profiler;
///
/// let mut library = Library::new(bt_nodes::registry());
/// let mut agent = Agent::new(&library.load(Document::new(NodeSpec::new("Succeed")))?);
/// agent.set_tracer(Profiler::new());
/// agent.tick(0.1, &mut ());
///
/// let (node, cost) = agent.tracer::<Profiler>().unwrap().costs().next().unwrap();
/// assert_eq!((node.meta().name.as_str(), cost.starts), ("Succeed", 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Profiler {
    trees: Vec<(Tree, Vec<NodeCost>)>,
    /// The nodes that are being called, outermost first: a tree's index here, and a position in it.
    stack: Vec<(usize, usize)>,
    since: Option<Instant>,
    /// How often each choice was made, by tree index, node position and choice.
    choices: BTreeMap<(usize, usize, usize), u64>,
}

/// A [`Profiler`]'s measurements for one node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeCost {
    /// The number of times the node started.
    pub starts: u64,
    /// The number of times its code was called. This is 0 for a node with no code of its own, such
    /// as a Sequence.
    pub calls: u64,
    /// The time spent in its own code and in its observers, excluding its children.
    pub time: Duration,
}

impl Profiler {
    /// Creates an empty profiler.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns every node of the profiled trees, with its measurements.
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
