//! Rewrites constructs that esengine accepts but the loader would reject into equivalent nodes.

use std::collections::{BTreeSet, HashMap};

use super::node::{is, literal};
use crate::base::diagnostic::Span;
use crate::base::json::{Json, Member, Reader};
use crate::base::names::{fold, quote};
use crate::{Diagnostic, Document, NodeSpec, Value};

/// The stock decorators, and whether each succeeds when it has no child.
const DECORATORS: &[(&str, bool)] = &[
    ("AlwaysFail", false),
    ("AlwaysSucceed", true),
    ("Conditional", false),
    ("Cooldown", false),
    ("Inverter", false),
    ("Repeater", true),
    ("Service", false),
    ("Timeout", false),
    ("UntilFail", true),
    ("UntilSuccess", false),
];

const LEAVES: &[&str] = &[
    "BlackboardCompare",
    "BlackboardExists",
    "ExecuteAction",
    "ExecuteCondition",
    "Log",
    "ModifyBlackboardValue",
    "RandomProbability",
    "SetBlackboardValue",
    "SubTree",
    "Wait",
];

/// Fields that are initially empty. esengine fails the node while one is empty.
const NAME_FIELDS: &[(&str, &str)] = &[
    ("BlackboardCompare", "key"),
    ("BlackboardExists", "key"),
    ("Conditional", "blackboardKey"),
    ("ExecuteAction", "actionName"),
    ("ExecuteCondition", "conditionName"),
    ("ModifyBlackboardValue", "key"),
    ("Service", "serviceName"),
    ("SetBlackboardValue", "key"),
    ("SubTree", "treeAssetId"),
];

/// The other fields that can be bound in esengine but not here.
const UNBINDABLE: &[(&str, &str)] = &[
    ("BlackboardCompare", "operator"),
    ("BlackboardExists", "checkNull"),
    ("Conditional", "operator"),
    ("Log", "logLevel"),
    ("ModifyBlackboardValue", "operation"),
    ("Parallel", "failurePolicy"),
    ("Parallel", "successPolicy"),
    ("ParallelSelector", "failurePolicy"),
    ("Repeater", "endOnFailure"),
    ("SubTree", "shareBlackboard"),
];

/// The nodes that compare, with the fields for the variable and the value.
const COMPARISONS: &[(&str, &str, &str)] = &[
    ("BlackboardCompare", "key", "compareValue"),
    ("Conditional", "blackboardKey", "expectedValue"),
];

type Fit = fn(f64) -> f64;

/// Number fields, each with a function from esengine's value to the equivalent value here.
const NUMBERS: &[(&str, &str, Fit)] = &[
    ("Cooldown", "cooldownTime", |seconds| seconds.max(0.0)),
    ("RandomProbability", "probability", |odds| odds.clamp(0.0, 1.0)),
    ("Repeater", "repeatCount", |count| {
        if count == -1.0 || count == 0.0 { count } else { count.ceil().max(1.0) }
    }),
    ("Service", "tickInterval", |seconds| seconds.max(0.0)),
    ("Timeout", "timeout", |seconds| seconds.max(0.0)),
    ("Wait", "duration", |seconds| seconds.max(0.0)),
];

pub(super) fn repair(document: &mut Document, reader: &mut Reader) {
    let initial =
        document.blackboard.iter().filter_map(|one| Some((&*one.name, one.default.as_ref()?)));
    let mut repair = Repair {
        initial: initial.collect(),
        written: written_texts(document.root.as_ref()),
        spare_nodes: reader.limits().nodes,
        reader,
    };
    let mut to_visit: Vec<_> = document.root.iter_mut().collect();
    while let Some(node) = to_visit.pop() {
        repair.node(node);
        to_visit.extend(&mut node.children);
    }
}

/// Returns the strings that the tree's SetBlackboardValue nodes write, by variable.
fn written_texts(root: Option<&NodeSpec>) -> HashMap<String, BTreeSet<String>> {
    let (mut written, mut to_visit) = (HashMap::<_, BTreeSet<_>>::new(), Vec::from_iter(root));
    while let Some(node) = to_visit.pop() {
        to_visit.extend(&node.children);
        if is(node, "SetBlackboardValue")
            && let (Some(key), Some(value)) = (text(node, "key"), text(node, "value"))
        {
            written.entry(key.into()).or_default().insert(value.into());
        }
    }
    written
}

struct Repair<'a, 'r> {
    initial: HashMap<&'a str, &'a Value>,
    written: HashMap<String, BTreeSet<String>>,
    /// Limits the nodes that `unbind_name` may create.
    spare_nodes: usize,
    reader: &'a mut Reader<'r>,
}

