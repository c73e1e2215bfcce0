//! Nodes that know of no host.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bt_bevy::prelude::*;

#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
pub struct Health {
    pub current: f32,
}

#[derive(Resource, Default)]
pub struct Journal(pub Vec<String>);

#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct Hit(pub f32);

pub fn note(ctx: &mut Context, line: String) -> NodeResult<()> {
    ctx.resource_mut::<Journal>()?.0.push(line);
    Ok(())
}

/// Runs for ever, and notes each tick, and its health when it is halted.
#[node_executor(action)]
struct Work {
    /// What it notes.
    job: String,
}

impl NodeExecutor for Work {
    type State = u32;

    fn execute(&self, ctx: &mut Context, ticks: &mut u32) -> NodeResult {
        *ticks += 1;
        note(ctx, format!("{} {ticks}", self.job))?;
        Ok(Status::Running)
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut u32) -> NodeResult<()> {
        let health = ctx.component::<Health>().map(|health| format!(" at {}", health.current));
        note(ctx, format!("{} halted{}", self.job, health.unwrap_or_default()))
    }
}

/// Takes a tenth of its own health from its target, and gains as much.
#[node_executor(action)]
fn drain(ctx: &mut Context, #[config(default = "target")] target: Key<BtEntity>) -> NodeResult {
    let (Some(target), Some(own)) = (ctx.get(target)?, ctx.component::<Health>().map(|own| *own))
    else {
        return Ok(Status::Failure);
    };
    let amount = own.current / 10.0;
    ctx.component_of_mut::<Health>(target)?.current -= amount;
    ctx.component_mut::<Health>()?.current += amount;
    let lines = ctx.resource::<Journal>().map_or(0, |journal| journal.0.len());
    note(ctx, format!("line {lines}: drained {amount}"))?;
    ctx.emit(Hit(amount));
    Ok(Status::Success)
}

/// Keeps its first target in its state, and in each tick notes its health and writes it to `kept`.
#[node_executor(action)]
fn stalk(
    ctx: &mut Context,
    #[config(default = "target")] target: Key<BtEntity>,
    #[config(default = "kept")] kept: Out<BtEntity>,
    #[state] prey: &mut Option<BtEntity>,
) -> NodeResult {
    if ctx.is_start() {
        *prey = ctx.get(target)?;
    }
    let Some(prey) = *prey else { return Ok(Status::Failure) };
    let health = ctx.component_of::<Health>(prey).map(|health| health.current);
    ctx.set(kept, prey)?;
    note(ctx, format!("prey {health:?}"))?;
    Ok(Status::Running)
}
