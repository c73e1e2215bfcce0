//! Keeps a watch on whichever folder is at a path.
//!
//! The operating system watches a folder and not its path, so it reports nothing once that folder
//! has been replaced.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher};
use notify::{RecursiveMode, Watcher};
use same_file::Handle;

use super::Inbox;
use crate::Diagnostic;
use crate::project::library::folder::has_tree_ending;

/// How often it checks that the folder is still the same one.
const CHECK_INTERVAL: Duration = Duration::from_millis(200);
/// How long the folder can be missing before that is reported. A checkout or a build restores it
/// sooner.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Dropping it ends its thread.
pub(super) struct Keeper {
    _stop: Sender<()>,
}

#[derive(Clone)]
struct Target {
    shown: String,
    path: PathBuf,
    /// `None` for the system's notifications.
    interval: Option<Duration>,
    inbox: Inbox,
}

struct Watch {
    folder: Handle,
    /// Set when the folder itself is moved or removed, which ends the watch even if it comes back.
    is_broken: Arc<AtomicBool>,
    _notify: Box<dyn Watcher + Send>,
}

impl Keeper {
    pub fn start(
        folder: &Path,
        interval: Option<Duration>,
        inbox: Inbox,
    ) -> Result<Keeper, Diagnostic> {
        let path = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
        let target = Target { shown: folder.display().to_string(), path, interval, inbox };
        let (watch, (stop, stopped)) = (target.watch()?, mpsc::channel());
        let kept = target.clone();
        let should_continue =
            move || stopped.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout);
        let thread = std::thread::Builder::new().name("bt watcher".into());
        thread
            .spawn(move || kept.keep(watch, should_continue))
            .map_err(|error| target.error(error))?;
        Ok(Keeper { _stop: stop })
    }
}

impl Target {
    fn keep(&self, first: Watch, should_continue: impl Fn() -> bool) {
        let (mut watch, mut last_seen, mut has_reported) = (Some(first), Instant::now(), false);
        while should_continue() {
            watch.take_if(|watch| {
                watch.is_broken.load(Ordering::Relaxed)
                    || !Handle::from_path(&self.path).is_ok_and(|now| now == watch.folder)
            });
            if watch.is_none() {
                match self.watch() {
                    Ok(new) => {
                        watch = Some(new);
                        self.inbox.note_change();
                    }
                    Err(error) if !has_reported && last_seen.elapsed() >= GRACE_PERIOD => {
                        has_reported = true;
                        let help = "changes are not detected until it can be watched again";
                        self.inbox.lock().problems.push(error.with_help(help));
                    }
                    Err(_) => {}
                }
            }
            if watch.is_some() {
                (last_seen, has_reported) = (Instant::now(), false);
            }
        }
    }

    fn watch(&self) -> Result<Watch, Diagnostic> {
        let real = self.path.canonicalize().map_err(|error| self.error(error))?;
        let folder = Handle::from_path(&real).map_err(|error| self.error(error))?;
        let is_broken = Arc::new(AtomicBool::new(false));
        let (target, top, broken) = (self.clone(), real.clone(), is_broken.clone());
        let on_event = move |event: notify::Result<Event>| {
            match &event {
                Ok(event) if removes_folder(event, &top) => broken.store(true, Ordering::Relaxed),
                Ok(event) if !may_concern_trees(event) => return,
                Err(notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. }) => {
                    let error = target.error("the system's limit on file watches has been reached");
                    let help = "raise that limit, or use `Watcher::polling`";
                    target.inbox.lock().problems.push(error.with_help(help));
                }
                // After any error, changes may have been missed.
                _ => {}
            }
            target.inbox.note_change();
        };
        // Ignore reads, or each reload would trigger the next.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let notify: notify::Result<Box<dyn Watcher + Send>> = match self.interval {
            Some(interval) => PollWatcher::new(on_event, config.with_poll_interval(interval))
                .map(|new| Box::new(new) as _),
            None => RecommendedWatcher::new(on_event, config).map(|new| Box::new(new) as _),
        };
        let notify = notify
            .and_then(|mut notify| notify.watch(&real, RecursiveMode::Recursive).map(|()| notify))
            .map_err(|mut error| {
                error.paths.clear();
                self.error(error)
            })?;
        Ok(Watch { folder, is_broken, _notify: notify })
    }

    fn error(&self, cause: impl Display) -> Diagnostic {
        Diagnostic::error("unreadable-file", format!("cannot watch the folder: {cause}"))
            .in_file(&self.shown)
    }
}

fn removes_folder(event: &Event, folder: &Path) -> bool {
    matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
        && event.paths.iter().any(|path| path == folder)
}

fn may_concern_trees(event: &Event) -> bool {
    // A folder that has been moved away can be recognized only by its lack of an extension.
    let may_hold_trees = |path: &Path| {
        path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("json"))
            || has_tree_ending(path)
            || path.is_dir()
    };
    event.need_rescan() || event.paths.iter().any(|path| may_hold_trees(path))
}
