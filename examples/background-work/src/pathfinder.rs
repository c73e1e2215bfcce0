//! The game's side: a queue of searches for another thread. It knows nothing of trees.

use std::collections::{HashMap, VecDeque};
use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::task::{self, Poll, Waker};

use bt_core::Vec2;

pub type Path = Vec<Vec2>;

pub struct Pathfinder(Sender<Job>);

impl Pathfinder {
    /// Creates a pathfinder, and the queue of jobs for a worker thread.
    pub fn new() -> (Pathfinder, Receiver<Job>) {
        let (sender, jobs) = channel();
        (Pathfinder(sender), jobs)
    }

    pub fn search(&self, from: Vec2, to: Vec2) -> Search {
        let search = Search(Arc::default());
        // If the thread is gone, the job is dropped here, and so answers that there is no path.
        _ = self.0.send(Job { from, to, path: None, mailbox: Arc::downgrade(&search.0) });
        search
    }
}

/// Each search has its own, so a result cannot reach another search.
#[derive(Default)]
struct Mailbox {
    answer: Option<Option<Path>>,
    waker: Option<Waker>,
}

/// The requesting node's end of a search. Dropping it cancels the search.
pub struct Search(Arc<Mutex<Mailbox>>);

impl Future for Search {
    type Output = Option<Path>;

    fn poll(self: Pin<&mut Self>, context: &mut task::Context) -> Poll<Option<Path>> {
        let mut mailbox = self.0.lock().unwrap();
        mailbox.waker = Some(context.waker().clone());
        mailbox.answer.take().map_or(Poll::Pending, Poll::Ready)
    }
}

/// The thread's end of a search. It sends its result when it is dropped, so even a panic leaves nobody waiting.
pub struct Job {
    from: Vec2,
    to: Vec2,
    pub path: Option<Path>,
    mailbox: Weak<Mutex<Mailbox>>,
}

impl Job {
    pub fn is_cancelled(&self) -> bool {
        self.mailbox.strong_count() == 0
    }

    /// Searches breadth first over the cells of a map in which `.` is floor.
    pub fn run(mut self, map: &[&str]) {
        let cell = |point: Vec2| (point.x as usize, point.y as usize);
        let is_floor = |(x, y): (usize, usize)| {
            map.get(y).is_some_and(|row| row.as_bytes().get(x) == Some(&b'.'))
        };
        // From the goal outwards, so that each cell learns its next step.
        let (mut next, mut open) = (HashMap::new(), VecDeque::from([(cell(self.to), None)]));
        while let Some((here @ (x, y), step)) = open.pop_front().filter(|_| !self.is_cancelled()) {
            if !is_floor(here) || next.contains_key(&here) {
                continue;
            }
            next.insert(here, step);
            if here == cell(self.from) {
                let cells = std::iter::successors(step, |cell| next[cell]);
                self.path = Some(cells.map(|(x, y)| Vec2::new(x as f64, y as f64)).collect());
                return;
            }
            let around = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
            open.extend(around.map(|neighbour| (neighbour, Some(here))));
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let Some(mailbox) = self.mailbox.upgrade() else { return };
        let mut mailbox = mailbox.lock().unwrap();
        mailbox.answer = Some(self.path.take());
        if let Some(waker) = mailbox.waker.take() {
            waker.wake();
        }
    }
}
