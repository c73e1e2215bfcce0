//! Prevents a command from overwriting its inputs or a project's source files.

use std::path::Path;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::json::Json;
use bt_core::project::{Files, Project};
use bt_core::{Diagnostic, Diagnostics, Limits};
use same_file::is_same_file;

/// Fails if `output` is one of `inputs`, even through a link, or is another of a project's files.
/// Each input has a description for the message.
pub fn check_output(flag: &str, output: &Path, inputs: &[(&str, &Path)]) -> Result<(), Diagnostic> {
    // Opening a pipe could block forever.
    let is_same = |input: &Path| {
        if output.is_file() {
            input.is_file() && is_same_file(output, input).unwrap_or(false)
        } else {
            !output.exists() && place(output).is_some_and(|own| place(input) == Some(own))
        }
    };
    let input = inputs.iter().find(|(_, input)| is_same(input)).map(|(what, _)| *what);
    let Some(what) = input.or_else(|| kind_of(output)) else {
        return Ok(());
    };
    Err(Diagnostic::error("unwritable-file", format!("{flag} would overwrite {what}"))
        .with_help("give another path")
        .in_file(output.display().to_string()))
}

/// Identifies a file that does not exist yet. Windows and macOS ignore letter case in its name.
fn place(path: &Path) -> Option<std::path::PathBuf> {
    let folder = crate::loading::or_current(path.parent()?).canonicalize().ok()?;
    let name = path.file_name()?;
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    Some(folder.join(if ignores_case { name.to_ascii_lowercase() } else { name.into() }))
}

/// Describes a file if it is a tree, a scenario or another project file. The name is checked first,
/// because the content may have errors.
fn kind_of(path: &Path) -> Option<&'static str> {
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    [path, &real].into_iter().find_map(kind_by_name).or_else(|| kind_by_content(&real)).or_else(
        || {
            let project = Project::find(&real, &Files::default()).ok()??;
            is_same_file(project.globals()?, &real).ok()?.then_some("a project's globals")
        },
    )
}

fn kind_by_name(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    match name.as_str() {
        Project::FILE_NAME => Some("a project file"),
        _ if name.ends_with(".scenario.json") => Some("a scenario"),
        _ if name.ends_with(".query.json") => Some("a query"),
        _ => TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending)).then_some("a tree"),
    }
}

fn kind_by_content(path: &Path) -> Option<&'static str> {
    let limits = Limits::default();
    let source = Source::read(path, &limits).ok()?;
    if TreeFile::read(&source, &limits).documents.iter().any(|tree| tree.root.is_some()) {
        return Some("a tree");
    }
    let json = Json::parse(&source, &limits, &mut Diagnostics::new())?;
    let mut nodes = json.get("nodes").and_then(Json::as_list).into_iter().flatten();
    match (json.get("tree"), json.get("steps")) {
        (Some(_), Some(_)) => Some("a scenario"),
        _ => nodes.any(|node| node.get("kind").is_some()).then_some("a manifest"),
    }
}
