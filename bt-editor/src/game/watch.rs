//! The game's side of watching one agent: it collects ticks, and carries out the page's orders.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use bt_core::json::Json;
use bt_core::trace::{Entry, Moment, NodeId, Recorder, Trace, TraceTick};
use bt_core::{Agent, Tree};

use super::notes::Notes;
use crate::run::{Breakpoint, Sample, Trigger, split_private};

/// The most ticks that are buffered for a slow page. Older ones are dropped.
pub(super) const MAX_TICKS: usize = 600;

pub(crate) enum Order {
    Pause,
    Resume,
    Step,
    Set(String, Json),
    Send(String, Json),
    /// Forces the nodes' results. With `None`, they run normally again.
    Force(Vec<NodeId>, Option<bool>),
}

/// Ticks, each with a sample from the `sync` after it.
#[derive(Default)]
pub(super) struct Ticks {
    pub trace: Trace,
    pub samples: VecDeque<Sample>,
}

pub(super) struct Watch {
    pub key: u64,
    pub label: String,
    /// Changes with the agent and with its tree, because the node numbers change too.
    pub serial: u64,
    /// The ticks that the server has not collected yet.
    news: Trace,
    samples: VecDeque<Sample>,
    /// The state after the last tick in `news`.
    now: Moment,
    pub stopped_at: Option<Trigger>,
    /// Set while the agent is paused, because changes are then not reported by ticks.
    pub paused: Option<(Moment, Sample)>,
    /// Whether each forced node succeeds.
    pub forced: BTreeMap<NodeId, bool>,
    pub tree: Tree,
    next_tree: u32,
    last_tick: Option<TraceTick>,
    /// Whether the next tick starts with an earlier reload, whose halts refer to the old tree.
    has_stale_entries: bool,
    owns_recorder: bool,
    has_paused: bool,
    is_stepping: bool,
    /// Whether it has hit a breakpoint, and only stepped since.
    has_hit: bool,
}

impl Watch {
    /// Starts watching an agent. If it has a [`Recorder`] already, the game and the editor share
    /// it.
    pub fn begin(key: u64, label: String, agent: &mut Agent) -> Result<Watch, String> {
        let owns_recorder = agent.tracer::<Recorder>().is_none();
        if owns_recorder && agent.has_tracer() {
            return Err(format!(
                "{label} already has the game's own tracer, so the editor cannot watch it."
            ));
        } else if owns_recorder {
            agent.set_tracer(Recorder::new(MAX_TICKS));
        }
        let mut watch = Watch {
            key,
            label,
            serial: 0,
            news: Trace::default(),
            samples: VecDeque::new(),
            now: Moment::default(),
            stopped_at: None,
            paused: None,
            forced: BTreeMap::new(),
            tree: agent.tree().clone(),
            next_tree: 0,
            last_tick: None,
            has_stale_entries: false,
            owns_recorder,
            has_paused: false,
            is_stepping: false,
            has_hit: false,
        };
        watch.start_over(agent);
        Ok(watch)
    }

    /// Restarts `news` with the agent's current state, as an empty tick.
    fn start_over(&mut self, agent: &mut Agent) {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let Some(recorder) = agent.tracer::<Recorder>() else { return };
        let mut trace = recorder.to_trace();
        trace.start = trace.moment_after(trace.ticks.len());
        trace.trees = trace.trees.split_off(&trace.start.tree);
        self.last_tick = recorder.recorded().ticks.back().cloned();
        let open = trace.ticks.get(recorder.recorded().ticks.len());
        self.has_stale_entries = open.is_some_and(|open| open.entries.iter().any(is_reset));
        let mut now = TraceTick::default();
        now.tick = trace.ticks.back().map_or_else(|| agent.snapshot().ticks(), |last| last.tick);
        (now.time, now.status) = (agent.time(), agent.status());
        trace.ticks = [now].into();
        self.next_tree = trace.trees.keys().next_back().map_or(0, |last| last + 1);
        self.now = trace.start.clone();
        self.samples = [Sample::of(agent)].into();
        self.stop_forcing(agent);
        (self.news, self.tree, self.stopped_at) = (trace, agent.tree().clone(), None);
        self.serial = SERIALS.fetch_add(1, Ordering::Relaxed);
    }

    /// Fills the restarted `news` with what the agent did before it was watched.
    pub fn recall(&mut self, notes: &Notes) {
        let (Some(now), Some(sample)) = (self.news.ticks.pop_back(), self.samples.pop_back())
        else {
            return;
        };
        self.news.ticks = notes.replay(&mut self.news.start, &now).into();
        let earlier = std::iter::repeat_n(sample.without_readings(), self.news.ticks.len() - 1);
        self.samples = earlier.chain([sample]).collect();
    }

    /// Returns the number of the agent's own tree in node ids.
    pub fn tree_number(&self) -> u32 {
        self.now.tree
    }

    pub fn take_news(&mut self) -> Ticks {
        let trace = std::mem::take(&mut self.news);
        self.news.start = self.now.clone();
        Ticks { trace, samples: std::mem::take(&mut self.samples) }
    }

    pub fn stop_at(&mut self, hit: Trigger, agent: &mut Agent) {
        self.pause(agent);
        (self.stopped_at, self.has_hit) = (Some(hit), true);
    }

