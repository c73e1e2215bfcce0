//! Walks the nodes of a native tree's JSON. The page numbers them in the same order.

use bt_core::json::{Json, JsonKind, Member};

pub(crate) fn members_mut(json: &mut Json) -> &mut [Member] {
    if let JsonKind::Object(members) = &mut json.kind { members } else { &mut [] }
}

pub(crate) fn items_mut(json: &mut Json) -> &mut [Json] {
    if let JsonKind::List(items) = &mut json.kind { items } else { &mut [] }
}

pub(crate) fn get_mut<'j>(json: &'j mut Json, key: &str) -> Option<&'j mut Json> {
    members_mut(json).iter_mut().find(|member| member.key == key).map(|member| &mut member.value)
}

/// Sets a member in one of a node's objects, such as `config`, and creates the object if needed.
pub(crate) fn put(node: &mut Json, group: &str, key: &str, value: Json) {
    if node.get(group).is_none_or(Json::is_blank) {
        set(node, group, JsonKind::Object(Vec::new()).into());
    }
    if let Some(group) = get_mut(node, group) {
        set(group, key, value);
    }
}

fn set(object: &mut Json, key: &str, value: Json) {
    if let Some(old) = get_mut(object, key) {
        *old = value;
    } else if let JsonKind::Object(members) = &mut object.kind {
        let before = members.iter().position(|member| member.key == "children");
        members.insert(before.unwrap_or(members.len()), Member::new(key, value));
    }
}

/// Returns all nodes in preorder, including disabled and invalid ones. Parked branches come last.
pub(crate) fn preorder(tree: &Json) -> Vec<&Json> {
    let parked = tree.get("editor").and_then(|editor| editor.get("parked")?.as_list());
    let root = tree.get("root").filter(|root| !root.is_null());
    let mut pending: Vec<_> = parked.into_iter().flatten().rev().chain(root).collect();
    std::iter::from_fn(|| {
        let node = pending.pop()?;
        pending.extend(node.get("children").and_then(Json::as_list).into_iter().flatten().rev());
        Some(node)
    })
    .collect()
}

/// Visits the nodes in the order of [`preorder`].
pub(crate) fn for_each_mut(tree: &mut Json, mut visit: impl FnMut(&mut Json)) {
    let mut walk = |top: &mut Json| {
        let mut pending = vec![top];
        while let Some(node) = pending.pop() {
            visit(node);
            pending.extend(get_mut(node, "children").into_iter().flat_map(items_mut).rev());
        }
    };
    get_mut(tree, "root").into_iter().filter(|root| !root.is_null()).for_each(&mut walk);
    let parked = get_mut(tree, "editor").and_then(|editor| get_mut(editor, "parked"));
    parked.into_iter().flat_map(items_mut).for_each(walk);
}
