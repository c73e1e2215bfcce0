//! A character's abilities and their activations.

mod ability;
mod hit;

use bt_core::{Entity, Text};
use serde::{Deserialize, Serialize};

pub use ability::Ability;
pub use hit::{Hit, Hits};

use crate::numbers::{TIMER_SLACK, pick};
use crate::version::Version;
use crate::{Tag, Tags};

/// The abilities granted to a character, with their levels, cooldowns and current activations.
///
/// # Examples
/// ```
/// use bt_ai::{Abilities, Ability, TagRegistry, Tags};
///
/// let attack = TagRegistry::new().declare("Ability.Attack")?;
/// let (mut abilities, mut tags) = (Abilities::new(), Tags::new());
/// abilities.grant(Ability::new("Slash").with_tag(&attack).with_duration(0.5).with_cooldown(2.0), 1);
///
/// let slash = abilities.activate(&attack, &mut tags, 0.0).unwrap();
/// abilities.update(1.0, &mut tags, |_, _| {});
/// assert!(abilities.has_completed(slash));
/// assert!(!abilities.can_activate(&attack, &tags)); // Still on cooldown.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// The latest activation that ran to its end.
    completed: Option<Activation>,
}

/// Has its own copy of the ability, so that granting it again cannot change which tags must be
/// removed.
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

/// Identifies one activation of one of a character's abilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Activation(u64);

/// An ability that is currently running.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveAbility<'a> {
    /// The id of this activation.
    pub activation: Activation,
    /// The ability, as it was when it was activated.
    pub ability: &'a Ability,
    /// Seconds since it started.
    pub elapsed: f64,
}

/// The saved form of an [`AbilityEvent`], so that the public type can gain fields.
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
    /// The activation that the event belongs to.
    pub activation: Activation,
    /// What happened.
    pub kind: AbilityEventKind,
}

/// What happened to an ability. Each `Started` is followed by one `Ended` or one `Cancelled`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AbilityEventKind {
    /// The ability started. This is the time to play its animation.
    Started,
    /// One of its cues is due.
    Cue(Tag),
    /// The ability ran to its end.
    Ended,
    /// The ability was cancelled before its end.
    Cancelled,
}

impl Abilities {
    /// Creates an empty set of abilities.
    pub fn new() -> Abilities {
        Abilities::default()
    }

    /// Grants an ability at a level. It replaces any ability of the same name, and keeps that one's
    /// remaining cooldown.
    pub fn grant(&mut self, ability: Ability, level: u32) {
        let ability = Box::new(ability);
        match self.granted.iter_mut().find(|granted| granted.ability.name == ability.name) {
            Some(granted) => (granted.ability, granted.level) = (ability, level),
            None => {
                self.granted.push(Granted { ability, level, cooldown_left: 0.0, completed: None });
            }
        }
    }

    /// Removes an ability, and cancels it if it is running.
    pub fn revoke(&mut self, name: &str, tags: &mut Tags) {
        if let Some(run) = self.runs.iter().find(|run| run.ability.name == name) {
            self.cancel(run.id, tags);
        }
        self.granted.retain(|granted| granted.ability.name != name);
    }

    /// Returns `true` if any ability that matches `tag` can start now. `tags` are the owner's tags.
    pub fn can_activate(&self, tag: &Tag, tags: &Tags) -> bool {
        self.ready(tag, tags).next().is_some()
    }

    /// Starts one of the abilities that match `tag` and are not running, on cooldown or blocked.
    /// Returns `None` if there is none.
    ///
    /// `draw` is a uniform random value in `[0, 1)` that selects the ability.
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

    /// Ends an activation as completed. Use it for an ability that lasts as long as its animation.
    pub fn end(&mut self, activation: Activation, tags: &mut Tags) {
        let Some(run) = self.stop(activation, tags, AbilityEventKind::Ended) else { return };
        for granted in self.granted.iter_mut().filter(|it| it.ability.name == run.ability.name) {
            granted.completed = Some(activation);
        }
    }

    /// Cancels an activation. It sends no more cues and deals no more hits.
    pub fn cancel(&mut self, activation: Activation, tags: &mut Tags) {
        self.stop(activation, tags, AbilityEventKind::Cancelled);
    }

    fn stop(&mut self, id: Activation, tags: &mut Tags, how: AbilityEventKind) -> Option<Run> {
        let run = self.runs.remove(self.runs.iter().position(|run| run.id == id)?);
        run.ability.holds.iter().for_each(|tag| _ = tags.remove(tag));
        self.events.push(run.event(how));
        Some(run)
    }

    /// Advances time by `dt` seconds: reduces cooldowns, sends due cues, and ends abilities whose
    /// duration is over.
    ///
    /// `handle` receives each event in order, starting with those since the last call. A cue is
    /// always handled while its ability is still running, however long the frame is, so `handle`
    /// can deal a [hit](Self::hit).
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

    /// Returns the running abilities, oldest first.
    pub fn running(&self) -> impl Iterator<Item = ActiveAbility<'_>> {
        self.runs.iter().map(|run| ActiveAbility {
            activation: run.id,
            ability: &run.ability,
            elapsed: run.elapsed,
        })
    }

    /// Returns `true` if this activation is still running.
    pub fn is_running(&self, activation: Activation) -> bool {
        self.runs.iter().any(|run| run.id == activation)
    }

    /// Returns `true` if this is the latest activation of its ability that ran to its end.
    pub fn has_completed(&self, activation: Activation) -> bool {
        self.granted.iter().any(|granted| granted.completed == Some(activation))
    }

    /// Replaces each entity that a running ability has already hit with the result of `map`.
    /// Removes those for which it returns `None`.
    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Option<Entity>) {
        for run in &mut self.runs {
            run.struck = run.struck.iter().filter_map(|struck| map(*struck)).collect();
        }
    }

    /// Returns the hit that an activation deals to `target`, to pass to [`Hits::report`].
    ///
    /// Returns `None` if the activation has ended or has already hit `target`, so you can call this
    /// in every frame in which a weapon overlaps the target.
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
