//! The game's side: plain structs, and the host through which the nodes reach them.

use bt_ai::{Abilities, AbilityEventKind, Body, Hit, Hits, Motion, Scene, Tags, Warp, angles};
use bt_core::{Entity, Fault, Host, Request, RequestMut};
use serde::Serialize;

use crate::level::Level;
use crate::rules::{GUARDS, Rules};

/// How far a blade reaches, and how many degrees to each side.
pub const REACH: f64 = 1.7;
const ARC: f64 = 70.0;

#[derive(Serialize)]
pub struct Character {
    pub body: Body,
    pub health: f64,
    pub tags: Tags,
    pub abilities: Abilities,
    pub motion: Motion,
}

/// A character's entity is its index.
pub struct World {
    pub characters: Vec<Character>,
    pub scene: Scene,
    pub level: Level,
    pub rules: Rules,
    pub faults: u32,
}

/// What the weapons did in one frame.
#[derive(Default)]
pub struct Blows {
    /// Who began an attack.
    pub attackers: Vec<Entity>,
    /// How often a blade passed through someone of its own team.
    pub near_friends: u32,
    hits: Hits,
    pub landed: Vec<Hit>,
}

pub fn entity(index: usize) -> Entity {
    Entity::from_bits(index as u64)
}

pub fn index(entity: Entity) -> usize {
    entity.to_bits() as usize
}

impl Host for World {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        if let Some(it) = self.characters.get(index(entity)) {
            request.offer(&it.tags).offer(&it.abilities).offer(&it.motion);
        }
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if let Some(it) = self.characters.get_mut(index(entity)) {
            request.offer(&mut it.tags).offer(&mut it.abilities).offer(&mut it.motion);
        }
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.scene).offer(&self.level);
    }

    fn fault(&mut self, fault: Fault) {
        eprintln!("fault: {fault}");
        self.faults += 1;
    }
}

impl World {
    pub fn update_scene(&mut self, dt: f64) {
        let bodies = self.characters.iter().enumerate().map(|(n, it)| (entity(n), it.body));
        self.scene.update(dt, bodies);
    }

    /// One character's step, effects and abilities.
    pub fn advance(&mut self, me: Entity, dt: f64, blows: &mut Blows) {
        let character = &mut self.characters[index(me)];
        character.lunge(&self.scene, dt);
        let Character { body, tags, abilities, motion, .. } = character;
        *body = motion.step(me, &self.scene, dt).unwrap_or(*body);
        tags.update(dt);
        abilities.update(dt, tags, |abilities, event| match event.kind {
            AbilityEventKind::Started => blows.attackers.push(me),
            AbilityEventKind::Cue(cue) if cue == self.rules.strike => {
                // Every nearby body is reported, since `Hits` filters out allies.
                for (other, near) in self.scene.within(body.position, REACH) {
                    if other != me && body.angle_to(near.position).abs() <= ARC {
                        blows.near_friends += u32::from(near.team == body.team);
                        blows.hits.extend(abilities.hit(event.activation, me, other));
                    }
                }
            }
            _ => {}
        });
    }

    pub fn resolve(&mut self, blows: &mut Blows) {
        let suffer = |hit: &Hit| self.characters[index(hit.target)].suffer(hit, &self.rules);
        blows.landed = blows.hits.resolve(&mut self.scene, suffer);
    }
}

impl Character {
    pub fn new(body: Body, health: f64) -> Character {
        Character {
            body,
            health,
            tags: Tags::new(),
            abilities: Abilities::new(),
            motion: Motion::new(),
        }
    }

    /// Simulates an attack animation: a step forward, warped to end within reach of the target.
    fn lunge(&mut self, scene: &Scene, dt: f64) {
        let Some(time) = self.abilities.running().next().map(|run| run.elapsed) else { return };
        let target = self.motion.warp_target("attack").and_then(|place| scene.locate(place));
        let Some(target) = target else { return };
        let forward = angles::direction(self.body.facing);
        let animation = |time: f64| forward * (time.clamp(0.15, 0.55) * 1.5);
        let warp = Warp::new(0.15..0.55).with_reach(1.1).with_speed_limit(4.0);
        self.motion.set_root_motion(warp.bend(
            time..time + dt,
            animation,
            self.body.position,
            target,
        ));
    }

    /// The game's damage function. A hero's armor halves each hit, and he never dies.
    fn suffer(&mut self, hit: &Hit, rules: &Rules) -> f64 {
        let is_guard = self.body.team == GUARDS;
        let damage = if is_guard { hit.damage } else { hit.damage / 2.0 };
        self.health -= damage;
        if is_guard && self.health > 0.0 {
            self.tags.add_for(&rules.under_attack, 0.8);
        } else if is_guard {
            self.tags.add(&rules.dead);
            self.body.alive = false;
        }
        damage
    }
}
