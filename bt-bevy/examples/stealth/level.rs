//! Two yards behind a wall, each with four crates and a squad of four.

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use bevy_math::{Rect, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use bevy_transform::prelude::*;
use bt_bevy::ai::kit::Tag;
use bt_bevy::ai::{AiBody, AiMotion, AiNavigation, AiTags};
use bt_bevy::prelude::*;
use bt_bevy::{InSquad, Squad};

use crate::player::Player;

/// The x of each yard's middle, and of its door.
pub const YARDS: [f32; 2] = [-16.0, 16.0];
const CORNERS: [Vec2; 4] = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
const GUARDS: u32 = 1;

fn on_floor(at: Vec2) -> Vec3 {
    vec3(at.x, 0.0, at.y)
}

pub fn obstacles() -> Vec<Rect> {
    let walls = [(-30.0, -18.0), (-14.0, 14.0), (18.0, 30.0)]
        .map(|(from, to)| Rect::new(from, 9.0, to, 10.0));
    let crates = YARDS.into_iter().flat_map(|x| CORNERS.map(|side| vec2(x, 0.0) + side * 6.0));
    crates.map(|center| Rect::from_center_size(center, Vec2::splat(2.0))).chain(walls).collect()
}

/// Stands in for a physics engine's ray cast.
pub fn is_clear(obstacles: &[Rect], from: Vec3, to: Vec3) -> bool {
    let (start, way) = (from.xz(), (to - from).xz());
    !obstacles.iter().any(|rect| {
        let (a, b) = ((rect.min - start) / way, (rect.max - start) / way);
        a.min(b).max_element().max(0.0) < a.max(b).min_element().min(1.0)
    })
}

pub fn spawn(world: &mut World, tree: &Handle<TreeAsset>, cover: &Tag, seed: u64) -> Result {
    let shape = |rect: Rect| CORNERS.map(|side| rect.center() + side * rect.half_size()).to_vec();
    let obstacles: Vec<_> = obstacles().into_iter().map(shape).collect();
    world.insert_resource(AiNavigation::floor(
        &shape(Rect::new(-30.0, -15.0, 30.0, 15.0)),
        &obstacles,
        0.45,
    )?);

    let random = bt_core::Rng::new(seed);
    for middle in YARDS.map(|x| vec2(x, 0.0)) {
        let squad = world.spawn(Squad::new()).id();
        for (post, side) in CORNERS.into_iter().enumerate() {
            world.spawn((
                AiTags::from_iter([cover]),
                Transform::from_translation(on_floor(middle + side * 7.7)),
            ));
            let route =
                [1, 2, 3, 4].map(|step| on_floor(middle + CORNERS[(post + step) % 4] * 3.8));
            let behavior =
                Behavior::new(tree.clone()).with_seed(random.bits()).with_variable("route", route);
            let body =
                (AiBody::new(GUARDS), AiMotion::default(), Transform::from_translation(route[3]));
            world.spawn((behavior, InSquad(squad), body));
        }
    }
    world.spawn(Player::bundle(&random));
    Ok(())
}

/// Far guards think in one frame of four. They still walk in every frame.
pub fn choose_periods(
    player: Single<&Transform, With<Player>>,
    mut guards: Query<(&Transform, &mut Behavior)>,
) {
    for (own, mut behavior) in &mut guards {
        behavior.set_period(if own.translation.distance(player.translation) > 18.0 {
            4
        } else {
            1
        });
    }
}
