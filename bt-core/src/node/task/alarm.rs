//! The waker of an async action.

use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

use super::lock;
use crate::Context;

/// Passes a wake on to the agent, but only if a future has kept a waker. An agent that has never handed
/// out its own is cheaper to skip.
pub(super) struct Alarm {
    relay: Arc<Relay>,
    pub waker: Waker,
}

#[derive(Default)]
struct Relay(Mutex<State>);

#[derive(Default)]
struct State {
    is_woken: bool,
    agent: Option<Waker>,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut state = lock(&self.0);
        state.is_woken = true;
        state.agent.take().into_iter().for_each(Waker::wake);
    }
}

impl Alarm {
    pub fn new() -> Alarm {
        let relay = Arc::<Relay>::default();
        Alarm { waker: relay.clone().into(), relay }
    }

    /// Begins a poll. It answers every wake so far, and those of `wakers`, which are woken here.
    pub fn reset(&self, wakers: Vec<Waker>) {
        lock(&self.relay.0).agent = None;
        wakers.into_iter().for_each(Waker::wake);
        lock(&self.relay.0).is_woken = false;
    }

    /// Ends a poll that was pending: the agent ticks again once the waker has been woken.
    pub fn arm(&self, ctx: &mut Context) {
        // Two of the handles are this alarm's own.
        let is_kept = Arc::strong_count(&self.relay) > 2;
        // A thread that has woken its handle and dropped it must be seen to have woken it.
        fence(Ordering::Acquire);
        let mut state = lock(&self.relay.0);
        if state.is_woken {
            ctx.stay_awake();
        } else if is_kept {
            state.agent = Some(ctx.waker());
        }
    }
}
