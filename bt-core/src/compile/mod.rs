//! Checks a document and compiles it to a [`Tree`].
//!
//! The passes, in order: `expand` flattens the nodes with their subtrees and declarations, `build`
//! loads each node's config, `aborts` places the observers, `lints`, `typos` and `mentions` find
//! likely mistakes, and `finish` passes the checked nodes to the VM.

mod aborts;
mod arguments;
mod bindings;
mod build;
mod config;
mod declare;
mod dynamic;
mod expand;
mod expr;
mod fingerprint;
mod finish;
mod lints;
mod mentions;
mod named;
mod options;
mod sources;
mod subtree;
mod typos;

use std::collections::HashMap;
use std::sync::Arc;

pub use expr::rename_in_expression;
pub(crate) use sources::{DocumentRef, Environment, File, Finder, Loaded};
use typed_arena::Arena;

use crate::base::data::StateHasher;
use crate::base::diagnostic::{Place, Span};
use crate::base::json::Reader;
use crate::format::meta::NodeMeta;
use crate::node::Promises;
use crate::vm::Code;
use crate::vm::tree::NodeInfo;
use crate::vm::variables::{Mask, ScopeId, TOP_SCOPE, VarRef, VariableTable};
use crate::{Diagnostic, Diagnostics, NodeDefinition, NodeSpec, Tree};

/// Compiles a tree, or returns all its problems.
pub(crate) fn compile(
    document: &DocumentRef,
    environment: &Environment,
    finder: &mut dyn Finder,
) -> Result<Tree, Diagnostics> {
    let table = VariableTable::new(environment.globals.clone());
    compile_at(document, environment, finder, table, &Site::default())
}

/// Where a tree runs: at the top level, or inside a dynamic subtree.
#[derive(Clone, Default)]
struct Site {
    scope: ScopeId,
    depth: u32,
    /// The documents that are running above it.
    above: Vec<DocumentRef>,
    path: Option<String>,
    /// The SubTree node's `args`.
    args: Vec<arguments::Arg>,
    /// Its share of the node limit, for itself and its own dynamic subtrees. `None` at the top
    /// level.
    share: Option<usize>,
}

fn compile_at(
    document: &DocumentRef,
    environment: &Environment,
    finder: &mut dyn Finder,
    table: VariableTable,
    site: &Site,
) -> Result<Tree, Diagnostics> {
    let documents = Arena::new();
    let mut compiler = Compiler {
        environment,
        finder,
        site,
        documents: &documents,
        top: document,
        expanded: Expanded::default(),
        built: Vec::new(),
        table,
        uses: Vec::new(),
        notes: Default::default(),
        node_hash: Default::default(),
        problems: Diagnostics::new(),
        definitions: HashMap::new(),
        subtrees: HashMap::new(),
        expansion: Default::default(),
        final_table: Default::default(),
    };
    for conflict in environment.registry.conflicts() {
        let error = Diagnostic::error("duplicate-node-type", conflict.to_string());
        compiler.problems.push(error.with_help("change the `name` of one of them"));
    }
    if compiler.expand().is_ok() {
        compiler.hash_nodes();
        compiler.mark_tests();
        compiler.load_args_of_pick();
        compiler.build();
        compiler.check_options_of_fields();
        compiler.place_observers();
        compiler.lint();
    }
    compiler.problems.sort();
    if compiler.problems.has_errors() { Err(compiler.problems) } else { compiler.finish() }
}

struct Compiler<'c> {
    environment: &'c Environment,
    finder: &'c mut dyn Finder,
    site: &'c Site,
    /// Keeps the subtrees' documents while their nodes are borrowed.
    documents: &'c Arena<DocumentRef>,
    top: &'c DocumentRef,
    expanded: Expanded<'c>,
    /// By node, once `build` has run.
    built: Vec<Built>,
    table: VariableTable,
    /// Each mention of a variable, with its node.
    uses: Vec<(u32, Use)>,
    notes: typos::Notes,
    /// The first part of the fingerprint.
    node_hash: StateHasher,
    problems: Diagnostics,
    definitions: HashMap<&'c str, Option<NodeDefinition>>,
    subtrees: HashMap<u32, subtree::SubTreeCall<'c>>,
    expansion: expand::Expansion<'c>,
    final_table: dynamic::FinalTable,
}

