//! Shows the progress of a long command on one line of the terminal.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A command that finishes sooner than this shows no progress.
const FIRST_DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Progress {
    verb: &'static str,
    /// `None` unless standard error is a terminal.
    due: Option<Instant>,
    /// The width of the line that is on the terminal now.
    width: usize,
}

impl Progress {
    pub fn new(verb: &'static str) -> Progress {
        Progress {
            verb,
            due: io::stderr().is_terminal().then(|| Instant::now() + FIRST_DELAY),
            width: 0,
        }
    }

    pub fn show(&mut self, done: usize, total: usize) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            self.due = Some(Instant::now() + INTERVAL);
            self.draw(&format!("{} {done} of {total}", self.verb));
        }
    }

    pub fn clear(&mut self) {
        if self.width > 0 {
            self.draw("");
        }
    }

    /// Leaves the cursor at the start of the line, so that the next output overwrites it.
    fn draw(&mut self, line: &str) {
        _ = write!(io::stderr(), "{line:width$}\r", width = self.width);
        self.width = line.len();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
