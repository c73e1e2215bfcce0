//! Trace files. They are JSON Lines, so a truncated file still opens.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Moment, Trace, TraceReader, TraceTick, TraceTree};
use crate::Diagnostic;

/// The version of trace files that this release writes, and the newest that it reads.
pub const TRACE_VERSION: u64 = 1;

pub(super) const HEADER: Line = Line::BtTrace { version: TRACE_VERSION };

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line<'a> {
    BtTrace {
        version: u64,
    },
    Tree {
        number: u32,
        #[serde(flatten)]
        tree: Cow<'a, TraceTree>,
    },
    Start(Cow<'a, Moment>),
    Tick(Cow<'a, TraceTick>),
}

impl Line<'_> {
    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        file.write_all(&line)
    }
}

impl Trace {
    /// Writes the trace in the trace file format.
    ///
    /// # Errors
    /// Returns any error from writing to `file`.
    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        let trees = self
            .trees
            .iter()
            .map(|(number, tree)| Line::Tree { number: *number, tree: Cow::Borrowed(tree) });
        let ticks = self.ticks.iter().map(|tick| Line::Tick(Cow::Borrowed(tick)));
        let mut lines = [HEADER]
            .into_iter()
            .chain(trees)
            .chain([Line::Start(Cow::Borrowed(&self.start))])
            .chain(ticks);
        lines.try_for_each(|line| line.write(&mut file))?;
        file.flush()
    }

    /// Reads a trace file. `name` is used in diagnostics. A truncated last line is ignored.
    ///
    /// # Errors
    /// Returns `bad-trace` if the file is not a trace or has a damaged line, or `newer-version` if
    /// a newer release wrote it.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Trace, Diagnostic> {
        let mut reader = TraceReader::new(name, bytes)?;
        let ticks = reader.by_ref().collect::<Result<_, _>>()?;
        Ok(Trace { ticks, ..reader.trace().clone() })
    }
}

impl TraceTree {
    /// Checks that parents come before their children, so that following parents always terminates.
    pub(super) fn is_well_formed(&self) -> bool {
        (0..)
            .zip(&self.nodes)
            .all(|(position, node)| node.parent.is_none_or(|parent| parent < position))
    }
}
