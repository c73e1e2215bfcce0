//! The guards' own nodes.

use bevy_ecs::prelude::*;
use bt_bevy::prelude::*;

use crate::world::{Intruder, Position, PostedAt, Stamina};

/// What a guard has begun or has stopped doing.
#[derive(Clone)]
pub struct Deed(pub String);

fn position(ctx: &Context, entity: BtEntity) -> NodeResult<f64> {
    let position = ctx.component_of::<Position>(entity).map(|position| position.0);
    position.ok_or_else(|| NodeError::new("the entity has no `Position`"))
}

/// Takes a step, and says whether it has arrived.
fn step_to(ctx: &mut Context, goal: f64, speed: f64) -> NodeResult<bool> {
    let reach = speed * ctx.dt();
    let mut own = ctx.component_mut::<Position>()?;
    let way = goal - own.0;
    own.0 += way.clamp(-reach, reach);
    Ok(way.abs() <= reach)
}

/// Makes a target of an intruder who is near.
#[node_executor(service)]
struct Lookout {
    /// How far it sees.
    range: f64,
    /// Where it writes the intruder.
    #[config(default = "target")]
    target: Out<BtEntity>,
}

impl Service for Lookout {
    type State = ();

    fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        let own = position(ctx, ctx.entity())?;
        let seen = ctx.resource::<World>().and_then(|world| {
            let mut intruders =
                world.try_query_filtered::<(Entity, &Position), With<Intruder>>()?;
            let near = intruders.iter(&world).find(|(_, at)| (at.0 - own).abs() <= self.range);
            near.map(|(intruder, _)| intruder.to_bt())
        });
        seen.map_or(Ok(()), |intruder| ctx.set(self.target, intruder))
    }
}

/// Runs after the target.
#[node_executor(action)]
struct Chase {
    /// Metres a second.
    speed: f64,
    /// Whom it chases.
    #[config(default = "target")]
    target: Key<BtEntity>,
}

impl NodeExecutor for Chase {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let Some(target) = ctx.get(self.target)? else { return Ok(Status::Failure) };
        if ctx.is_start() {
            ctx.emit(Deed("gives chase".into()));
        }
        let (goal, effort) = (position(ctx, target)?, ctx.dt());
        ctx.component_mut::<Stamina>()?.left -= effort;
        Ok(if step_to(ctx, goal, self.speed)? { Status::Success } else { Status::Running })
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        ctx.emit(Deed("breaks off the chase".into()));
        Ok(())
    }
}

/// Walks to a spot near the guard's post.
#[node_executor(action)]
fn walk_beat(ctx: &mut Context, #[config] offset: f64, #[config] speed: f64) -> NodeResult {
    let Some(post) = ctx.component::<PostedAt>().map(|posted| posted.0) else {
        return Ok(Status::Failure);
    };
    let goal = position(ctx, post.to_bt())? + offset;
    if !step_to(ctx, goal, speed)? {
        return Ok(Status::Running);
    }
    ctx.emit(Deed(format!("patrols to {goal} m, at {speed} m/s")));
    Ok(Status::Success)
}
