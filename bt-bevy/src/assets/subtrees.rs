//! The SubTree nodes of a file, and the names by which the library finds their trees.

use bevy_asset::AssetPath;
use bt_core::Document;
use bt_core::diagnostic::Span;
use bt_core::document::TreeFile;
use bt_core::json::{JsonKind, Member};
use bt_core::names::{fold, normalize};

use super::folder::endings;

#[derive(Default)]
pub(super) struct Calls<'f> {
    /// The ids of the fixed SubTrees whose trees are in other files.
    pub fixed: Vec<(&'f mut String, Span)>,
    pub has_bound: bool,
}

pub(super) fn calls(file: &mut TreeFile) -> Calls<'_> {
    let own: Vec<_> = file.documents.iter().flat_map(names).collect();
    let is_id = |member: &Member| fold(&member.key) == "treeassetid" && !member.value.is_blank();
    let mut calls = Calls::default();
    let mut to_visit: Vec<_> = file.documents.iter_mut().flat_map(|one| &mut one.root).collect();
    while let Some(node) = to_visit.pop() {
        if node.disabled {
            continue;
        }
        to_visit.extend(&mut node.children);
        if !matches!(&*fold(&node.type_name), "subtree" | "bt:subtree") {
            continue;
        }
        if node.bindings.iter().any(is_id) {
            calls.has_bound = true;
        } else if let Some(member) = node.config.iter_mut().find(|member| is_id(member))
            && let JsonKind::Text(id) = &mut member.value.kind
            && !own.iter().any(|name| *name == normalize(id))
        {
            calls.fixed.push((id, member.value.span));
        }
    }
    calls
}

/// Returns every name by which a SubTree can refer to a tree.
fn names(document: &Document) -> impl Iterator<Item = String> {
    document.name.iter().chain(&document.aliases).map(|name| normalize(name).into_owned())
}

/// Returns a file's name in the library. The leading slash distinguishes it from the [`aliases`].
pub(super) fn key(path: &AssetPath) -> String {
    format!("/{}", path.without_label()).replace('\\', "/")
}

/// Returns a tree's name in a form that is unique across files.
pub(super) fn full_name(path: &AssetPath, name: &str) -> String {
    format!("{}#{name}", key(path))
}

/// Lets the library find a file's trees by [`full_name`], and the selected one by its [`aliases`].
pub(super) fn add_aliases(file: &mut TreeFile, path: &AssetPath) {
    for (index, document) in file.documents.iter_mut().enumerate() {
        let full: Vec<_> = names(document).map(|name| full_name(path, &name)).collect();
        document.aliases.extend(full);
        if index == file.selected {
            document.aliases.extend(aliases(path));
        }
    }
}

/// Returns a file's path from each folder above it, with and without its extension, for dynamic subtrees.
pub(super) fn aliases(path: &AssetPath) -> Vec<String> {
    let path = format!("/{}", path.path().display()).replace('\\', "/");
    let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
    let bare = |tail: &str| endings().find_map(|end| tail.strip_suffix(end)).map(String::from);
    tails.flat_map(|tail| [Some(tail.into()), bare(tail)]).flatten().collect()
}
