//! Events in and out.

use std::any::{Any, type_name};
use std::borrow::Cow;
use std::collections::VecDeque;

use crate::{Text, Value};

/// A named event: what the host sends an agent, and what EmitEvent hands the host.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Its name.
    #[serde(rename = "event")]
    pub name: Text,
    /// What comes with it.
    pub payload: Value,
}

impl Event {
    /// An event. Its name is kept in Unicode NFC, as a variable's is.
    pub fn new(name: impl Into<Text>, payload: impl Into<Value>) -> Self {
        let name = name.into();
        let name = match crate::base::names::normalize(&name) {
            Cow::Borrowed(_) => name,
            Cow::Owned(normal) => normal.into(),
        };
        Event { name, payload: payload.into() }
    }
}

/// The typed events that nodes emitted and the game has not drained: one bounded queue a type.
pub(crate) struct Outbox {
    queues: Vec<Box<dyn AnyQueue>>,
    pub limit: usize,
    /// Stamped on each event, for a manager to tell who emitted it.
    pub sender: u64,
    /// Events dropped since the start.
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

    /// Queues an event. When a queue first overflows, gives the message of the fault to report.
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
        let is_news = is_full && !std::mem::replace(&mut queue.is_overflowing, true);
        self.lost += u64::from(is_full);
        is_news.then(|| {
            format!(
                "{limit} `{}` events wait undrained, so the oldest are being dropped",
                type_name::<T>()
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.queues.iter().all(|queue| queue.is_empty())
    }

    /// Takes over another's events, with `sender` in place of theirs if it is given.
    pub fn take_from(
        &mut self,
        other: &mut Outbox,
        sender: Option<u64>,
        mut on_loss: impl FnMut(String),
    ) {
        other.queues.iter_mut().for_each(|queue| queue.move_to(self, sender, &mut on_loss));
    }

    /// What the caller does not take stays.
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
