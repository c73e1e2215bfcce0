use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use bt_core::Library;
use bt_core::names::{normalize, quote, suggest};

use crate::Agents;
use crate::api::Api;
use crate::catalog::{Catalog, Entry};
use crate::folder::Folder;
use crate::http::{Address, Server};
use crate::lock::lock;
use crate::store::Store;

/// The editor's server. It runs on its own threads until it is dropped.
///
/// Call [`Editor::sync`] once per frame to debug a game's agents. The [crate's page](crate) has a
/// whole game loop.
///
/// # Examples
///
/// ```no_run
/// let library = bt_nodes::library();
/// let editor = bt_editor::Editor::start("assets/ai", &library)?;
/// println!("The editor is at {}", editor.url());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Editor {
    server: Server,
    api: Arc<Api>,
}

impl Editor {
    /// Starts an editor for the trees in `folder`, on a free port.
    ///
    /// It uses the node types, globals and limits that `library` has now, so register your nodes
    /// first. See [`Editor`] for an example.
    ///
    /// # Errors
    ///
    /// Returns an error if the folder cannot be read, or the server cannot start.
    pub fn start(folder: impl AsRef<Path>, library: &Library) -> io::Result<Editor> {
        Editor::builder(folder).start(library)
    }

    /// Returns a builder with more settings, such as the port. See [`EditorBuilder`].
    pub fn builder(folder: impl AsRef<Path>) -> EditorBuilder {
        EditorBuilder {
            folder: folder.as_ref().into(),
            port: 0,
            first_file: None,
            first_tree: None,
            hot_reload: true,
        }
    }

    /// Returns the address to open in a browser.
    ///
    /// It contains a secret token. Any program on this computer that has it can change the trees.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Lets the page watch and control the game's agents, and hot-reloads the trees that it saves.
    ///
    /// Call this once per frame, after ticking, and offer every agent in the closure. The closure
    /// is not called if there is nothing to do, and this never waits for the browser.
    ///
    /// The closure must not call `sync` or [`Editor::is_at_breakpoint`], which would deadlock.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::Manager;
    /// # let folder = tempfile::tempdir()?;
    /// # let editor = bt_editor::Editor::start(&folder, &bt_nodes::library())?;
    /// # let mut manager = Manager::new();
    /// manager.tick(1.0 / 60.0, &mut ());
    /// editor.sync(|agents| agents.offer_manager(&mut manager, &mut ()));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn sync(&self, offer: impl FnOnce(&mut Agents)) {
        lock(&self.api.link).visit(&self.api.catalog.folder, offer);
    }

    /// Returns `true` while an agent is stopped at a breakpoint, or after a step from one.
    ///
    /// A breakpoint pauses only that agent. To pause the whole game, skip its update while this is
    /// `true`, and keep calling [`Editor::sync`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::Manager;
    /// # let folder = tempfile::tempdir()?;
    /// # let editor = bt_editor::Editor::start(&folder, &bt_nodes::library())?;
    /// # let mut manager = Manager::new();
    /// if !editor.is_at_breakpoint() {
    ///     manager.tick(1.0 / 60.0, &mut ());
    /// }
    /// editor.sync(|agents| agents.offer_manager(&mut manager, &mut ()));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn is_at_breakpoint(&self) -> bool {
        lock(&self.api.link).is_at_breakpoint()
    }

    /// Sets the globals that reloaded trees are compiled with, for a game whose library gets its
    /// globals after the editor has started.
    pub fn set_globals(&self, globals: &bt_core::Globals) {
        *lock(&self.api.globals) = globals.clone();
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor")
            .field("folder", &self.api.catalog.folder.root())
            .finish_non_exhaustive()
    }
}

/// Configures an [`Editor`]. Create it with [`Editor::builder`].
///
/// # Examples
///
/// ```no_run
/// let editor = bt_editor::Editor::builder("assets/ai")
///     .port(7878)
///     .first_file("assets/ai/guard.bt.json")
///     .start(&bt_nodes::library())?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EditorBuilder {
    folder: PathBuf,
    port: u16,
    first_file: Option<PathBuf>,
    first_tree: Option<String>,
    hot_reload: bool,
}

impl EditorBuilder {
    /// Sets the port to listen on, on 127.0.0.1.
    ///
    /// The default is 0, which reuses the folder's last port so that open pages reconnect. If that
    /// port is taken, it picks a free one.
    pub fn port(mut self, port: u16) -> Self {
        self.port = port;
        self
    }

    /// Sets the tree file that the page opens first. It must be inside the folder.
    pub fn first_file(mut self, path: impl AsRef<Path>) -> Self {
        self.first_file = Some(path.as_ref().into());
        self
    }

    /// Sets the tree that the page opens first, by name.
    ///
    /// It is looked up in the [first file](Self::first_file) if one is set, and otherwise in the
    /// whole folder.
    pub fn first_tree(mut self, name: &str) -> Self {
        self.first_tree = Some(name.into());
        self
    }

    /// Sets whether [`Editor::sync`] hot-reloads the trees that the page saves. The default is `true`.
    ///
    /// Turn it off if the game watches its own files, because the game's reloads skip any agent
    /// whose tree came from the editor.
    pub fn hot_reload(mut self, is_on: bool) -> Self {
        self.hot_reload = is_on;
        self
    }

    /// Starts the editor with these settings. See [`Editor::start`].
    ///
    /// # Errors
    ///
    /// Returns an error if the folder cannot be read, the first file or tree is not in the folder,
    /// the port is taken, or the server cannot start.
    pub fn start(self, library: &Library) -> io::Result<Editor> {
        let catalog = Catalog::new(Folder::open(&self.folder)?, library);
        let first = first_entry(self.first_file.as_deref(), self.first_tree.as_deref(), &catalog)?;
        let mut library = library.clone();
        library.set_folder(catalog.folder.root());
        let store = Store::of(catalog.folder.root());
        let (listener, address) = Address::bind(self.port, &store)?;
        let api = Arc::new(Api::new(catalog, library, first, self.hot_reload, store, address));
        Ok(Editor { server: Server::start(listener, api.clone())?, api })
    }
}

/// Returns the tree to open first, if a file or a name is given.
fn first_entry(
    file: Option<&Path>,
    name: Option<&str>,
    catalog: &Catalog,
) -> io::Result<Option<Entry>> {
    let root = catalog.folder.root().display();
    let wrong = |message: String| io::Error::new(io::ErrorKind::InvalidInput, message);
    let (entries, selected, place) = match file {
        Some(file) => {
            let found =
                catalog.folder.name_of(file).and_then(|at| Some((catalog.read(&at).ok()?, at)));
            let (stored, at) = found.ok_or_else(|| {
                wrong(format!("{} is not a tree file inside {root}", file.display()))
            })?;
            (stored.entries(&at), stored.content.selected, file.display())
        }
        None if name.is_some() => (catalog.list(), 0, root),
        None => return Ok(None),
    };
    let Some(name) = name else { return Ok(entries.into_iter().nth(selected)) };
    let known =
        || entries.iter().flat_map(|entry| entry.aliases.iter().map(move |it| (&**it, entry)));
    let found = known().find(|(alias, _)| normalize(alias) == normalize(name));
    let (_, entry) = found.ok_or_else(|| {
        let hint = suggest(name, known().map(|(alias, _)| alias));
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        wrong(format!("{place} has no tree called {}{hint}", quote(name)))
    })?;
    Ok(Some(entry.clone()))
}