/// The nodes, parents before children, and what each came from.
#[derive(Default)]
struct Expanded<'c> {
    nodes: Vec<NodeInfo>,
    drafts: Vec<Draft<'c>>,
}

struct Draft<'c> {
    spec: &'c NodeSpec,
    document: &'c DocumentRef,
    /// `None` for an unknown type.
    definition: Option<NodeDefinition>,
}

#[derive(Default)]
struct Built {
    code: Option<Code>,
    /// The metadata that describes its behavior: that of its own type, or of the type that it
    /// names.
    behavior: Option<Arc<NodeMeta>>,
    reads: Mask,
    promises: Promises,
    /// If it is an observer that aborts `self` in a Sequence, or `lower-priority`: what it reads.
    guards: Option<Mask>,
    watches: Option<Mask>,
}

impl Built {
    fn of(code: Code) -> Built {
        Built { code: Some(code), ..Built::default() }
    }
}

struct Use {
    variable: VarRef,
    writes: bool,
    span: Span,
}

impl Expanded<'_> {
    fn children(&self, node: u32) -> impl Iterator<Item = u32> + Clone {
        NodeInfo::children_of(&self.nodes, node)
    }

    /// Returns the node and its ancestors, innermost first.
    fn lineage(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |node| self.nodes[*node as usize].parent)
    }

    fn path(&self, node: u32) -> String {
        let labels: Vec<_> =
            self.lineage(node).map(|node| self.drafts[node as usize].spec.label()).collect();
        crate::format::document::path(labels.into_iter().rev())
    }

    /// Adds the locations of the SubTree nodes from `node` upwards to a diagnostic.
    fn included_by(&self, node: Option<u32>, problem: Diagnostic) -> Diagnostic {
        let nodes = node.into_iter().flat_map(|node| self.lineage(node));
        let subtrees = nodes.filter(|node| {
            self.nodes[*node as usize].meta.flow == Some(crate::format::meta::Flow::SubTree)
        });
        let drafts = subtrees.map(|node| &self.drafts[node as usize]);
        let places = drafts
            .filter(|draft| draft.spec.spans.type_name != Span::NONE)
            .map(|draft| Place::new(draft.document.source(), draft.spec.spans.type_name));
        problem.included_through(places.collect())
    }

    /// Calls `work` with a reader whose diagnostics include the node's path and the including
    /// files.
    fn reading<R>(
        &self,
        node: u32,
        environment: &Environment,
        problems: &mut Diagnostics,
        work: impl FnOnce(Reader) -> R,
    ) -> R {
        let describe = |problem: Diagnostic| {
            self.included_by(self.nodes[node as usize].parent, problem.in_node(self.path(node)))
        };
        let mut reader = Reader::new(
            self.drafts[node as usize].document.source(),
            &environment.limits,
            problems,
        );
        work(reader.decorated(&describe))
    }
}

impl Compiler<'_> {
    /// Reports a problem of a node. With [`Span::NONE`] it points at the node's type.
    fn report(&mut self, node: u32, span: Span, problem: Diagnostic) {
        let spans = self.expanded.drafts[node as usize].spec.spans;
        let span = span.or(spans.type_name).or(spans.node);
        self.expanded.reading(node, self.environment, &mut self.problems, |mut reader| {
            reader.report(span, problem)
        });
    }

    fn node_count(&self) -> u32 {
        self.expanded.nodes.len() as u32
    }

    fn is_top(&self) -> bool {
        self.site.scope == TOP_SCOPE
    }
}
