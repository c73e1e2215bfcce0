//! One tree, scenario, query or set of globals: the variables that it names, and what it includes.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::diagnostic::Span;
use bt_core::document::Declaration;
use bt_core::json::{Json, JsonKind, Member};
use bt_core::meta::{FieldMeta, FieldType, Flow, NodeMeta};
use bt_core::names::{self, normalize};
use bt_core::{Document, NodeSpec, Registry};

use super::{UseKind, text};

#[derive(Debug, Default)]
pub(super) struct Unit {
    pub role: Role,
    pub file: usize,
    /// A tree's `name`.
    pub name: Option<String>,
    pub calls: Vec<Call>,
    /// The variables that it never shares with a tree that includes it.
    pub parameters: BTreeSet<String>,
    pub mentions: BTreeMap<String, Vec<Mention>>,
    /// The private variables that a scenario may name.
    pub private: Vec<Private>,
}

/// A variable that a scenario names together with the SubTree that it is private to.
#[derive(Debug)]
pub(super) struct Private {
    pub subtree: String,
    pub name: String,
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Tree,
    Scenario,
    Query,
    Globals,
    /// What every dynamic subtree includes. It includes every tree.
    Picker,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub kind: UseKind,
    pub form: Form,
    /// The JSON string that holds the name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Name,
    Expression,
    Template,
    /// `SubTree/name`, in a scenario's `changes`.
    Path,
    /// The default of a field that the file leaves out.
    Default,
    /// Text in a node whose type is unknown, which may or may not be a variable's name.
    Guess,
}

/// A SubTree, a scenario's tree, or a node's query.
#[derive(Debug, Default)]
pub(super) struct Call {
    pub id: String,
    pub span: Span,
    pub callee: Role,
    /// There is more than one if a scenario supplies its own tree for the id.
    pub targets: Vec<usize>,
    pub is_name: bool,
    pub is_isolated: bool,
    /// The names that a scenario can use for the SubTree node.
    pub labels: Vec<String>,
    /// The keys of `remap` and `args`.
    pub keys: BTreeMap<String, Key>,
}

#[derive(Debug)]
pub(super) struct Key {
    pub span: Span,
    /// The variable that it is mapped to. An arg has none.
    pub outer: Option<String>,
    /// An arg's `{ "expr": … }`, which is an expression only for a parameter.
    pub expression: Option<Json>,
}

impl Unit {
    pub fn of_tree(document: &Document, file: usize, registry: &Registry) -> Unit {
        let mut unit = Unit { file, name: document.name.clone(), ..Unit::default() };
        unit.declare(&document.blackboard);
        let mut to_visit: Vec<_> = document.root.iter().collect();
        while let Some(node) = to_visit.pop() {
            unit.add_node(node, registry.get(&node.type_name));
            to_visit.extend(&node.children);
        }
        unit
    }

    pub fn mentions(&self, name: &str) -> &[Mention] {
        self.mentions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, name: &str) -> bool {
        self.mentions(name).iter().any(|mention| mention.form != Form::Guess)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.mentions(name).iter().any(|mention| mention.kind == UseKind::Declares)
    }

    pub fn declare(&mut self, declarations: &[Declaration]) {
        for declaration in declarations {
            self.mention(&declaration.name, UseKind::Declares, Form::Name, declaration.span);
            self.parameters.extend(declaration.parameter.map(|_| declaration.name.clone()));
        }
    }

    pub fn mention(&mut self, name: &str, kind: UseKind, form: Form, span: Span) {
        if !name.is_empty() {
            self.mentions.entry(normalize(name).into()).or_default().push(Mention {
                kind,
                form,
                span,
            });
        }
    }

    /// Notes the variables that a JSON string names.
    pub fn add_text(&mut self, json: &Json, kind: UseKind, form: Form) {
        let Some(text) = json.as_str() else { return };
        // A default has no place in the file.
        let stored = if json.span == Span::NONE { Form::Default } else { form };
        form.rewrite(text, &mut |name| {
            self.mention(name, kind, stored, json.span);
            None
        });
    }

