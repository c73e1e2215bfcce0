//! A SubTree's scope and tree.

use std::sync::Arc;

use super::arguments::{Arg, written_members};
use super::fingerprint::hash_members;
use super::{Built, Compiler, DocumentRef};
use crate::base::diagnostic::Span;
use crate::base::names::{normalize, quote};
use crate::format::meta::{Flow, NodeMeta};
use crate::node::SettingKind;
use crate::vm::Code;
use crate::vm::variables::{Argument, Scope, ScopeId};
use crate::{Diagnostic, Setting, Text};

/// Each failed lookup searches for a similar name, and far fewer errors than this are shown.
const MAX_MISSES: usize = 1000;

pub(super) struct SubTreeCall<'c> {
    pub scope: ScopeId,
    pub is_bound: bool,
    /// `None` unless it is fixed and was found.
    pub tree: Option<&'c DocumentRef>,
    pub args: Vec<Arg>,
    pub remaps: Vec<Remap>,
    /// For the fingerprint. It is taken before the args are loaded, which would double their memory.
    pub config_hash: u64,
}

pub(super) struct Remap {
    inner: Text,
    inner_span: Span,
    pub outer: Text,
    pub outer_span: Span,
}

impl SubTreeCall<'_> {
    /// Returns the keys of its `args` and `remap`.
    pub fn keys(&self) -> impl Iterator<Item = (&str, Span)> {
        let args = self.args.iter().map(|arg| (&*arg.name, arg.key_span));
        args.chain(self.remaps.iter().map(|remap| (&*remap.inner, remap.inner_span)))
    }
}

impl<'c> Compiler<'c> {
    /// Opens a SubTree node's scope. Returns its tree, if that is fixed and usable.
    #[inline(never)]
    pub(super) fn open_subtree(&mut self, node: u32) -> Option<(&'c DocumentRef, ScopeId)> {
        let meta = self.expanded.nodes[node as usize].meta.clone();
        let draft = &self.expanded.drafts[node as usize];
        let config_hash = hash_members(&draft.spec.config, draft.document.source());
        let config = self.check_config(node, &meta, true)?;
        let members = |field| config.find(field).map_or(&[][..], Setting::members);
        let name = |text: &str| Text::from(&*normalize(text));

        let outer = self.expanded.nodes[node as usize].scope;
        let prefix = &self.table.scope(self.site.scope).key;
        let key = if self.is_top() {
            node.to_string()
        } else {
            format!("{prefix}/{}/{node}", self.top.name())
        };
        let mut scope = Scope::inside(outer, node, key.into());
        scope.shares =
            config.find("shareBlackboard").and_then(|share| share.to_value().to()).unwrap_or(true);
        let written = written_members(self.expanded.drafts[node as usize].spec);
        let written = |setting: &Setting| written.get(&setting.span.start()).copied();
        let args =
            members("args").iter().map(|(arg, value)| Arg::new(name(arg), value, written(value)));
        let (args, mut remaps) = (Vec::from_iter(args), Vec::new());
        scope.args = args.iter().map(|arg| arg.name.clone()).collect();
        for (inside, outside) in members("remap") {
            if scope.args.contains(&name(inside)) {
                let error = Diagnostic::error(
                    "remap-and-arg",
                    format!("{} is in both `remap` and `args`", quote(inside)),
                );
                self.report(node, outside.span, error.with_help("remove it from one of them"));
            }
            let (inner, outer) =
                (name(inside), name(outside.to_value().as_str().unwrap_or_default()));
            scope.remap.insert(inner.clone(), outer.clone());
            let inner_span = written(outside).map_or(outside.span, |member| member.key_span);
            remaps.push(Remap { inner, inner_span, outer, outer_span: outside.span });
        }

        let (scope, id) = (self.table.add_scope(scope), config.find("treeAssetId")?);
        let is_bound = matches!(id.kind, SettingKind::Bound(_));
        self.subtrees
            .insert(node, SubTreeCall { scope, is_bound, tree: None, args, remaps, config_hash });
        if is_bound {
            self.expansion.dynamic_subtrees += 1;
            self.finder.load_candidates();
            self.table.resolve_all_globals();
            return None;
        }
        self.expanded.nodes[node as usize].target = id.to_value().to();
        if self.expansion.misses == MAX_MISSES {
            return None;
        }
        let found =
            self.find_tree(node, id.to_value().to()?).and_then(|found| self.refuse_cycle(found));
        match found {
            Ok(document) => {
                if let Some(warning) = self.finder.warning_of(document) {
                    self.report(node, id.span, warning);
                }
                self.subtrees.get_mut(&node)?.tree = Some(document);
                return Some((document, scope));
            }
            // The tree's file exists but cannot be read, so point at that file.
            Err(error) if error.place().is_some() => {
                self.problems.push(self.expanded.included_by(Some(node), error));
            }
            Err(error) => self.report(node, id.span, error),
        }
        None
    }

    fn find_tree(&mut self, node: u32, id: Text) -> Result<&'c DocumentRef, Diagnostic> {
        let from = self.expanded.drafts[node as usize].document;
        let found = self.expansion.found.entry((from.file.key.clone(), id.clone()));
        found
            .or_insert_with(|| {
                let found = self.finder.find(&id, from);
                self.expansion.misses += usize::from(found.is_err());
                found.map(|found| &*self.documents.alloc(found))
            })
            .clone()
    }

    fn refuse_cycle(&self, found: &'c DocumentRef) -> Result<&'c DocumentRef, Diagnostic> {
        let open = self.site.above.iter().chain(self.expansion.open.iter().copied());
        let cycle: Vec<_> = open
            .skip_while(|open| !open.is_same(found))
            .chain([found])
            .map(|one| quote(one.name()))
            .collect();
        if cycle.len() == 1 {
            return Ok(found);
        }
        let message = format!(
            "the tree includes itself: {}",
            crate::format::document::path(cycle.into_iter())
        );
        Err(Diagnostic::error("subtree-cycle", message)
            .with_help("to repeat something, use a Repeater"))
    }

    pub(super) fn build_subtree(&mut self, node: u32) -> Option<Built> {
        if self.subtrees.get(&node)?.is_bound {
            return self.prepare_dynamic_subtree(node);
        }
        let (args, info) = (self.load_args(node), &self.expanded.nodes[node as usize]);
        let is_computed =
            args.iter().any(|(_, argument)| matches!(argument, Argument::Expression(_)));
        // In a test nothing can write an arg, so a literal's initial value is enough.
        if args.is_empty() || info.end == node + 1 || (info.test.is_some() && !is_computed) {
            return Some(Built::of(Code::routing(Flow::Pass)));
        }
        // Marked pure, so that an enclosing observer watches the variables that its expressions
        // read.
        let behavior =
            info.test.map(|_| Arc::new(NodeMeta { pure: true, ..NodeMeta::clone(&info.meta) }));
        Some(Built { behavior, ..Built::of(Code::subtree_args(args)) })
    }
}
