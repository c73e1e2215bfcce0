//! Prints ticks for people to read: which nodes ran, what changed, and why a branch was halted.

use bt_core::names::printable;
use bt_core::trace::{Entry, Moment, NodeId, Trace, TraceTick};
use bt_core::{Event, Status};
use bt_nodes::halts;

use crate::output::{Color, Output};

const MAX_TEXT_LENGTH: usize = 400;

#[derive(Default)]
pub struct Timeline {
    /// The first and last of a series of ticks in which nothing happened, and the running nodes.
    quiet: Option<(u64, u64, String)>,
}

impl Timeline {
    /// Prints a trace's ticks. `emitted` has the events that EmitEvent sent in the last one.
    pub fn show(&mut self, trace: &Trace, emitted: &[Event], output: &mut Output) {
        let mut moment = trace.start.clone();
        for tick in &trace.ticks {
            self.show_tick(trace, tick, &mut moment, emitted, output);
        }
    }

    /// Prints one tick, and advances `moment` to its end.
    pub fn show_tick(
        &mut self,
        trace: &Trace,
        tick: &TraceTick,
        moment: &mut Moment,
        emitted: &[Event],
        output: &mut Output,
    ) {
        if tick.entries.is_empty() && emitted.is_empty() && tick.status == Some(Status::Running) {
            let quiet = self
                .quiet
                .get_or_insert_with(|| (tick.tick, tick.tick, running_leaves(trace, moment)));
            quiet.1 = tick.tick;
            return;
        }
        self.finish(output);
        let time = output.paint(Color::Dim, format_args!("{:.3} s", tick.time));
        output.line(match tick.status {
            Some(status) => format!("tick {}  {time}  {}", tick.tick, paint_status(status, output)),
            None => format!("after tick {}", tick.tick),
        });
        for (at, entry) in tick.entries.iter().enumerate() {
            // A node that finishes at once has one line.
            let is_brief = matches!(
                (entry, tick.entries.get(at + 1)),
                (Entry::Start { node, .. }, Some(Entry::Finish { node: same, .. })) if same == node
            );
            if !is_brief && let Some(line) = describe(trace, &tick.entries, at, moment, output) {
                output.line(line);
            }
            moment.apply(entry);
        }
        for event in emitted {
            output.line(row(
                output.paint(Color::Cyan, "emit   "),
                0,
                &format!("{} {}", event.name, event.payload),
            ));
        }
    }

    /// Prints the pending summary of ticks in which nothing happened.
    pub fn finish(&mut self, output: &mut Output) {
        if let Some((first, last, running)) = self.quiet.take() {
            let ticks = if first == last {
                format!("tick {first}")
            } else {
                format!("ticks {first}-{last}")
            };
            output
                .line(output.paint(Color::Dim, format_args!("{ticks}  still running: {running}")));
        }
    }
}

fn running_leaves(trace: &Trace, moment: &Moment) -> String {
    let parent = |id: &NodeId| Some(NodeId(id.0, trace.node(*id)?.parent?));
    let parents: std::collections::BTreeSet<_> = moment.running.iter().filter_map(parent).collect();
    let leaves: Vec<_> = moment.running.difference(&parents).map(|id| label(trace, *id)).collect();
    printable(&leaves.join(", "), MAX_TEXT_LENGTH)
}

fn label(trace: &Trace, id: NodeId) -> String {
    // Mark stand-ins, because one may have a built-in node's name but does nothing.
    let mark = |is_stand_in| if is_stand_in { " (stand-in)" } else { "" };
    trace.node(id).map_or("?".into(), |node| node.label() + mark(node.is_stand_in))
}

fn paint_status(status: Status, output: &Output) -> String {
    let color = match status {
        Status::Success => Color::Green,
        Status::Failure => Color::Red,
        Status::Running => Color::Cyan,
    };
    output.paint(color, status)
}

fn row(word: String, depth: u32, text: &str) -> String {
    format!(
        "  {word}  {:indent$}{}",
        "",
        printable(text, MAX_TEXT_LENGTH),
        indent = 2 * depth.min(40) as usize
    )
}

/// Formats one entry. `now` is the agent's state just before it.
fn describe(
    trace: &Trace,
    entries: &[Entry],
    at: usize,
    now: &Moment,
    output: &Output,
) -> Option<String> {
    let depth = |id: &NodeId| trace.node(*id).map_or(0, |node| node.depth);
    let below = |id: &Option<NodeId>| id.as_ref().map_or(0, |id| depth(id).saturating_add(1));
    let word = |color, word: &str| output.paint(color, format_args!("{word:7}"));
    let writer =
        |node: &Option<NodeId>| if node.is_some() { "" } else { "  (from outside the tree)" };
    Some(match &entries[at] {
        Entry::Start { node, .. } => {
            row(word(Color::Cyan, "start"), depth(node), &label(trace, *node))
        }
        Entry::Finish { node, status, .. } => {
            row(paint_status(*status, output), depth(node), &label(trace, *node))
        }
        Entry::Halt { node, .. } => row(
            word(Color::Yellow, "halt"),
            depth(node),
            &format!(
                "{}: {}",
                label(trace, *node),
                halts::explain(trace, entries, at, now, |id| placed_label(trace, id))?.text
            ),
        ),
        Entry::Decision { node, reason, .. } => row(
            word(Color::Yellow, "why"),
            depth(node),
            &format!("{}: {reason}", label(trace, *node)),
        ),
        Entry::Set { name, value, node, .. } => {
            row(word(Color::Dim, "set"), below(node), &format!("{name} = {value}{}", writer(node)))
        }
        Entry::Unset { name, node, .. } => {
            row(word(Color::Dim, "unset"), below(node), &format!("{name}{}", writer(node)))
        }
        Entry::Received { event, payload, .. } => {
            row(word(Color::Dim, "event"), 0, &format!("{event} {payload}"))
        }
        Entry::Log { message, node, .. } => row(word(Color::Dim, "log"), below(node), message),
        Entry::Fault { message, node, .. } => row(word(Color::Red, "fault"), below(node), message),
        Entry::Reset { .. } => {
            row(word(Color::Yellow, "reload"), 0, "the agent was reloaded or restored")
        }
        _ => return None,
    })
}

fn placed_label(trace: &Trace, id: NodeId) -> String {
    match trace.node(id).and_then(|node| node.place.as_ref()) {
        Some((_, line, _)) => format!("{} (line {line})", label(trace, id)),
        None => label(trace, id),
    }
}
