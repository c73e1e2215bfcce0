//! Events sent to agents, and events emitted by their nodes.

use std::any::{Any, type_name};
use std::borrow::Cow;
use std::collections::VecDeque;

use crate::{Text, Value};

/// A named event with a payload. The game sends these to agents, and the EmitEvent node emits them.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The event's name.
    #[serde(rename = "event")]
    pub name: Text,
    /// The data that comes with the event.
    pub payload: Value,
}

impl Event {
    /// Creates an event. The name is normalized to Unicode NFC, like variable names.
    pub fn new(name: impl Into<Text>, payload: impl Into<Value>) -> Self {
        let name = name.into();
        let name = match crate::base::names::normalize(&name) {
            Cow::Borrowed(_) => name,
            Cow::Owned(normal) => normal.into(),
        };
        Event { name, payload: payload.into() }
    }
}

/// Emitted events that the game has not drained yet, in one bounded queue per type.
pub(crate) struct Outbox {
    queues: Vec<Box<dyn AnyQueue>>,
    pub limit: usize,
    /// Stored with each event, so that a manager knows which agent emitted it.
    pub sender: u64,
    /// The total number of events dropped.
    pub lost: u64,
}

struct Queue<T> {
    events: VecDeque<(u64, T)>,
    is_overflowing: bool,
}

trait AnyQueue: Any + Send + Sync {
    fn is_empty(&self) -> bool;
    fn move_to(
        &mut self,
        outbox: &mut Outbox,
        sender: Option<u64>,
        on_loss: &mut dyn FnMut(String),
    );
}

impl<T: Any + Send + Sync> AnyQueue for Queue<T> {
    fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    fn move_to(
        &mut self,
        outbox: &mut Outbox,
        sender: Option<u64>,
        on_loss: &mut dyn FnMut(String),
    ) {
        for (own_sender, event) in self.events.drain(..) {
            outbox.sender = sender.unwrap_or(own_sender);
            outbox.push(event).into_iter().for_each(&mut *on_loss);
        }
    }
}

impl Default for Outbox {
    fn default() -> Self {
        Outbox { queues: Vec::new(), limit: Outbox::DEFAULT_LIMIT, sender: 0, lost: 0 }
    }
}

impl Outbox {
    pub const DEFAULT_LIMIT: usize = 4096;

    /// Returns an empty outbox with the same limit.
    pub fn empty_copy(&self) -> Outbox {
        Outbox { limit: self.limit, ..Outbox::default() }
    }

    /// Queues an event. Returns a fault message when the queue first overflows.
    pub fn push<T: Any + Send + Sync>(&mut self, event: T) -> Option<String> {
        let (limit, sender) = (self.limit, self.sender);
        if self.queue::<T>().is_none() {
            self.queues
                .push(Box::new(Queue::<T> { events: VecDeque::new(), is_overflowing: false }));
        }
        let queue = self.queue::<T>()?;
        let is_full = queue.events.len() >= limit;
        if is_full {
            queue.events.pop_front();
        }
        queue.events.push_back((sender, event));
        let is_first_overflow = is_full && !std::mem::replace(&mut queue.is_overflowing, true);
        self.lost += u64::from(is_full);
        is_first_overflow.then(|| {
            format!(
                "{limit} `{}` events have not been drained, so the oldest are being dropped",
                type_name::<T>()
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.queues.iter().all(|queue| queue.is_empty())
    }

    /// Moves all events from `other` into this outbox. `sender`, if given, replaces their senders.
    pub fn take_from(
        &mut self,
        other: &mut Outbox,
        sender: Option<u64>,
        mut on_loss: impl FnMut(String),
    ) {
        other.queues.iter_mut().for_each(|queue| queue.move_to(self, sender, &mut on_loss));
    }

    /// Removes events as the iterator advances. The rest stay queued.
    pub fn drain<T: Any>(&mut self) -> impl Iterator<Item = (u64, T)> {
        let mut queue = self.queue::<T>();
        std::iter::from_fn(move || {
            let queue = queue.as_mut()?;
            queue.is_overflowing = false;
            queue.events.pop_front()
        })
    }

    fn queue<T: Any>(&mut self) -> Option<&mut Queue<T>> {
        self.queues.iter_mut().find_map(|queue| (&mut **queue as &mut dyn Any).downcast_mut())
    }
}
