use bt_core::prelude::*;

use super::{own_body, scene};
use crate::HeardNoise;
use crate::numbers::TIMER_SLACK;

/// Listens for noises while its child runs, and writes the position of each new one. It does not
/// reveal who made the noise.
///
/// Succeeds, fails and runs when its child does.
#[node_executor(service, category = "Senses", keeps_state, manual)]
pub(super) struct SenseNoise {
    /// The variable that receives the position. The tree can clear it after investigating.
    #[config(default = "noise")]
    position: Out<Vec3>,
    /// Seconds after a noise until the variable is unset.
    #[config(default = 10.0, min = 0)]
    forget_after: Bind<f64>,
}

/// Kept between runs, so that a tree that starts again does not hear a noise twice.
#[node_data]
#[derive(Default)]
pub(super) struct Memory {
    last: Option<HeardNoise>,
    listened_at: Option<f64>,
    is_written: bool,
}

impl Service for SenseNoise {
    type State = Memory;

    fn tick(&self, ctx: &mut Context, memory: &mut Memory) -> NodeResult<()> {
        own_body(ctx)?;
        let elapsed =
            memory.listened_at.replace(ctx.time()).map_or(ctx.dt(), |then| ctx.time() - then);
        memory.last.iter_mut().for_each(|last| last.age += elapsed);
        let is_known = |noise: &HeardNoise| {
            memory.last.is_some_and(|last| {
                last.position == noise.position && last.age <= noise.age + TIMER_SLACK
            })
        };
        let heard = scene(ctx)?.last_noise(ctx.entity());
        if let Some(noise) = heard.filter(|it| it.age <= elapsed + TIMER_SLACK && !is_known(it)) {
            (memory.last, memory.is_written) = (Some(noise), true);
            return ctx.set(self.position, noise.position);
        }
        let limit = ctx.value(&self.forget_after)? - TIMER_SLACK;
        if memory.is_written && memory.last.is_some_and(|last| last.age >= limit) {
            memory.is_written = false;
            ctx.unset(self.position)?;
        }
        Ok(())
    }
}
