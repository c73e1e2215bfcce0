//! Ticks a series of agents that pass through one place in memory.
#![allow(unsafe_code)]

use super::{Agent, Step, tick_each};
use crate::Host;

/// See [`Agent::tick_series`].
#[inline]
pub(super) fn tick<H: Host>(
    dt: f64,
    host: &mut H,
    mut exchange: impl FnMut(&mut H, &mut Option<Agent>),
) {
    let (mut place, step) = (None, Step::new(dt).ok());
    let place = &raw mut place;
    tick_each::<false>(
        step.unwrap_or_default(),
        host,
        None,
        #[inline(always)]
        |host| loop {
            // SAFETY: `tick_each` passes on the host that it was given. Once it asks for the next
            // agent, it never uses its borrow of the last one.
            let (host, place) = unsafe { (&mut *(&raw mut *host).cast::<H>(), &mut *place) };
            exchange(host, place);
            let agent = place.as_mut()?;
            let is_at_home = host.world_id().is_none_or(|world| agent.world() == Some(world));
            if step.is_some() && agent.is_active() && is_at_home {
                return Some((agent, 0));
            }
            agent.tick_alone(dt, host);
        },
    );
}
