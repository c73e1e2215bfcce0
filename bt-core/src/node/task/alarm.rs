//! The waker of an async action.

use std::sync::atomic::{Ordering, fence};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

use super::lock;
use crate::Context;

/// Forwards wakes to the agent, but only if a future has kept a waker. An agent that has never
/// created a waker of its own is cheaper to skip.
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

    /// Begins a poll: wakes `wakers`, and then clears the woken flag, since this poll handles all
    /// wakes so far.
    pub fn reset(&self, wakers: Vec<Waker>) {
        lock(&self.relay.0).agent = None;
        wakers.into_iter().for_each(Waker::wake);
        lock(&self.relay.0).is_woken = false;
    }

    /// Ends a poll that returned `Pending`, and arranges for the agent to tick when the waker is
    /// woken.
    pub fn arm(&self, ctx: &mut Context) {
        // Two of the handles are this alarm's own.
        let is_kept = Arc::strong_count(&self.relay) > 2;
        // If another thread woke its handle and then dropped it, the wake must be visible here.
        fence(Ordering::Acquire);
        let mut state = lock(&self.relay.0);
        if state.is_woken {
            ctx.stay_awake();
        } else if is_kept {
            state.agent = Some(ctx.waker());
        }
    }
}
