use super::global_sets::GlobalSets;
use super::timing::{Spread, Timing, checked_step};
use super::{Frame, Schedule};
use crate::{Agent, Host};

/// Schedules agents that you store yourself, with the features of a [`Manager`](crate::Manager):
/// sleep, lower tick rates, a frame cap and threads.
///
/// Each agent needs a [`Schedule`]. You can change an agent in any way between frames, and the next
/// frame wakes it if necessary. An agent that is left out of a frame does not advance.
///
/// ```
/// use bt_core::prelude::*;
/// use bt_core::{Schedule, Scheduler};
///
/// /// Stands guard until something happens.
/// #[node_executor(action)]
/// fn stand(ctx: &mut Context) -> Status {
///     ctx.sleep();
///     Status::Running
/// }
///
/// let mut library = Library::new(Registry::new());
/// library.registry_mut().discover();
/// let tree = library.load_str(r#"{ "root": { "type": "Stand" } }"#)?;
///
/// let mut guards = vec![(Agent::new(&tree), Schedule::new()), (Agent::new(&tree), Schedule::every(2))];
/// let mut scheduler = Scheduler::new();
/// for _ in 0..4 {
///     scheduler.tick(0.25, &mut (), guards.iter_mut().map(|(agent, schedule)| (agent, schedule)));
/// }
/// assert!(guards.iter().all(|(agent, schedule)| schedule.is_asleep() && agent.time() == 1.0));
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug, Default)]
pub struct Scheduler {
    pub(super) timing: Timing,
    pub(super) spread: Spread,
    /// The last ticket that was given out, and the one at which a capped frame begins.
    pub(super) tickets: u64,
    pub(super) turn: u64,
    pub(super) globals: GlobalSets,
    /// The [`Host::world_id`] of the last frame, whose entities those sets hold.
    world: Option<u64>,
}

impl Scheduler {
    /// Creates a scheduler with no cap.
    pub fn new() -> Scheduler {
        Scheduler::default()
    }

    /// Sets the maximum number of agents that one frame ticks. Sleeping agents do not count.
    ///
    /// Agents take turns. Each receives the time that has passed, and the events that were sent,
    /// since its last tick.
    pub fn set_frame_cap(&mut self, agents: Option<usize>) {
        self.timing.cap = agents;
    }

    /// Advances time by `dt` seconds, and ticks the agents that are due.
    ///
    /// A frame has two passes, each in the order given: first the agents whose tree writes no global,
    /// and then those whose tree does.
    pub fn tick<'a>(
        &mut self,
        dt: f64,
        host: &mut dyn Host,
        agents: impl IntoIterator<Item = (&'a mut Agent, &'a mut Schedule)>,
    ) {
        let is_capped = self.timing.cap.is_some();
        let Some(mut frame) = self.begin_frame(dt, host) else { return };
        let mut later = Vec::new();
        for (agent, schedule) in agents {
            match frame.poll(agent, schedule, host) {
                Some(turn) if is_capped || turn.is_second_pass => {
                    later.push((turn, (agent, schedule)))
                }
                Some(_) => frame.tick(agent, schedule, host),
                None => {}
            }
        }
        frame.arrange(&mut later);
        later.into_iter().for_each(|(_, (agent, schedule))| frame.tick(agent, schedule, host));
    }

    /// Like [`Scheduler::tick`], but on the threads of rayon's current pool.
    ///
    /// The results and the order of faults and log lines are the same on any number of threads.
    /// They also match [`Scheduler::tick`], except that writing a component or resource, or writing
    /// a global by name, is a fault. Nodes should emit events instead.
    #[cfg(feature = "parallel")]
    pub fn tick_parallel<'a, H: Host + Sync>(
        &mut self,
        dt: f64,
        host: &mut H,
        agents: impl IntoIterator<Item = (&'a mut Agent, &'a mut Schedule)>,
    ) {
        use rayon::prelude::*;

        /// Enough work to be worth handing to a thread.
        const CHUNK: usize = 256;

        let Some(mut frame) = self.begin_frame(dt, host) else { return };
        let poll = |(agent, schedule): (&'a mut Agent, &'a mut Schedule)| {
            Some((frame.poll(agent, schedule, host)?, (agent, schedule)))
        };
        let mut due: Vec<_> = agents.into_iter().filter_map(poll).collect();
        let first_pass = frame.arrange(&mut due);
        let tick_all = |agents: &mut [(super::Turn, (&mut Agent, &mut Schedule))]| {
            let mut reports = crate::Reports::default();
            for (_, (agent, schedule)) in agents {
                frame.tick_read_only(agent, schedule, host, &mut reports);
            }
            reports
        };
        let (first, second) = due.split_at_mut(first_pass);
        let mut reports: Vec<_> = first.par_chunks_mut(CHUNK).map(tick_all).collect();
        reports.push(tick_all(second));
        reports.iter_mut().for_each(|reports| reports.deliver(host));
    }

    /// Advances time by `dt` seconds, and returns a [`Frame`] whose steps the caller runs.
    ///
    /// Reports a fault and returns `None` if `dt` is not in `0.0..=1e9`.
    pub fn begin_frame(&mut self, dt: f64, host: &mut dyn Host) -> Option<Frame<'_>> {
        let time = self.timing.advance(checked_step(dt, host)?, host);
        if std::mem::replace(&mut self.world, host.world_id()) != self.world {
            self.globals = GlobalSets::default();
        }
        self.globals.forget_dead(host);
        Some(Frame::new(self, time))
    }
}
