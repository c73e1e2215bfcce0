//! The stored form of a manager.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::Manager;
use super::page::{PAGE, Page};
use crate::base::clock::Clock;
use crate::base::data::{Data, Double, StateHasher};
use crate::persist::migrate::{Outline, Outlines};
use crate::persist::snapshot::agent::SavedAgent;
use crate::persist::snapshot::envelope::{Body, Kind, MANAGER};
use crate::persist::snapshot::file::stored_as_snapshot;
use crate::persist::snapshot::globals::Global;
use crate::persist::snapshot::hash::hash_at;
use crate::schedule::timing::Timing;
use crate::vm::variables::Mask;
use crate::{Agent, Entity, GlobalsSnapshot, Unsaved};

/// A manager's saved state: its agents with their ids and schedules, and each set of globals that
/// they use.
///
/// Like a [`Snapshot`](crate::Snapshot), it can be stored in any serde format. [`Manager::restore`]
/// has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct ManagerSnapshot(pub(super) Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    pub trees: Vec<Outline>,
    pub globals: Vec<GlobalsSnapshot>,
    pub clock: Clock,
    pub frame: u64,
    pub cap: Option<u64>,
    pub turn: usize,
    pub spread: Vec<(u32, u32)>,
    pub vacant: Vec<u32>,
    pub slots: Vec<Slot>,
    /// By slot. Version 1 lacks this: it woke such agents when it saved them.
    #[serde(default)]
    pub unseen: BTreeMap<u32, Unseen>,
}

/// The changes that a sleeping agent has not noticed, because no frame has checked it since. Under
/// a cap, that can take many frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Unseen {
    /// Whether it will wake at the next check, whatever the globals are by then.
    pub has_changed: bool,
    /// The globals that it watches and that have changed, as it last saw them.
    pub globals: Vec<Global>,
}

impl Unseen {
    fn of(agent: &Agent, watched: Mask) -> Option<Unseen> {
        let stale = agent.stale_globals(watched);
        let mut globals: Vec<_> =
            stale.map(|(name, value)| Global { name: name.clone(), value }).collect();
        let is_unsaved = |global: &mut Global| global.value.iter().any(|v| Data::check(v).is_err());
        let has_unsaved = globals.extract_if(.., is_unsaved).count() > 0;
        let has_changed = has_unsaved || agent.has_changed(watched);
        (has_changed || !globals.is_empty()).then_some(Unseen { has_changed, globals })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Slot {
    pub generation: u32,
    pub member: Option<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Member {
    pub agent: SavedAgent,
    /// The index of its set of globals in the snapshot.
    pub globals: usize,
    /// Whether that set differs from its tree's.
    pub has_own_globals: bool,
    pub period: u32,
    pub phase: u32,
    pub next_frame: u64,
    /// The manager's clock when the agent's own was last brought up to date.
    pub since: Clock,
    /// The wake time and the watched variables. A release that renumbers the mask's bits must wake
    /// the agent.
    pub sleep: Option<(Double, Mask)>,
}

stored_as_snapshot!(ManagerSnapshot);

impl Body for Stored {
    const KIND: Kind = MANAGER;
    const NAME: &str = "ManagerSnapshot";
    const FIELDS: &[&str] = &[
        "format", "version", "trees", "globals", "clock", "frame", "cap", "turn", "spread",
        "vacant", "slots", "data",
    ];

    fn check(&self) -> Result<(), &'static str> {
        self.members().try_for_each(|member| member.agent.check(&self.trees))?;
        self.is_sound().then_some(()).ok_or("its schedule is inconsistent")
    }
}

impl Stored {
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.slots.iter().flat_map(|slot| &slot.member)
    }

    fn is_sound(&self) -> bool {
        let is_vacant =
            |slot: &u32| self.slots.get(*slot as usize).is_some_and(|slot| slot.member.is_none());
        let is_sound = |member: &Member| {
            member.globals < self.globals.len()
                && member.phase < member.period
                && member.since <= self.clock
                && member.sleep.is_none_or(|(until, _)| until.0 >= 0.0)
        };
        let vacant: std::collections::HashSet<_> =
            self.vacant.iter().copied().filter(is_vacant).collect();
        self.frame < 1 << 62
            && self.turn <= self.slots.len()
            && self.spread.iter().all(|(period, given)| given < period)
            && vacant.len() == self.vacant.len()
            && self.members().all(is_sound)
    }
}

impl ManagerSnapshot {
    /// Returns the [`Tree::name`](crate::Tree::name) of each tree that a restore needs.
    pub fn tree_names(&self) -> impl Iterator<Item = &str> {
        let names = self.0.members().map(|member| &*self.0.trees[member.agent.runs[0].tree].name);
        names.collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    /// Returns what could not be saved.
    pub fn unsaved(&self) -> impl Iterator<Item = &Unsaved> {
        let of_agents = self.0.members().flat_map(|member| &member.agent.unsaved);
        of_agents.chain(self.0.globals.iter().flat_map(GlobalsSnapshot::unsaved))
    }

    /// Remaps every entity in the snapshot, as
    /// [`Snapshot::map_entities`](crate::Snapshot::map_entities) does.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        for member in self.0.slots.iter_mut().flat_map(|slot| &mut slot.member) {
            member.agent.map_entities(&mut map);
            // A variable that it waits for may have changed.
            member.wake(self.0.clock);
        }
        self.0.unseen.clear();
        self.0.globals.iter_mut().for_each(|globals| globals.map_entities(&mut map));
    }
}

