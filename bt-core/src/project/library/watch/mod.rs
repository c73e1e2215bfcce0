//! Reloads a library when files in a folder change.

mod keeper;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use keeper::Keeper;

use super::reload::Outcome;
use crate::{Diagnostic, Diagnostics, Library, Reload};

/// How long to wait after the last change, so that an editor can finish a save of several steps.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// How long continuous changes can delay a reload.
const MAX_DELAY: Duration = Duration::from_secs(2);
/// The usual stack of a main thread, so that what loads there also reloads in the background.
const STACK_BYTES: usize = 8 << 20;

/// Watches a folder and its subfolders for changes, until it is dropped. It needs the feature
/// `watch`.
///
/// It keeps working if the folder is deleted and created again, or replaced. If watching fails
/// later, [`Watcher::poll`] reports that once in a reload's problems, and the watcher keeps trying.
///
/// # Examples
///
/// ```no_run
/// # use bt_core::prelude::*;
/// # let mut library = Library::new(Registry::new());
/// let mut agent = Agent::new(&library.load_file("assets/sentry.bt.json")?);
/// let mut watcher = bt_core::Watcher::new("assets")?.in_background();
/// loop {
///     if let Some(reload) = watcher.poll(&mut library) {
///         eprint!("{}", reload.problems());
///         reload.apply(&mut agent, &mut ());
///     }
///     agent.tick(1.0 / 60.0, &mut ());
/// }
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
pub struct Watcher {
    inbox: Inbox,
    is_in_background: bool,
    /// The lock is never taken. It keeps a watcher `Sync` and unwind safe.
    job: Mutex<Option<JoinHandle<Outcome>>>,
    _keeper: Keeper,
}

/// What the watching threads have found since the last poll.
#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Pending>>);

#[derive(Default)]
struct Pending {
    burst: Option<Burst>,
    problems: Diagnostics,
}

/// The changes since the last reload.
#[derive(Clone, Copy, Debug)]
struct Burst {
    first: Instant,
    last: Instant,
}

impl Burst {
    fn is_over(&self, now: Instant) -> bool {
        now - self.last >= DEBOUNCE || now - self.first >= MAX_DELAY
    }
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_change(&self) {
        let (burst, now) = (&mut self.lock().burst, Instant::now());
        *burst = Some(Burst { first: burst.map_or(now, |burst| burst.first), last: now });
    }
}

impl Watcher {
    /// Starts watching `folder`, using the operating system's notifications.
    ///
    /// # Errors
    /// Returns `unreadable-file` if the folder does not exist or cannot be watched.
    pub fn new(folder: impl AsRef<Path>) -> Result<Watcher, Diagnostic> {
        Watcher::start(folder.as_ref(), None)
    }

    /// Starts watching `folder` by checking its files once per `interval`. Use this where there are
    /// no notifications: on network drives, and on Windows drives under WSL.
    ///
    /// # Errors
    /// Returns `unreadable-file` if the folder does not exist or cannot be read.
    pub fn polling(folder: impl AsRef<Path>, interval: Duration) -> Result<Watcher, Diagnostic> {
        Watcher::start(folder.as_ref(), Some(interval))
    }

    /// Makes reloads read and compile on another thread. A later [`Watcher::poll`] returns the
    /// result.
    #[must_use]
    pub fn in_background(self) -> Watcher {
        Watcher { is_in_background: true, ..self }
    }

    /// [Reloads](Library::reload) the library if files have changed, once the changes have stopped
    /// for a moment. Returns `None` if there is nothing new.
    ///
    /// This does not wait for a change, so call it once per frame.
    pub fn poll(&mut self, library: &mut Library) -> Option<Reload> {
        let mut reload = self.reload_if_due(library).unwrap_or_default();
        reload.problems.merge(&std::mem::take(&mut self.inbox.lock().problems));
        Some(reload).filter(|reload| !reload.is_empty())
    }

    fn start(folder: &Path, interval: Option<Duration>) -> Result<Watcher, Diagnostic> {
        let inbox = Inbox::default();
        let keeper = Keeper::start(folder, interval, inbox.clone())?;
        Ok(Watcher { inbox, is_in_background: false, job: Mutex::default(), _keeper: keeper })
    }

    fn reload_if_due(&mut self, library: &mut Library) -> Option<Reload> {
        let job = self.job.get_mut().unwrap_or_else(PoisonError::into_inner);
        if job.is_some() {
            let outcome = job.take_if(|job| job.is_finished())?.join();
            // A panic while loading a node reaches the game's thread, as it does in the foreground.
            let outcome = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // If the result is stale, reload here: another background reload could be stale too.
            let can_finish = library.can_finish(&outcome);
            return Some(if can_finish {
                library.finish_reload(outcome)
            } else {
                library.reload()
            });
        }
        self.inbox.lock().burst.take_if(|burst| burst.is_over(Instant::now()))?;
        if self.is_in_background {
            let (work, thread) = (library.begin_reload(), thread::Builder::new());
            *job =
                thread.name("bt reload".into()).stack_size(STACK_BYTES).spawn(|| work.run()).ok();
        }
        job.is_none().then(|| library.reload())
    }
}

impl std::fmt::Debug for Watcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watcher").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_over_after_a_quiet_moment_or_the_longest_wait() {
        let first = Instant::now();
        let burst = |length| Burst { first, last: first + length };
        assert!(!burst(DEBOUNCE).is_over(first + DEBOUNCE * 3 / 2));
        assert!(burst(DEBOUNCE).is_over(first + DEBOUNCE * 2));
        assert!(burst(MAX_DELAY).is_over(first + MAX_DELAY));
    }
}
