//! The hero's script: hide, walk in, fight, run. He has no tree, and uses the systems directly.

use bt_ai::{Claim, Place};
use bt_core::{Entity, Vec3};

use crate::level::HIDEOUTS;
use crate::rules::GUARDS;
use crate::world::{REACH, World, index};

pub struct Hero {
    pub entity: Entity,
    middle: Vec3,
    hideout: usize,
    phase: Phase,
    /// Seconds in this phase.
    time: f64,
    /// His health as this phase began.
    health: f64,
    claims: Vec<Claim>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Hide,
    Enter,
    Fight,
    Run,
}

impl Hero {
    pub fn new(entity: Entity, middle: Vec3) -> Hero {
        Hero {
            entity,
            middle,
            hideout: 0,
            phase: Phase::Hide,
            time: 0.0,
            health: 0.0,
            claims: Vec::new(),
        }
    }

    /// `is_hunted`: some guard has him as its target. `has_struck`: he has hit a guard.
    pub fn act(&mut self, world: &mut World, is_hunted: bool, has_struck: bool, dt: f64) {
        let World { characters, scene, rules, .. } = world;
        let me = &mut characters[index(self.entity)];
        let (here, hideout) = (me.body.position, self.middle + HIDEOUTS[self.hideout]);
        let guards = scene.within(here, 6.0).filter(|(_, body)| body.team == GUARDS);
        let guards = guards.map(|(guard, body)| (guard, body.position.distance(here)));
        let nearest = guards.min_by(|a, b| a.1.total_cmp(&b.1));

        self.time += dt;
        let is_hurt = me.health < self.health;
        let next = match self.phase {
            Phase::Hide if is_hunted && self.time > 4.0 => Phase::Run,
            Phase::Hide if !is_hunted && self.time > 2.0 => Phase::Enter,
            Phase::Enter if here.distance(self.middle) < 2.5 || self.time > 8.0 => Phase::Fight,
            Phase::Fight if self.time > 12.0 && is_hurt && has_struck => Phase::Run,
            Phase::Run if here.distance(hideout) < 1.0 || self.time > 8.0 => Phase::Hide,
            phase => phase,
        };
        if next != self.phase {
            (self.phase, self.time, self.health) = (next, 0.0, me.health);
            self.hideout ^= usize::from(next == Phase::Run);
        }

        self.claims.drain(..).for_each(|claim| me.motion.release(claim));
        match (self.phase, nearest) {
            (Phase::Hide, _) => {}
            (Phase::Run, _) => self.claims.push(me.motion.go_to(Place::Point(hideout), 6.5)),
            (Phase::Fight, Some((guard, distance))) => {
                self.claims.push(me.motion.face(Place::Entity(guard), 300.0));
                self.claims.push(me.motion.set_warp_target("attack", Place::Entity(guard)));
                if distance < 1.5 * REACH
                    && me.abilities.activate(&rules.attack, &mut me.tags, 0.0).is_some()
                {
                    scene.report_noise(self.entity, here, 9.0);
                } else if distance >= 1.5 * REACH
                    && me.abilities.can_activate(&rules.attack, &me.tags)
                {
                    self.claims.push(me.motion.go_to(Place::Entity(guard), 2.0));
                }
            }
            (Phase::Enter | Phase::Fight, _) => {
                self.claims.push(me.motion.go_to(Place::Point(self.middle), 3.5));
            }
        }
    }
}