impl Member {
    fn wake(&mut self, clock: Clock) {
        if self.sleep.take().is_some() {
            self.agent.clock = self.agent.clock.plus(clock.minus(self.since));
            self.since = clock;
        }
    }
}

impl Page {
    /// Returns the manager's clock when an agent's own was last brought up to date.
    fn since(&self, index: usize, clock: Clock) -> Clock {
        if self.wakes[index].is_finite() { self.paces[index].since } else { clock }
    }
}

impl Manager {
    /// Saves the agents, their ids and schedules, and the globals that they use.
    /// [`Manager::restore`] has an example.
    ///
    /// Emitted events that have not been drained are not included.
    pub fn snapshot(&self) -> ManagerSnapshot {
        let (mut outlines, mut globals, mut sets) =
            (Outlines::default(), Vec::new(), HashMap::new());
        let (clock, mut unseen) = (self.timing.clock, BTreeMap::new());
        let mut member = |page: &Page, index: usize, agent: &Agent| {
            let pace = page.paces.get(index).copied().unwrap_or_default();
            let sleep = page.sleep_of(index).map(|(sleep, _)| sleep);
            let mut member = Member {
                agent: SavedAgent::of(agent, &mut outlines),
                globals: *sets.entry(agent.globals().address()).or_insert_with(|| {
                    globals.push(agent.globals().snapshot());
                    globals.len() - 1
                }),
                has_own_globals: !agent.globals().is_same_set(&agent.tree().table().globals),
                period: pace.period,
                phase: pace.phase,
                next_frame: pace.next_frame,
                since: page.since(index, clock),
                sleep: sleep.map(|sleep| (Double(sleep.until), sleep.variables)),
            };
            if agent.awaits_waker() {
                member.wake(clock);
            }
            let own = member.sleep.and_then(|(_, watched)| Unseen::of(agent, watched));
            unseen.extend(own.map(|own| (page.id(index).slot, own)));
            member
        };
        let slots = self.slots().map(|(page, index)| Slot {
            generation: page.generations[index],
            member: page.agents[index].as_ref().map(|agent| member(page, index, agent)),
        });
        let slots = slots.collect();
        ManagerSnapshot(Stored {
            trees: outlines.list,
            globals,
            clock,
            frame: self.timing.frame,
            cap: self.timing.cap.map(|cap| cap as u64),
            turn: self.turn,
            spread: self.spread.0.iter().map(|(period, given)| (*period, *given)).collect(),
            vacant: self.vacant.clone(),
            slots,
            unseen,
        })
    }

    /// Returns a hash of the agents, their ids and schedules, and their globals. See
    /// [`Agent::state_hash`].
    pub fn state_hash(&self) -> u64 {
        let (mut hasher, mut sets) = (StateHasher::default(), BTreeMap::new());
        let Timing { clock, frame, cap, .. } = self.timing;
        hasher.add(&(clock, frame, cap, self.turn, &self.spread.0, &self.vacant));
        for (page, index) in self.slots() {
            hasher.word(page.generations[index].into());
            let Some(agent) = &page.agents[index] else { continue };
            let pace = page.paces.get(index).copied().unwrap_or_default();
            let globals = agent.globals();
            // The hash must not depend on whether the agent is asleep.
            let own_clock = agent.clock().plus(clock.minus(page.since(index, clock)));
            hasher.word(hash_at(agent, own_clock));
            hasher.word(u64::from(pace.period) << 32 | u64::from(pace.phase));
            hasher.word(*sets.entry(globals.address()).or_insert_with(|| globals.state_hash()));
        }
        hasher.finish()
    }

    fn slots(&self) -> impl Iterator<Item = (&Page, usize)> {
        (0..self.slot_count()).map(|slot| (&self.pages[slot / PAGE], slot % PAGE))
    }
}
