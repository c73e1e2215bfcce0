//! The values that a subtree's variables get at each start: its `args`, and its parameters' defaults.

use std::collections::HashMap;

use super::config::Checker;
use super::{Compiler, DocumentRef, Use};
use crate::base::diagnostic::Span;
use crate::base::json::{Json, Member, Reader};
use crate::base::names::{self, quote};
use crate::format::document::{Declaration, Parameter};
use crate::vm::variables::{Argument, ScopeId, VarRef};
use crate::{Diagnostic, Diagnostics, NodeSpec, Setting, Text, Value, ValueType};

/// One entry of a SubTree's `args`.
#[derive(Clone)]
pub(super) struct Arg {
    pub name: Text,
    pub key_span: Span,
    value: Value,
    span: Span,
    /// The text in `{ "expr": … }`. For a parameter that is an expression, and otherwise a plain
    /// object.
    expression: Option<Json>,
}

/// Returns the members of a SubTree's `args` and `remap` as written, by the start offset of each
/// value.
pub(super) fn written_members(spec: &NodeSpec) -> HashMap<usize, &Member> {
    let members = spec.config.iter().flat_map(|field| field.value.as_object().unwrap_or_default());
    members
        .filter(|member| member.value.span != Span::NONE)
        .map(|member| (member.value.span.start(), member))
        .collect()
}

impl Arg {
    pub fn new(name: Text, setting: &Setting, written: Option<&Member>) -> Arg {
        let (value, span) = (setting.to_value(), setting.span);
        let is_alone = || value.members().is_some_and(|members| members.len() == 1);
        let expression = value.member("expr").filter(|_| is_alone()).map(|text| {
            let spelled = written.and_then(|member| member.value.get("expr"));
            spelled.cloned().unwrap_or_else(|| Json::from(text).at(span))
        });
        Arg {
            name,
            key_span: written.map_or(span, |member| member.key_span),
            value,
            span,
            expression,
        }
    }

    /// Reads the literal as the variable's type.
    fn literal(&self, wanted: ValueType, reader: &mut Reader) -> Option<Value> {
        if wanted == ValueType::Any
            || (wanted == ValueType::Array && self.value.as_list().is_some())
        {
            return Some(self.value.clone());
        }
        let json = Json::from(self.value.clone()).at(self.span);
        reader.value(&json, &format!("the arg {}", quote(&self.name)), wanted)
    }
}

/// The parts of a SubTree node that its arguments depend on.
struct Call<'a> {
    scope: ScopeId,
    args: &'a [Arg],
    /// `None` for a dynamic subtree whose tree is not known yet.
    tree: Option<&'a DocumentRef>,
    /// Whether this is a dynamic subtree's tree, whose args got their variables before it was
    /// known.
    is_picked: bool,
}

impl Compiler<'_> {
    /// Returns the slots that a SubTree writes at each start, with their values.
    pub(super) fn load_args(&mut self, node: u32) -> Vec<(u32, Argument)> {
        let Some(subtree) = self.subtrees.get(&node) else { return Vec::new() };
        let call = Call {
            scope: subtree.scope,
            args: &subtree.args,
            tree: subtree.tree,
            is_picked: false,
        };
        let (outer, spans) = (
            self.expanded.nodes[node as usize].scope,
            self.expanded.drafts[node as usize].spec.spans,
        );
        self.expanded.reading(node, self.environment, &mut self.problems, |reader| {
            let mut checker = Checker::new(reader, &mut self.table, &mut self.notes, outer);
            let arguments = checker.arguments(&call, spans.type_name.or(spans.node));
            self.uses.extend(checker.uses.into_iter().map(|one| (node, one)));
            arguments
        })
    }

    /// Loads the args for a dynamic subtree's tree, whose parameters and types were unknown when
    /// the SubTree node was compiled.
    pub(super) fn load_args_of_pick(&mut self) {
        let (Some(from), Some(outer)) =
            (self.site.above.last(), self.table.scope(self.site.scope).parent)
        else {
            return;
        };
        let call = Call {
            scope: self.site.scope,
            args: &self.site.args,
            tree: Some(self.top),
            is_picked: true,
        };
        let reader = Reader::new(from.source(), &self.environment.limits, &mut self.problems);
        let arguments = Checker::new(reader, &mut self.table, &mut self.notes, outer)
            .arguments(&call, Span::NONE);
        self.table.dynamic_arguments = arguments;
    }
}

