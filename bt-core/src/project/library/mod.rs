//! Loads trees, and finds their subtrees.

mod catalog;
mod folder;
mod index;
mod lookup;
mod reload;
mod scans;
mod search;
#[cfg(feature = "watch")]
mod watch;

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use catalog::{Catalog, InMemory};
use folder::Folder;
use lookup::Resolver;
pub use lookup::TreeLocation;
use reload::{Issued, Noting};
pub(super) use scans::Scans;
use search::Search;
#[cfg(feature = "watch")]
pub use watch::Watcher;

use super::files::parent;
use super::{Files, Project};
use crate::base::diagnostic::Source;
use crate::base::names::{self, quote};
use crate::compile::{DocumentRef, Environment, File, compile};
use crate::format::document::TreeFile;
use crate::node::Resources;
use crate::{Diagnostic, Diagnostics, Globals, Limits, Registry, Text, Tree};

/// Loads, checks and compiles trees.
///
/// `bt_nodes::library()` returns a library with the built-in nodes and the game's own.
///
/// A load reports every problem that it finds, and a failed load leaves the library unchanged. The
/// warnings of a successful load are in [`Tree::warnings`]. Settings apply only to later loads.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
///
/// let mut library = Library::new(bt_nodes::registry());
/// let tree = library.load_str(r#"{ "root": { "type": "Wait", "config": { "duration": 1 } } }"#)?;
///
/// let mut agent = Agent::new(&tree);
/// assert_eq!(agent.tick(0.1, &mut ()), Status::Running);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Library {
    registry: Arc<Registry>,
    limits: Limits,
    globals: Globals,
    resources: Resources,
    files: Files,
    folder: Option<PathBuf>,
    resolver: Option<Resolver>,
    catalog: Arc<Catalog>,
    /// By the key of each one's document.
    trees: BTreeMap<Text, Tree>,
    /// Every tree that may still be in use, for a reload.
    issued: Vec<Issued>,
    /// The catalog's revision at the last reload.
    reloaded_revision: u64,
}

impl Library {
    /// Creates a library whose trees can use the nodes in `registry`.
    pub fn new(registry: Registry) -> Self {
        Library {
            registry: Arc::new(registry),
            limits: Limits::default(),
            globals: Globals::default(),
            resources: Resources::default(),
            files: Files::default(),
            folder: None,
            resolver: None,
            catalog: Arc::default(),
            trees: BTreeMap::new(),
            issued: Vec::new(),
            reloaded_revision: 0,
        }
    }

    /// Returns the registry of node types.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Returns the registry of node types mutably, to add nodes.
    pub fn registry_mut(&mut self) -> &mut Registry {
        Arc::make_mut(&mut self.registry)
    }

    /// Returns the size limits for files and trees.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Returns the size limits mutably.
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    /// Returns the globals: the variables that the agents of this library's trees share, unless an
    /// agent is given another set.
    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    /// Sets the globals, which are the variables that agents share.
    pub fn set_globals(&mut self, globals: Globals) -> &mut Self {
        self.globals = globals;
        self
    }

    /// Returns the folder set by [`Library::set_folder`] or [`Library::open_project`].
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Sets the folder in which subtrees are looked up.
    ///
    /// By default, that is the folder of the [`Project`] that contains the loaded file, or else the
    /// file's own folder.
    pub fn set_folder(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.folder = Some(folder.into());
        self
    }

    /// Returns the file source.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Sets the file source, such as a game's archive. The default is the disk.
    pub fn set_files(&mut self, files: Files) -> &mut Self {
        self.files = files;
        self
    }

