//! The flags that control how trees are loaded, with their defaults from the project file.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bt_core::diagnostic::Source;
use bt_core::meta::NodeMeta;
use bt_core::names::quote;
use bt_core::project::{Files, Project};
use bt_core::{Diagnostic, Diagnostics, Globals, Library, NodeDefinition, Tree, export};
use bt_nodes::mock;
use bt_nodes::scenario::Scenario;
use bt_nodes::usage::Journal;

use crate::output::{Failure, Output, shown};

const UNKNOWN_NODE_HELP: &str = "if it is one of the game's nodes, name the game's manifest with --nodes or under `nodes` in bt.project.json. A scenario's mock or --mock-unknown can stand in for it. If this `bt` is the game's own, check that the linker has not dropped the node's crate: `use its_name as _;`";

/// Creates a library with the program's nodes. A command may need several.
pub type NewLibrary<'a> = &'a dyn Fn() -> Library;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// The folder to search for subtrees [default: the project's folder, or else the file's]
    #[arg(long, value_name = "DIR")]
    pub lib: Option<PathBuf>,
    /// The file that declares the globals [default: the project's]
    #[arg(long, value_name = "FILE")]
    pub globals: Option<PathBuf>,
    /// A manifest of the game's nodes, which are checked against it and mocked when run [default: the project's]
    #[arg(long, value_name = "MANIFEST")]
    pub nodes: Vec<PathBuf>,
    /// Mock every unknown node: a leaf succeeds, and a node with children runs as a Sequence
    #[arg(long)]
    pub mock_unknown: bool,
    /// The tree to use, if the file has several [default: its selected or first one]
    #[arg(long = "tree", value_name = "NAME")]
    pub tree_name: Option<String>,
    #[arg(skip)]
    pub cache: Cache,
}

/// Caches the files that libraries share, because a command may create thousands of them.
pub struct Cache {
    files: Files,
    manifests: RefCell<HashMap<PathBuf, Result<Vec<NodeDefinition>, Diagnostics>>>,
    globals: RefCell<HashMap<PathBuf, Result<Globals, Diagnostics>>>,
}

impl Default for Cache {
    fn default() -> Self {
        let (manifests, globals) = Default::default();
        Cache { files: Files::default().unchanging(), manifests, globals }
    }
}

impl Loading {
    pub fn files(&self) -> &Files {
        &self.cache.files
    }

    /// Returns the project that a file or folder belongs to. Fails if it has an unfinished rename.
    pub fn project(&self, path: &Path) -> Result<Option<Project>, Diagnostics> {
        [path].into_iter().chain(self.lib.as_deref()).try_for_each(Journal::check)?;
        Project::find(path, self.files())
    }

    /// Returns the given paths, or the current project's folder if there are none. A project file
    /// is replaced by its folder.
    pub fn paths_or_project(&self, given: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
        let folder_for_file = |path: &PathBuf| match path.parent() {
            Some(folder) if path.ends_with(Project::FILE_NAME) && path.is_file() => {
                or_current(folder).into()
            }
            _ => path.clone(),
        };
        if !given.is_empty() {
            return Ok(given.iter().map(folder_for_file).collect());
        }
        let project = self.project(Path::new(""))?.ok_or_else(|| {
            Failure::Usage("give a PATH, or run this in a project; `bt init` starts one".into())
        })?;
        Ok(vec![or_current(project.folder()).into()])
    }

    /// Returns a library for the trees at `path`, configured by the flags and their project.
    pub fn library(&self, path: &Path, new_library: NewLibrary) -> Result<Library, Diagnostics> {
        self.set_up(new_library(), self.project(path)?.as_ref())
    }

    pub fn set_up(
        &self,
        mut library: Library,
        project: Option<&Project>,
    ) -> Result<Library, Diagnostics> {
        library.set_files(self.files().clone());
        if let Some(folder) = self.lib.as_ref().filter(|folder| !folder.is_dir()) {
            let error = Diagnostic::error("unreadable-file", "the path of --lib is not a folder");
            return Err(error.in_file(folder.display().to_string()).into());
        }
        if let Some(folder) = self.lib.as_deref().or(project.map(Project::folder)) {
            library.set_folder(folder);
        }
        if let Some(project) = project {
            self.check_paths(project)?;
        }
        if let Some(file) = self.globals_file(project) {
            let mut cache = self.cache.globals.borrow_mut();
            let globals = cache.entry(file.into()).or_insert_with(|| Globals::load_file(file));
            library.set_globals(globals.clone()?.fresh());
        }
        let of_project = project.filter(|_| self.nodes.is_empty()).map(Project::nodes);
        for manifest in of_project.unwrap_or(&self.nodes) {
            self.add_manifest(manifest, &mut library)?;
        }
        library.registry_mut().set_unknown_node_help(UNKNOWN_NODE_HELP);
        if self.mock_unknown {
            library.registry_mut().set_stand_in(mock::stand_in);
        }
        Ok(library)
    }

