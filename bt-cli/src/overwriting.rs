//! Keeps a command from writing over a file that it reads.

use std::path::Path;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::{Diagnostic, Limits};
use same_file::is_same_file;

/// Refuses an output that is one of `inputs`, by whatever path or link, or that holds a tree: a run can
/// load any tree as it goes. Each input comes with what a message calls it.
pub fn check_output(flag: &str, output: &Path, inputs: &[(&str, &Path)]) -> Result<(), Diagnostic> {
    // To open a pipe could wait for ever.
    let is_same = |input: &Path| {
        if output.is_file() {
            input.is_file() && is_same_file(output, input).unwrap_or(false)
        } else {
            !output.exists() && place(output).is_some_and(|own| place(input) == Some(own))
        }
    };
    let input = inputs.iter().find(|(_, input)| is_same(input)).map(|(what, _)| *what);
    let Some(what) = input.or_else(|| holds_tree(output).then_some("a tree")) else {
        return Ok(());
    };
    Err(Diagnostic::error("unwritable-file", format!("{flag} would write over {what}"))
        .with_help("give another path")
        .in_file(output.display().to_string()))
}

/// Tells apart files that do not exist yet.
fn place(path: &Path) -> Option<std::path::PathBuf> {
    Some(crate::loading::or_current(path.parent()?).canonicalize().ok()?.join(path.file_name()?))
}

fn holds_tree(path: &Path) -> bool {
    let limits = Limits::default();
    let file =
        Some(path).filter(|path| path.is_file()).and_then(|path| Source::read(path, &limits).ok());
    file.is_some_and(|source| {
        TreeFile::read(&source, &limits).documents.iter().any(|tree| tree.root.is_some())
    })
}
