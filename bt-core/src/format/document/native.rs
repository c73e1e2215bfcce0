//! Reads native tree files.

use super::{AbortType, Declaration, Document, FORMAT_VERSION, NodeSpans, NodeSpec};
use crate::base::diagnostic::Span;
use crate::base::json::{Json, JsonKind, Members, Reader};
use crate::base::names::fold;
use crate::{Diagnostic, Limits};

impl Document {
    /// The keys of a native tree file.
    pub const KEYS: &[&str] =
        &["$schema", "version", "name", "description", "blackboard", "root", "editor"];
}

impl NodeSpec {
    /// The keys of a node in a native tree file.
    pub const KEYS: &[&str] = &[
        "type",
        "id",
        "name",
        "description",
        "config",
        "bindings",
        "abortType",
        "children",
        "disabled",
        "editor",
    ];
}

/// Without `copies_fields` the nodes have no `config` and `bindings` yet: see [`move_fields`].
pub(super) fn read(json: &Json, copies_fields: bool, reader: &mut Reader) -> Option<Document> {
    reader.check_version(json, FORMAT_VERSION)?;
    let members = reader.members(json, "a tree file", Document::KEYS)?;
    if members.member("root").is_none() {
        let error = Diagnostic::error("missing-field", "the file has no `root`").with_help(
            r#"a tree file looks like { "root": { "type": "Sequence", "children": [] } }"#,
        );
        reader.report(json.span, error);
    }
    if let Some(root) = members.get("root") {
        refuse_past_limit(root, &mut 0, 1, reader)?;
    }
    let mut nodes = NodeReader { ancestors: Vec::new(), copies_fields };
    Some(Document {
        name: text(&members, "name", reader),
        description: text(&members, "description", reader),
        schema: text(&members, "$schema", reader),
        blackboard: members
            .get("blackboard")
            .map(|json| Declaration::read_all(json, reader))
            .unwrap_or_default(),
        root: members.get("root").map(|json| nodes.read(json, reader)),
        editor: members.get("editor").cloned(),
        source: Some(reader.source().clone()),
        ..Document::default()
    })
}

/// Moves `config` and `bindings` from `file` into its nodes. Copying would double a large literal's
/// memory.
pub(super) fn move_fields(mut file: Json, document: &mut Document) {
    fn take(object: &mut Json, key: &str) -> JsonKind {
        let JsonKind::Object(members) = &mut object.kind else { return JsonKind::Null };
        let member =
            members.iter_mut().find(|member| member.key == key || fold(&member.key) == key);
        member.map(|member| std::mem::take(&mut member.value.kind)).unwrap_or_default()
    }
    let root = Json::from(take(&mut file, "root"));
    drop(file);
    let mut to_visit = Vec::from_iter(document.root.as_mut().map(|node| (root, node)));
    while let Some((mut json, node)) = to_visit.pop() {
        for (key, fields) in [("config", &mut node.config), ("bindings", &mut node.bindings)] {
            if let JsonKind::Object(members) = take(&mut json, key) {
                *fields = members;
            }
        }
        if let JsonKind::List(children) = take(&mut json, "children") {
            to_visit.extend(
                children.into_iter().filter(|child| !child.is_null()).zip(&mut node.children),
            );
        }
    }
}

/// Replaces the blackboard's very large initial values with stubs, to save memory.
pub(super) fn stub_large_defaults(file: &mut Json, limits: &Limits) {
    fn member<'j>(object: &'j mut Json, key: &str) -> Option<&'j mut Json> {
        let JsonKind::Object(members) = &mut object.kind else { return None };
        members.iter_mut().find(|member| member.key == key).map(|member| &mut member.value)
    }
    let stub = |default: &mut Json| default.stub_large_parts(limits);
    match member(file, "blackboard").map(|blackboard| &mut blackboard.kind) {
        Some(JsonKind::Object(short)) => short.iter_mut().map(|one| &mut one.value).for_each(stub),
        Some(JsonKind::List(long)) => {
            long.iter_mut().filter_map(|one| member(one, "default")).for_each(stub)
        }
        _ => {}
    }
}