    /// Reports a missing file as an error in the project file that names it.
    fn check_paths(&self, project: &Project) -> Result<(), Diagnostic> {
        let globals = project.globals().filter(|_| self.globals.is_none());
        let nodes = project.nodes().iter().map(PathBuf::as_path).filter(|_| self.nodes.is_empty());
        let Some(missing) = globals.into_iter().chain(nodes).find(|path| !path.exists()) else {
            return Ok(());
        };
        let message =
            format!("the project names the file {}, which does not exist", quote(&shown(missing)));
        Err(Diagnostic::error("unreadable-file", message)
            .with_help("paths are relative to the project file")
            .in_file(project.folder().join(Project::FILE_NAME).display().to_string()))
    }

    pub fn globals_file<'a>(&'a self, project: Option<&'a Project>) -> Option<&'a Path> {
        self.globals.as_deref().or(project.and_then(Project::globals))
    }

    /// Returns the description and path of each file, other than trees, that loading `path` reads.
    pub fn inputs(&self, path: &Path) -> Vec<(&'static str, PathBuf)> {
        let project = self.project(path).ok().flatten();
        let globals = self.globals_file(project.as_ref()).map(|file| ("the globals", file.into()));
        let manifests = self.nodes.iter().chain(project.iter().flat_map(Project::nodes));
        let own =
            project.iter().map(|one| ("the project file", one.folder().join(Project::FILE_NAME)));
        own.chain(globals).chain(manifests.map(|file| ("a manifest", file.clone()))).collect()
    }

    /// Reads a scenario, and returns it with a library for the project that its tree belongs to.
    pub fn scenario(
        &self,
        path: &Path,
        new_library: NewLibrary,
    ) -> Result<(Scenario, Library), Diagnostics> {
        // A game may have changed the limits.
        let library = new_library();
        let (folder, limits) = (path.parent().unwrap_or(Path::new("")), library.limits());
        let mut scenario = Scenario::read(&Source::read(path, limits)?, folder, limits)?;
        scenario.tree_name = self.tree_name.clone();
        let project = self.project(scenario.tree_file().unwrap_or(path))?;
        Ok((scenario, self.set_up(library, project.as_ref())?))
    }

    /// Loads the tree that `--tree` selects, or the file's default one.
    pub fn load(&self, path: &Path, library: &mut Library) -> Result<Tree, Diagnostics> {
        match &self.tree_name {
            Some(name) => library.load_named(path, name),
            None => library.load_file(path),
        }
    }

    fn add_manifest(&self, path: &Path, library: &mut Library) -> Result<(), Diagnostics> {
        let mut cache = self.cache.manifests.borrow_mut();
        let mocks = cache.entry(self.files().canonicalize(path));
        let mocks =
            mocks.or_insert_with(|| read_manifest(path, library)).as_ref().map_err(Clone::clone)?;
        let (built_ins, mut problems) = (bt_nodes::plugin(), Diagnostics::new());
        // A node type that this program implements needs no mock.
        let registry = library.registry();
        let names: HashSet<_> = registry.nodes().map(|meta| &meta.name).collect();
        let is_real = |meta: &NodeMeta| {
            let is_built_in =
                meta.plugin.as_ref().is_some_and(|plugin| plugin.name == built_ins.meta().name);
            let prefix = if is_built_in { "bt" } else { "game" };
            // A failed lookup tries every loose spelling and is slow, so it comes second.
            names.contains(&meta.name)
                && registry
                    .get(&format!("{prefix}:{}", meta.name))
                    .is_some_and(|own| own.name == meta.name)
        };
        for mock in mocks.iter().filter(|mock| !is_real(mock.meta())).collect::<Vec<_>>() {
            if let Err(conflict) = library.registry_mut().insert(mock.clone()) {
                let error = Diagnostic::error("duplicate-node-type", conflict.to_string());
                problems.push(error.in_file(path.display().to_string()));
            }
        }
        if problems.has_errors() { Err(problems) } else { Ok(()) }
    }
}

/// Returns a mock of each node, and prints the manifest's warnings.
fn read_manifest(path: &Path, library: &Library) -> Result<Vec<NodeDefinition>, Diagnostics> {
    let (limits, mut problems) = (library.limits(), Diagnostics::new());
    let nodes = export::read_manifest(&Source::read(path, limits)?, limits, &mut problems);
    if problems.has_errors() {
        return Err(problems);
    }
    Output::new().problems(&problems);
    Ok(nodes.into_iter().map(mock::from_meta).collect())
}

/// Returns `.` for an empty path, such as the parent of a bare file name.
pub fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
