//! Counts what happens.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bt_bevy::SquadMembers;
use bt_bevy::ai::AiTags;
use bt_bevy::ai::kit::Tag;
use bt_bevy::prelude::*;

#[derive(Resource, serde::Serialize, Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// A guard came to see the player.
    pub sightings: u32,
    /// A guard reached the place of a noise.
    pub investigations: u32,
    /// A swing landed.
    pub attacks: u32,
    /// A guard reached a cover spot.
    pub covers: u32,
    /// Of one squad, in one frame.
    pub most_attackers: usize,
    /// Every `BehaviorError`.
    pub faults: usize,
}

/// The tag of a guard that attacks.
#[derive(Resource)]
pub struct Attacking(pub Tag);

pub fn count_messages(
    mut score: ResMut<Score>,
    mut events: MessageReader<Emitted<bt_core::Event>>,
    mut errors: MessageReader<BehaviorError>,
) {
    for Emitted { event, .. } in events.read() {
        score.investigations += u32::from(event.name == "investigated");
        score.covers += u32::from(event.name == "tookCover");
    }
    score.faults += errors.read().count();
}

pub fn watch_guards(
    (mut score, attacking): (ResMut<Score>, Res<Attacking>),
    squads: Query<&SquadMembers>,
    guards: Query<(Entity, &Behavior, &AiTags)>,
    mut seeing: Local<EntityHashSet>,
) {
    for (guard, behavior, _) in &guards {
        match behavior.get("visible") {
            Some(true) => score.sightings += u32::from(seeing.insert(guard)),
            _ => _ = seeing.remove(&guard),
        }
    }
    for members in &squads {
        let attacks =
            |guard: &Entity| guards.get(*guard).is_ok_and(|(.., tags)| tags.has(&attacking.0));
        score.most_attackers = score.most_attackers.max(members.iter().filter(attacks).count());
    }
}
