//! The file that declares the globals, which the page edits as a blackboard without a tree.

use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::document::Declaration;
use bt_core::json::{Json, JsonKind, Reader};
use bt_core::project::{Files, Project};
use bt_core::{Diagnostics, Globals, Library, Limits};

use crate::folder::Folder;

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