impl Repair<'_, '_> {
    /// Added nodes have the prefix `bt:`, so they are not repaired again.
    fn node(&mut self, node: &mut NodeSpec) {
        if node.type_name.contains(':') {
            return;
        }
        self.fit_children(node);
        self.fail_if_unnamed(node);
        self.fit_numbers(node);
        self.unbind_name(node);
        self.unbind_others(node);
        self.modify_with_text(node);
        self.tell_unset_from_null(node);
    }

    fn warn(&mut self, code: &'static str, span: Span, message: String, help: &str) {
        self.reader.report(span, Diagnostic::warning(code, message).with_help(help));
    }

    fn fit_children(&mut self, node: &mut NodeSpec) {
        let decorator = DECORATORS.iter().find(|row| is(node, row.0));
        let room = usize::from(decorator.is_some() || is(node, "Root"));
        if room == 0 && !LEAVES.iter().any(|leaf| is(node, leaf)) {
            return;
        }
        if let Some(first_extra) = node.children.get(room) {
            let rule = ["no children", "only its first child"][room];
            let message = format!("this node never runs: {} runs {rule}", node.label());
            let help = "put the nodes in a Sequence or a Selector";
            self.warn("unreachable", first_extra.spans.type_name, message, help);
            node.children.truncate(room);
        } else if let Some((type_name, succeeds)) = decorator.filter(|_| node.children.is_empty()) {
            let (verb, stand_in) =
                if *succeeds { ("succeeds", "bt:Succeed") } else { ("fails", "bt:Fail") };
            let message = format!("this {type_name} has no child, so it always {verb}");
            self.warn(
                "unfinished-node",
                node.spans.type_name,
                message,
                "connect one, or remove the node",
            );
            replace(node, NodeSpec::new(stand_in));
        }
    }

    fn fail_if_unnamed(&mut self, node: &mut NodeSpec) {
        let Some((type_name, field)) = NAME_FIELDS.iter().find(|row| is(node, row.0)) else {
            return;
        };
        if binding(node, field).is_some() || literal(node, field).is_some() {
            return;
        }
        let empty = node.config.iter().find(|member| member.key == *field);
        let span = empty.map_or(node.spans.type_name, |member| member.value.span);
        let message = format!("`{field}` is empty, so this {type_name} always fails");
        self.warn("unfinished-node", span, message, "fill it in, or remove the node");
        let children = std::mem::take(&mut node.children);
        replace(
            node,
            match children.len() {
                0 => NodeSpec::new("bt:Fail"),
                _ => NodeSpec::new("bt:RunLimit").set("limit", 0).children(children),
            },
        );
    }

    fn fit_numbers(&mut self, node: &mut NodeSpec) {
        let Some((_, field, fit)) = NUMBERS.iter().find(|row| is(node, row.0)) else { return };
        let Some((given, span)) =
            literal(node, field).and_then(|json| Some((json.to_number()?, json.span)))
        else {
            return;
        };
        if fit(given) != given {
            let (given, meant) = (Value::from(given), Value::from(fit(given)));
            let message = format!("`{field}` is {given}, which is treated as {meant}");
            self.warn("adapted-node", span, message, "change it to the number that you intend");
            put(node, field, Json::from(meant).at(span));
        }
    }

    /// Replaces a leaf whose name field is bound with a Selector over the names that the file
    /// assigns to that variable.
    fn unbind_name(&mut self, node: &mut NodeSpec) {
        let is_leaf =
            |row: &&(&str, &str)| is(node, row.0) && row.0 != "SubTree" && node.children.is_empty();
        let Some((_, field)) = NAME_FIELDS.iter().find(is_leaf) else { return };
        let Some((variable, span)) = binding(node, field) else { return };
        let first = self.initial.get(&*variable).and_then(|value| value.as_str());
        let later = self.written.get(&variable);
        let cost = 3 * (1 + later.map_or(0, BTreeSet::len));
        let Some(left) = self.spare_nodes.checked_sub(cost) else { return };
        self.spare_nodes = left;
        let later = later.into_iter().flatten().map(String::as_str);
        let names: BTreeSet<_> =
            first.into_iter().chain(later).filter(|name| !name.is_empty()).collect();
        if names.is_empty() {
            return;
        }
        node.bindings.retain(|member| member.key != *field);
        let mut choice = part("bt:Selector", node).aborts(std::mem::take(&mut node.abort_type));
        for name in &names {
            let test = part("bt:BlackboardCompare", node)
                .set("key", &*variable)
                .set("compareValue", *name);
            let mut copy = NodeSpec { id: None, editor: None, ..node.clone() };
            put(&mut copy, field, Json::from(*name).at(span));
            choice.children.push(part("bt:Sequence", node).child(test).child(copy));
        }
        let listed: Vec<_> = names.iter().take(5).map(|name| quote(name)).collect();
        let message = format!(
            "`{field}` is bound, so this node fails unless {} is one of the names that the file assigns to it: {}",
            quote(&variable),
            listed.join(", ")
        );
        self.warn("adapted-node", span, message, "type the name into the field");
        replace(node, choice);
    }

