//! `bt trace`

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use bt_core::Diagnostic;
use bt_core::names::{fold, quote};
use bt_core::trace::{Entry, Trace, TraceReader, TraceTick};

use crate::output::{Failure, Outcome, Output};
use crate::timeline::Timeline;

#[derive(clap::Args)]
pub struct ShowTrace {
    /// A trace file
    file: PathBuf,
    /// Show only the ticks in which a node of this type, name or id starts, finishes or is halted
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
}

impl ShowTrace {
    pub fn run(&self, output: &mut Output) -> Outcome {
        let name = self.file.display().to_string();
        let file = File::open(&self.file).map_err(|error| {
            Diagnostic::error("unreadable-file", format!("cannot read the file: {error}"))
                .in_file(&name)
        })?;
        let mut reader = TraceReader::new(&name, BufReader::new(file))?;
        let (mut timeline, mut moment) = (Timeline::default(), None);
        while let Some(tick) = reader.next().filter(|_| output.is_open()) {
            let (tick, trace) = (tick.inspect_err(|_| timeline.finish(output))?, reader.trace());
            let moment = moment.get_or_insert_with(|| trace.start.clone());
            if self.node.as_deref().is_none_or(|wanted| involves(trace, &tick, wanted)) {
                timeline.show_tick(trace, &tick, moment, &[], output);
            } else {
                moment.advance(&tick);
            }
        }
        timeline.finish(output);
        let trace = reader.trace();
        let nodes = || trace.trees.values().flat_map(|tree| &tree.nodes);
        if let Some(wanted) =
            self.node.as_deref().filter(|wanted| !nodes().any(|node| is_called(node, wanted)))
        {
            return Err(Failure::Usage(format!(
                "--node: the trace has no node called {}",
                quote(wanted)
            )));
        }
        if trace.is_cut_off {
            output.note("note: the trace is cut off here");
        }
        Ok(())
    }
}

fn is_called(node: &bt_core::trace::TraceNode, wanted: &str) -> bool {
    [&node.type_name]
        .into_iter()
        .chain(&node.name)
        .chain(&node.id)
        .any(|name| fold(name) == fold(wanted))
}

fn involves(trace: &Trace, tick: &TraceTick, wanted: &str) -> bool {
    tick.entries.iter().any(|entry| match entry {
        Entry::Start { node, .. } | Entry::Finish { node, .. } | Entry::Halt { node, .. } => {
            trace.node(*node).is_some_and(|node| is_called(node, wanted))
        }
        _ => false,
    })
}
