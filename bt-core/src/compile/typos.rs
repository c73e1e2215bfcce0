//! Finds variable names that are probably misspelled.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Compiler;
use crate::base::diagnostic::{Place, Severity, Span};
use crate::base::names::{self, normalize, quote};
use crate::format::meta::Flow;
use crate::vm::variables::{ScopeId, TOP_SCOPE};
use crate::{Diagnostic, Text};

/// These bound the time spent searching for a similar name.
pub(super) const MAX_CANDIDATES: usize = 2000;
pub(super) const MAX_SEARCHES: usize = 500;

/// What the other passes record for this one.
#[derive(Default)]
pub(super) struct Notes {
    /// The names that each subtree's file declares or that its fields name.
    mentions: HashSet<(ScopeId, Text)>,
    /// The variables that some file declares under the name that they have outside.
    declared_directly: HashSet<u32>,
    /// By slot: the declaration that gave the initial value.
    pub defaults: HashMap<u32, (ScopeId, Place)>,
    pub plain_names: Vec<super::mentions::Mentioned>,
    pub undecided: super::options::Undecided,
}

impl Notes {
    pub fn mention(&mut self, scope: ScopeId, name: &str) {
        if scope != TOP_SCOPE {
            self.mentions.insert((scope, name.into()));
        }
    }

    pub fn declaration(&mut self, scope: ScopeId, name: &str, slot: u32, outer_name: &str) {
        self.mention(scope, name);
        if name == outer_name {
            self.declared_directly.insert(slot);
        }
    }
}

/// How the nodes use one variable.
#[derive(Default)]
struct Usage {
    is_read: bool,
    is_written: bool,
    /// The first and the last node that names it.
    nodes: Option<(u32, u32)>,
}

