//! What the nodes need from the game at load.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bt_core::names::{self, quote};
use bt_core::project::Files;
use bt_core::{Context, Diagnostic, Diagnostics, Limits, Loader, Text, Vec3};

use crate::query::{Item, Query, QueryLoader, QueryRun};
use crate::{Place, TagRegistry};

type LineOfSight = dyn Fn(&Context, Vec3, Vec3) -> bool + Send + Sync;
type GameContext = dyn Fn(&Context) -> Vec<Place> + Send + Sync;
type GameTest = dyn Fn(&Context, &Item) -> Option<f64> + Send + Sync;
type QueryTracer = dyn Fn(&Context, &QueryRun) + Send + Sync;

/// A game's tags, queries and callbacks. [`Kit::install`] gives them to a library, with the nodes.
///
/// Each callback gets the asking node's context, and through it the game's components and resources.
#[derive(Clone, Default)]
pub struct Kit {
    tags: TagRegistry,
    loader: QueryLoader,
    queries: BTreeMap<Text, Arc<Query>>,
    callbacks: Callbacks,
}

#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    line_of_sight: Option<Arc<LineOfSight>>,
    pub contexts: BTreeMap<Text, Arc<GameContext>>,
    pub tests: BTreeMap<Text, Arc<GameTest>>,
    pub tracer: Option<Arc<QueryTracer>>,
}

impl Callbacks {
    /// Those of the kit that a tree is being loaded with.
    pub fn of(loader: &Loader) -> Callbacks {
        loader.resource::<Kit>().map(|kit| kit.callbacks.clone()).unwrap_or_default()
    }

    pub fn is_clear(&self, ctx: &Context, from: Vec3, to: Vec3) -> bool {
        self.line_of_sight.as_ref().is_none_or(|is_clear| is_clear(ctx, from, to))
    }
}

impl Kit {
    /// A kit without tags or queries, in which nothing blocks the view.
    pub fn new() -> Kit {
        Kit::default()
    }

    /// The tags that trees may name.
    pub fn tags(&self) -> &TagRegistry {
        &self.tags
    }

    /// The tags that trees may name, to declare more.
    pub fn tags_mut(&mut self) -> &mut TagRegistry {
        &mut self.tags
    }

    /// Sets the test of whether one point can be seen from another. Both are at the feet.
    pub fn set_line_of_sight(
        &mut self,
        is_clear: impl Fn(&Context, Vec3, Vec3) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.callbacks.line_of_sight = Some(Arc::new(is_clear));
        self
    }

    /// Adds a context for the queries that are loaded after it.
    pub fn add_context(
        &mut self,
        name: &str,
        places: impl Fn(&Context) -> Vec<Place> + Send + Sync + 'static,
    ) -> &mut Self {
        self.loader.declare_context(name);
        self.callbacks.contexts.insert(name.into(), Arc::new(places));
        self
    }

    /// Adds a Custom test for the queries that are loaded after it. `None` drops the item.
    pub fn add_test(
        &mut self,
        name: &str,
        measure: impl Fn(&Context, &Item) -> Option<f64> + Send + Sync + 'static,
    ) -> &mut Self {
        self.loader.declare_test(name);
        self.callbacks.tests.insert(name.into(), Arc::new(measure));
        self
    }

    /// Shows `tracer` every run that a RunQuery node makes, to draw it for instance.
    pub fn set_query_tracer(
        &mut self,
        tracer: impl Fn(&Context, &QueryRun) + Send + Sync + 'static,
    ) -> &mut Self {
        self.callbacks.tracer = Some(Arc::new(tracer));
        self
    }

    /// Loads a query file for RunQuery nodes to name.
    ///
    /// # Errors
    /// Every problem in the file, or `duplicate-query` if its name is taken.
    pub fn load_query_file(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        self.add(&path.as_ref().display().to_string(), self.loader.load_file(&path)?)
    }

    /// Loads every `*.query.json` in a folder of `files` and the folders in it, such as a project's.
    ///
    /// # Errors
    /// The problems of all the files. The queries without any are loaded.
    pub fn load_query_folder(
        &mut self,
        folder: impl AsRef<Path>,
        files: &Files,
    ) -> Result<(), Diagnostics> {
        let mut problems = Diagnostics::new();
        for path in files.list(folder.as_ref(), &mut problems) {
            if path.to_string_lossy().to_lowercase().ends_with(".query.json") {
                let source = files.read(&path, &Limits::default()).map_err(Diagnostics::from);
                let loaded =
                    source.and_then(|source| self.load_query_str(source.name(), source.text()));
                loaded.unwrap_or_else(|found| problems.merge(&found));
            }
        }
        if problems.has_errors() { Err(problems) } else { Ok(()) }
    }

    /// Loads a query file's text. Messages call the file `file_name`.
    ///
    /// # Errors
    /// As for [`Kit::load_query_file`].
    pub fn load_query_str(&mut self, file_name: &str, text: &str) -> Result<(), Diagnostics> {
        self.add(file_name, self.loader.load_str(file_name, text)?)
    }

    fn add(&mut self, file_name: &str, query: Query) -> Result<(), Diagnostics> {
        if self.queries.contains_key(query.name()) {
            let message = format!("a query named {} is loaded already", quote(query.name()));
            let error = Diagnostic::error("duplicate-query", message);
            return Err(error.with_help("give this one another `name`").in_file(file_name).into());
        }
        self.queries.insert(query.name().into(), Arc::new(query));
        Ok(())
    }

    pub(crate) fn query(&self, name: &str) -> Result<Arc<Query>, Diagnostic> {
        let known = self.queries.keys().map(|name| &**name);
        let found = names::find(name, known.clone().map(|name| (name, name)));
        found.map(|name| self.queries[name].clone()).ok_or_else(|| {
            Diagnostic::error("unknown-query", format!("there is no query {}", quote(name)))
                .with_help("load it with `Kit::load_query_file`, or in Bevy with `AiKitPlugin::with_query`")
                .with_optional_help(names::suggest(name, known))
        })
    }
}

impl fmt::Debug for Kit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Kit");
        fields
            .field("tags", &self.tags)
            .field("queries", &self.queries.keys())
            .finish_non_exhaustive()
    }
}
