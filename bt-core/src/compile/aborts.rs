//! Finds the observers, and what each of them reads.

use std::collections::BTreeMap;

use super::Compiler;
use crate::format::meta::{Flow, NodeKind};
use crate::vm::variables::{EVENTS, Mask, POLLED};
use crate::{AbortType, Diagnostic};

/// The observers that have an effect, with what each reads.
#[derive(Default)]
struct Observers {
    guarding: BTreeMap<u32, Mask>,
    watching: BTreeMap<u32, Mask>,
}

impl Compiler<'_> {
    pub(super) fn place_observers(&mut self) {
        let mut observers = Observers::default();
        let mut reads = BTreeMap::new();
        for node in 0..self.node_count() {
            let (info, draft) =
                (&self.expanded.nodes[node as usize], &self.expanded.drafts[node as usize]);
            if info.abort_type == AbortType::None || draft.definition.is_none() {
                continue;
            }
            let (observer, span) = (info.test.unwrap_or(node), draft.spec.spans.abort_type);
            let reads = reads.entry(observer).or_insert_with(|| self.reads_of(observer));
            let placed = reads
                .ok_or_else(draws_on_chance)
                .and_then(|reads| self.place(node, observer, reads, &mut observers));
            if let Err(problem) = placed {
                self.report(node, span, problem);
            }
        }
        for (observer, reads) in observers.guarding {
            self.built[observer as usize].guards = Some(reads);
        }
        for (observer, reads) in observers.watching {
            self.built[observer as usize].watches = Some(reads);
        }
    }

    /// Returns what an observer's result depends on, or `None` if it uses random numbers.
    fn reads_of(&self, observer: u32) -> Option<Mask> {
        let info = &self.expanded.nodes[observer as usize];
        let parts = observer..if info.test.is_some() { info.end } else { observer + 1 };
        parts
            .map(|part| (&self.built[part as usize], self.expanded.nodes[part as usize].meta.kind))
            .try_fold(0, |reads, (built, kind)| match &built.behavior {
                Some(meta)
                    if meta.chance
                        && (kind == NodeKind::Condition || meta.observes != AbortType::None) =>
                {
                    None
                }
                Some(meta) if meta.pure => Some(reads | built.reads | EVENTS),
                None if kind != NodeKind::Condition => Some(reads),
                _ => Some(reads | POLLED),
            })
    }

    fn place(
        &self,
        node: u32,
        observer: u32,
        reads: Mask,
        observers: &mut Observers,
    ) -> Result<(), Diagnostic> {
        let (nodes, wanted) = (&self.expanded.nodes, self.expanded.nodes[node as usize].abort_type);
        let info = &nodes[observer as usize];
        let is_test = info.test.is_some();
        let supported = if is_test { AbortType::Both } else { info.meta.observes };
        let has_later_sibling_under = |node: u32, flow| {
            let parent = nodes[node as usize].parent.map(|parent| &nodes[parent as usize]);
            parent.is_some_and(|parent| {
                parent.meta.flow == Some(flow) && nodes[node as usize].end < parent.end
            })
        };
        let guards = wanted.aborts_self()
            && supported.aborts_self()
            && (!is_test || has_later_sibling_under(observer, Flow::Sequence));
        let watches = wanted.aborts_lower_priority()
            && supported.aborts_lower_priority()
            && self
                .expanded
                .lineage(observer)
                .any(|above| has_later_sibling_under(above, Flow::Selector));
        if guards && is_test {
            observers.guarding.insert(observer, reads);
        }
        if watches {
            observers.watching.insert(observer, reads);
        }
        if guards || watches {
            return Ok(());
        }
        let help = match (wanted, supported) {
            (_, AbortType::None) => "move it to a condition, a Conditional or a Cooldown",
            (AbortType::SelfBranch, AbortType::LowerPriority) => {
                "this node can only abort `lower-priority`"
            }
            (AbortType::SelfBranch, _) => {
                "`self` works on a condition in a plain Sequence, before the children that it guards"
            }
            (AbortType::LowerPriority, _) => {
                "`lower-priority` needs a plain Selector above, with a later branch to abort"
            }
            _ => {
                "`self` needs a plain Sequence with later children, and `lower-priority` a plain Selector with later branches"
            }
        };
        Err(Diagnostic::warning(
            "abort-has-no-effect",
            format!("abortType `{}` has no effect here", wanted.name()),
        )
        .with_help(help))
    }
}

fn draws_on_chance() -> Diagnostic {
    Diagnostic::error(
        "observer-draws-on-chance",
        "a test with an `abortType` cannot be random: it is checked every tick, so its odds would depend on the frame rate",
    )
    .with_help("remove the `abortType`, or move the random node out of this test")
}
