//! The one folder whose files the editor may read and write.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::{fs, iter};

use bt_core::names::quote;

use crate::refusal::{Answer, Refusal};

/// A listing looks no further, so that opening a home folder by mistake does no harm.
const MOST_ENTRIES: usize = 50_000;

pub(crate) struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        let root = path.canonicalize().and_then(|root| fs::read_dir(&root).map(|_| root));
        let explain = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot open the folder {}: {error}", path.display()),
            )
        };
        Ok(Folder { root: root.map_err(explain)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The name that the page has for a file on disk, if the file is in the folder.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let real = path.canonicalize().ok()?;
        let parts: Option<Vec<_>> =
            real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }

    /// The file that a game's tree came from. An engine names it by an asset path, which ends as
    /// its name in the folder does.
    pub fn name_of_source(&self, source: &str) -> Option<String> {
        if Path::new(source).exists() {
            return self.name_of(source.as_ref());
        }
        let mut tails = iter::successors(Some(source), |rest| Some(rest.split_once('/')?.1));
        tails.find(|tail| self.resolve(tail).is_ok_and(|path| path.is_file())).map(String::from)
    }

    /// Where a name leads once every link is followed. The file need not exist yet.
    pub fn resolve(&self, name: &str) -> Answer<PathBuf> {
        let outside = || {
            Refusal::forbidden(format!("{} is not a file inside the editor's folder.", quote(name)))
        };
        let is_plain = |part: &str| {
            !part.starts_with('.')
                && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
                && matches!(Path::new(part).components().next(), Some(Component::Normal(_)))
        };
        if !name.split('/').all(is_plain) {
            return Err(outside());
        }
        let mut path = self.root.clone();
        for part in name.split('/') {
            path.push(part);
            if path.symlink_metadata().is_ok() {
                path = path
                    .canonicalize()
                    .ok()
                    .filter(|real| real.starts_with(&self.root))
                    .ok_or_else(outside)?;
            }
        }
        // Reading a pipe or a device could wait for ever.
        if path.exists() && !path.is_file() { Err(outside()) } else { Ok(path) }
    }

    /// The names of its files. Hidden folders, build output and links to folders are passed over.
    pub fn names(&self) -> Vec<String> {
        let (mut names, mut budget) = (Vec::new(), MOST_ENTRIES);
        let mut folders: std::collections::VecDeque<_> = iter::once(String::new()).collect();
        while let Some(prefix) = folders.pop_front() {
            for entry in
                fs::read_dir(self.root.join(&prefix)).into_iter().flatten().flatten().take(budget)
            {
                budget -= 1;
                let Ok(name) = entry.file_name().into_string() else { continue };
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    names.push(prefix.clone() + &name);
                } else if !name.starts_with('.')
                    && name != "node_modules"
                    && !entry.path().join("CACHEDIR.TAG").exists()
                {
                    folders.push_back(format!("{prefix}{name}/"));
                }
            }
        }
        names.sort();
        names
    }
}

/// Replaces a file in one step, so that no reader and no crash sees half of it.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // Made as any new file is: a temporary file's own permissions would keep a team out.
    let mut draft = tempfile::Builder::new()
        .prefix(".bt-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
