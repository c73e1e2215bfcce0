//! Files that are held in memory.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{FileSource, clean};
use crate::Diagnostics;

/// A [`FileSource`] in memory, for trees that are built into a program. See [`Files`](super::Files)
/// for an example.
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// Creates an empty set of files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one at that path.
    pub fn with(mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(clean(path.as_ref()), content.into());
        self
    }
}

impl FileSource for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no such file");
        Ok(Box::new(&self.0.get(path).ok_or_else(missing)?[..]))
    }

    fn list(&self, folder: &Path, _: &mut Diagnostics) -> Vec<PathBuf> {
        let paths = self.0.range(folder.to_path_buf()..).map(|(path, _)| path);
        paths.take_while(|path| path.starts_with(folder)).cloned().collect()
    }
}

impl std::fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
