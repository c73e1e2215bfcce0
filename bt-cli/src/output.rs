//! Results go to standard output, and diagnostics to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::{MAIN_SEPARATOR, Path};
use std::process::ExitCode;

use bt_core::names::printable;
use bt_core::{Diagnostic, Diagnostics};

/// The result of a command, which has already printed its output.
pub type Outcome = Result<(), Failure>;

/// Why a command did not succeed.
pub enum Failure {
    /// Problems that have not been printed yet.
    Problems(Diagnostics),
    /// The command has already printed the problem.
    Reported,
    /// The command line is wrong in a way that only the files reveal.
    Usage(String),
}

impl From<Diagnostics> for Failure {
    fn from(problems: Diagnostics) -> Self {
        Failure::Problems(problems)
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Failure::Problems(problem.into())
    }
}

#[derive(Clone, Copy)]
pub enum Color {
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
    Dim = 2,
}

pub struct Output {
    results: BufWriter<Stdout>,
    is_terminal: bool,
    error: Option<io::Error>,
}

fn wants_color(is_terminal: bool) -> bool {
    is_terminal
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && supports_escapes()
}

/// A Windows console prints escape codes as text until it is told not to.
fn supports_escapes() -> bool {
    anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
        || anstyle_query::term_supports_ansi_color()
}

impl Output {
    pub fn new() -> Output {
        Output {
            results: BufWriter::new(io::stdout()),
            is_terminal: io::stdout().is_terminal(),
            error: None,
        }
    }

    /// Prints one line of results.
    pub fn line(&mut self, line: impl Display) {
        if self.is_open() {
            self.error = writeln!(self.results, "{line}").err();
        }
        if self.is_terminal {
            self.flush();
        }
    }

    /// Prints data as one line of JSON.
    pub fn json_line(&mut self, data: &impl serde::Serialize) {
        match serde_json::to_string(data) {
            Ok(line) => self.line(line),
            Err(error) => self.error = Some(error.into()),
        }
    }

    /// Returns `false` once a write has failed, for example because the pipe was closed.
    pub fn is_open(&self) -> bool {
        self.error.is_none()
    }

    pub fn flush(&mut self) {
        if self.is_open() {
            self.error = self.results.flush().err();
        }
    }

    /// Returns whether the results go to a terminal.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Returns whether the results may use colour.
    pub fn has_color(&self) -> bool {
        wants_color(self.is_terminal)
    }

    pub fn paint(&self, color: Color, text: impl Display) -> String {
        if self.has_color() {
            format!("\x1b[{}m{text}\x1b[0m", color as u8)
        } else {
            text.to_string()
        }
    }

    /// Prints a line to standard error.
    pub fn note(&mut self, note: impl Display) {
        self.flush();
        _ = writeln!(io::stderr(), "{note}");
    }

    pub fn problems(&mut self, problems: &Diagnostics) {
        if !problems.is_empty() {
            self.note(format_args!(
                "{}\n",
                problems.render(wants_color(io::stderr().is_terminal()))
            ));
        }
    }

    pub fn finish(&mut self, outcome: Outcome) -> ExitCode {
        self.flush();
        let status = match outcome {
            Ok(()) => 0,
            Err(Failure::Reported) => 1,
            Err(Failure::Problems(problems)) => {
                self.problems(&problems);
                1
            }
            Err(Failure::Usage(message)) => {
                self.note(format_args!("error: {message}"));
                2
            }
        };
        match self.error.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => {
                _ = writeln!(io::stderr(), "error: cannot write the results: {error}");
                ExitCode::FAILURE
            }
            None => ExitCode::from(status),
        }
    }
}

/// Formats a path for a line of results, with forward slashes on every system.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/"), usize::MAX)
}

/// Returns the error for a file that could not be written.
pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write the file: {error}"))
        .in_file(path.display().to_string())
}

/// Formats a count with its noun, as in "1 tree" and "2 trees".
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
