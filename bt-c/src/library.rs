//! Libraries and their trees: loading, globals, exports and hot reload.

use std::collections::HashSet;
use std::ffi::{c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::meta::NodeMeta;
use bt_core::names::{fold, normalize, quote, suggest};
use bt_core::project::{Files, Project};
use bt_core::{Diagnostic, Diagnostics, Globals, Reload, Tree, export};

use crate::arguments::{Output, UserData, bytes, options, text};
use crate::editor::Watcher;
use crate::error::{
    BT_ERROR_LOAD, BT_ERROR_NOT_FOUND, BT_ERROR_VALUE, Error, Result, boundary, bt_result,
};
use crate::files::{GameFiles, bt_on_path};
use crate::handles::{Kind, Table, bt_handle, lock};
use crate::manager::Managers;
use crate::message::{Message, bt_on_message};
use crate::value::{ResultOf, bt_text, bt_value};

/// The node types, the globals and the loaded trees of one game.
pub type bt_library = bt_handle;

/// A checked and compiled tree. After a reload it names the new version.
pub type bt_tree = bt_handle;

/// What `bt_library_export` writes.
pub type bt_format = i32;

/// The manifest, with which the `bt` command checks and edits trees without the game.
pub const BT_FORMAT_MANIFEST: bt_format = 0;
/// The JSON Schema of a tree file, for text editors.
pub const BT_FORMAT_JSON_SCHEMA: bt_format = 1;

/// A library's settings. Every field but `size` may be 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_library_options {
    /// `sizeof(bt_library_options)`
    pub size: u32,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// Called once, when no other callback can be called any more.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Receives each error and warning of a load or a reload.
    pub on_message: bt_on_message,
    /// Writes a file's bytes. If it is set, the library never reads the disk.
    pub read_file: bt_on_path,
    /// Writes the path of each file in a folder and below it, with one `bt_write` for each. Paths
    /// outside the folder are ignored, so it may write every path that it has.
    pub list_files: bt_on_path,
}

pub(crate) struct Library {
    pub core: bt_core::Library,
    on_message: bt_on_message,
    user: Arc<UserData>,
    /// The names that `bt_library_add` was given.
    added: HashSet<String>,
    /// The names and aliases of the game's node types, folded.
    node_names: HashSet<String>,
    project: Option<PathBuf>,
    trees: Vec<Weak<Mutex<Tree>>>,
    pub managers: Managers,
    pub watcher: Option<Watcher>,
}

pub(crate) struct LoadedTree {
    pub library: bt_library,
    newest: Arc<Mutex<Tree>>,
}

impl LoadedTree {
    pub fn newest(&self) -> Tree {
        lock(&self.newest).clone()
    }
}

pub(crate) static LIBRARIES: Table<Library> = Table::new(Kind::Library);
pub(crate) static TREES: Table<LoadedTree> = Table::new(Kind::Tree);

impl Library {
    fn report(&self, problems: &Diagnostics) {
        for problem in problems {
            Message::of_diagnostic(problem).send(self.on_message, self.user.pointer);
        }
    }

    /// Without a callback, the error's message is all that is needed.
    pub fn reject(&self, problems: impl Into<Diagnostics>) -> Error {
        let problems = problems.into();
        if self.on_message.is_some() {
            self.report(&problems);
        }
        Error::new(BT_ERROR_LOAD, problems.render(false).trim_end())
    }

    /// The registry would find a conflict too, but would drop the type and name Rust source.
    pub fn claim_names(&mut self, meta: &NodeMeta) -> Result {
        let names = || std::iter::once(&meta.name).chain(&meta.aliases);
        if let Some(taken) = names().find(|name| self.node_names.contains(&fold(name))) {
            return Err(Error::argument(format!(
                "a node type named {} is registered already",
                quote(taken)
            )));
        }
        self.node_names.extend(names().map(|name| fold(name)));
        Ok(())
    }

    fn source(&self, name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
        Source::decode(name, bytes.into()).map_err(|problem| self.reject(problem))
    }

    /// Takes on the folder and the globals of the project that `path` is in, if there is one.
    fn enter_project(&mut self, path: &Path) -> Result {
        let found = Project::find(path, self.core.files()).map_err(|found| self.reject(found))?;
        let Some(folder) = found.map(|found| self.core.files().canonicalize(found.folder())) else {
            return Ok(());
        };
        match &self.project {
            Some(own) if *own == folder => Ok(()),
            Some(own) => Err(Error::argument(format!(
                "the library has the project in {}, and another project needs a library of its own",
                own.display()
            ))),
            None => {
                self.core.open_project(path).map_err(|problems| self.reject(problems))?;
                self.project = Some(folder);
                Ok(())
            }
        }
    }

    fn issue(&mut self, library: bt_library, tree: Tree) -> bt_tree {
        // Seldom enough that many calls stay cheap.
        if self.trees.len() == self.trees.capacity() {
            self.trees.retain(|tree| tree.strong_count() > 0);
            self.trees.reserve(self.trees.len());
        }
        let newest = Arc::new(Mutex::new(tree));
        self.trees.push(Arc::downgrade(&newest));
        TREES.insert(LoadedTree { library, newest })
    }

