//! What the editor keeps between runs, in a directory that only the user can read.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;
use crate::writing::persist;

/// The records about one folder of trees. Nothing is created until a record is written.
#[derive(Clone)]
pub(crate) struct Store {
    /// Identifies the folder of trees.
    pub id: String,
    directory: Option<PathBuf>,
}

impl Store {
    pub fn of(folder: &Path) -> Store {
        let usual = || {
            let places = etcetera::choose_base_strategy().ok()?;
            Some(places.state_dir().unwrap_or_else(|| places.data_dir()).join("bt-editor"))
        };
        let home = env::var_os("BT_EDITOR_STATE").map(PathBuf::from).or_else(usual);
        let id = digest(folder.as_os_str().as_encoded_bytes());
        Store { directory: home.map(|home| home.join(&id)), id }
    }

    #[cfg(test)]
    pub fn in_directory(directory: &Path) -> Store {
        Store { id: String::new(), directory: Some(directory.into()) }
    }

    fn directory(&self) -> io::Result<&Path> {
        self.directory.as_deref().ok_or_else(|| io::Error::other("the user has no home directory"))
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.directory().and_then(fs::read_dir).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.directory().ok()?.join(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, record: &impl Serialize) -> io::Result<()> {
        let directory = self.directory()?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(directory)?;
        // A temporary file is private to its owner, and stays so.
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(&serde_json::to_vec(record)?)?;
        persist(file, &directory.join(name))
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        match fs::remove_file(self.directory()?.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}
