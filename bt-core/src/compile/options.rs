//! Checks the literals that meet a variable with `options`.

use super::Compiler;
use crate::Setting;
use crate::base::diagnostic::Span;
use crate::base::json::Reader;
use crate::format::document::check_option;
use crate::node::{BindingSource, SettingKind};
use crate::vm::expr::{Infix, Operation, Term};
use crate::vm::variables::{VarRef, VariableInfo, VariableTable};

impl Compiler<'_> {
    /// Checks each pair of fields that a node has named with [`Loader::check_options`](crate::Loader::check_options).
    pub(super) fn check_option_fields(
        &mut self,
        node: u32,
        config: &Setting,
        pairs: &[(String, String)],
    ) {
        for (variable, values) in pairs {
            if let Some((variable, values)) =
                config.find(variable).and_then(variable_of).zip(config.find(values))
                && !self.table[variable.slot].options.is_empty()
            {
                self.expanded.reading(node, self.environment, &mut self.problems, |mut reader| {
                    check_setting(&self.table[variable.slot], values, &mut reader);
                });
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

fn check_setting(variable: &VariableInfo, setting: &Setting, reader: &mut Reader) {
    match &setting.kind {
        SettingKind::Value(literal) => {
            check_option(&variable.name, &variable.options, literal)
                .unwrap_or_else(|error| reader.report(setting.span, error));
        }
        SettingKind::List(items) => {
            items.iter().for_each(|item| check_setting(variable, item, reader))
        }
        SettingKind::Bound(bound) => {
            if let BindingSource::Expression(formula) = &bound.0.source {
                check_results(variable, &formula.term, setting.span, reader);
            }
            bound.1.iter().for_each(|fallback| check_setting(variable, fallback, reader));
        }
        _ => {}
    }
}

/// Returns the terms that `term` may hand on as they are: through `?:` and `??`.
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

/// Checks the literals that an expression may result in.
pub(super) fn check_results(variable: &VariableInfo, term: &Term, span: Span, reader: &mut Reader) {
    for result in results(term) {
        if let Term::Literal(literal) = result {
            check_option(&variable.name, &variable.options, literal)
                .unwrap_or_else(|error| reader.report(span, error));
        }
    }
}

/// Checks each comparison in an expression between a variable and literals.
pub(super) fn check_comparisons(
    term: &Term,
    table: &VariableTable,
    span: Span,
    reader: &mut Reader,
) {
    if let Term::Chain(left, links) = term
        && let [(Infix::Compare(_), right)] = &links[..]
    {
        for (one, other) in [(&**left, right), (right, &**left)] {
            if let Some(variable) = only_variable(one) {
                check_results(&table[variable.slot], other, span, reader);
            }
        }
    }
    if let Term::Call(Operation::Contains, arguments) = term
        && let [Term::Literal(list), Term::Variable(variable)] = &arguments[..]
    {
        for item in list.as_list().unwrap_or_default() {
            check_results(&table[variable.slot], &Term::Literal(item.clone()), span, reader);
        }
    }
    let mut check = |part| check_comparisons(part, table, span, reader);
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
