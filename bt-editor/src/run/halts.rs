//! Why a node was halted, in a designer's words.

use bt_core::Status;
use bt_core::meta::Flow;
use bt_core::names::quote;
use bt_core::trace::Entry;

use super::Program;

pub(super) struct Cause {
    pub text: String,
    /// The nodes whose variables decided it.
    pub deciders: Vec<usize>,
    /// For an observer: its new answer.
    pub holds: Option<bool>,
}

/// `before` and `after` are the tick's entries around the halt.
pub(super) fn explain(
    node: usize,
    cause: &str,
    by: Option<usize>,
    [before, after]: [&[Entry]; 2],
    program: &Program,
) -> Cause {
    let Some(by) = by else {
        let text = match cause {
            "host" => "the game stopped the agent",
            "reload" => "a reload took it away",
            "panic" => "a node panicked",
            other => other,
        };
        return Cause { text: text.into(), deciders: Vec::new(), holds: None };
    };
    let label = |node: usize| quote(&program.nodes[node].label);
    let own = |deed: &str, holds| Cause {
        text: format!("{} {deed}", label(by)),
        deciders: vec![by],
        holds,
    };
    if cause == "observer" {
        // An observer in an earlier branch of a Selector interrupts; any other guards its own branch.
        return match program.lineage(by).find(|above| program.is_under(node, *above)) {
            None => own("changed its answer", None),
            Some(common) if common != by && program.nodes[common].flow == Some(Flow::Selector) => {
                own("now holds, and its branch comes first", Some(true))
            }
            Some(_) => own("no longer holds", Some(false)),
        };
    }

    let is_other_child =
        |child: usize| program.nodes[child].parent == Some(by) && !program.is_under(node, child);
    let faulted = |entry: &Entry| matches!(entry, Entry::Fault { node: Some(id), .. } if program.number_of(*id) == Some(by));
    match program.nodes[by].type_name.as_str() {
        _ if before.iter().chain(after).any(faulted) => return own("had a fault", None),
        "Conditional" => return own("no longer holds", Some(false)),
        "Timeout" => return own("ran out of time", None),
        "RestartOnChange" => return own("saw its variable change", None),
        _ => {}
    }
    let choice = before.iter().rev().find_map(|entry| match entry {
        Entry::Decision { node, choice: Some(_), reason, .. }
            if program.number_of(*node) == Some(by) =>
        {
            Some(reason)
        }
        _ => None,
    });
    if let Some(reason) = choice {
        let left = program.lineage(node).find(|above| program.nodes[*above].parent == Some(by));
        return Cause {
            deciders: left.into_iter().chain([by]).collect(),
            ..own(&format!("went {reason}"), None)
        };
    }
    // Otherwise the parent acted on what another of its children did in this tick.
    let deed_of_sibling = |entry: &Entry| {
        let (id, deed) = match entry {
            Entry::Start { node, .. } => (node, "took over"),
            Entry::Finish { node, status: Status::Success, .. } => (node, "succeeded"),
            Entry::Finish { node, .. } => (node, "failed"),
            _ => return None,
        };
        Some((program.number_of(*id).filter(|child| is_other_child(*child))?, deed))
    };
    let started_later = || after.iter().find_map(deed_of_sibling);
    let sibling = match before.iter().rev().find_map(deed_of_sibling) {
        // A child that failed is not why a Selector halts another.
        Some((_, "failed")) if program.nodes[by].flow == Some(Flow::Selector) => started_later(),
        earlier => earlier.or_else(started_later),
    };
    match sibling {
        Some((child, deed)) => Cause {
            text: format!("{} {deed} under {}", label(child), label(by)),
            deciders: vec![child, by],
            holds: None,
        },
        None => own("halted its child", None),
    }
}