    fn unbind_others(&mut self, node: &mut NodeSpec) {
        let names = NAME_FIELDS.iter().filter(|row| matches!(row.0, "Conditional" | "Service"));
        for (type_name, field) in UNBINDABLE.iter().chain(names) {
            if is(node, type_name)
                && let Some((variable, span)) = binding(node, field)
                && let Some(&value) = self.initial.get(&*variable)
            {
                let message = format!(
                    "`{field}` cannot be bound, so it keeps the initial value of {}",
                    quote(&variable)
                );
                self.warn("adapted-node", span, message, "type the value into the field");
                node.bindings.retain(|member| member.key != *field);
                put(node, field, Json::from(value.clone()).at(span));
            }
        }
    }

    /// In esengine, `add` concatenates strings and `set` writes any value.
    fn modify_with_text(&mut self, node: &mut NodeSpec) {
        let is_no_number =
            |value: &&Json| value.to_number().is_none() && binding(node, "value").is_none();
        let (true, Some(key), Some(value)) = (
            is(node, "ModifyBlackboardValue"),
            literal(node, "key"),
            literal(node, "value").filter(is_no_number),
        ) else {
            return;
        };
        let set = part("bt:SetBlackboardValue", node).set("key", key.clone());
        let set = match (text(node, "operation").unwrap_or("add"), key.as_str().zip(value.as_str()))
        {
            ("set", _) => set.set("value", value.clone()),
            ("add", Some((key, suffix))) => {
                // An empty variable counts as 0 there.
                let (old, suffix) = (format!("var({})", text_literal(key)), text_literal(suffix));
                set.bind_expression(
                    "value",
                    &format!("(({old} ?? '') == '' ? '0' : {old}) + {suffix}"),
                )
            }
            _ => return,
        };
        let message = "`value` is not a number, so this node runs as a SetBlackboardValue".into();
        self.warn("adapted-node", value.span, message, "use SetBlackboardValue instead");
        replace(node, set);
    }

    /// In esengine, an unset variable does not equal null. A declared variable is never unset.
    fn tell_unset_from_null(&mut self, node: &mut NodeSpec) {
        let Some((_, key_field, value_field)) = COMPARISONS.iter().find(|row| is(node, row.0))
        else {
            return;
        };
        let null =
            node.config.iter().find(|member| member.key == *value_field && member.value.is_null());
        let key = literal(node, key_field)
            .filter(|key| key.as_str().is_some_and(|key| !self.initial.contains_key(key)));
        let operator = text(node, "operator").unwrap_or("equals");
        let (Some(null), Some(key), true, "equals" | "notEquals") =
            (null, key, node.bindings.is_empty(), operator)
        else {
            return;
        };
        let is_set =
            part("bt:BlackboardExists", node).set("key", key.clone()).set("checkNull", false);
        let is_null = part("bt:BlackboardCompare", node).set("key", key.clone());
        let mut test = part("bt:Sequence", node).child(is_set).child(is_null);
        if operator == "notEquals" {
            test = part("bt:Inverter", node).child(test);
        }
        let message = format!(
            "the file does not declare {}, and while that is unset it does not equal null",
            quote(key.as_str().unwrap_or_default())
        );
        self.warn(
            "adapted-node",
            null.value.span,
            message,
            "add it to the blackboard, or use BlackboardExists",
        );
        let (test, guarded) = (test.aborts(node.abort_type), node.children.pop());
        let whole = match guarded {
            Some(child) => part("bt:Sequence", node).child(test).child(child),
            None => test,
        };
        replace(node, whole);
    }
}

fn text<'n>(node: &'n NodeSpec, field: &str) -> Option<&'n str> {
    literal(node, field)?.as_str()
}

/// Returns the variable that a field is bound to, and its span. With several connections, the last
/// one wins.
fn binding(node: &NodeSpec, field: &str) -> Option<(String, Span)> {
    let wires = &node.bindings.iter().find(|member| member.key == field)?.value;
    let wire = wires.as_list().and_then(<[Json]>::last).unwrap_or(wires);
    Some((wire.as_str()?.into(), wire.span))
}

fn put(node: &mut NodeSpec, field: &str, value: Json) {
    node.config.retain(|member| fold(&member.key) != fold(field));
    node.config.push(Member::new(field, value));
}

/// Returns a new node whose problems point at `original`.
fn part(type_name: &str, original: &NodeSpec) -> NodeSpec {
    NodeSpec { spans: original.spans, ..NodeSpec::new(type_name) }
}

/// The new node keeps the id and the position, and is named after the old one.
fn replace(node: &mut NodeSpec, new: NodeSpec) {
    let name = node.name.take().or_else(|| Some(node.type_name.clone()));
    *node =
        NodeSpec { id: node.id.take(), name, editor: node.editor.take(), spans: node.spans, ..new };
}

fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n"))
}
