//! A file source that reads unsaved text for some files, and the disk for the rest.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bt_core::Diagnostics;
use bt_core::project::{FileSource, Files};

pub(crate) struct Overlay {
    disk: Files,
    /// The unsaved text by canonical path. The file need not exist.
    texts: HashMap<PathBuf, String>,
}

impl Overlay {
    /// Returns files for one request, in which each folder is searched once.
    pub fn files(texts: HashMap<PathBuf, String>) -> Files {
        Files::new(Overlay { disk: Files::default(), texts }).unchanging()
    }
}

impl FileSource for Overlay {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.texts.get(path) {
            Some(text) => Ok(Box::new(text.as_bytes())),
            None => Ok(Box::new(std::fs::File::open(path)?)),
        }
    }

    fn list(&self, folder: &Path, problems: &mut Diagnostics) -> Vec<PathBuf> {
        let unlisted = self.texts.keys().filter(|path| path.starts_with(folder) && !path.exists());
        self.disk.list(folder, problems).into_iter().chain(unlisted.cloned()).collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.texts.contains_key(path) || path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn canonicalize(&self, path: &Path) -> PathBuf {
        self.disk.canonicalize(path)
    }
}
