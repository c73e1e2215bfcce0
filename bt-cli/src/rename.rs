//! `bt rename`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use bt_core::Diagnostic;
use bt_core::names::printable;
use bt_nodes::usage::FileEdit;
use tempfile::NamedTempFile;

use crate::loading::NewLibrary;
use crate::output::{Outcome, Output, count};
use crate::uses::{Kind, Scope};

#[derive(clap::Args)]
pub struct Rename {
    /// What to rename
    #[arg(value_enum)]
    kind: Kind,
    /// The name that it has
    old: String,
    /// The name that it gets
    new: String,
    /// List the files that would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Rename {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let usage = self.scope.read(new_library)?;
        let rename = match self.kind {
            Kind::Variable => {
                usage.rename_variable(&self.old, &self.new, self.scope.tree.as_deref())?
            }
            Kind::Tree => usage.rename_tree(&self.old, &self.new)?,
        };
        output.problems(&rename.warnings);
        // Every file is prepared before any is replaced, so that a full disk or a read-only file changes none.
        let edits = rename.files.iter().filter(|_| !self.dry_run);
        let drafts = edits.map(|edit| draft(edit).map_err(|error| unwritable(edit, &error)));
        let mut drafts = drafts.collect::<Result<Vec<_>, _>>()?.into_iter();
        for edit in &rename.files {
            if let Some((draft, path)) = drafts.next() {
                draft.persist(path).map_err(|failure| unwritable(edit, &failure.error))?;
            }
            output.line(printable(edit.before.name(), usize::MAX));
        }
        let verb = if self.dry_run { "would change" } else { "changed" };
        output.line(format_args!("{verb} {}", count(rename.files.len(), "file")));
        Ok(())
    }
}

/// Writes the new text beside the file. Returns that draft, closed, and the path that it is to replace.
fn draft(edit: &FileEdit) -> io::Result<(tempfile::TempPath, PathBuf)> {
    let path = edit.path.canonicalize()?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(&edit.before.encode(&edit.text))?;
    draft.as_file().set_permissions(permissions)?;
    Ok((draft.into_temp_path(), path))
}

fn unwritable(edit: &FileEdit, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write the file: {error}"))
        .in_file(edit.before.name())
}
