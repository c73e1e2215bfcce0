//! Checks literals that are assigned to or compared with a variable that has `options`.

use super::Compiler;
use super::config::Checker;
use crate::base::diagnostic::{Severity, Span};
use crate::base::json::Reader;
use crate::format::document::check_option;
use crate::node::{BindingSource, SettingKind};
use crate::vm::expr::{Infix, Operation, Term};
use crate::vm::variables::{VarRef, VariableTable};
use crate::{Setting, Text, Value};

/// The strings used with variables that declare no options. A later field may still give such a
/// variable an enum's options.
#[derive(Default)]
pub(super) struct Undecided {
    /// The node that is being checked.
    pub node: Option<u32>,
    /// With the node and the variable's slot.
    texts: Vec<(u32, u32, Value, Span)>,
}

/// Checks the literals of one node.
pub(super) struct Literals<'l, 'r> {
    table: &'l VariableTable,
    reader: &'l mut Reader<'r>,
    undecided: &'l mut Undecided,
}

impl<'k> Checker<'k> {
    pub(super) fn literals(&mut self) -> Literals<'_, 'k> {
        Literals {
            table: self.table,
            reader: &mut self.reader,
            undecided: &mut self.notes.undecided,
        }
    }
}

impl Compiler<'_> {
    /// Checks each pair of fields that a node has named with [`Loader::check_options`](crate::Loader::check_options).
    pub(super) fn check_option_fields(
        &mut self,
        node: u32,
        config: &Setting,
        pairs: &[(String, String)],
    ) {
        let (table, undecided) = (&self.table, &mut self.notes.undecided);
        undecided.node = Some(node);
        for (variable, values) in pairs {
            if let Some((variable, values)) =
                config.find(variable).and_then(variable_of).zip(config.find(values))
            {
                self.expanded.reading(node, self.environment, &mut self.problems, |mut reader| {
                    Literals { table, reader: &mut reader, undecided }
                        .check_setting(variable.slot, values);
                });
            }
        }
    }

    /// Checks the strings used with a variable whose options come from a `Key` or an `Out`.
    pub(super) fn check_options_of_fields(&mut self) {
        let check = |table: &VariableTable, slot: u32, text: &Value| {
            let info = &table[slot];
            let error = check_option(&info.name, info.options_for(text), text).err()?;
            Some(if info.options.is_empty() {
                error.with_severity(Severity::Warning)
            } else {
                error
            })
        };
        let mut others = Vec::new();
        for (node, slot, text, span) in std::mem::take(&mut self.notes.undecided.texts) {
            if let Some(warning) = check(&self.table, slot, &text) {
                self.report(node, span, warning);
                others.push((slot, text));
            }
        }
        for (slot, (_, place)) in &self.notes.defaults {
            let info = &self.table[*slot];
            if let Some(text) = info.initial.as_ref().filter(|_| info.options.is_empty())
                && !self.table.scope(info.scope).args.contains(&info.name)
                && let Some(warning) = check(&self.table, *slot, text)
            {
                self.problems.push(warning.placed(place.clone()));
                others.push((*slot, text.clone()));
            }
        }
        for (slot, text) in others {
            if let Some(info) = self.table.own_info_mut(slot) {
                info.of_fields.tolerated.extend(text.to::<Text>());
            }
        }
    }
}

/// Returns the variable that a field names or is bound to.
fn variable_of(setting: &Setting) -> Option<VarRef> {
    match &setting.kind {
        SettingKind::Variable(variable) => Some(*variable),
        SettingKind::Bound(bound) => match &bound.0.source {
            BindingSource::Variable(variable) => Some(*variable),
            BindingSource::Expression(formula) => only_variable(&formula.term),
            BindingSource::Several(_) => None,
        },
        _ => None,
    }
}

/// Returns the terms that `term` can evaluate to directly, through `?:` and `??`.
fn results(term: &Term) -> Vec<&Term> {
    match term {
        Term::Choice(parts) => parts[1..].iter().flat_map(results).collect(),
        Term::Chain(first, links) if links[0].0 == Infix::OrElse => [&**first]
            .into_iter()
            .chain(links.iter().map(|(_, term)| term))
            .flat_map(results)
            .collect(),
        _ => vec![term],
    }
}

fn only_variable(term: &Term) -> Option<VarRef> {
    if let Term::Variable(variable) = term { Some(*variable) } else { None }
}

impl Literals<'_, '_> {
    /// Returns `None` after it has reported a literal that the variable cannot hold.
    pub fn check(&mut self, slot: u32, literal: &Value, span: Span) -> Option<()> {
        let variable = &self.table[slot];
        if variable.options.is_empty() && literal.as_str().is_some() {
            let node = self.undecided.node;
            self.undecided.texts.extend(node.map(|node| (node, slot, literal.clone(), span)));
        }
        let checked = check_option(&variable.name, &variable.options, literal);
        checked.map_err(|error| self.reader.report(span, error)).ok()
    }

    fn check_setting(&mut self, slot: u32, setting: &Setting) {
        match &setting.kind {
            SettingKind::Value(literal) => _ = self.check(slot, literal, setting.span),
            SettingKind::List(items) => {
                items.iter().for_each(|item| self.check_setting(slot, item))
            }
            SettingKind::Bound(bound) => {
                if let BindingSource::Expression(formula) = &bound.0.source {
                    self.check_results(slot, &formula.term, setting.span);
                }
                bound.1.iter().for_each(|fallback| self.check_setting(slot, fallback));
            }
            _ => {}
        }
    }

    /// Checks the literals that an expression may result in.
    pub fn check_results(&mut self, slot: u32, term: &Term, span: Span) {
        for result in results(term) {
            if let Term::Literal(literal) = result {
                self.check(slot, literal, span);
            }
        }
    }

    /// Checks each comparison in an expression between a variable and literals.
    pub fn check_comparisons(&mut self, term: &Term, span: Span) {
        if let Term::Chain(left, links) = term
            && let [(Infix::Compare(_), right)] = &links[..]
        {
            for (one, other) in [(&**left, right), (right, &**left)] {
                if let Some(variable) = only_variable(one) {
                    self.check_results(variable.slot, other, span);
                }
            }
        }
        if let Term::Call(Operation::Contains, arguments) = term
            && let [Term::Literal(list), Term::Variable(variable)] = &arguments[..]
        {
            for item in list.as_list().unwrap_or_default() {
                self.check(variable.slot, item, span);
            }
        }
        let mut check = |part| self.check_comparisons(part, span);
        match term {
            Term::Not(operand) => check(operand),
            Term::Choice(parts) => parts.iter().for_each(check),
            Term::Chain(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|(_, term)| term)).for_each(check)
            }
            Term::Call(_, parts) | Term::List(parts) => parts.iter().for_each(check),
            _ => {}
        }
    }
}
