//! Explains a path in a scenario that leads to no file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bt_core::diagnostic::{Source, Span};
use bt_core::names::quote;
use bt_core::{Diagnostic, Diagnostics, Library};

/// Points the error for an unreadable file at its path in the scenario, which is in `folder`. With a
/// library, it also suggests a similar tree file.
pub(super) fn locate(
    problems: Diagnostics,
    path: &Path,
    (source, span): (&Arc<Source>, Span),
    folder: &Path,
    library: Option<&Library>,
) -> Diagnostics {
    let is_its = |error: &&Diagnostic| {
        error.code() == "unreadable-file" && error.file().map(Path::new) == Some(path)
    };
    let Some(error) = problems.iter().find(is_its) else { return problems };
    let meant = library.and_then(|library| {
        let found = library.suggest_file(path, &folder.join("_"))?;
        Some(relative(&library.files().canonicalize(folder), &found))
    });
    let help = match meant {
        Some(meant) => format!("did you mean {}?", quote(&meant)),
        None => "a path is relative to the scenario's file".into(),
    };
    Diagnostic::error(error.code(), error.message()).with_help(help).at(source, span).into()
}

fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    up.chain(to.iter().skip(shared)).collect::<PathBuf>().to_string_lossy().replace('\\', "/")
}
