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

/// A game's tags, queries and callbacks. [`Kit::install`] adds them to a library, together with the
/// kit's nodes.
///
/// Each callback receives the calling node's context, through which it can access the game's
/// components and resources.
///
/// # Examples
/// ```
/// let (mut kit, mut library) = (bt_ai::Kit::new(), bt_nodes::library());
/// kit.tags_mut().declare("Status.Dead")?;
/// kit.install(&mut library)?;
///
/// let tree = r#"{ "root": { "type": "HasTag", "config": { "tags": ["Status.Dead"] } } }"#;
/// assert!(library.load_str(tree).is_ok());
/// assert!(library.load_str(&tree.replace("Dead", "Daed")).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// Returns the callbacks of the kit that a tree is being loaded with.
    pub fn of(loader: &Loader) -> Callbacks {
        loader.resource::<Kit>().map(|kit| kit.callbacks.clone()).unwrap_or_default()
    }

    pub fn is_clear(&self, ctx: &Context, from: Vec3, to: Vec3) -> bool {
        self.line_of_sight.as_ref().is_none_or(|is_clear| is_clear(ctx, from, to))
    }
}

impl Kit {
    /// Creates a kit with no tags or queries, in which nothing blocks line of sight.
    pub fn new() -> Kit {
        Kit::default()
    }

    /// Returns the tags that trees can use.
    pub fn tags(&self) -> &TagRegistry {
        &self.tags
    }

    /// Returns the tag registry mutably, to declare tags.
    pub fn tags_mut(&mut self) -> &mut TagRegistry {
        &mut self.tags
    }

    /// Sets the line-of-sight test, which returns whether one point is visible from another. Both
    /// points are at foot level.
    pub fn set_line_of_sight(
        &mut self,
        is_clear: impl Fn(&Context, Vec3, Vec3) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.callbacks.line_of_sight = Some(Arc::new(is_clear));
        self
    }

    /// Adds a named context: a function that returns places for a query to generate items around or
    /// measure from. Add it before loading the queries that use it.
    pub fn add_context(
        &mut self,
        name: &str,
        places: impl Fn(&Context) -> Vec<Place> + Send + Sync + 'static,
    ) -> &mut Self {
        self.loader.declare_context(name);
        self.callbacks.contexts.insert(name.into(), Arc::new(places));
        self
    }

    /// Adds a named Custom test. `measure` returns an item's value, or `None` to drop the item. Add
    /// it before loading the queries that use it.
    pub fn add_test(
        &mut self,
        name: &str,
        measure: impl Fn(&Context, &Item) -> Option<f64> + Send + Sync + 'static,
    ) -> &mut Self {
        self.loader.declare_test(name);
        self.callbacks.tests.insert(name.into(), Arc::new(measure));
        self
    }

    /// Sets a callback that receives the result of every query that a RunQuery node runs, for
    /// example to draw it.
    pub fn set_query_tracer(
        &mut self,
        tracer: impl Fn(&Context, &QueryRun) + Send + Sync + 'static,
    ) -> &mut Self {
        self.callbacks.tracer = Some(Arc::new(tracer));
        self
    }

    /// Loads a query file, so that RunQuery nodes can refer to it by name.
    ///
    /// # Errors
    /// Returns every problem in the file, or `duplicate-query` if a query of that name is already
    /// loaded.
    pub fn load_query_file(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        self.add(&path.as_ref().display().to_string(), self.loader.load_file(&path)?)
    }

    /// Loads every `*.query.json` file in a folder of `files` and its subfolders.
    ///
    /// # Errors
    /// Returns the problems of all the files. The queries without errors are still loaded.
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

    /// Loads a query from JSON text. `file_name` is used in diagnostics, and provides the query's
    /// default name.
    ///
    /// # Errors
    /// Fails like [`Kit::load_query_file`].
    ///
    /// # Examples
    /// ```
    /// let text = r#"{ "generator": { "type": "Ring", "radius": 3 } }"#;
    /// let mut kit = bt_ai::Kit::new();
    /// assert!(kit.load_query_str("circle.query.json", text).is_ok());
    ///
    /// let problems = kit.load_query_str("circle.query.json", text).unwrap_err();
    /// assert_eq!(problems.iter().next().unwrap().code(), "duplicate-query");
    /// ```
    pub fn load_query_str(&mut self, file_name: &str, text: &str) -> Result<(), Diagnostics> {
        self.add(file_name, self.loader.load_str(file_name, text)?)
    }

    fn add(&mut self, file_name: &str, query: Query) -> Result<(), Diagnostics> {
        if self.queries.contains_key(query.name()) {
            let message = format!("a query named {} is already loaded", quote(query.name()));
            let error = Diagnostic::error("duplicate-query", message);
            return Err(error
                .with_help("change the `name` of one of them")
                .in_file(file_name)
                .into());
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