    fn find(&self, name: &str) -> Result<&Tree> {
        let name = normalize(name);
        if let Some(tree) = self.core.tree(&name) {
            return Ok(tree);
        }
        let endings = ["", ".bt.json", ".json"].map(|extension| format!("{name}{extension}"));
        let path_of = |tree: &Tree| match tree.root().and_then(|root| root.place()) {
            Some(place) => place.source().name().to_owned(),
            None => tree.name().to_owned(),
        };
        let has_ending =
            |tree: &&Tree| endings.iter().any(|end| Path::new(&path_of(tree)).ends_with(end));
        let mut found = self.core.trees().filter(has_ending).filter(|_| !name.is_empty());
        match (found.next(), found.next()) {
            (Some(tree), None) => Ok(tree),
            (Some(one), Some(other)) => Err(Error::argument(format!(
                "{} could be {} or {}: give more of the path",
                quote(&name),
                quote(&path_of(one)),
                quote(&path_of(other))
            ))),
            (None, _) => {
                let known = self.core.trees().map(Tree::name);
                Err(not_found("the library has loaded no tree", &name, known))
            }
        }
    }

    fn check_global(&self, name: &str) -> Result {
        let names = self.core.globals().declarations().iter().map(|global| &*global.name);
        if names.clone().any(|known| *known == *normalize(name)) {
            return Ok(());
        }
        Err(not_found("the library has no global", name, names))
    }

    fn next_reload(&mut self) -> Option<Reload> {
        match &mut self.watcher {
            Some(watcher) => watcher.poll(&mut self.core),
            None => Some(self.core.reload()),
        }
    }
}

pub(crate) fn not_found<'n>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'n str>,
) -> Error {
    let hint = suggest(name, known.into_iter().collect::<Vec<_>>());
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    Error::new(BT_ERROR_NOT_FOUND, format!("{what} named {}{hint}", quote(name)))
}

/// Returns the version of `bt` that the program is linked with, as major.minor.patch.
///
/// Ownership: the library's. It is always valid.
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn bt_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Creates a library that has the built-in nodes. `options` may be NULL.
///
/// Ownership: free `*library` with `bt_free`. `options` is copied. If the call fails, `release`
/// is not called.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_new(
    options: *const bt_library_options,
    library: *mut bt_library,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(library, "library") }?;
        let options = unsafe { self::options(options, "options") }?;
        if options.read_file.is_some() != options.list_files.is_some() {
            return Err(Error::argument("set both `read_file` and `list_files`, or neither"));
        }
        let user = Arc::new(UserData { pointer: options.user, release: options.release });
        let mut core = bt_core::Library::new(bt_nodes::registry());
        core.registry_mut().set_unknown_node_help(
            "the game must register its own nodes before it loads a tree: with `[NodeExecutor]` on \
             the class in C#, or with `bt_library_register` or its wrapper in C and C++",
        );
        if options.read_file.is_some() {
            let (read, list) = (options.read_file, options.list_files);
            core.set_files(Files::new(GameFiles { read, list, user: user.clone() }));
        }
        out.set(LIBRARIES.insert(Library {
            core,
            on_message: options.on_message,
            user,
            added: HashSet::new(),
            node_names: HashSet::new(),
            project: None,
            trees: Vec::new(),
            managers: Managers::default(),
            watcher: None,
        }));
        Ok(())
    })
}

/// Gives the library a tree file from memory. `bt_library_load` and SubTree nodes then find it
/// by `name`, and it is checked there. Adding the name again replaces it, for the next reload.
///
/// Ownership: `name` and `data` are copied.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_add(
    library: bt_library,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> bt_result {
    boundary(|| {
        let library = &mut *LIBRARIES.write(library)?;
        let (name, data) = unsafe { (text(name, "name")?, bytes(data, size)?) };
        let file = TreeFile::read(&library.source(name, data)?, library.core.limits());
        library.core.add(name, file);
        library.added.insert(name.into());
        Ok(())
    })
}

/// Loads the tree that was added as `name`, or else the tree file with that path. If the file is
/// in a project, the library takes on the project's globals.
///
/// Ownership: free `*tree` with `bt_free`.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_load(
    library: bt_library,
    name: *const c_char,
    tree: *mut bt_tree,
) -> bt_result {
    boundary(|| {
        let (handle, out) = (library, unsafe { Output::new(tree, "tree") }?);
        let (library, name) = (&mut *LIBRARIES.write(handle)?, unsafe { text(name, "name") }?);
        let loaded = if library.added.contains(name) {
            library.core.load_added(name, None)
        } else {
            library.enter_project(name.as_ref())?;
            library.core.load_file(name)
        };
        let tree = loaded.map_err(|problems| library.reject(problems))?;
        library.report(tree.warnings());
        out.set(library.issue(handle, tree));
        Ok(())
    })
}

