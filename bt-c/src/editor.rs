//! The editor and the folder watcher, which only development builds have.

use std::ffi::c_char;

use crate::arguments::{Output, text};
use crate::error::{Error, boundary, bt_result};
use crate::handles::{Kind, Table, bt_handle};
use crate::library::{LIBRARIES, bt_library};
use crate::value::{ResultOf, bt_text};

#[cfg(feature = "editor")]
pub(crate) use present::{Editor, Watcher};

#[cfg(not(feature = "editor"))]
pub(crate) use absent::{Editor, Watcher};

/// The editor's server, which runs on threads of its own until it is freed.
pub type bt_editor = bt_handle;

pub(crate) static EDITORS: Table<Editor> = Table::new(Kind::Editor);

#[cfg(feature = "editor")]
mod present {
    use std::sync::Mutex;

    use bt_core::Reload;

    use crate::error::{BT_ERROR_SYSTEM, Error, Result};
    use crate::handles::lock;
    use crate::library::Library;
    use crate::manager::{Manager, Managers};

    pub struct Watcher(Mutex<bt_core::Watcher>);

    impl Watcher {
        pub fn new(folder: &str) -> Result<Watcher> {
            let watcher = bt_core::Watcher::new(folder);
            Ok(Watcher(watcher.map_err(|error| Error::new(BT_ERROR_SYSTEM, error))?.into()))
        }

        pub fn poll(&mut self, library: &mut bt_core::Library) -> Option<Reload> {
            lock(&self.0).poll(library)
        }
    }

    pub struct Editor {
        server: bt_editor::Editor,
        managers: Managers,
    }

    impl Editor {
        pub fn start(library: &Library, folder: &str, port: u16) -> Result<Editor> {
            let builder = bt_editor::Editor::builder(folder).port(port);
            let server = builder.hot_reload(library.watcher.is_none()).start(&library.core);
            let server = server.map_err(|error| Error::new(BT_ERROR_SYSTEM, error))?;
            Ok(Editor { server, managers: library.managers.clone() })
        }

        pub fn url(&self) -> &str {
            self.server.url()
        }

        pub fn sync(&self) -> Result<bool> {
            let mut managers = self.managers.lock_all()?;
            self.server.sync(|agents| {
                for manager in &mut managers {
                    let Manager { core, world, .. } = &mut **manager;
                    world.enter(|world| agents.offer_manager(core, world));
                }
            });
            Ok(self.server.is_at_breakpoint())
        }
    }
}

/// The functions are exported all the same, so that one header and one binding serve both builds.
#[cfg(not(feature = "editor"))]
mod absent {
    use bt_core::Reload;

    use crate::error::{BT_ERROR_UNSUPPORTED, Error, Result};
    use crate::library::Library;

    fn unsupported() -> Error {
        Error::new(BT_ERROR_UNSUPPORTED, "bt_c was built without its `editor` feature")
    }

    pub enum Watcher {}

    impl Watcher {
        pub fn new(_: &str) -> Result<Watcher> {
            Err(unsupported())
        }

        pub fn poll(&mut self, _: &mut bt_core::Library) -> Option<Reload> {
            match *self {}
        }
    }

    pub enum Editor {}

    impl Editor {
        pub fn start(_: &Library, _: &str, _: u16) -> Result<Editor> {
            Err(unsupported())
        }

        pub fn url(&self) -> &str {
            match *self {}
        }

        pub fn sync(&self) -> Result<bool> {
            match *self {}
        }
    }
}

/// Watches a folder on the disk. From then on `bt_library_reload` returns at once unless the
/// folder has changed, so it can be called in every frame. It needs the `editor` feature.
///
/// Ownership: the watcher is the library's.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_watch(library: bt_library, folder: *const c_char) -> bt_result {
    boundary(|| {
        let mut library = LIBRARIES.write(library)?;
        library.watcher = Some(Watcher::new(unsafe { text(folder, "folder") }?)?);
        Ok(())
    })
}

/// Serves the editor on loopback, for the trees in a folder on the disk and the node types that
/// the library has now. A `port` of 0 chooses one. It needs the `editor` feature.
///
/// Saving in the editor reloads the agents, unless the library is already watching a folder.
///
/// Ownership: free `*editor` with `bt_free`.
/// Threads: any number at once, unless a call is changing the library. The editor's own threads
/// call the library's file callbacks, and the node types' `prepare` and `release` callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_editor_start(
    library: bt_library,
    folder: *const c_char,
    port: u32,
    editor: *mut bt_editor,
) -> bt_result {
    boundary(|| {
        let (out, folder) = unsafe { (Output::new(editor, "editor")?, text(folder, "folder")?) };
        let port = port.try_into().map_err(|_| Error::argument(format!("{port} is not a port")))?;
        out.set(EDITORS.insert(Editor::start(&*LIBRARIES.read(library)?, folder, port)?));
        Ok(())
    })
}

/// Gets the address to open in a browser. Whoever has it can write the folder's trees.
///
/// Ownership: `*url` is a borrowed result.
/// Threads: any number at once, except during `bt_editor_sync`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_editor_url(editor: bt_editor, url: *mut bt_text) -> bt_result {
    boundary(|| {
        let (out, editor) = (unsafe { Output::new(url, "url") }?, EDITORS.read(editor)?);
        out.set(ResultOf::EditorUrl.keep(|arena| arena.text(editor.url())));
        Ok(())
    })
}

/// Lets the editor see and control the agents of all the library's managers. Call it once a
/// frame, after the ticks. It never waits for the browser.
///
/// `*is_at_breakpoint` becomes 1 while an agent is stopped at a breakpoint. It may be NULL.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the editor or one of those managers. Conditions and
/// `end` callbacks may run on the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_editor_sync(
    editor: bt_editor,
    is_at_breakpoint: *mut i32,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::optional(is_at_breakpoint) };
        let is_at_breakpoint = EDITORS.write(editor)?.sync()?;
        out.iter().for_each(|out| out.set(is_at_breakpoint.into()));
        Ok(())
    })
}