impl Checker<'_> {
    fn arguments(&mut self, call: &Call, node_span: Span) -> Vec<(u32, Argument)> {
        let declared = call.tree.iter().flat_map(|tree| &tree.get().blackboard);
        let parameters = declared.filter(|declaration| declaration.parameter.is_some());
        let mut unfilled: HashMap<&str, &Declaration> =
            parameters.clone().map(|one| (&*one.name, one)).collect();
        let mut arguments = Vec::new();
        for arg in call.args {
            let (variable, parameter) =
                (self.table.resolve(call.scope, &arg.name), unfilled.remove(&*arg.name));
            let argument =
                self.argument(call, arg, variable, parameter.and_then(|one| one.parameter));
            arguments.extend(argument.map(|argument| (variable.slot, argument)));
            self.uses.push(Use { variable, writes: true, span: Span::NONE });
        }
        for parameter in parameters.filter(|one| unfilled.contains_key(&*one.name)) {
            if self.table.scope(call.scope).remap.contains_key(&*parameter.name) {
                continue;
            }
            let slot = self.table.resolve(call.scope, &parameter.name).slot;
            match self.table[slot].initial.clone() {
                Some(default) => arguments.push((slot, Argument::Literal(default))),
                None if parameter.parameter == Some(Parameter::In) => {
                    self.report_missing(call, parameter, node_span)
                }
                None => {}
            }
        }
        arguments
    }

    fn argument(
        &mut self,
        call: &Call,
        arg: &Arg,
        variable: VarRef,
        parameter: Option<Parameter>,
    ) -> Option<Argument> {
        let (name, slot) = (quote(&arg.name), variable.slot);
        if parameter == Some(Parameter::Out) {
            let error = Diagnostic::error(
                "bad-argument",
                format!("{name} is an `out` parameter, so it cannot be in `args`"),
            );
            self.reader
                .report(arg.key_span, error.with_help("to receive its value, map it in `remap`"));
            return None;
        }
        if let Some(text) = arg.expression.as_ref().filter(|_| parameter.is_some()) {
            let formula = self.expression(text, &format!("the arg {name}"), variable.value_type)?;
            self.literals().check_results(slot, &formula.term, text.span);
            self.table.store_in_agents(slot);
            if !call.is_picked {
                self.table.info_mut(slot).initial = None;
            }
            return Some(Argument::Expression(formula));
        }
        if arg.expression.is_some()
            && call.tree.is_some()
            && variable.value_type != ValueType::Object
        {
            let message = format!(
                "{name} is not an `in` parameter, so this is a plain object, and is not evaluated"
            );
            let warning = Diagnostic::warning("expression-in-config", message);
            self.reader.report(
                arg.span,
                warning.with_help(r#"declare it in the subtree with "parameter": "in""#),
            );
        }
        let value = if call.is_picked && parameter.is_none() {
            // For compatibility, an arg of the wrong type does not stop a dynamic subtree from
            // loading.
            let (source, limits) = (self.reader.source(), self.reader.limits());
            let converted = arg.literal(
                variable.value_type,
                &mut Reader::new(source, limits, &mut Diagnostics::new()),
            );
            converted.filter(|_| variable.value_type != ValueType::Any)?
        } else {
            arg.literal(variable.value_type, &mut self.reader)?
        };
        self.literals().check(slot, &value, arg.span)?;
        if !call.is_picked {
            self.table.info_mut(slot).initial = Some(value.clone());
            // A dynamic subtree may write it later, and an entity may be despawned.
            if call.tree.is_none() || value.has_entity(|_| true) {
                self.table.store_in_agents(slot);
            }
        }
        Some(Argument::Literal(value))
    }

    fn report_missing(&mut self, call: &Call, parameter: &Declaration, span: Span) {
        let (name, tree) = (quote(&parameter.name), quote(call.tree.map_or("", DocumentRef::name)));
        let mapped = self.table.scope(call.scope).remap.keys();
        let given = call.args.iter().map(|arg| &arg.name).chain(mapped).map(|key| &**key);
        let help = match names::nearest(&parameter.name, given.take(2000)) {
            Some(near) => format!("is {} meant to be {name}?", quote(near)),
            None => {
                "set it in `args`, map it to a variable in `remap`, or add a default in the subtree"
                    .into()
            }
        };
        let error = Diagnostic::error(
            "missing-argument",
            format!("the parameter {name} of {tree} has no value"),
        );
        self.reader.report(span, error.with_help(help));
    }
}