impl Compiler<'_> {
    pub(super) fn find_typos(&mut self) {
        let in_texts = self.names_in_texts();
        let mut usage: HashMap<u32, Usage> = HashMap::new();
        let by_field = self.uses.iter().map(|(node, one)| (*node, one.variable.slot, one.writes));
        let by_text = in_texts.iter().filter_map(|(node, name)| {
            let home = self.table.locate(self.expanded.nodes[*node as usize].scope, name);
            Some((*node, self.table.find(home)?.slot, false))
        });
        for (node, slot, writes) in by_field.chain(by_text) {
            let usage = usage.entry(slot).or_default();
            *(if writes { &mut usage.is_written } else { &mut usage.is_read }) = true;
            let (first, last) = usage.nodes.unwrap_or((node, node));
            usage.nodes = Some((first.min(node), last.max(node)));
        }
        self.find_unused_keys(&in_texts);
        let reported = self.find_loose_remaps(&usage);
        self.find_unknown_variables(&usage, &reported);
        self.find_stray_writes(&usage, &reported);
        self.check_mentions(|slot| usage.get(&slot).is_some_and(|usage| usage.is_written));
    }

    /// Returns what a node may read by name: each `{name}` in a text, and any text of a node without fields.
    fn names_in_texts(&self) -> Vec<(u32, String)> {
        let mut found = Vec::new();
        for (node, draft) in (0..).zip(&self.expanded.drafts) {
            let takes_anything = self.expanded.nodes[node as usize].meta.any_config;
            for text in draft.spec.config.iter().filter_map(|member| member.value.as_str()) {
                let in_braces =
                    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
                let names = in_braces.chain(takes_anything.then_some(text)).take(MAX_CANDIDATES);
                found.extend(names.map(|name| (node, normalize(name).into_owned())));
            }
        }
        found
    }

    pub(super) fn declared_names(&self) -> impl Iterator<Item = &str> {
        let own = self
            .table
            .variables()
            .take(MAX_CANDIDATES)
            .filter(|(slot, _)| self.notes.declared_directly.contains(slot));
        let globals = self.table.globals.declarations().iter().take(MAX_CANDIDATES);
        own.map(|(_, info)| &*info.name).chain(globals.map(|global| global.name.as_str()))
    }

    /// Warns of each key in `args` and `remap` that its subtree never uses.
    fn find_unused_keys(&mut self, in_texts: &[(u32, String)]) {
        let calls: BTreeMap<_, _> =
            self.subtrees.iter().filter(|(_, call)| call.keys().next().is_some()).collect();
        let mut arrivals: HashMap<ScopeId, BTreeSet<&str>> =
            calls.values().map(|call| (call.scope, BTreeSet::new())).collect();
        let by_text = in_texts
            .iter()
            .map(|(node, name)| (self.expanded.nodes[*node as usize].scope, &**name));
        let handed_on = self.subtrees.iter().flat_map(|(node, call)| {
            call.remaps
                .iter()
                .map(|remap| (self.expanded.nodes[*node as usize].scope, &*remap.outer))
        });
        for (scope, name) in self
            .notes
            .mentions
            .iter()
            .map(|(scope, name)| (*scope, &**name))
            .chain(by_text)
            .chain(handed_on)
        {
            for (scope, name) in self.table.way_out(scope, name) {
                arrivals.get_mut(&scope).map(|names| names.insert(name));
            }
        }
        // The nodes that may read a variable without naming it in a field.
        let opaque: Vec<u32> = (0..)
            .zip(&self.expanded.nodes)
            .filter(|(node, info)| {
                info.meta.any_config
                    || info.meta.flow == Some(Flow::Named)
                    || self.subtrees.get(node).is_some_and(|call| call.tree.is_none())
            })
            .map(|(node, _)| node)
            .collect();
        let mut unused = Vec::new();
        for (&node, call) in calls.into_iter().filter(|(_, call)| call.tree.is_some()) {
            let (used, end) = (&arrivals[&call.scope], self.expanded.nodes[node as usize].end);
            let may_read_any =
                opaque.get(opaque.partition_point(|one| *one < node)).is_some_and(|one| *one < end);
            for (key, span) in
                call.keys().filter(|(key, _)| !used.contains(key)).take(MAX_SEARCHES - unused.len())
            {
                let near = names::nearest(key, used.iter().copied().take(MAX_CANDIDATES));
                let help = near.map_or_else(
                    || {
                        "remove it; or, if a node reads it by name, declare it in the subtree"
                            .into()
                    },
                    |near| format!("did you mean {}?", quote(near)),
                );
                let warning = Diagnostic::warning(
                    "unused-argument",
                    format!("the subtree never uses {}", quote(key)),
                );
                unused.push(
                    (near.is_some() || !may_read_any)
                        .then(|| (node, span, warning.with_help(help))),
                );
            }
        }
        unused
            .into_iter()
            .flatten()
            .for_each(|(node, span, warning)| self.report(node, span, warning));
    }

    /// Warns of each remap to a variable that the including tree does not have. Returns their slots.
    fn find_loose_remaps(&mut self, usage: &HashMap<u32, Usage>) -> HashSet<u32> {
        let (mut warnings, mut reported, mut searches) =
            (Vec::new(), HashSet::new(), 0..MAX_SEARCHES);
        for (&node, call) in BTreeMap::from_iter(&self.subtrees) {
            let (outer, end) =
                (self.expanded.nodes[node as usize].scope, self.expanded.nodes[node as usize].end);
            for remap in &call.remaps {
                let home = self.table.locate(outer, &remap.outer);
                let slot = self.table.find(home).map(|found| found.slot);
                let is_declared = home.global.is_some()
                    || slot.is_some_and(|slot| self.notes.declared_directly.contains(&slot))
                    || self
                        .table
                        .way_out(outer, &remap.outer)
                        .any(|(scope, name)| self.table.declares(scope, name));
                let usage = slot.and_then(|slot| usage.get(&slot));
                let is_written = call.tree.is_none() || usage.is_some_and(|usage| usage.is_written);
                let is_used_outside = usage
                    .and_then(|usage| usage.nodes)
                    .is_some_and(|(first, last)| first <= node || last >= end);
                if is_declared || (is_written && is_used_outside) || searches.next().is_none() {
                    continue;
                }
                let name = quote(&remap.outer);
                let (message, near) = if is_written {
                    let Some(near) = names::nearest_slip(&remap.outer, self.declared_names())
                    else {
                        continue;
                    };
                    (format!("nothing declares or reads the variable {name}"), Some(near))
                } else {
                    let others = self.declared_names().filter(|other| *other != &*remap.outer);
                    (
                        format!("nothing declares or writes the variable {name}"),
                        names::nearest(&remap.outer, others),
                    )
                };
                let warning =
                    Diagnostic::warning("unknown-variable", message).with_help(help_for(near));
                warnings.push((node, remap.outer_span, warning));
                reported.extend(slot);
            }
        }
        warnings.into_iter().for_each(|(node, span, warning)| self.report(node, span, warning));
        reported
    }

    fn find_unknown_variables(&mut self, usage: &HashMap<u32, Usage>, reported: &HashSet<u32>) {
        let table = &self.table;
        let is_known = |slot: u32| {
            table[slot].declared_type.is_some()
                || usage.get(&slot).is_some_and(|usage| usage.is_written)
        };
        for (node, one) in &self.uses {
            let slot = one.variable.slot;
            if is_known(slot) || reported.contains(&slot) {
                continue;
            }
            self.expanded.reading(*node, self.environment, &mut self.problems, |mut reader| {
                reader.report_with(one.span, Severity::Warning, || {
                    let name = table.name(slot);
                    let own = table
                        .variables()
                        .filter(|(slot, _)| is_known(*slot))
                        .map(|(_, info)| &*info.name);
                    let globals =
                        table.globals.declarations().iter().map(|global| global.name.as_str());
                    let help = if name.contains(['+', '*', '/', '<', '>', '=', '(']) {
                        r#"an expression goes in `bindings` as { "expr": "…" }"#.into()
                    } else {
                        let others = own.chain(globals).filter(|other| *other != name);
                        help_for(names::nearest(name, others.take(MAX_CANDIDATES)))
                    };
                    let message =
                        format!("nothing declares or writes the variable {}", quote(name));
                    Diagnostic::warning("unknown-variable", message).with_help(help)
                });
            });
        }
    }

    /// The game may read any variable, so an unread write is reported only if its name looks like a
    /// typo.
    fn find_stray_writes(&mut self, usage: &HashMap<u32, Usage>, reported: &HashSet<u32>) {
        let (mut meant, mut warnings) = (HashMap::new(), Vec::new());
        for (node, one) in self.uses.iter().filter(|(_, one)| one.writes && one.span != Span::NONE)
        {
            let (slot, info) = (one.variable.slot, &self.table[one.variable.slot]);
            let is_arg = self.table.scope(info.scope).args.contains(&info.name);
            if info.declared_type.is_some()
                || is_arg
                || usage[&slot].is_read
                || reported.contains(&slot)
            {
                continue;
            }
            if meant.len() < MAX_SEARCHES {
                meant
                    .entry(slot)
                    .or_insert_with(|| names::nearest_slip(&info.name, self.declared_names()));
            }
            if let Some(Some(near)) = meant.get(&slot).filter(|_| warnings.len() < MAX_SEARCHES) {
                let message =
                    format!("nothing declares or reads the variable {}", quote(&info.name));
                let help =
                    format!("did you mean {}? If the game reads it, declare it", quote(near));
                warnings.push((
                    *node,
                    one.span,
                    Diagnostic::warning("unknown-variable", message).with_help(help),
                ));
            }
        }
        warnings.into_iter().for_each(|(node, span, warning)| self.report(node, span, warning));
    }
}

fn help_for(near: Option<&str>) -> String {
    near.map_or_else(
        || "declare it in `blackboard`, even if only the game writes it".into(),
        |near| format!("did you mean {}?", quote(near)),
    )
}
