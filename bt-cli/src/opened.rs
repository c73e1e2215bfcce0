//! A tree as its file describes it, for the commands that can work on one that does not load.

use std::path::Path;

use bt_core::diagnostic::{Severity, Source};
use bt_core::document::{Format, TreeFile};
use bt_core::{Diagnostics, Library};
use bt_nodes::mock;

use crate::loading::{Loading, NewLibrary};

pub struct Opened {
    pub file: TreeFile,
    /// Which of the file's trees the flags choose.
    pub index: usize,
    pub library: Library,
    /// The errors that loading it gives.
    pub errors: Diagnostics,
}

impl Opened {
    /// Fails only if the file cannot be read.
    pub fn new(
        path: &Path,
        loading: &Loading,
        new_library: NewLibrary,
    ) -> Result<Opened, Diagnostics> {
        let mut library = loading.library(path, new_library)?;
        let file = TreeFile::read(&Source::read(path, library.limits())?, library.limits());
        // Other editors' files are full of a game's nodes, and that game may not be in Rust yet.
        let is_imported = file.documents.iter().any(|tree| tree.format != Format::Native);
        if is_imported {
            library.registry_mut().set_stand_in(mock::stand_in);
        }
        let problems = loading.load(path, &mut library).err().unwrap_or_default();
        let index = match &loading.tree_name {
            Some(name) => file.documents.iter().position(|tree| tree.is_called(name)),
            None => Some(file.selected).filter(|index| *index < file.documents.len()),
        };
        let Some(index) = index.filter(|_| !file.diagnostics.has_errors()) else {
            return Err(problems);
        };
        let mut errors = Diagnostics::new();
        for error in problems.iter().filter(|problem| problem.is_error()) {
            let is_elsewhere = is_imported && error.code() == "unknown-tree";
            let severity = if is_elsewhere { Severity::Warning } else { Severity::Error };
            errors.push(error.clone().with_severity(severity));
        }
        Ok(Opened { file, index, library, errors })
    }
}
