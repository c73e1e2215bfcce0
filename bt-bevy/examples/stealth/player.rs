//! A scripted player, who throws a bottle into each yard, and then walks in.

use bevy_ecs::prelude::*;
use bevy_math::{Vec3, vec3};
use bevy_reflect::Reflect;
use bevy_time::Time;
use bevy_transform::prelude::*;
use bt_bevy::ai::kit::Noise;
use bt_bevy::ai::{AiBody, AiScene};
use bt_core::Rng;

use crate::level::YARDS;

const SPEED: f32 = 5.0;

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Player {
    script: Vec<Step>,
    next: usize,
    waited: f32,
}

#[derive(Reflect, Clone, Copy)]
enum Step {
    Run(Vec3),
    Wait(f32),
    Throw(Vec3),
}

impl Player {
    pub fn bundle(random: &Rng) -> impl Bundle {
        let about = |middle: f32| middle + random.unit() as f32 * 2.0 - 1.0;
        let raid = |x: f32| {
            let door = Step::Run(vec3(x, 0.0, 12.0));
            [
                Step::Run(vec3(x - 9.0, 0.0, 12.0)),
                Step::Wait(about(2.0)),
                Step::Throw(vec3(about(x), 0.0, about(-7.0))),
                Step::Wait(about(7.0)),
                door,
                Step::Run(vec3(about(x), 0.0, about(0.0))),
                Step::Wait(about(12.0)),
                door,
            ]
        };
        let script = YARDS.map(raid).concat();
        (
            Player { script, next: 0, waited: 0.0 },
            AiBody::new(0),
            Transform::from_xyz(-27.0, 0.0, 12.0),
        )
    }

    pub fn is_done(&self) -> bool {
        self.next == self.script.len()
    }
}

pub fn follow_script(
    time: Res<Time>,
    mut scene: ResMut<AiScene>,
    player: Single<(&mut Player, &mut Transform)>,
) {
    let (mut player, mut own) = player.into_inner();
    player.waited += time.delta_secs();
    let is_over = match player.script.get(player.next) {
        Some(&Step::Run(goal)) => {
            own.translation = own.translation.move_towards(goal, SPEED * time.delta_secs());
            own.translation == goal
        }
        Some(&Step::Wait(seconds)) => player.waited >= seconds,
        Some(&Step::Throw(spot)) => {
            scene.make_noise(Noise::new(spot, 10.0));
            true
        }
        None => false,
    };
    if is_over {
        (player.next, player.waited) = (player.next + 1, 0.0);
    }
}
