//! The one folder whose files the editor may read and write.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::{fs, iter};

use bt_core::Diagnostics;
use bt_core::names::quote;
use bt_core::project::Files;

use crate::refusal::{Answer, Refusal};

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
        let paths = Files::default().list(&self.root, &mut Diagnostics::new());
        let name = |path: &PathBuf| {
            let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
            Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
        };
        let mut names: Vec<_> = paths.iter().filter_map(name).collect();
        names.sort();
        names
    }
}

/// The way from the folder of one file to another file.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    let shared =
        from[..from.len() - 1].iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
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
