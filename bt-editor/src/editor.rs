use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use bt_core::Library;

use crate::api::Api;
use crate::folder::Folder;
use crate::http::Server;
use crate::shelf::Shelf;
use crate::{Agents, lock};

/// The editor's server. It runs on threads of its own until it is dropped.
pub struct Editor {
    server: Server,
    api: Arc<Api>,
}

impl Editor {
    /// Serves the trees in `folder` on a free port, with the nodes, globals and limits that `library` has now.
    pub fn start(folder: impl AsRef<Path>, library: &Library) -> io::Result<Editor> {
        Editor::builder(folder).start(library)
    }

    /// For more settings, such as the port.
    pub fn builder(folder: impl AsRef<Path>) -> EditorBuilder {
        EditorBuilder { folder: folder.as_ref().into(), port: 0, first: None, hot_reload: true }
    }

    /// The address to open. Its token lets whoever has it write the folder's trees.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Lets the page see and steer the game's agents, and hot-reloads the trees that it has saved.
    ///
    /// Call it once a frame, after the agents' ticks, and offer every agent. `offer` is not called
    /// while there is nothing to do, and nothing here waits for a page.
    pub fn sync(&self, offer: impl FnOnce(&mut Agents)) {
        lock(&self.api.desk).visit(&self.api.shelf.folder, offer);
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
    first: Option<PathBuf>,
    hot_reload: bool,
}

impl EditorBuilder {
    /// The port on loopback. By default it is 0, which takes any free one.
    pub fn port(mut self, port: u16) -> Self {
        self.port = port;
        self
    }

    /// The tree file that the page opens first. It must be inside the folder.
    pub fn first_file(mut self, path: impl AsRef<Path>) -> Self {
        self.first = Some(path.as_ref().into());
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
    pub fn start(self, library: &Library) -> io::Result<Editor> {
        let shelf = Shelf::new(Folder::open(&self.folder)?, *library.limits());
        let first = self.first.map(|path| tree_file(&path, &shelf)).transpose()?;
        let mut library = library.clone();
        library.set_folder(shelf.folder.root());
        let api = Arc::new(Api::new(shelf, library, first, self.hot_reload));
        Ok(Editor { server: Server::start(self.port, api.clone())?, api })
    }
}

fn tree_file(path: &Path, shelf: &Shelf) -> io::Result<String> {
    shelf.folder.name_of(path).filter(|name| shelf.read(name).is_ok()).ok_or_else(|| {
        let message = format!(
            "{} is not a tree file inside {}",
            path.display(),
            shelf.folder.root().display()
        );
        io::Error::new(io::ErrorKind::InvalidInput, message)
    })
}
