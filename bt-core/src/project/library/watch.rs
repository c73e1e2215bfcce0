//! Reloads a library when files in a folder change.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{Diagnostic, Library, Reload};

/// How long the folder must be still. An editor's rename, or its second write, comes sooner.
const QUIET: Duration = Duration::from_millis(150);
/// How long a folder that is never still may put a reload off.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Watches a folder, and the folders in it, for as long as it lives. It needs the feature `watch`.
///
/// ```no_run
/// # use bt_core::prelude::*;
/// # let mut library = Library::new(Registry::new());
/// let mut agent = Agent::new(&library.load_file("assets/sentry.bt.json")?);
/// let mut watcher = bt_core::Watcher::new("assets")?;
/// loop {
///     if let Some(reload) = watcher.poll(&mut library) {
///         eprint!("{}", reload.problems());
///         reload.apply(&mut agent, &mut ());
///     }
///     agent.tick(1.0 / 60.0, &mut ());
/// }
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Watcher {
    burst: Arc<Mutex<Option<Burst>>>,
    _notify: RecommendedWatcher,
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

impl Watcher {
    /// Begins to watch.
    pub fn new(folder: impl AsRef<Path>) -> Result<Watcher, Diagnostic> {
        let (folder, burst) = (folder.as_ref(), Arc::new(Mutex::new(None::<Burst>)));
        let shared = burst.clone();
        let hear = move |event: notify::Result<Event>| {
            // After an error, changes may have been missed.
            if event.ok().is_none_or(|event| may_concern_trees(&event)) {
                let mut burst = shared.lock().unwrap_or_else(PoisonError::into_inner);
                let now = Instant::now();
                *burst = Some(Burst { first: burst.map_or(now, |burst| burst.first), last: now });
            }
        };
        // Without reads, or each reload would set off the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watching = RecommendedWatcher::new(hear, config.with_follow_symlinks(false))
            .and_then(|mut notify| notify.watch(folder, RecursiveMode::Recursive).map(|()| notify));
        watching.map(|notify| Watcher { burst, _notify: notify }).map_err(|mut error| {
            error.paths.clear();
            Diagnostic::error("unreadable-file", format!("cannot watch the folder: {error}"))
                .in_file(folder.display().to_string())
        })
    }

    /// [Reloads](Library::reload) the library if files have changed and have since been still for a
    /// moment. It never waits, so call it once a frame. Gives `None` if there is nothing new.
    pub fn poll(&mut self, library: &mut Library) -> Option<Reload> {
        let mut burst = self.burst.lock().unwrap_or_else(PoisonError::into_inner);
        burst.take_if(|burst| burst.is_over(Instant::now()))?;
        drop(burst);
        Some(library.reload()).filter(|reload| !reload.is_empty())
    }
}

fn may_concern_trees(event: &Event) -> bool {
    // A folder that has been moved away can only be told by its having no ending.
    let may_hold_trees = |path: &Path| {
        path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("json"))
            || super::folder::has_tree_ending(path)
            || path.is_dir()
    };
    event.need_rescan() || event.paths.iter().any(|path| may_hold_trees(path))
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