    fn add_node(&mut self, node: &NodeSpec, meta: Option<&NodeMeta>) {
        for binding in &node.bindings {
            for source in binding.value.as_list().unwrap_or(std::slice::from_ref(&binding.value)) {
                match member(source, "expr") {
                    Some(text) => self.add_text(text, UseKind::Reads, Form::Expression),
                    None => self.add_text(source, UseKind::Reads, Form::Name),
                }
            }
        }
        let Some(meta) = meta.filter(|meta| !meta.any_config) else {
            return node
                .config
                .iter()
                .for_each(|field| self.add_text(&field.value, UseKind::Reads, Form::Guess));
        };
        self.add_fields(&node.config, &meta.fields);
        let literal = |name| given(&node.config, meta.field(name)?);
        // These two read variables that no field's type declares.
        if meta.name == "Log"
            && let Some(message) = literal("message")
        {
            self.add_text(message, UseKind::Reads, Form::Template);
        } else if meta.name == "RunQuery"
            && let Some(query) = literal("query")
        {
            self.calls.push(Call::new(query, Role::Query));
        } else if meta.flow == Some(Flow::SubTree) {
            let bound = meta.field("treeAssetId").and_then(|field| given(&node.bindings, field));
            let mut call = match (bound, literal("treeAssetId")) {
                (Some(binding), _) => Call::new(binding, Role::Picker),
                (None, Some(id)) => Call::new(id, Role::Tree),
                (None, None) => return,
            };
            let labels =
                [node.name.as_deref(), node.id.as_deref(), Some(&*meta.name), Some(&call.id)];
            call.labels =
                labels.into_iter().flatten().map(|label| normalize(label).into()).collect();
            call.is_isolated = literal("shareBlackboard").and_then(Json::to_bool) == Some(false);
            let entries = |name| literal(name).and_then(Json::as_object).unwrap_or_default();
            for arg in entries("args") {
                let expression = member(&arg.value, "expr").cloned();
                call.keys.insert(
                    normalize(&arg.key).into(),
                    Key { span: arg.key_span, outer: None, expression },
                );
            }
            for entry in entries("remap") {
                self.add_text(&entry.value, UseKind::Remaps, Form::Name);
                let outer = Some(normalize(entry.value.as_str().unwrap_or_default()).into());
                call.keys.insert(
                    normalize(&entry.key).into(),
                    Key { span: entry.key_span, outer, expression: None },
                );
            }
            self.calls.push(call);
        }
    }

    fn add_fields(&mut self, members: &[Member], fields: &[FieldMeta]) {
        for field in fields {
            match (given(members, field), &field.default) {
                (Some(json), _) => self.add_literal(json, &field.field_type),
                (None, Some(default)) => self.add_literal(&default.into(), &field.field_type),
                (None, None) => {}
            }
        }
    }

    fn add_literal(&mut self, json: &Json, field_type: &FieldType) {
        match (field_type, &json.kind) {
            (FieldType::Variable { writes: true, .. }, _) => {
                self.add_text(json, UseKind::Writes, Form::Name)
            }
            (FieldType::Variable { .. }, _) => self.add_text(json, UseKind::Reads, Form::Name),
            (FieldType::Expression { .. }, _) => {
                self.add_text(json, UseKind::Reads, Form::Expression)
            }
            (FieldType::Optional { item }, _) => self.add_literal(json, item),
            (FieldType::List { item }, JsonKind::List(items)) => {
                items.iter().for_each(|json| self.add_literal(json, item));
            }
            (FieldType::Map { item }, JsonKind::Object(members)) => {
                members.iter().for_each(|member| self.add_literal(&member.value, item));
            }
            (FieldType::Tuple { items: types }, JsonKind::List(items)) => {
                items.iter().zip(types).for_each(|(json, item)| self.add_literal(json, item));
            }
            (FieldType::Variants { .. }, JsonKind::Object(members)) => {
                for member in members {
                    if let Some(data) = field_type.variant_data(&member.key) {
                        self.add_literal(&member.value, data);
                    }
                }
            }
            (FieldType::Struct { fields }, JsonKind::Object(members)) => {
                self.add_fields(members, fields)
            }
            _ => {}
        }
    }
}

impl Call {
    pub fn new(id: &Json, callee: Role) -> Call {
        let text = id.as_str().map_or_else(|| id.to_string(), String::from);
        Call { id: text, span: id.span, callee, ..Call::default() }
    }
}

impl Form {
    /// Passes each name in `text` to `visit`, and returns the text with the names that it returned.
    pub fn rewrite(self, text: &str, visit: text::Visit) -> String {
        match self {
            Form::Expression => bt_core::rename_in_expression(text, visit),
            Form::Template => text::in_template(text, visit),
            Form::Path => splits(text)
                .find_map(|(subtree, name)| Some(format!("{subtree}/{}", visit(name)?)))
                .unwrap_or_else(|| text.into()),
            _ => visit(text).unwrap_or_else(|| text.into()),
        }
    }
}

/// Returns each way to read `SubTree/name`, since both parts can contain a slash.
pub(super) fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]))
}

/// Returns the value of an object's member, however loosely its key is spelled.
pub(super) fn member<'j>(json: &'j Json, key: &str) -> Option<&'j Json> {
    let members = json.as_object()?;
    members.iter().find(|member| names::fold(&member.key) == key).map(|member| &member.value)
}

fn given<'j>(members: &'j [Member], field: &FieldMeta) -> Option<&'j Json> {
    let spellings = [&field.name].into_iter().chain(&field.aliases).map(|name| (name.as_str(), ()));
    let member =
        members.iter().find(|member| names::find(&member.key, spellings.clone()).is_some());
    member.map(|member| &member.value).filter(|value| !value.is_blank())
}
