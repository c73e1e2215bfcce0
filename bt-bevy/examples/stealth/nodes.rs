//! The game's own nodes, and the system that carries one of them out.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_time::Time;
use bevy_transform::prelude::*;
use bt_bevy::InSquad;
use bt_bevy::prelude::*;
use bt_core::Task;

use crate::score::Score;

#[node_data]
#[derive(PartialEq)]
enum Alert {
    Calm,
    Wary,
    Combat,
}

/// Tells the squad whom the guard sees, and calls the fight off once nobody has seen anyone for a while.
#[node_executor(service)]
struct ShareSightings {
    /// Whom the guard has noticed.
    #[config(default = "target")]
    target: Key<Entity>,
    /// Whether it sees them now.
    #[config(default = "visible")]
    visible: Key<bool>,
    /// The squad's alert level.
    #[config(default = "alert")]
    alert: Out<Alert>,
    /// Whom the squad last saw.
    #[config(default = "intruder")]
    intruder: Out<Entity>,
    /// When that was.
    #[config(default = "seenAt")]
    seen_at: Out<f64>,
    /// Seconds without a sighting after which the fight is off.
    #[config(default = 5)]
    patience: f64,
}

impl Service for ShareSightings {
    type State = ();

    fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        if let (Some(target), Some(true)) = (ctx.get(self.target)?, ctx.get(self.visible)?) {
            ctx.set(self.intruder, target)?;
            ctx.set(self.seen_at, ctx.time())?;
            return ctx.set(self.alert, Alert::Combat);
        }
        let is_stale = ctx.time() - ctx.get(self.seen_at)?.unwrap_or(0.0) > self.patience;
        if is_stale && ctx.get(self.alert)? == Some(Alert::Combat) {
            ctx.set(self.alert, Alert::Wary)?;
        }
        Ok(())
    }
}

/// Glances to the left, to the right and ahead.
#[node_executor(action)]
async fn look_around(task: Task, #[config(default = "gaze")] gaze: Out<Vec3>) -> NodeResult<()> {
    let own = task.with(|ctx| ctx.component::<Transform>().map(|own| *own));
    let own = own.ok_or("a guard needs a `Transform`")?;
    for turn in [1.0, -1.0, 0.0] {
        let place = own.translation + Quat::from_rotation_y(turn) * own.forward() * 5.0;
        task.with(|ctx| ctx.set(gaze, place))?;
        task.wait(0.5).await;
    }
    Ok(())
}

/// Is no other guard standing there?
#[node_executor(condition)]
fn is_free(
    ctx: &Context,
    #[param] guards: Query<(Entity, &Transform), With<InSquad>>,
    #[config(bind)] spot: Vec3,
) -> bool {
    let own = ctx.entity().to_bevy();
    guards.iter().all(|(guard, at)| guard == own || at.translation.distance(spot) > 1.0)
}

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Swinging {
    #[entities]
    target: Entity,
    seconds_left: f32,
}

/// Swings a club. Fails if the target has got away by then.
#[node_executor(action, system)]
fn swing(#[config(bind)] target: Entity, #[config(default = 0.6)] seconds: f32) -> Swinging {
    Swinging { target, seconds_left: seconds }
}

pub fn swing_clubs(
    (time, mut score): (Res<Time>, ResMut<Score>),
    mut guards: Query<(Entity, &Transform, &mut Swinging)>,
    places: Query<&Transform>,
    mut commands: Commands,
) {
    for (guard, own, mut swing) in &mut guards {
        swing.seconds_left -= time.delta_secs();
        if swing.seconds_left <= 0.0 {
            let lands = places
                .get(swing.target)
                .is_ok_and(|it| it.translation.distance(own.translation) < 2.0);
            score.attacks += u32::from(lands);
            commands.entity(guard).finish_action::<Swinging>(lands.into());
        }
    }
}
