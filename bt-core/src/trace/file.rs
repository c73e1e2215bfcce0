//! Trace files: JSON Lines, in which every line stands alone, so that one cut short still opens.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Moment, Trace, TraceTick, TraceTree};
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
    /// Writes it as a trace file.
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

    /// Reads a trace file, which messages call `name`. A last line that was cut off is left out.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Trace, Diagnostic> {
        let (text, ..) = crate::base::diagnostic::decode(bytes);
        let bytes = text.as_bytes();
        let lines = (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n'));
        let mut lines = lines.filter(|(_, line)| !line.trim_ascii().is_empty());
        match lines.next().and_then(|(_, line)| serde_json::from_slice(line).ok()) {
            Some(Line::BtTrace { version: 1..=TRACE_VERSION }) => {}
            Some(Line::BtTrace { version: newer @ 1.. }) => {
                let message = format!(
                    "the trace has version {newer}, and this release reads up to {TRACE_VERSION}"
                );
                return Err(Diagnostic::error("newer-version", message)
                    .with_help("open it with a newer release of bt")
                    .in_file(name));
            }
            _ => {
                let error = Diagnostic::error("bad-trace", "this is not a trace file");
                return Err(error
                    .with_help("`bt run --trace FILE` and `Recorder` write them")
                    .in_file(name));
            }
        }
        let mut trace = Trace::default();
        for (number, line) in lines {
            let damaged = |cause: String| {
                Diagnostic::error(
                    "bad-trace",
                    format!("line {number} of the trace is damaged: {cause}"),
                )
                .in_file(name)
            };
            match serde_json::from_slice(line) {
                Ok(Line::Tree { number, tree }) if tree.is_well_formed() => {
                    _ = trace.trees.insert(number, tree.into_owned())
                }
                Ok(Line::Tree { .. }) => {
                    return Err(damaged("a node stands before its parent".into()));
                }
                Ok(Line::Start(moment)) => trace.start = moment.into_owned(),
                Ok(Line::Tick(tick)) => trace.ticks.push_back(tick.into_owned()),
                Ok(Line::BtTrace { .. }) => {
                    return Err(damaged("a second trace begins there".into()));
                }
                Err(_) if !line.ends_with(b"\n") => trace.is_cut_off = true,
                Err(error) => {
                    return Err(damaged(format!(
                        "at column {}, it is not what a trace holds",
                        error.column()
                    )));
                }
            }
        }
        Ok(trace)
    }
}

impl TraceTree {
    /// Whoever follows parents upwards must reach an end.
    fn is_well_formed(&self) -> bool {
        (0..)
            .zip(&self.nodes)
            .all(|(position, node)| node.parent.is_none_or(|parent| parent < position))
    }
}
