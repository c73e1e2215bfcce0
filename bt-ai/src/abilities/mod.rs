//! What a character can do, and what it is doing.

mod ability;
mod hit;

use bt_core::{Entity, Text};
use serde::{Deserialize, Serialize};

pub use ability::Ability;
pub use hit::{Hit, Hits};

use crate::numbers::{TIMER_SLACK, pick};
use crate::version::Version;
use crate::{Tag, Tags};

/// The abilities that a character was granted, with their levels, cooldowns and runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    version: Version,
    granted: Vec<Granted>,
    runs: Vec<Run>,
    started: u64,
    events: Vec<Pending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Granted {
    /// Boxed, since each frame visits only the cooldown.
    ability: Box<Ability>,
    level: u32,
    cooldown_left: f64,
    /// The latest run, if that reached its end.
    completed: Option<Activation>,
}

/// Has its own copy of the ability, so that granting it anew cannot change what the run must undo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    id: Activation,
    ability: Box<Ability>,
    level: u32,
    elapsed: f64,
    cues_sent: usize,
    struck: Vec<Entity>,
}

/// Names one run of one of a character's abilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Activation(u64);

/// A run that lasts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveAbility<'a> {
    /// Which run it is.
    pub activation: Activation,
    /// The ability, as it was when the run started.
    pub ability: &'a Ability,
    /// Seconds since it started.
    pub elapsed: f64,
}

/// An [`AbilityEvent`] as it is saved, so that the public one is free to grow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pending {
    ability: Text,
    activation: Activation,
    kind: AbilityEventKind,
}

/// Something that happened to an ability.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityEvent {
    /// The ability's name.
    pub ability: Text,
    /// Which run of it.
    pub activation: Activation,
    /// What happened.
    pub kind: AbilityEventKind,
}

/// What happened to an ability. Each `Started` is followed by one `Ended` or one `Cancelled`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AbilityEventKind {
    /// It started: play its animation.
    Started,
    /// The time of one of its cues has come.
    Cue(Tag),
    /// It reached its end.
    Ended,
    /// It was cut short.
    Cancelled,
}

impl Abilities {
    /// No abilities.
    pub fn new() -> Abilities {
        Abilities::default()
    }

    /// Grants an ability at a level. One of the same name is replaced, and keeps its cooldown.
    pub fn grant(&mut self, ability: Ability, level: u32) {
        let ability = Box::new(ability);
        match self.granted.iter_mut().find(|granted| granted.ability.name == ability.name) {
            Some(granted) => (granted.ability, granted.level) = (ability, level),
            None => {
                self.granted.push(Granted { ability, level, cooldown_left: 0.0, completed: None });
            }
        }
    }

    /// Takes an ability away, and cancels it if it is running.
    pub fn revoke(&mut self, name: &str, tags: &mut Tags) {
        if let Some(run) = self.runs.iter().find(|run| run.ability.name == name) {
            self.cancel(run.id, tags);
        }
        self.granted.retain(|granted| granted.ability.name != name);
    }

    /// Whether any ability under `tag` could start now, for an owner with these tags.
    pub fn can_activate(&self, tag: &Tag, tags: &Tags) -> bool {
        self.ready(tag, tags).next().is_some()
    }

    /// Starts one of the abilities under `tag` that are not running, cooling down or blocked.
    ///
    /// `draw`, an even draw from 0 up to 1, picks which.
    pub fn activate(&mut self, tag: &Tag, tags: &mut Tags, draw: f64) -> Option<Activation> {
        let chosen = self.ready(tag, tags).nth(pick(self.ready(tag, tags).count(), draw))?;
        let granted = &mut self.granted[chosen];
        granted.cooldown_left = granted.ability.cooldown;
        granted.ability.holds.iter().for_each(|tag| tags.add(tag));
        self.started = self.started.wrapping_add(1);
        let (id, ability, level) =
            (Activation(self.started), granted.ability.clone(), granted.level);
        let run = Run { id, ability, level, elapsed: 0.0, cues_sent: 0, struck: Vec::new() };
        self.events.push(run.event(AbilityEventKind::Started));
        self.runs.push(run);
        Some(id)
    }

    fn ready(&self, tag: &Tag, tags: &Tags) -> impl Iterator<Item = usize> {
        (0..self.granted.len()).filter(move |&index| {
            let Granted { ability, cooldown_left, .. } = &self.granted[index];
            ability.tags.iter().any(|own| own.matches(tag))
                && *cooldown_left <= TIMER_SLACK
                && !ability.is_blocked(tags)
                && self.runs.iter().all(|run| run.ability.name != ability.name)
        })
    }

