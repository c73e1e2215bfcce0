use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use bt_core::Library;
use bt_core::names::{normalize, quote, suggest};

use crate::Agents;
use crate::api::Api;
use crate::folder::Folder;
use crate::http::{Address, Server};
use crate::lock::lock;
use crate::shelf::{Entry, Shelf};
use crate::store::Store;

/// The editor's server. It runs on threads of its own until it is dropped.
pub struct Editor {
    server: Server,
    api: Arc<Api>,
}

impl Editor {
    /// Serves the trees in `folder` on a free port, with the nodes, globals and limits that `library` has now.
    ///
    /// # Errors
    /// If the folder cannot be read, or the server cannot start.
    pub fn start(folder: impl AsRef<Path>, library: &Library) -> io::Result<Editor> {
        Editor::builder(folder).start(library)
    }

    /// For more settings, such as the port.
    pub fn builder(folder: impl AsRef<Path>) -> EditorBuilder {
        EditorBuilder {
            folder: folder.as_ref().into(),
            port: 0,
            first_file: None,
            first_tree: None,
            hot_reload: true,
        }
    }

    /// The address to open. Its token lets whoever has it write the folder's trees.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Lets the page see and steer the game's agents, and hot-reloads the trees that it has saved.
    ///
    /// Call it once a frame, after the agents' ticks, and offer every agent. `offer` is not called
    /// while there is nothing to do, and nothing here waits for a page. `offer` must not call `sync`.
    pub fn sync(&self, offer: impl FnOnce(&mut Agents)) {
        lock(&self.api.desk).visit(&self.api.shelf.folder, offer);
    }

    /// Returns whether an agent is stopped at a breakpoint, or after a step from one.
    ///
    /// A breakpoint pauses only that agent. To pause as a whole, a game skips its update while this
    /// is true, and goes on calling [`Editor::sync`].
    pub fn is_at_breakpoint(&self) -> bool {
        lock(&self.api.desk).is_at_breakpoint()
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor")
            .field("folder", &self.api.shelf.folder.root())
            .finish_non_exhaustive()
    }
}

/// An [`Editor`]'s settings.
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
    /// The port on loopback. By default it is 0, which takes the one that the folder was last served
    /// on, so that open pages reconnect, or else any free one.
    pub fn port(mut self, port: u16) -> Self {
        self.port = port;
        self
    }

    /// The tree file that the page opens first. It must be inside the folder.
    pub fn first_file(mut self, path: impl AsRef<Path>) -> Self {
        self.first_file = Some(path.as_ref().into());
        self
    }

    /// The name of the tree that the page opens first: one of the first file's, or else of the folder's.
    pub fn first_tree(mut self, name: &str) -> Self {
        self.first_tree = Some(name.into());
        self
    }

    /// Whether [`Editor::sync`] gives agents the trees that the page saves. By default it does.
    ///
    /// Turn it off in a game that watches its files itself: its own reloads pass over an agent whose
    /// tree came from the editor.
    pub fn hot_reload(mut self, is_on: bool) -> Self {
        self.hot_reload = is_on;
        self
    }

    /// Starts the server, as [`Editor::start`] does.
    ///
    /// # Errors
    /// As there, and if the port is taken or the first file or tree is not in the folder.
    pub fn start(self, library: &Library) -> io::Result<Editor> {
        let shelf = Shelf::new(Folder::open(&self.folder)?, library);
        let first = first_entry(self.first_file.as_deref(), self.first_tree.as_deref(), &shelf)?;
        let mut library = library.clone();
        library.set_folder(shelf.folder.root());
        let store = Store::of(shelf.folder.root());
        let (listener, address) = Address::bind(self.port, &store)?;
        let api = Arc::new(Api::new(shelf, library, first, self.hot_reload, store, address));
        Ok(Editor { server: Server::start(listener, api.clone())?, api })
    }
}

/// The tree that a file and a name choose, if either is given.
fn first_entry(
    file: Option<&Path>,
    name: Option<&str>,
    shelf: &Shelf,
) -> io::Result<Option<Entry>> {
    let root = shelf.folder.root().display();
    let wrong = |message: String| io::Error::new(io::ErrorKind::InvalidInput, message);
    let (entries, selected, place) = match file {
        Some(file) => {
            let found = shelf.folder.name_of(file).and_then(|at| Some((shelf.read(&at).ok()?, at)));
            let (stored, at) = found.ok_or_else(|| {
                wrong(format!("{} is not a tree file inside {root}", file.display()))
            })?;
            (stored.entries(&at), stored.content.selected, file.display())
        }
        None if name.is_some() => (shelf.list(), 0, root),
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
