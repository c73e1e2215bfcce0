//! Sets the arena up, runs its frames, and counts what happens.

use std::error::Error;
use std::sync::Arc;

use bt_ai::{Body, Kit, Motion, Navigation};
use bt_core::{Agent, Entity, Rng, Vec3};
use serde::Serialize;

use crate::hero::Hero;
use crate::level::{HIDEOUTS, Level};
use crate::rules::{GUARDS, HEROES, Rules, load_guard};
use crate::world::{Blows, Character, World, entity, index};

pub const FRAMES_PER_SECOND: u32 = 30;
pub const DT: f64 = 1.0 / FRAMES_PER_SECOND as f64;
pub const GUARDS_PER_YARD: usize = 5;

pub struct Arena {
    pub world: World,
    pub guards: Vec<Guard>,
    /// Each hero, and whether he has hit a guard.
    heroes: Vec<(Hero, bool)>,
    pub counts: Counts,
    /// The hits of the last frame.
    pub blows: Blows,
}

pub struct Guard {
    pub agent: Agent,
    pub target: Option<Entity>,
    was_strafing: bool,
    was_staggered: bool,
}

/// Counts of what the guards did, and what happened to them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    pub sightings: u32,
    pub forgets: u32,
    pub strafes: u32,
    pub attacks: u32,
    pub hits: u32,
    pub staggers: u32,
    pub friendly_hits: u32,
    pub faults: u32,
}

impl Arena {
    /// Each yard has a hero, and then its guards.
    pub fn new(mut kit: Kit, seed: u64, yards: usize) -> Result<Arena, Box<dyn Error>> {
        let (rules, level, rng) = (Rules::declare(&mut kit)?, Level::new(yards), Rng::new(seed));
        let (tree, mesh) = (load_guard(kit)?, Arc::new(level.mesh()?));
        let (mut characters, mut guards, mut heroes) = (Vec::new(), Vec::new(), Vec::new());
        for middle in (0..yards).map(|yard| level.middle(yard)) {
            heroes.push((Hero::new(entity(characters.len()), middle), false));
            let mut hero = Character::new(Body::new(middle + HIDEOUTS[0], HEROES), 1000.0);
            hero.abilities.grant(rules.attack("Cleave", 25.0, 2.2), 1);
            hero.motion = Motion::new().with_acceleration(20.0);
            hero.body.gives_way = 0.3;
            characters.push(hero);

            for lane in 0..GUARDS_PER_YARD {
                // Each in a lane of its own, so that none starts inside another.
                let draw = || Vec3::new(3.0 * lane as f64 - 5.0, rng.between(-6.0, 6.0), 0.0);
                let mut spots = std::iter::repeat_with(|| middle + draw());
                let spot = spots.find(|spot| mesh.can_reach(middle, *spot)).unwrap_or(middle);
                let body = Body::new(spot, GUARDS).with_facing(rng.between(-180.0, 180.0));
                let mut guard = Character::new(body, 100.0);
                let level = 1 + rng.index(5) as u32;
                guard.abilities.grant(rules.attack("Slash", 10.0, 3.0), level);
                guard.abilities.grant(rules.attack("Thrust", 16.0, 7.0), level);
                let agent =
                    Agent::new(&tree).with_entity(entity(characters.len())).with_seed(rng.bits());
                guards.push(Guard {
                    agent,
                    target: None,
                    was_strafing: false,
                    was_staggered: false,
                });
                characters.push(guard);
            }
        }
        let mut world = World { characters, scene: Default::default(), level, rules, faults: 0 };
        world.scene.set_navigation(mesh);
        Ok(Arena { world, guards, heroes, counts: Counts::default(), blows: Blows::default() })
    }

    /// Each character does all its work in one go, while its data is in the cache.
    pub fn frame(&mut self) {
        let (world, mut blows) = (&mut self.world, Blows::default());
        world.update_scene(DT);
        let yards = self.heroes.iter_mut().zip(self.guards.chunks_mut(GUARDS_PER_YARD));
        for ((hero, has_struck), guards) in yards {
            *has_struck |= guards.iter().any(|guard| guard.was_staggered);
            let is_hunted = guards.iter().any(|guard| guard.target.is_some());
            hero.act(world, is_hunted, *has_struck, DT);
            world.advance(hero.entity, DT, &mut blows);
            for guard in guards {
                guard.agent.tick(DT, world);
                world.advance(guard.agent.entity(), DT, &mut blows);
                guard.count(world, &mut self.counts);
            }
        }
        world.resolve(&mut blows);
        self.blows = blows;
        self.count_blows();
    }

    fn count_blows(&mut self) {
        let (World { characters, faults, .. }, counts) = (&self.world, &mut self.counts);
        let team = |entity| characters[index(entity)].body.team;
        counts.attacks +=
            self.blows.attackers.iter().filter(|it| team(**it) == GUARDS).count() as u32;
        for hit in &self.blows.landed {
            counts.hits += u32::from(team(hit.instigator) == GUARDS);
            counts.friendly_hits += u32::from(team(hit.instigator) == team(hit.target));
        }
        counts.faults = *faults;
    }

    /// FNV-1a over every character and every agent.
    pub fn state_hash(&self) -> Result<u64, Box<dyn Error>> {
        let mut bytes = serde_json::to_vec(&self.world.characters)?;
        for guard in &self.guards {
            bytes.extend(guard.agent.state_hash().to_le_bytes());
        }
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        Ok(bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

impl Guard {
    /// Counts from the guard's variables and tags, not from the hero's script.
    fn count(&mut self, world: &World, counts: &mut Counts) {
        let Character { body, tags, .. } = &world.characters[index(self.agent.entity())];
        let target = self.agent.get::<Entity>("target").filter(|_| body.alive);
        let (strafing, staggered) =
            (tags.has(&world.rules.strafing), tags.has(&world.rules.staggered));
        let is_new = self.target.is_none() && target.is_some();
        counts.sightings += u32::from(is_new && self.agent.get("visible") == Some(true));
        counts.forgets += u32::from(self.target.is_some() && target.is_none() && body.alive);
        counts.strafes += u32::from(strafing && !self.was_strafing);
        counts.staggers += u32::from(staggered && !self.was_staggered);
        (self.target, self.was_strafing, self.was_staggered) = (target, strafing, staggered);
    }
}
