//! Replaces files, so that no reader and no crash sees half of one.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use bt_core::rename_file;
use tempfile::NamedTempFile;

/// Replaces a file in one step, and keeps its permissions.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // Created like any new file: a temporary file's own permissions would keep a team out.
    let mut draft = tempfile::Builder::new()
        .prefix(".bt-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    persist(draft, path)
}

/// Flushes a temporary file to the disk, and moves it to `path`.
pub(crate) fn persist(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    // On Windows, `NamedTempFile::persist` fails if anything is reading the old file.
    let draft = draft.into_temp_path().keep()?;
    rename_file(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))
}
