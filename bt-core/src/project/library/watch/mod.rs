//! Reloads a library when files in a folder change.

mod keeper;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use keeper::Keeper;

use super::reload::Outcome;
use crate::{Diagnostic, Diagnostics, Library, Reload};

/// How long the folder must be still. An editor's rename, or its second write, comes sooner.
const QUIET: Duration = Duration::from_millis(150);
/// How long a folder that is never still may put a reload off.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// The usual stack of a main thread, so that what loads there also reloads in the background.
const STACK_BYTES: usize = 8 << 20;

/// Watches a folder, and the folders in it, for as long as it lives. It needs the feature `watch`.
///
/// It carries on if the folder is deleted and made again, or swapped for another. When it cannot
/// watch, [`Watcher::poll`] reports that once among a reload's problems, and it keeps trying.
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
struct Inbox(Arc<Mutex<News>>);

#[derive(Default)]
struct News {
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
        now - self.last >= QUIET || now - self.first >= LONGEST_WAIT
    }
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, News> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_change(&self) {
        let (burst, now) = (&mut self.lock().burst, Instant::now());
        *burst = Some(Burst { first: burst.map_or(now, |burst| burst.first), last: now });
    }
}

impl Watcher {
    /// Begins to watch, through the operating system's notifications.
    pub fn new(folder: impl AsRef<Path>) -> Result<Watcher, Diagnostic> {
        Watcher::start(folder.as_ref(), None)
    }

    /// Begins to watch by looking at the files at each `interval`. Use it where no notifications
    /// come: on network drives, and on Windows drives under WSL.
    pub fn polling(folder: impl AsRef<Path>, interval: Duration) -> Result<Watcher, Diagnostic> {
        Watcher::start(folder.as_ref(), Some(interval))
    }

    /// Has reloads read and compile on another thread. A later [`Watcher::poll`] returns the result.
    #[must_use]
    pub fn in_background(self) -> Watcher {
        Watcher { is_in_background: true, ..self }
    }

    /// [Reloads](Library::reload) the library if files have changed and have since been still for a
    /// moment. It never waits for a change, so call it once a frame. Returns `None` if there is nothing new.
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
            // A node that panics as it loads does so on the game's thread, as without a background.
            let outcome = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // Another try in the background could be overtaken again, for ever.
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
        assert!(!burst(QUIET).is_over(first + QUIET * 3 / 2));
        assert!(burst(QUIET).is_over(first + QUIET * 2));
        assert!(burst(LONGEST_WAIT).is_over(first + LONGEST_WAIT));
    }
}
