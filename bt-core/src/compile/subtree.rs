//! A SubTree's scope and tree, and the variables that each tree declares.

use super::{Compiler, DocumentRef};
use crate::base::diagnostic::Span;
use crate::base::json::{Json, Reader};
use crate::base::names::{normalize, quote};
use crate::format::document::Declaration;
use crate::node::SettingKind;
use crate::vm::variables::{Scope, ScopeId, VariableTable, admit};
use crate::{Diagnostic, Setting, Text, Value, ValueType};

/// Each miss searches the whole folder, and a refusal shows far fewer errors than this.
const MAX_MISSES: usize = 1000;

pub(super) struct SubTreeCall {
    pub scope: ScopeId,
    pub is_bound: bool,
    args: Vec<(Text, Setting)>,
}

impl<'c> Compiler<'c> {
    /// Opens a SubTree node's scope. Gives its tree, if that is fixed and can be used.
    #[inline(never)]
    pub(super) fn open_subtree(&mut self, node: u32) -> Option<(&'c DocumentRef, ScopeId)> {
        let meta = self.expanded.nodes[node as usize].meta.clone();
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
        let args: Vec<_> =
            members("args").iter().map(|(arg, literal)| (name(arg), literal.clone())).collect();
        scope.args = args.iter().map(|(arg, _)| arg.clone()).collect();
        for (inside, outside) in members("remap") {
            if scope.args.contains(&name(inside)) {
                let error = Diagnostic::error(
                    "remap-and-arg",
                    format!("{} is in both `remap` and `args`", quote(inside)),
                );
                self.report(node, outside.span, error.with_help("keep the one that you mean"));
            }
            scope.remap.insert(name(inside), name(outside.to_value().as_str().unwrap_or_default()));
        }

        let (scope, id) = (self.table.add_scope(scope), config.find("treeAssetId")?);
        let is_bound = matches!(id.kind, SettingKind::Bound(_));
        self.subtrees.insert(node, SubTreeCall { scope, is_bound, args });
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
            Ok(document) => return Some((document, scope)),
            // The tree's file is there and cannot be read, so that file is where to look.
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
            .with_help("to do something again, use a Repeater"))
    }

    /// Gives a document's variables their slots, types and initial values.
    #[inline(never)]
    pub(super) fn declare(
        &mut self,
        document: &DocumentRef,
        scope: ScopeId,
        included_by: Option<u32>,
    ) {
        let include = |problem| self.expanded.included_by(included_by, problem);
        let mut reader =
            Reader::new(document.source(), &self.environment.limits, &mut self.problems);
        for declaration in &document.get().blackboard {
            if let Err(error) = declare_one(&mut self.table, scope, declaration) {
                reader.decorated(&include).report(declaration.span, error);
            }
        }
    }

    /// The slots that a SubTree's `args` write, with their literals. They also start with them.
    pub(super) fn load_args(&mut self, node: u32) -> Vec<(u32, Value)> {
        let Some(SubTreeCall { scope, args, is_bound }) = self.subtrees.get(&node) else {
            return Vec::new();
        };
        let load = |(name, literal): &(Text, Setting)| {
            let variable = self.table.resolve(*scope, name);
            let json = Json::from(literal.to_value()).at(literal.span);
            let value = self.expanded.reading(
                node,
                self.environment,
                &mut self.problems,
                |mut reader| {
                    reader.value(&json, &format!("the arg {}", quote(name)), variable.value_type)
                },
            )?;
            self.table.info_mut(variable.slot).initial = Some(value.clone());
            // A tree that is picked later may write it, and an entity may die.
            if *is_bound || value.has_entity(|_| true) {
                self.table.store_in_agents(variable.slot);
            }
            self.uses.push((node, super::Use { variable, writes: true, span: Span::NONE }));
            Some((variable.slot, value))
        };
        args.iter().filter_map(load).collect()
    }
}

fn declare_one(
    table: &mut VariableTable,
    scope: ScopeId,
    declaration: &Declaration,
) -> Result<(), Diagnostic> {
    let Declaration { name, value_type, default, readonly, .. } = declaration;
    table.declare(scope, name, *readonly);
    let variable = table.resolve(scope, name);
    let info = table.info_mut(variable.slot);
    let first = *info.declared_type.get_or_insert(*value_type);
    if first != *value_type && first != ValueType::Any && *value_type != ValueType::Any {
        let (here, there) = (value_type.with_article(), first.with_article());
        let message = format!(
            "{} is {here} here, and is one variable with {}, which is {there}",
            quote(name),
            quote(&info.name)
        );
        let help = "declare both with one type, or keep them apart with the SubTree's `remap` or `shareBlackboard`";
        return Err(Diagnostic::error("conflicting-types", message).with_help(help));
    }
    if info.initial.is_none() && info.global.is_none() {
        let initial = default.clone().map(|initial| admit(name, first, initial)).transpose();
        info.initial =
            initial.map_err(|error| Diagnostic::error("wrong-type", error.to_string()))?;
    }
    Ok(())
}