/// Counts the nodes before any is created, so that rejecting a tree needs no more memory than its
/// JSON.
fn refuse_past_limit(
    node: &Json,
    count: &mut usize,
    depth: usize,
    reader: &mut Reader,
) -> Option<()> {
    *count += 1;
    reader
        .limits()
        .check_nodes(*count, depth)
        .map_err(|error| reader.report(node.span, error))
        .ok()?;
    let members = node.as_object().unwrap_or_default().iter();
    let lists = members.filter_map(|member| Some((&member.key, member.value.as_list()?)));
    let children =
        lists.filter(|(key, _)| fold(key) == "children").flat_map(|(_, children)| children);
    children
        .filter(|child| !child.is_null())
        .try_for_each(|child| refuse_past_limit(child, count, depth + 1, reader))
}

fn text(members: &Members, key: &str, reader: &mut Reader) -> Option<String> {
    let json = members.get(key)?;
    match &json.kind {
        JsonKind::Text(text) => Some(text.clone()),
        JsonKind::Number(number) if matches!(key, "id" | "name") => Some(number.to_string()),
        _ => reader.wrong_type(json, &format!("`{key}`"), "text in quotes"),
    }
}

struct NodeReader<'j> {
    ancestors: Vec<&'j Json>,
    copies_fields: bool,
}

impl<'j> NodeReader<'j> {
    /// An unreadable node becomes one without a type, which the compiler skips. That avoids a
    /// second error about its parent's number of children.
    fn read(&mut self, json: &'j Json, reader: &mut Reader) -> NodeSpec {
        self.ancestors.push(json);
        let name_node = |problem: Diagnostic| problem.in_node(path_of(&self.ancestors));
        let (mut node, children) =
            read_own_parts(json, self.copies_fields, &mut reader.decorated(&name_node));
        let children = children.iter().filter(|child| !child.is_null());
        node.children.reserve_exact(children.clone().count());
        for child in children {
            node.children.push(self.read(child, reader));
        }
        self.ancestors.pop();
        node
    }
}

fn path_of(ancestors: &[&Json]) -> String {
    super::path(ancestors.iter().map(|json| {
        let text = |key| json.get(key).and_then(Json::as_str);
        super::label(text("type").unwrap_or("?"), text("name").or(text("id")))
    }))
}

fn read_own_parts<'j>(
    json: &'j Json,
    copies_fields: bool,
    reader: &mut Reader,
) -> (NodeSpec, &'j [Json]) {
    let Some(members) = reader.members(json, "a node", NodeSpec::KEYS) else {
        return Default::default();
    };
    let span_of = |key| members.get(key).map_or(Span::NONE, |json| json.span);
    let type_name = match members.member("type") {
        Some(member) if !member.value.is_blank() => reader.text(&member.value, "`type`"),
        _ => {
            let error = Diagnostic::error("missing-field", "this node has no `type`");
            reader.report(json.span, error.with_help(r#"add one, as in "type": "Sequence""#));
            None
        }
    };
    let abort_types = AbortType::ALL.map(|abort_type| (abort_type.name(), abort_type));
    let mut object = |key, what| {
        let fields = members.get(key).and_then(|json| reader.object(json, what));
        fields.filter(|_| copies_fields).unwrap_or_default().to_vec()
    };
    let node = NodeSpec {
        config: object("config", "`config`"),
        bindings: object("bindings", "`bindings`"),
        type_name: type_name.unwrap_or_default().into(),
        id: text(&members, "id", reader),
        name: text(&members, "name", reader),
        description: text(&members, "description", reader),
        abort_type: members
            .get("abortType")
            .and_then(|json| reader.option(json, "`abortType`", abort_types))
            .unwrap_or_default(),
        disabled: members
            .get("disabled")
            .and_then(|json| reader.boolean(json, "`disabled`"))
            .unwrap_or(false),
        editor: members.get("editor").cloned().map(Box::new),
        children: Vec::new(),
        spans: NodeSpans {
            node: json.span,
            type_name: span_of("type"),
            id: span_of("id"),
            abort_type: span_of("abortType"),
        },
    };
    (
        node,
        members
            .get("children")
            .and_then(|json| reader.list(json, "`children`"))
            .unwrap_or_default(),
    )
}
