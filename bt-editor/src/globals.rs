//! The file that declares the globals, which the page edits as a blackboard without a tree.

use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::document::Declaration;
use bt_core::json::{Json, JsonKind, Reader};
use bt_core::project::{Files, Project};
use bt_core::{Diagnostics, Globals, Library, Limits};

use crate::catalog::Catalog;
use crate::folder::{Folder, relative};
use crate::refusal::{Answer, Refusal};

/// Returns the name of the globals file. A library does not record it, so this is the project's
/// globals file, or else the only file in the folder that declares exactly the library's globals.
pub(crate) fn find_file(folder: &Folder, library: &Library) -> Option<String> {
    let project = Project::find(folder.root(), &Files::default()).ok().flatten();
    let stated = project.and_then(|project| folder.name_of(project.globals()?));
    let wanted = library.globals().declarations();
    if wanted.is_empty() {
        return stated;
    }
    let wanted = Declaration::write_all(wanted);
    let declares_them = |name: &String| {
        let globals = folder.resolve(name).ok().and_then(|path| Globals::load_file(path).ok());
        globals.is_some_and(|globals| Declaration::write_all(globals.declarations()) == wanted)
    };
    let is_plain_json = |name: &String| name.ends_with(".json") && !name.ends_with(".bt.json");
    if stated.as_ref().is_some_and(declares_them) {
        return stated;
    }
    let mut found = folder.names().into_iter().filter(is_plain_json).filter(declares_them);
    found.next().filter(|_| found.next().is_none())
}

/// Returns the `globals` of a scenario at `path`, for a run of `tree` with the globals `used`.
///
/// A copy would hide later changes to them, so it is made only if no file declares them. The
/// project's globals need no mention.
pub(crate) fn for_scenario(
    used: &Globals,
    path: &str,
    tree: &str,
    catalog: &Catalog,
) -> Answer<Option<Json>> {
    let root = catalog.folder.root();
    let declares_them =
        |file: &Path| Globals::load_file(file).is_ok_and(|own| are_alike(&own, used));
    let project = Project::find(root.join(tree), &Files::default()).ok().flatten();
    if used.declarations().is_empty()
        || project.is_some_and(|project| project.globals().is_some_and(declares_them))
    {
        return Ok(None);
    }
    match &catalog.globals {
        Some(name) if declares_them(&root.join(name)) => Ok(Some(relative(path, name).into())),
        Some(_) => Err(Refusal::new(
            "The globals have changed since this run began. Restart, and save that run.",
        )),
        None => Ok(Some(Declaration::write_all(used.declarations()))),
    }
}

/// Returns whether two sets declare the same globals, ignoring order and descriptions.
pub(crate) fn are_alike(a: &Globals, b: &Globals) -> bool {
    let essence = |globals: &Globals| {
        let mut all = globals.declarations().to_vec();
        all.iter_mut().for_each(|one| one.description = None);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Declaration::write_all(&all)
    };
    essence(a) == essence(b)
}

/// Parses the text of a globals file, saved or not.
pub(crate) fn read(source: &Arc<Source>, limits: &Limits) -> (Globals, Diagnostics) {
    let mut problems = Diagnostics::new();
    let mut json = Json::parse(source, limits, &mut problems).unwrap_or_default();
    if let JsonKind::Object(members) = &mut json.kind {
        members.retain(|member| !matches!(&*member.key, "$version" | "$schema"));
    }
    (Globals::read(&json, &mut Reader::new(source, limits, &mut problems)), problems)
}
