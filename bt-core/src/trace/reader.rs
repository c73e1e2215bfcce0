//! Reads a trace file tick by tick.

use std::io::{self, BufRead};

use super::file::Line;
use super::{TRACE_VERSION, Trace, TraceTick};
use crate::Diagnostic;
use crate::base::diagnostic::decode;

/// An iterator over the ticks of a trace file, which keeps only one tick in memory. It ends after
/// the first error.
///
/// A file that was converted to UTF-16 is read into memory in full.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
/// use bt_core::trace::{Recorder, TraceReader};
///
/// let mut library = Library::new(bt_nodes::registry());
/// let mut agent = Agent::new(&library.load(Document::new(NodeSpec::new("Idle")))?);
/// agent.set_tracer(Recorder::new(600));
/// agent.tick(0.1, &mut ());
/// let mut file = Vec::new();
/// agent.tracer::<Recorder>().unwrap().to_trace().write(&mut file)?;
///
/// let mut reader = TraceReader::new("guard.trace.jsonl", file.as_slice())?;
/// assert_eq!(reader.next().unwrap()?.status, Some(Status::Running));
/// assert!(reader.next().is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TraceReader<'f> {
    name: String,
    file: Box<dyn BufRead + 'f>,
    line: Vec<u8>,
    lines_read: usize,
    trace: Trace,
}

opaque_debug!(TraceReader<'_>);

impl<'f> TraceReader<'f> {
    /// Creates a reader, and reads the file's header line. `name` is used in diagnostics.
    ///
    /// # Errors
    /// Returns `unreadable-file` if reading fails, `bad-trace` if the file is not a trace, or
    /// `newer-version` if a newer release wrote it.
    pub fn new(name: &str, file: impl BufRead + 'f) -> Result<Self, Diagnostic> {
        let file = as_utf8(file).map_err(|error| unreadable(name, &error))?;
        let mut reader = TraceReader {
            name: name.into(),
            file,
            line: Vec::new(),
            lines_read: 0,
            trace: Trace::default(),
        };
        let error = match reader.read_line()?.and_then(Result::ok) {
            Some(Line::BtTrace { version: 1..=TRACE_VERSION }) => return Ok(reader),
            Some(Line::BtTrace { version: newer @ 1.. }) => {
                let message = format!(
                    "the trace has version {newer}, and this release reads up to {TRACE_VERSION}"
                );
                Diagnostic::error("newer-version", message)
                    .with_help("open it with a newer release of bt")
            }
            _ => Diagnostic::error("bad-trace", "this is not a trace file")
                .with_help("`bt run --trace FILE` and `Recorder` write them"),
        };
        Err(error.in_file(name))
    }

    /// Returns the trees and the initial state read so far. The result has no ticks.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// Reads the next line that is not blank.
    fn read_line(&mut self) -> Result<Option<serde_json::Result<Line<'static>>>, Diagnostic> {
        loop {
            self.line.clear();
            let read = self.file.read_until(b'\n', &mut self.line);
            if read.map_err(|error| unreadable(&self.name, &error))? == 0 {
                return Ok(None);
            }
            self.lines_read += 1;
            if !self.line.trim_ascii().is_empty() {
                let text = String::from_utf8_lossy(&self.line);
                return Ok(Some(serde_json::from_str(text.trim_start_matches('\u{feff}'))));
            }
        }
    }

    fn read_tick(&mut self) -> Result<Option<TraceTick>, Diagnostic> {
        let cause = loop {
            let Some(line) = self.read_line()? else { return Ok(None) };
            match line {
                Ok(Line::Tick(tick)) => return Ok(Some(tick.into_owned())),
                Ok(Line::Tree { number, tree }) if tree.is_well_formed() => {
                    self.trace.trees.insert(number, tree.into_owned());
                }
                Ok(Line::Tree { .. }) => break "a node is listed before its parent".into(),
                Ok(Line::Start(moment)) => self.trace.start = moment.into_owned(),
                Ok(Line::BtTrace { .. }) => break "a second trace begins there".into(),
                Err(_) if !self.line.ends_with(b"\n") => self.trace.is_cut_off = true,
                Err(error) => {
                    break format!("unexpected data at column {}", error.column());
                }
            }
        };
        let message = format!("line {} of the trace is damaged: {cause}", self.lines_read);
        Err(Diagnostic::error("bad-trace", message).in_file(&self.name))
    }
}

impl Iterator for TraceReader<'_> {
    type Item = Result<TraceTick, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_tick().inspect_err(|_| self.file = Box::new(io::empty())).transpose()
    }
}

fn as_utf8<'f>(mut file: impl BufRead + 'f) -> io::Result<Box<dyn BufRead + 'f>> {
    if decode(file.fill_buf()?.get(..2).unwrap_or_default()).1 == encoding_rs::UTF_8 {
        return Ok(Box::new(file));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Box::new(io::Cursor::new(decode(&bytes).0.into_owned())))
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot read the file: {error}")).in_file(name)
}
