//! Reads one node, in either of the editor's formats.

use std::collections::{HashMap, HashSet};

use super::HABITS;
use crate::AbortType;
use crate::Diagnostic;
use crate::base::diagnostic::Span;
use crate::base::json::{Json, Member, Reader, object};
use crate::base::names::fold;
use crate::format::document::linked::Row;
use crate::format::document::{NodeSpec, label};

const TYPE_KEYS: [&str; 4] = ["compositeType", "decoratorType", "actionType", "conditionType"];

/// The parts of a saved node, wherever its format keeps them.
pub(super) struct Saved<'j> {
    pub json: &'j Json,
    pub kind: &'j str,
    pub class_name: Option<&'j Json>,
    pub display_name: Option<&'j str>,
    pub data: Option<&'j Json>,
}

impl<'j> Saved<'j> {
    pub fn is_root(&self) -> bool {
        self.kind.eq_ignore_ascii_case("root")
    }

    /// Returns the node's label for messages, and whether it is executable.
    pub fn describe(&self) -> (String, bool) {
        let type_name = self.type_name().map_or("?", |(name, _)| name);
        (label(type_name, self.name(type_name)), self.kind != "blackboard-variable")
    }

    fn own_type_key(&self) -> Option<&'static str> {
        TYPE_KEYS
            .into_iter()
            .find(|key| key.trim_end_matches("Type").eq_ignore_ascii_case(self.kind))
    }

    fn type_name(&self) -> Option<(&'j str, Span)> {
        let mut keys = self.own_type_key().into_iter().chain(["className"]).chain(TYPE_KEYS);
        let stated = self.class_name.or_else(|| keys.find_map(|key| self.data?.filled(key)));
        let stated = stated.and_then(|json| Some((json.as_str()?, json.span)));
        stated.or(self.is_root().then_some(("Root", Span::NONE)))
    }

    fn name(&self, type_name: &str) -> Option<&'j str> {
        self.display_name.filter(|name| !name.eq_ignore_ascii_case(type_name))
    }

    /// Returns whether a member of `data` only identifies the node's type.
    fn is_identity(&self, member: &Member, type_name: &str) -> bool {
        let key = member.key.as_str();
        matches!(key, "nodeType" | "className")
            || Some(key) == self.own_type_key()
            || (TYPE_KEYS.contains(&key) && member.value.as_str() == Some(type_name))
    }
}

/// The connections from variables to fields: for each node, pairs of field and variable.
#[derive(Default)]
pub(super) struct Connections<'j>(HashMap<String, Vec<(&'j Json, &'j Json)>>);

impl<'j> Connections<'j> {
    pub fn add(
        &mut self,
        connection: &Json,
        target: Option<&Row>,
        field: Option<&'j Json>,
        variable: Option<&'j Json>,
        reader: &mut Reader,
    ) {
        let missing = match (target, field.filter(|field| field.as_str().is_some()), variable) {
            (Some(target), Some(field), Some(variable)) => {
                return self.0.entry(target.id.to_string()).or_default().push((field, variable));
            }
            (None, ..) => "leads to no node",
            (_, None, _) => "names no field",
            (.., None) => "comes from no variable",
        };
        let warning = Diagnostic::warning(
            "loose-connection",
            format!("this connection {missing}, so it binds nothing"),
        );
        reader.report(
            connection.span,
            warning.with_help("remove it, or connect it again in the editor"),
        );
    }

    /// Returns a node's bindings: a name for a field with one connection, and a list of names for
    /// several.
    fn bindings(&self, id: &str) -> Vec<Member> {
        let mut wires = self.0.get(id).cloned().unwrap_or_default();
        wires.sort_by_key(|(field, _)| field.as_str());
        let binding = |wires: &[(&Json, &Json)]| {
            let (field, first) = wires[0];
            let names = || wires.iter().map(|(_, name)| (*name).clone()).collect::<Vec<_>>();
            let value =
                if wires.len() == 1 { first.clone() } else { Json::from(names()).at(field.span) };
            Member {
                key_span: field.span,
                ..Member::new(field.as_str().unwrap_or_default(), value)
            }
        };
        wires.chunk_by(|a, b| a.0 == b.0).map(binding).collect()
    }

    /// Converts a node, with its connections as bindings.
    pub fn convert(&self, saved: &Saved, id: &str, reader: &mut Reader) -> NodeSpec {
        let Some((type_name, span)) = saved.type_name() else {
            let error = Diagnostic::error("missing-field", "this node has no type");
            reader.report(saved.json.span, error.with_help("add a `className`"));
            return NodeSpec::default();
        };
        let mut node = NodeSpec::new(type_name);
        node.spans.type_name = span;
        node.name = saved.name(type_name).map(String::from);
        node.editor = saved
            .json
            .filled("position")
            .filter(|json| json.weight() < 1000)
            .map(|position| Box::new(object! { "position": position.clone() }.into()));
        node.bindings = self.bindings(id);
        let wired: HashSet<_> = node.bindings.iter().map(|binding| binding.key.clone()).collect();

        let data = saved.data.and_then(|data| reader.object(data, "`data`")).unwrap_or_default();
        for member in data.iter().filter(|member| !saved.is_identity(member, type_name)) {
            if member.key == "abortType" {
                read_abort_type(&member.value, &mut node, reader);
            } else if !is_binding(&member.value) {
                node.config.push(member.clone());
            } else if let Some(name) =
                bound_name(&member.value).filter(|_| !wired.contains(&member.key))
            {
                node.bindings.push(Member {
                    key_span: member.key_span,
                    ..Member::new(&member.key, name.clone())
                });
            }
        }
        write_down_habits(&mut node);
        node
    }
}

pub(super) fn is(node: &NodeSpec, type_name: &str) -> bool {
    // Several dozen of these run for each node, and most differ in the first letter.
    let initial =
        |name: &str| name.chars().find(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    initial(&node.type_name) == initial(type_name) && fold(&node.type_name) == fold(type_name)
}

pub(super) fn literal<'n>(node: &'n NodeSpec, field: &str) -> Option<&'n Json> {
    let member = node.config.iter().find(|member| fold(&member.key) == fold(field))?;
    Some(&member.value).filter(|value| !value.is_blank())
}

fn is_binding(json: &Json) -> bool {
    json.get("_isBlackboardBinding").and_then(Json::to_bool) == Some(true)
        || json.get("type").and_then(Json::as_str) == Some("blackboard")
        || json.get("blackboardKey").is_some()
}

fn bound_name(binding: &Json) -> Option<&Json> {
    ["blackboardKey", "key", "value"].iter().find_map(|key| binding.filled(key))
}

fn read_abort_type(json: &Json, node: &mut NodeSpec, reader: &mut Reader) {
    if !json.is_blank() {
        let options = AbortType::ALL.map(|abort_type| (abort_type.name(), abort_type));
        node.abort_type = reader.option(json, "`abortType`", options).unwrap_or_default();
        node.spans.abort_type = json.span;
    }
}

fn write_down_habits(node: &mut NodeSpec) {
    if is(node, "Conditional") {
        node.abort_type = node.abort_type.union(AbortType::SelfBranch);
    }
    if let Some((_, field, value)) = HABITS.iter().find(|habit| is(node, habit.0))
        && literal(node, field).is_none()
    {
        node.config.retain(|member| fold(&member.key) != fold(field));
        node.config.push(Member::new(*field, *value));
    }
}
