//! The systems that copy `Transform`s into the scene, move bodies and run abilities.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;
use bt_ai::{AbilityEvent, Body, Team, Up, angles};

use super::hierarchy::Hierarchy;
use super::{AiAbilities, AiBody, AiMotion, AiNavigation, AiScene, AiTags};
use crate::{Emitted, ToBt};

#[derive(Resource, Clone, Copy)]
pub(super) struct Axes(pub Up);

impl Axes {
    /// Returns the up direction, and the direction that an unrotated `Transform` faces.
    fn up_and_forward(self) -> (Vec3, Vec3) {
        if self.0 == Up::Y { (Vec3::Y, Vec3::NEG_Z) } else { (Vec3::Z, Vec3::X) }
    }

    fn facing(self, rotation: Quat) -> f64 {
        angles::heading(self.0.to_kit((rotation * self.up_and_forward().1).into())).unwrap_or(0.0)
    }
}

pub(super) fn fill_scene(
    (time, axes): (Res<Time>, Res<Axes>),
    navigation: Option<Res<AiNavigation>>,
    mut scene: ResMut<AiScene>,
    mut characters: Query<(Entity, &Transform, &mut AiBody, Has<AiMotion>)>,
    points: Query<(Entity, &Transform, &AiTags), Without<AiBody>>,
    hierarchy: Hierarchy,
) {
    let (dt, up) = (time.delta_secs_f64(), axes.0);
    let read = |(entity, transform, mut own, walks): (Entity, &Transform, Mut<AiBody>, bool)| {
        let transform = hierarchy.to_world(entity, transform);
        let position = up.to_kit(transform.translation.into());
        if !walks && dt > 0.0 {
            let last = scene.body(entity.to_bt()).map_or(position, |last| last.position);
            let velocity = up.to_game((position - last) / dt).into();
            own.set_if_neq(AiBody { velocity, ..*own });
        }
        let mut body =
            Body::new(position, Team(own.team)).with_facing(axes.facing(transform.rotation));
        (body.velocity, body.radius) = (up.to_kit(own.velocity.into()), own.radius.into());
        (body.gives_way, body.alive) = (if walks { own.gives_way.into() } else { 0.0 }, own.alive);
        (entity.to_bt(), body)
    };
    let bodies: Vec<_> = characters.iter_mut().map(read).collect();
    // Set in every frame, since loading a save replaces the scene.
    scene.set_up_axis(up);
    navigation.into_iter().for_each(|navigation| scene.set_navigation(navigation.0.clone()));
    scene.update(dt, bodies);
    scene.set_points(points.iter().map(|(entity, local, tags)| {
        (&**tags, hierarchy.to_world(entity, local).translation.into())
    }));
}

pub(super) fn move_bodies(
    (time, axes, scene): (Res<Time>, Res<Axes>, Res<AiScene>),
    mut walkers: Query<(Entity, &mut AiMotion, &mut AiBody)>,
    mut transforms: ParamSet<(Hierarchy, Query<&mut Transform>)>,
) {
    for (entity, mut motion, mut own) in &mut walkers {
        let Some(before) = scene.body(entity.to_bt()) else { continue };
        let Some(after) = motion.step(entity.to_bt(), &scene, time.delta_secs_f64()) else {
            continue;
        };
        own.set_if_neq(AiBody { velocity: axes.0.to_game(after.velocity).into(), ..*own });
        let mut step = Vec3::from(axes.0.to_game(after.position - before.position));
        let mut up = axes.up_and_forward().0;
        if let Some(parent) = transforms.p0().parent_to_world(entity) {
            let to_local = parent.affine().matrix3.inverse();
            step = to_local * step;
            // A mirrored parent reverses the direction of a turn.
            up = (to_local * up).normalize() * to_local.determinant().signum();
            if !(step.is_finite() && up.is_finite()) {
                // A parent is scaled to zero, so no step can move it.
                continue;
            }
        }
        let mut locals = transforms.p1();
        let Ok(mut transform) = locals.get_mut(entity) else { continue };
        // Applied as differences, which keeps a tilt, and any move made earlier in this frame.
        let mut moved = *transform;
        moved.translation += step;
        let turn = angles::between(before.facing, after.facing);
        if turn.abs() > 1e-9 {
            let turn = Quat::from_axis_angle(up, turn.to_radians() as f32);
            moved.rotation = (turn * moved.rotation).normalize();
        }
        transform.set_if_neq(moved);
    }
}

pub(super) fn run_abilities(
    time: Res<Time>,
    mut owners: Query<(Entity, &mut AiTags, Option<&mut AiAbilities>)>,
    mut messages: MessageWriter<Emitted<AbilityEvent>>,
    mut commands: Commands,
) {
    let dt = time.delta_secs_f64();
    for (entity, mut tags, abilities) in &mut owners {
        tags.update(dt);
        let Some(mut abilities) = abilities else { continue };
        abilities.update(dt, &mut tags, |_, event| {
            commands.trigger(Emitted { entity, event: event.clone() });
            messages.write(Emitted { entity, event });
        });
    }
}