    /// Ends a run as completed: for an ability that lasts as long as its animation.
    pub fn end(&mut self, activation: Activation, tags: &mut Tags) {
        let Some(run) = self.stop(activation, tags, AbilityEventKind::Ended) else { return };
        for granted in self.granted.iter_mut().filter(|it| it.ability.name == run.ability.name) {
            granted.completed = Some(activation);
        }
    }

    /// Cuts a run short. It sends no more cues and deals no more hits.
    pub fn cancel(&mut self, activation: Activation, tags: &mut Tags) {
        self.stop(activation, tags, AbilityEventKind::Cancelled);
    }

    fn stop(&mut self, id: Activation, tags: &mut Tags, how: AbilityEventKind) -> Option<Run> {
        let run = self.runs.remove(self.runs.iter().position(|run| run.id == id)?);
        run.ability.holds.iter().for_each(|tag| _ = tags.remove(tag));
        self.events.push(run.event(how));
        Some(run)
    }

    /// Lets `dt` seconds pass: cooldowns run down, cues come due and timed runs end.
    ///
    /// Each event goes to `handle`, in order, those since the last call first. A cue is handled
    /// while its run still lasts, however long the frame, so `handle` can deal a [hit](Self::hit).
    pub fn update(
        &mut self,
        dt: f64,
        tags: &mut Tags,
        mut handle: impl FnMut(&mut Abilities, AbilityEvent),
    ) {
        let dt = dt.max(0.0);
        for granted in &mut self.granted {
            granted.cooldown_left = (granted.cooldown_left - dt).max(0.0);
        }
        self.runs.iter_mut().for_each(|run| run.advance(dt, &mut self.events));
        self.hand_out(&mut handle);
        while let Some(over) = self.runs.iter().find(|run| run.is_over()) {
            self.end(over.id, tags);
        }
        self.hand_out(&mut handle);
    }

    fn hand_out(&mut self, handle: &mut impl FnMut(&mut Abilities, AbilityEvent)) {
        for Pending { ability, activation, kind } in std::mem::take(&mut self.events) {
            handle(self, AbilityEvent { ability, activation, kind });
        }
    }

    /// Each run that lasts, the oldest first.
    pub fn running(&self) -> impl Iterator<Item = ActiveAbility<'_>> {
        self.runs.iter().map(|run| ActiveAbility {
            activation: run.id,
            ability: &run.ability,
            elapsed: run.elapsed,
        })
    }

    /// Whether this run still lasts.
    pub fn is_running(&self, activation: Activation) -> bool {
        self.runs.iter().any(|run| run.id == activation)
    }

    /// Whether this is the latest run of its ability to have reached its end.
    pub fn has_completed(&self, activation: Activation) -> bool {
        self.granted.iter().any(|granted| granted.completed == Some(activation))
    }

    /// Replaces each entity that a run has struck by what `map` returns, or forgets it.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        for run in &mut self.runs {
            run.struck = run.struck.iter().filter_map(|struck| map(*struck)).collect();
        }
    }

    /// The blow that a run deals `target`, to [report](Hits::report).
    ///
    /// A run strikes each target once, so a weapon's overlap can be passed on in every frame.
    pub fn hit(&mut self, activation: Activation, owner: Entity, target: Entity) -> Option<Hit> {
        let run = self.runs.iter_mut().find(|run| run.id == activation)?;
        if run.struck.contains(&target) {
            return None;
        }
        run.struck.push(target);
        let hit = Hit::new(owner, target, run.ability.damage(run.level));
        Some(Hit { ability: Some(run.ability.name.clone()), level: run.level, ..hit })
    }
}

impl Run {
    fn advance(&mut self, dt: f64, events: &mut Vec<Pending>) {
        self.elapsed = (self.elapsed + dt).min(self.ability.duration.unwrap_or(f64::MAX));
        while let Some((time, cue)) = self.ability.cues.get(self.cues_sent)
            && self.elapsed >= time - TIMER_SLACK
        {
            events.push(self.event(AbilityEventKind::Cue(cue.clone())));
            self.cues_sent += 1;
        }
    }

    fn is_over(&self) -> bool {
        self.ability.duration.is_some_and(|duration| self.elapsed >= duration - TIMER_SLACK)
    }

    fn event(&self, kind: AbilityEventKind) -> Pending {
        Pending { ability: self.ability.name.clone(), activation: self.id, kind }
    }
}