/// Loads every tree in a folder and below it, or none if one has an error. If the folder is in a
/// project, the library takes on the project's globals. Get the trees with `bt_library_find`.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_load_folder(
    library: bt_library,
    folder: *const c_char,
) -> bt_result {
    boundary(|| {
        let (library, folder) =
            (&mut *LIBRARIES.write(library)?, unsafe { text(folder, "folder") }?);
        library.enter_project(folder.as_ref())?;
        let trees = library.core.load_all(folder).map_err(|problems| library.reject(problems))?;
        let mut warnings = Diagnostics::new();
        trees.iter().for_each(|tree| warnings.merge(tree.warnings()));
        library.report(&warnings);
        Ok(())
    })
}

/// Finds a loaded tree by its `name`, or else by the end of its path, with
/// or without the extension, such as "guard" or "town/guard.bt.json".
///
/// Ownership: free `*tree` with `bt_free`.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_find(
    library: bt_library,
    name: *const c_char,
    tree: *mut bt_tree,
) -> bt_result {
    boundary(|| {
        let (handle, out) = (library, unsafe { Output::new(tree, "tree") }?);
        let (library, name) = (&mut *LIBRARIES.write(handle)?, unsafe { text(name, "name") }?);
        let tree = library.find(name)?.clone();
        out.set(library.issue(handle, tree));
        Ok(())
    })
}

/// Declares the globals from the text of a globals file, for a game without a project file. Call
/// it before any tree is loaded.
///
/// Ownership: `data` is copied.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_declare_globals(
    library: bt_library,
    data: *const c_void,
    size: usize,
) -> bt_result {
    boundary(|| {
        let library = &mut *LIBRARIES.write(library)?;
        if library.core.trees().next().is_some() {
            return Err(Error::argument("declare the globals before any tree is loaded"));
        }
        let source = library.source("<globals>", unsafe { bytes(data, size) }?)?;
        let globals = Globals::from_source(&source).map_err(|problems| library.reject(problems))?;
        library.core.set_globals(globals);
        Ok(())
    })
}

/// Reads a global. Returns `BT_NO_VALUE` while it is unset.
///
/// Ownership: text and lists in `*value` are a borrowed result.
/// Threads: any number at once, and nodes too, unless a call is changing the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_get_global(
    library: bt_library,
    name: *const c_char,
    value: *mut bt_value,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(value, "value") }?;
        let (library, name) = (LIBRARIES.read(library)?, unsafe { text(name, "name") }?);
        let value = library.core.globals().get(name);
        if value.is_none() {
            library.check_global(name)?;
        }
        out.set(ResultOf::GetGlobal.keep(|arena| bt_value::of(value.as_ref(), arena)));
        Ok(value.is_some())
    })
}

/// Writes a global. Agents see the value from their next tick.
///
/// Ownership: `value` is copied.
/// Threads: any number at once, and nodes too, unless a call is changing the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_set_global(
    library: bt_library,
    name: *const c_char,
    value: *const bt_value,
) -> bt_result {
    boundary(|| {
        let (library, name) = (LIBRARIES.read(library)?, unsafe { text(name, "name") }?);
        let written = match unsafe { bt_value::read(value) }? {
            Some(value) => library.core.globals().set(name, value),
            None => library.core.globals().unset(name),
        };
        written.or_else(|error| {
            library.check_global(name)?;
            Err(Error::new(BT_ERROR_VALUE, error))
        })
    })
}

/// Describes every node type as JSON.
///
/// Ownership: `*json` is a borrowed result.
/// Threads: any number at once, unless a call is changing the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_export(
    library: bt_library,
    format: bt_format,
    json: *mut bt_text,
) -> bt_result {
    boundary(|| {
        let (out, library) = (unsafe { Output::new(json, "json") }?, LIBRARIES.read(library)?);
        let nodes = library.core.registry().nodes();
        let json = match format {
            BT_FORMAT_MANIFEST => export::manifest(nodes),
            BT_FORMAT_JSON_SCHEMA => export::json_schema(nodes),
            _ => return Err(Error::argument(format!("{format} is not a `bt_format`"))),
        };
        out.set(ResultOf::Export.keep(|arena| arena.text(&format!("{json:#}\n"))));
        Ok(())
    })
}

/// Reloads the trees whose files have changed, and gives the new versions to the library's tree
/// handles and to the agents of all its managers. Returns `BT_NO_VALUE` if nothing has changed.
///
/// A tree with errors keeps its old version. The others are still reloaded, and the result is
/// then `BT_ERROR_LOAD`.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the library or one of its managers.
#[unsafe(no_mangle)]
pub extern "C" fn bt_library_reload(library: bt_library) -> bt_result {
    boundary(|| {
        let library = &mut *LIBRARIES.write(library)?;
        let mut managers = library.managers.lock_all()?;
        let Some(reload) = library.next_reload() else { return Ok(false) };
        for tree in library.trees.iter().filter_map(Weak::upgrade) {
            let old = lock(&tree).clone();
            *lock(&tree) = reload.newer(&old).unwrap_or(&old).clone();
        }
        for manager in &mut managers {
            manager.change(|core, host| Ok(core.reload(&reload, host)))?;
        }
        if reload.problems().iter().any(Diagnostic::is_error) {
            return Err(library.reject(reload.problems().clone()));
        }
        library.report(reload.problems());
        Ok(!reload.is_empty())
    })
}
