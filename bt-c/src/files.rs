//! The game's own files, and the sinks that callbacks write to.

use std::ffi::{CString, c_char, c_void};
use std::io::{self, Cursor, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use bt_core::project::FileSource;
use bt_core::{Diagnostic, Diagnostics};

use crate::arguments::{UserData, bytes, utf8};
use crate::error::{BT_ERROR_NOT_FOUND, Error, Result, boundary, bt_result, callback};
use crate::handles::{Kind, Table, bt_handle};

/// Where a callback writes its answer, with `bt_write`. It expires when the callback returns.
pub type bt_sink = bt_handle;

/// Answers a request for the file or the folder at `path`. Returns `BT_ERROR_NOT_FOUND` if there is
/// none. The path is relative, its separator is '/', and the top folder is "".
pub type bt_on_path = Option<
    unsafe extern "C" fn(user: *mut c_void, path: *const c_char, sink: bt_sink) -> bt_result,
>;

/// The bytes that were written, and where each write ended.
#[derive(Default)]
pub(crate) struct Written {
    pub bytes: Vec<u8>,
    ends: Vec<usize>,
}

static SINKS: Table<Written> = Table::new(Kind::Sink);

/// Calls a callback with a new sink.
pub(crate) fn collect(name: &str, call: impl FnOnce(bt_sink) -> bt_result) -> Result<Written> {
    let sink = SINKS.insert(Written::default());
    let result = callback(name, || call(sink));
    let written = SINKS.remove(sink, SINKS.wait(sink)?);
    result.map(|()| written)
}

/// Appends bytes to a callback's answer.
///
/// Ownership: `data` is copied.
/// Threads: any, until the callback returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_write(sink: bt_sink, data: *const c_void, size: usize) -> bt_result {
    boundary(|| {
        let (data, written) = (unsafe { bytes(data, size) }?, &mut *SINKS.wait(sink)?);
        written.bytes.try_reserve(size).map_err(Error::argument)?;
        written.bytes.extend_from_slice(data);
        written.ends.push(written.bytes.len());
        Ok(())
    })
}

pub(crate) struct GameFiles {
    pub read: bt_on_path,
    pub list: bt_on_path,
    pub user: Arc<UserData>,
}

impl GameFiles {
    fn ask(&self, name: &str, ask: bt_on_path, path: &Path) -> Result<Written> {
        let Some(ask) = ask else { return Ok(Written::default()) };
        let path = CString::new(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
            .map_err(|error| Error::new(BT_ERROR_NOT_FOUND, error))?;
        collect(name, |sink| unsafe { ask(self.user.pointer, path.as_ptr(), sink) })
    }

    fn paths_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let Written { bytes, ends } = self.ask("list_files", self.list, folder)?;
        let starts = std::iter::once(0).chain(ends.iter().copied());
        let path = |(start, end)| Ok(self.canonicalize(utf8(&bytes[start..end], "path")?.as_ref()));
        let mut paths = starts.zip(ends.iter().copied()).map(path).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.starts_with(folder) && path != folder);
        Ok(paths)
    }
}

impl FileSource for GameFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.ask("read_file", self.read, path) {
            Ok(written) => Ok(Box::new(Cursor::new(written.bytes))),
            Err(error) if error.code() == BT_ERROR_NOT_FOUND => Err(io::ErrorKind::NotFound.into()),
            Err(error) => Err(io::Error::other(error.message())),
        }
    }

    /// A file that cannot be read is there, so that its own error is reported.
    fn is_file(&self, path: &Path) -> bool {
        self.open(path).err().is_none_or(|error| error.kind() != io::ErrorKind::NotFound)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.paths_in(path).map_or_else(
            |error| error.code() != BT_ERROR_NOT_FOUND && !self.is_file(path),
            |paths| !paths.is_empty(),
        )
    }

    fn list(&self, folder: &Path, problems: &mut Diagnostics) -> Vec<PathBuf> {
        self.paths_in(folder).unwrap_or_else(|error| {
            if error.code() != BT_ERROR_NOT_FOUND {
                let message = format!("cannot list the folder: {}", error.message());
                let problem = Diagnostic::error("unreadable-file", message);
                problems.push(problem.in_file(folder.display().to_string()));
            }
            Vec::new()
        })
    }
}
