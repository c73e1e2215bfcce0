//! `bt rename`

use std::path::Path;

use bt_core::Diagnostic;
use bt_core::names::printable;
use bt_nodes::usage::Journal;

use crate::loading::NewLibrary;
use crate::output::{Outcome, Output, count};
use crate::uses::{Kind, Scope};

#[derive(clap::Args)]
pub struct Rename {
    /// What to rename
    #[arg(value_enum, required_unless_present = "resume")]
    kind: Option<Kind>,
    /// The current name
    #[arg(required_unless_present = "resume")]
    old: Option<String>,
    /// The new name
    #[arg(required_unless_present = "resume")]
    new: Option<String>,
    /// List the files that would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Finish a rename that was interrupted
    #[arg(long, group = "resume", conflicts_with_all = ["kind", "dry_run"])]
    finish: bool,
    /// Undo a rename that was interrupted
    #[arg(long, group = "resume", conflicts_with_all = ["kind", "dry_run"])]
    undo: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Rename {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let (Some(kind), Some(old), Some(new)) = (self.kind, &self.old, &self.new) else {
            return self.resume(output);
        };
        let (usage, folder) = self.scope.read(new_library)?;
        let rename = match kind {
            Kind::Variable => usage.rename_variable(old, new, self.scope.tree.as_deref())?,
            Kind::Tree => usage.rename_tree(old, new)?,
        };
        output.problems(&rename.warnings);
        if !self.dry_run {
            Journal::write(&folder, &rename.files)?;
        }
        rename.files.iter().for_each(|edit| output.line(printable(edit.before.name(), usize::MAX)));
        let verb = if self.dry_run { "would change" } else { "changed" };
        output.line(format_args!("{verb} {}", count(rename.files.len(), "file")));
        Ok(())
    }

    fn resume(&self, output: &mut Output) -> Outcome {
        let journal =
            Journal::find(self.scope.start().unwrap_or(Path::new(""))).ok_or_else(|| {
                Diagnostic::error(
                    "cannot-rename",
                    "there is no unfinished rename here or in a folder above",
                )
            })?;
        output.problems(&if self.undo { journal.undo()? } else { journal.finish()? });
        output.line(if self.undo { "the rename is undone" } else { "the rename is finished" });
        Ok(())
    }
}
