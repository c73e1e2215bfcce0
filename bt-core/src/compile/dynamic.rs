//! Compiles the trees of a dynamic subtree, each the first time that node selects it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Built, Compiler, DocumentRef, Environment, Finder, Loaded, Site, compile_at};
use crate::base::names::quote;
use crate::vm::Code;
use crate::vm::variables::VariableTable;
use crate::{Diagnostic, Text, Tree};

/// The table of the tree that is being compiled, which is complete only at the end.
pub(super) type FinalTable = Arc<OnceLock<Arc<VariableTable>>>;

/// The approximate overhead of a dynamic subtree's tree, measured in nodes.
const NODES_PER_DYNAMIC_SUBTREE: usize = 32;

struct DynamicCompiler {
    environment: Environment,
    from: DocumentRef,
    site: Site,
    /// Nested dynamic subtrees multiply as fixed ones do, so each gets a share of the node limit.
    /// Counting the trees actually compiled would make one agent's faults depend on other agents.
    is_nested: bool,
    table: FinalTable,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    revision: u64,
    additions: u64,
    by_name: HashMap<Text, Result<Tree, String>>,
    by_document: HashMap<Text, Result<Tree, String>>,
}

impl Finder for &dyn Loaded {
    fn find(&mut self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        Loaded::find(*self, id, from)
    }
}

impl DynamicCompiler {
    fn tree_named(&self, name: &str) -> Result<Tree, String> {
        let loaded = &*self.environment.loaded;
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.revision != loaded.revision() {
            *cache = Cache { revision: loaded.revision(), ..Cache::default() };
        }
        // A new file may change what a name refers to, or supply a missing subtree. Compiled trees
        // are kept, since replacing them would reset agents' cooldowns.
        let additions = loaded.additions();
        if cache.additions != additions {
            cache.additions = additions;
            cache.by_name.clear();
            cache.by_document.retain(|_, tree| tree.is_ok());
        }
        if let Some(tree) = cache.by_name.get(name) {
            return tree.clone();
        }
        let document = loaded.find(name, &self.from).map_err(|error| match error.place() {
            Some(place) => {
                format!("the tree {} cannot be read: {} at {place}", quote(name), error.message())
            }
            None => error.message().to_owned(),
        })?;
        let tree = cache
            .by_document
            .entry(document.key())
            .or_insert_with(|| self.compile(&document))
            .clone();
        cache.by_name.insert(name.into(), tree.clone());
        tree
    }

    fn compile(&self, document: &DocumentRef) -> Result<Tree, String> {
        let name = quote(document.name());
        if self.site.above.iter().any(|above| above.is_same(document)) {
            return Err(format!("the tree {name} is already running above this node"));
        }
        let table = VariableTable::inside(self.table.get().ok_or("the tree is not loaded")?);
        let tree = compile_at(
            document,
            &self.environment,
            &mut &*self.environment.loaded,
            table,
            &self.site,
        )
        .map_err(|problems| {
            let first = problems.iter().find(|problem| problem.is_error());
            let place = first
                .and_then(Diagnostic::place)
                .map(|place| format!(" at {place}"))
                .unwrap_or_default();
            format!(
                "the tree {name} cannot run here because of an error{place}: {}",
                first.map_or("", Diagnostic::message)
            )
        })?;
        if self.is_nested && Some(tree.nodes().len() + NODES_PER_DYNAMIC_SUBTREE) > self.site.share
        {
            return Err(format!(
                "the tree {name} is larger than this node's share of the node limit: nest \
                 fewer dynamic subtrees, or raise `Limits::nodes`"
            ));
        }
        Ok(tree)
    }
}

impl Compiler<'_> {
    pub(super) fn prepare_dynamic_subtree(&mut self, node: u32) -> Option<Built> {
        let info = &self.expanded.nodes[node as usize];
        let (meta, depth) = (info.meta.clone(), info.depth + 1);
        // Checked again, now that every variable has its type.
        let config = self.check_config(node, &meta, true)?;
        let name = self.loading(node, &config, false, |loader| loader.field("treeAssetId"))?;
        let args = self.load_args(node);

        let lineage = self
            .expanded
            .lineage(node)
            .map(|above| self.expanded.drafts[above as usize].document.clone());
        let mut above: Vec<_> = self.site.above.iter().cloned().chain(lineage).collect();
        above.dedup_by(|a, b| a.is_same(b));
        let path = self.site.path.iter().cloned().chain([self.expanded.path(node)]);
        let used = self.expanded.nodes.len() + NODES_PER_DYNAMIC_SUBTREE;
        let left =
            self.site.share.map_or(self.environment.limits.nodes, |own| own.saturating_sub(used));
        let compiler = DynamicCompiler {
            is_nested: !self.is_top(),
            environment: self.environment.clone(),
            from: self.expanded.drafts[node as usize].document.clone(),
            site: Site {
                scope: self.subtrees.get(&node)?.scope,
                args: self.subtrees.get(&node)?.args.clone(),
                depth,
                above,
                path: Some(crate::format::document::path(path)),
                share: Some(left / self.expansion.dynamic_subtrees),
            },
            table: self.final_table.clone(),
            cache: Mutex::default(),
        };
        Some(Built::of(Code::dynamic_subtree(
            name,
            args,
            Box::new(move |name| compiler.tree_named(name)),
        )))
    }
}
