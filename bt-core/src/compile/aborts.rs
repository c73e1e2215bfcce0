//! Finds the observers, and hands each to the Sequences and Selectors that look at it.

use std::collections::BTreeMap;

use super::Compiler;
use crate::format::meta::{Flow, NodeKind};
use crate::vm::tree::Role;
use crate::vm::variables::{EVENTS, Mask, POLLED};
use crate::vm::{Branch, Executes, GuardedSequence, WatchingSelector};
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
        for node in 0..self.node_count() {
            match &self.expanded.nodes[node as usize] {
                info if info.test.is_some() => {}
                info if info.role == Role::Routes(Flow::Sequence) => {
                    self.guard_sequence(node, &observers.guarding)
                }
                info if info.role == Role::Routes(Flow::Selector) => {
                    self.watch_selector(node, &observers.watching)
                }
                _ => {}
            }
        }
    }

    /// What an observer's answer depends on. `None` if that includes chance.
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
            (_, AbortType::None) => "put it on a condition, a Conditional or a Cooldown",
            (AbortType::SelfBranch, AbortType::LowerPriority) => {
                "this node can only abort `lower-priority`"
            }
            (AbortType::SelfBranch, _) => {
                "`self` works on a condition in a plain Sequence, before the children that it guards"
            }
            (AbortType::LowerPriority, _) => {
                "`lower-priority` needs a plain Selector above, with a later branch to interrupt"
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

    fn guard_sequence(&mut self, node: u32, guarding: &BTreeMap<u32, Mask>) {
        let guards =
            self.expanded.children(node).filter_map(|child| Some((child, *guarding.get(&child)?)));
        let with_earlier = |so_far: &mut Mask, (test, reads)| {
            *so_far |= reads;
            Some((test, *so_far))
        };
        let guards: Box<[_]> = guards.scan(0, with_earlier).collect();
        if !guards.is_empty() {
            let stamp = self.take_words(GuardedSequence::WORDS);
            self.expanded.nodes[node as usize].role = Role::GuardsSequence;
            self.built[node as usize].runner =
                Some(Box::new(Executes(GuardedSequence { guards, stamp })));
        }
    }

    fn watch_selector(&mut self, node: u32, watching: &BTreeMap<u32, Mask>) {
        let nodes = &self.expanded.nodes;
        let (mut observers, mut branches, mut earlier_reads) = (Vec::new(), Vec::new(), 0);
        for child in self.expanded.children(node) {
            // No branch comes after the last one, so nothing looks at its observers.
            let end = Some(nodes[child as usize].end)
                .filter(|end| *end < nodes[node as usize].end)
                .unwrap_or(child);
            let first = observers.len();
            observers.extend(watching.range(child..end).map(|(observer, _)| *observer));
            branches.push(Branch { observers: first..observers.len(), earlier_reads });
            earlier_reads |= watching.range(child..end).fold(0, |all, (_, reads)| all | reads);
        }
        if !observers.is_empty() {
            let words = self.take_words(WatchingSelector::words_for(observers.len()));
            let selector =
                WatchingSelector { observers: observers.into(), branches: branches.into(), words };
            self.expanded.nodes[node as usize].role = Role::Called;
            self.built[node as usize].runner = Some(Box::new(Executes(selector)));
        }
    }

    fn take_words(&mut self, count: u32) -> u32 {
        self.words += count;
        self.words - count
    }
}

fn draws_on_chance() -> Diagnostic {
    Diagnostic::error(
        "observer-draws-on-chance",
        "an observer may not draw on chance: its odds would follow the frame rate",
    )
    .with_help("take the abortType off, or move the draw out of this test")
}
