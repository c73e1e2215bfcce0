//! Reads a tree file for the commands that also work on trees with errors.

use std::path::Path;

use bt_core::diagnostic::{Severity, Source};
use bt_core::document::{Format, TreeFile};
use bt_core::{Diagnostics, Library};
use bt_nodes::mock;

use crate::loading::{Loading, NewLibrary};

pub struct Opened {
    pub file: TreeFile,
    /// The index of the tree that the flags select.
    pub index: usize,
    pub library: Library,
    /// The errors from loading the tree.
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
        // Imported files use their game's nodes, which may not exist in Rust yet.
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