    /// Finds the [`Project`] that contains `path`, and sets the library's folder and globals from
    /// it, as the `bt` command does.
    ///
    /// The project's manifests are not read, since a game has the real nodes.
    ///
    /// # Errors
    /// Returns `no-project` if there is no `bt.project.json` in or above `path`, or the errors in
    /// the project file or its globals file.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    /// use bt_core::project::{Files, MemoryFiles};
    ///
    /// let files = MemoryFiles::new()
    ///     .with("ai/bt.project.json", r#"{ "version": 1 }"#)
    ///     .with("ai/guards/idle.bt.json", r#"{ "root": { "type": "Idle" } }"#);
    /// let mut library = Library::new(bt_nodes::registry());
    /// library.set_files(Files::new(files));
    ///
    /// let project = library.open_project("ai/guards")?;
    /// assert_eq!(library.load_all(project.folder())?.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_project(&mut self, path: impl AsRef<Path>) -> Result<Project, Diagnostics> {
        let path = path.as_ref();
        let project = Project::find(path, &self.files)?.ok_or_else(|| Project::missing(path))?;
        if let Some(globals) = project.globals() {
            self.globals = Globals::from_source(&self.files.read(globals, &self.limits)?)?;
        }
        self.folder = Some(project.folder().into());
        Ok(project)
    }

    /// Sets a function that translates the game's own subtree ids, such as esengine asset GUIDs.
    ///
    /// `resolve` returns a tree's name or its path relative to the library's folder, or `None` to
    /// use the id unchanged.
    pub fn set_resolver(
        &mut self,
        resolve: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> &mut Self {
        self.resolver = Some(Arc::new(resolve));
        self
    }

    /// Stores a value that nodes can read at load time with
    /// [`Loader::resource`](crate::Loader::resource), for example to validate their config.
    pub fn insert_resource<T: Any + Send + Sync>(&mut self, resource: T) -> &mut Self {
        self.resources.insert(resource);
        self
    }

    /// Loads a tree from a file in any supported format. If the file has several trees, loads the
    /// selected one, or else the first.
    ///
    /// # Errors
    /// Returns all the problems found if the file cannot be read, or if the tree or one of its
    /// subtrees has an error.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    /// use bt_core::project::{Files, MemoryFiles};
    ///
    /// let text = r#"{ "name": "guard", "root": { "type": "Idle" } }"#;
    /// let mut library = Library::new(bt_nodes::registry());
    /// library.set_files(Files::new(MemoryFiles::new().with("guard.bt.json", text)));
    ///
    /// assert_eq!(library.load_file("guard.bt.json")?.name(), "guard");
    /// assert!(library.load_file("missing.bt.json").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Tree, Diagnostics> {
        self.load_from(path.as_ref(), None)
    }

    /// Loads the tree called `name` from a file that has several.
    ///
    /// # Errors
    /// Fails like [`Library::load_file`], or with `unknown-tree` if the file has no tree of that
    /// name.
    pub fn load_named(&mut self, path: impl AsRef<Path>, name: &str) -> Result<Tree, Diagnostics> {
        self.load_from(path.as_ref(), Some(name))
    }

    /// Loads every tree in a file, or in a folder and its subfolders. A project's folder excludes
    /// any projects nested in it.
    ///
    /// # Errors
    /// If any file has an error, returns the problems of all the files and loads nothing.
    pub fn load_all(&mut self, path: impl AsRef<Path>) -> Result<Vec<Tree>, Diagnostics> {
        let (path, mut problems) = (path.as_ref(), Diagnostics::new());
        if !self.files.is_folder(path) {
            let mut search = self.search_from(path);
            let file = search.read_top(path)?;
            return self.load_read(vec![search], vec![(0, file)], problems, &mut |_, _| {});
        }
        let paths = Folder::new(path, &self.files).candidates(&self.files, &mut problems);
        self.load_listed(&paths, Some(path), problems, &mut |_, _| {})
    }

    /// Loads every tree in `paths`, typically from [`Files::list`], and skips files that are not
    /// trees.
    ///
    /// `progress` receives the number of tree files done so far, and the total.
    ///
    /// # Errors
    /// If any file has an error, returns the problems of all the files and loads nothing.
    pub fn load_files(
        &mut self,
        paths: &[PathBuf],
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Vec<Tree>, Diagnostics> {
        let paths = paths.iter().filter(|path| folder::is_candidate(&self.files, path));
        let paths: Vec<_> = paths.cloned().collect();
        self.load_listed(&paths, None, Diagnostics::new(), &mut progress)
    }

    /// Loads a tree from JSON text.
    ///
    /// # Errors
    /// Returns all the problems found if the tree or one of its subtrees has an error.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    ///
    /// let mut library = Library::new(bt_nodes::registry());
    /// let tree = library.load_str(r#"{ "root": { "type": "Sequence" } }"#)?;
    /// assert_eq!(tree.warnings().iter().next().unwrap().code(), "no-children");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_str(&mut self, text: &str) -> Result<Tree, Diagnostics> {
        self.load(TreeFile::read_to_compile(&Source::new("<text>", text), &self.limits))
    }

    /// Loads a [`Document`](crate::Document) built in code, or a [`TreeFile`]. If the tree has a
    /// `name`, later trees can use it as a subtree.
    ///
    /// # Errors
    /// Returns all the problems found if the tree or one of its subtrees has an error.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    ///
    /// let mut library = Library::new(bt_nodes::registry());
    /// let tree = library.load(Document::new(NodeSpec::new("Succeed")))?;
    /// assert_eq!(Agent::new(&tree).tick(0.1, &mut ()), Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&mut self, file: impl Into<TreeFile>) -> Result<Tree, Diagnostics> {
        let content = file.into();
        let name =
            content.documents.get(content.selected).and_then(|document| document.name.clone());
        let mut search = self.search_in(self.folder.as_deref());
        let file = search
            .add_top(catalog::in_memory(name.as_deref().unwrap_or(catalog::UNNAMED), content));
        self.load_one(file, None, search)
    }

    /// Makes a tree available to SubTree nodes as `name`, replacing any earlier tree of that name.
    /// The tree is not checked until it is used.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    ///
    /// let mut library = Library::new(bt_nodes::registry());
    /// library.add("give up", Document::new(NodeSpec::new("Fail")));
    /// let tree = library.load(Document::new(NodeSpec::new("SubTree").set("treeAssetId", "give up")))?;
    /// assert_eq!(Agent::new(&tree).tick(0.1, &mut ()), Status::Failure);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add(&mut self, name: &str, file: impl Into<TreeFile>) -> &mut Self {
        self.catalog.update([(name.into(), Some(Arc::new(catalog::in_memory(name, file.into()))))]);
        self
    }

    /// Loads a tree from the file that was [added](Library::add) as `name`: the one called `tree`,
    /// or the selected one for `None`.
    ///
    /// # Errors
    /// Returns `unknown-tree` if there is no such file or tree, or else all the problems found if
    /// the tree has an error.
    pub fn load_added(&mut self, name: &str, tree: Option<&str>) -> Result<Tree, Diagnostics> {
        let file = self.catalog.known().added.get(name).cloned().ok_or_else(|| {
            Diagnostic::error("unknown-tree", format!("no tree was added as {}", quote(name)))
        })?;
        let mut search = self.search_in(self.folder.as_deref());
        search.set_top(&file);
        self.load_one(file, tree, search)
    }

    /// Removes the file that was [added](Library::add) as `name`. Trees already compiled from it
    /// keep working.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        self.catalog.update([(name.into(), None)]);
        let keys = Text::from(format!("{name}#"))..Text::from(format!("{name}$"));
        let is_its_tree =
            |key: &Text, _: &mut Tree| key.rsplit_once('#').is_some_and(|(file, _)| file == name);
        self.trees.extract_if(keys, is_its_tree).for_each(drop);
        self
    }

    /// Returns a loaded tree by its [name](Tree::name).
    pub fn tree(&self, name: &str) -> Option<&Tree> {
        self.trees().find(|tree| tree.name() == name)
    }

    /// Returns an iterator over the loaded trees.
    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.trees.values()
    }

    fn load_from(&mut self, path: &Path, name: Option<&str>) -> Result<Tree, Diagnostics> {
        let mut search = self.search_from(path);
        let file = search.read_top(path)?;
        self.load_one(file, name, search)
    }

    /// `listed` is the folder that the paths came from.
    fn load_listed(
        &mut self,
        paths: &[PathBuf],
        listed: Option<&Path>,
        mut problems: Diagnostics,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Vec<Tree>, Diagnostics> {
        let (mut searches, mut files) = (Vec::new(), Vec::new());
        let (mut by_parent, mut by_folder) = (HashMap::new(), HashMap::new());
        for path in paths {
            let search = *by_parent.entry(parent(path)).or_insert_with(|| {
                let folder = self.folder_of(path, listed.unwrap_or(parent(path)));
                *by_folder.entry(folder).or_insert_with_key(|folder| {
                    searches.push(self.search_in(Some(folder)));
                    searches.len() - 1
                })
            });
            match searches[search].read_listed(path) {
                Ok(file) => files.extend(file.map(|file| (search, file))),
                Err(error) => problems.push(error),
            }
        }
        self.load_read(searches, files, problems, progress)
    }

    /// Compiles every tree of each file. Each file comes with the index of its search.
    fn load_read(
        &mut self,
        mut searches: Vec<Search>,
        files: Vec<(usize, Arc<File>)>,
        mut problems: Diagnostics,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Vec<Tree>, Diagnostics> {
        let mut trees = Vec::new();
        for (done, (search, file)) in (1..).zip(&files) {
            problems.merge(&file.content.diagnostics);
            for index in 0..file.content.documents.len() {
                let compiled = self
                    .compile(&DocumentRef { file: file.clone(), index }, &mut searches[*search]);
                let warnings = compiled.as_ref().map(|issued| issued.tree.warnings());
                problems.merge(warnings.unwrap_or_else(|problems| problems));
                trees.extend(compiled);
            }
            progress(done, files.len());
        }
        if problems.has_errors() {
            return Err(problems);
        }
        Ok(self.keep(searches, trees))
    }

    fn load_one(
        &mut self,
        file: Arc<File>,
        name: Option<&str>,
        mut search: Search,
    ) -> Result<Tree, Diagnostics> {
        let issued = self.compile(&select(file, name)?, &mut search)?;
        Ok(self.keep(vec![search], vec![issued]).remove(0))
    }

    /// Returns the folder in which a file's SubTrees are found.
    fn folder_of(&self, file: &Path, otherwise: &Path) -> PathBuf {
        let project = || Project::folder_above(parent(file), &self.files);
        self.folder.clone().or_else(project).unwrap_or_else(|| otherwise.into())
    }

    fn search_from(&self, file: &Path) -> Search {
        self.search_in(Some(&self.folder_of(file, parent(file))))
    }

    fn search_in(&self, folder: Option<&Path>) -> Search {
        let folder = folder.map(|folder| Folder::new(folder, &self.files));
        let files = Some((self.files.clone(), self.limits));
        Search::new(self.catalog.known(), folder, self.resolver.clone(), files)
    }

    fn compile(&self, document: &DocumentRef, search: &mut Search) -> Result<Issued, Diagnostics> {
        let environment = Environment {
            registry: self.registry.clone(),
            limits: self.limits,
            globals: self.globals.clone(),
            resources: self.resources.clone(),
            loaded: Arc::new(InMemory {
                catalog: self.catalog.clone(),
                folder: search.folder.clone(),
                resolver: self.resolver.clone(),
            }),
        };
        let mut finder = Noting { search, uses: Default::default() };
        Ok(Issued::new(compile(document, &environment, &mut finder)?, document, finder))
    }

    fn keep(&mut self, searches: Vec<Search>, issued: Vec<Issued>) -> Vec<Tree> {
        let trees: Vec<_> = issued.iter().map(|issued| issued.tree.clone()).collect();
        // Drop the searches first. While one shares the catalog's files, a commit would copy them.
        let changes: Vec<_> = searches.into_iter().map(Search::into_changes).collect();
        changes.into_iter().for_each(|changes| self.catalog.commit(changes));
        self.trees.extend(trees.iter().map(|tree| (tree.key().clone(), tree.clone())));
        // Pruning only at powers of two keeps the amortized cost of a load low.
        if self.issued.len().is_power_of_two() {
            self.issued.retain_mut(Issued::is_in_use);
        }
        self.issued.extend(issued);
        trees
    }

    /// Returns a library with the same settings, a shared catalog, and no trees.
    fn without_trees(&self) -> Library {
        Library {
            registry: self.registry.clone(),
            limits: self.limits,
            globals: self.globals.clone(),
            resources: self.resources.clone(),
            files: self.files.clone(),
            folder: self.folder.clone(),
            resolver: self.resolver.clone(),
            catalog: self.catalog.clone(),
            trees: BTreeMap::new(),
            issued: Vec::new(),
            reloaded_revision: self.reloaded_revision,
        }
    }
}

/// Returns the tree called `name`, or else the file's selected tree.
fn select(file: Arc<File>, name: Option<&str>) -> Result<DocumentRef, Diagnostics> {
    let TreeFile { documents, selected, diagnostics, .. } = &file.content;
    let index = match name {
        Some(name) => documents.iter().position(|document| document.is_called(name)),
        None => Some(*selected).filter(|selected| *selected < documents.len()),
    };
    if let Some(index) = index {
        return Ok(DocumentRef { file, index });
    }
    let mut problems = diagnostics.clone();
    if !problems.has_errors() {
        let message = format!(
            "the file has no tree{}",
            name.map(|name| format!(" named {}", quote(name))).unwrap_or_default()
        );
        let help = names::suggest(
            name.unwrap_or_default(),
            documents.iter().filter_map(|document| document.name.as_deref()),
        );
        problems.push(
            Diagnostic::error("unknown-tree", message)
                .with_optional_help(help)
                .in_file(file.source.name()),
        );
    }
    Err(problems)
}

/// Loading into a clone does not affect the original or its trees. Both share the same globals.
impl Clone for Library {
    fn clone(&self) -> Self {
        Library {
            catalog: Arc::new(self.catalog.copy()),
            trees: self.trees.clone(),
            issued: self.issued.clone(),
            ..self.without_trees()
        }
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library")
            .field("folder", &self.folder)
            .field("trees", &self.trees.values())
            .finish_non_exhaustive()
    }
}