    pub fn is_at_breakpoint(&self) -> bool {
        self.has_hit && self.paused.is_some()
    }

    fn stop_forcing(&mut self, agent: &mut Agent) {
        if !std::mem::take(&mut self.forced).is_empty() {
            agent.force_results([]);
        }
    }

    pub fn release(mut self, agent: &mut Agent) {
        self.stop_forcing(agent);
        if self.has_paused {
            agent.resume();
        }
        if self.owns_recorder && agent.tracer::<Recorder>().is_some() {
            agent.take_tracer();
        }
    }

    /// Collects ticks, checks breakpoints and runs orders. Returns a message for each failed order.
    pub fn attend(
        &mut self,
        agent: &mut Agent,
        breakpoints: &[Breakpoint],
        orders: Vec<Order>,
    ) -> Vec<String> {
        // The game may have replaced the agent, to respawn it or to roll back.
        let is_replaced = !agent.has_tracer();
        if is_replaced {
            agent.set_tracer(Recorder::new(MAX_TICKS));
            self.owns_recorder = true;
        }
        if is_replaced || !agent.tree().is_same(&self.tree) {
            self.start_over(agent);
        }
        let fresh =
            agent.tracer().map_or(0, |recorder: &Recorder| self.collect(recorder.recorded()));
        if fresh > 0 {
            let sample = Sample::of(agent);
            self.samples
                .extend(std::iter::repeat_n(sample.without_readings(), fresh - 1).chain([sample]));
            self.samples.drain(..self.samples.len().saturating_sub(self.news.ticks.len()));
        }
        let ticks = self.news.ticks.range(self.news.ticks.len().saturating_sub(fresh)..);
        match Breakpoint::first_hit(breakpoints, ticks, agent) {
            Some(hit) => self.stop_at(hit, agent),
            None if fresh > 0 && self.is_stepping => self.pause(agent),
            None => {}
        }
        let notices =
            orders.into_iter().filter_map(|order| self.obey(order, agent).err()).collect();
        self.stopped_at = self.stopped_at.take().filter(|_| agent.is_paused());
        if !agent.is_paused() {
            // Pausing wakes the agent. If it slept, its clock and timers would stand still in the
            // page.
            agent.pause();
            agent.resume();
            self.paused = None;
        } else if let Some(now) = agent.tracer().map(Recorder::now) {
            self.paused = Some((now, Sample::of(agent)));
        }
        notices
    }

    /// Returns how many ticks were new.
    fn collect(&mut self, recorded: &Trace) -> usize {
        let seen = recorded
            .ticks
            .iter()
            .rposition(|tick| Some(tick) == self.last_tick.as_ref())
            .map(|at| at + 1);
        if seen.is_none() && self.last_tick.is_some() {
            self.news.ticks.clear();
            (self.news.start, self.now) = (recorded.start.clone(), recorded.start.clone());
        }
        let fresh = recorded.ticks.range(seen.unwrap_or(0)..);
        let Some(last) = fresh.clone().next_back() else { return 0 };
        self.last_tick = Some(last.clone());
        for (number, tree) in recorded.trees.range(self.next_tree..) {
            self.news.trees.insert(*number, tree.clone());
            self.next_tree = number + 1;
        }
        for mut tick in fresh.clone().cloned() {
            if std::mem::take(&mut self.has_stale_entries) {
                tick.entries.drain(..tick.entries.iter().rposition(is_reset).unwrap_or(0));
            }
            self.now.advance(&tick);
            self.news.ticks.push_back(tick);
        }
        let excess = self.news.ticks.len().saturating_sub(MAX_TICKS);
        self.news.ticks.drain(..excess).for_each(|dropped| self.news.start.advance(&dropped));
        fresh.len()
    }

    fn pause(&mut self, agent: &mut Agent) {
        self.has_paused |= !agent.is_paused();
        self.is_stepping = false;
        agent.pause();
    }

    fn obey(&mut self, order: Order, agent: &mut Agent) -> Result<(), String> {
        match order {
            Order::Pause => self.pause(agent),
            Order::Resume | Order::Step => {
                (self.has_paused, self.is_stepping) = (false, matches!(order, Order::Step));
                self.has_hit &= self.is_stepping;
                agent.resume();
            }
            Order::Set(name, json) => {
                let value_type = agent.tree().variable(&name).map(|one| one.value_type());
                let value = json.to_value_as(value_type.unwrap_or_default());
                let written = match split_private(&name) {
                    Some((scope, name)) => agent.set_private(scope, name, value),
                    None => agent.set(&name, value),
                };
                written.map_err(|error| format!("Cannot set the variable: {error}."))?;
            }
            Order::Force(nodes, succeeds) => {
                self.forced.retain(|node, _| !nodes.contains(node));
                let own = nodes.into_iter().filter(|node| node.0 == self.now.tree);
                self.forced.extend(own.filter_map(|node| Some((node, succeeds?))));
                let forced = self.forced.iter();
                agent.force_results(forced.filter_map(|(node, succeeds)| {
                    Some((self.tree.node(node.1 as usize)?, *succeeds))
                }));
            }
            Order::Send(name, payload) => agent.send(name, payload.to_value()),
        }
        Ok(())
    }
}

fn is_reset(entry: &Entry) -> bool {
    matches!(entry, Entry::Reset { .. })
}
