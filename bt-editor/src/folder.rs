//! The one folder whose files the editor may read and write.

use std::path::{Component, Path, PathBuf};
use std::{fs, io, iter};

use bt_core::Diagnostics;
use bt_core::names::quote;
use bt_core::project::Files;

use crate::new_name;
use crate::refusal::{Answer, Refusal};

pub(crate) struct Folder {
    /// The path as a `Library` spells it.
    root: PathBuf,
    /// The path as the system spells it. On Windows it starts with `\\?\`.
    canonical: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        let canonical = path.canonicalize().and_then(|root| fs::read_dir(&root).map(|_| root));
        let explain = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot open the folder {}: {error}", path.display()),
            )
        };
        Ok(Folder {
            canonical: canonical.map_err(explain)?,
            root: Files::default().canonicalize(path),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Follows links, and returns the path relative to the folder if it stays inside.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        Some(path.canonicalize().ok()?.strip_prefix(&self.canonical).ok()?.into())
    }

    /// Returns the name that the page has for a file on disk, if the file is in the folder.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        join_parts(&self.inside(path)?)
    }

    /// Returns the name of the file that a game's tree came from. `source` may be an engine's asset
    /// path, which ends with that name.
    pub fn name_of_source(&self, source: &str) -> Option<String> {
        if Path::new(source).exists() {
            return self.name_of(source.as_ref());
        }
        let mut tails = iter::successors(Some(source), |rest| Some(rest.split_once('/')?.1));
        tails.find(|tail| self.resolve(tail).is_ok_and(|path| path.is_file())).map(String::from)
    }

    /// Returns the path that a name leads to, with every link followed. The file need not exist yet.
    pub fn resolve(&self, name: &str) -> Answer<PathBuf> {
        check_plain(name)?;
        let mut path = self.root.clone();
        for part in name.split('/') {
            path.push(part);
            if path.symlink_metadata().is_ok() {
                path = self.root.join(self.inside(&path).ok_or_else(|| outside(name))?);
            }
        }
        // Reading a pipe or a device could block forever.
        if path.exists() && !path.is_file() { Err(outside(name)) } else { Ok(path) }
    }

    /// Resolves a name to write to, which must be valid on every system if it is new. `renamed` is
    /// the file that is getting this name.
    pub fn resolve_new(&self, name: &str, renamed: Option<&str>) -> Answer<PathBuf> {
        check_plain(name)?;
        new_name::check(&self.root, name, renamed)?;
        self.resolve(name)
    }

    /// Returns the names of its files. It skips hidden folders, build output and links to folders.
    pub fn names(&self) -> Vec<String> {
        let paths = Files::default().list(&self.root, &mut Diagnostics::new());
        let name = |path: &PathBuf| join_parts(path.strip_prefix(&self.root).ok()?);
        let mut names: Vec<_> = paths.iter().filter_map(name).collect();
        names.sort();
        names
    }
}

fn outside(name: &str) -> Refusal {
    Refusal::forbidden(format!("{} is not a file inside the editor's folder.", quote(name)))
}

fn check_plain(name: &str) -> Answer<()> {
    let is_plain = |part: &str| {
        !part.starts_with('.')
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
            && matches!(Path::new(part).components().next(), Some(Component::Normal(_)))
    };
    if name.split('/').all(is_plain) { Ok(()) } else { Err(outside(name)) }
}

fn join_parts(path: &Path) -> Option<String> {
    Some(path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}

/// Returns the path of `to` relative to the folder of the file `from`.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    let shared =
        from[..from.len() - 1].iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}
