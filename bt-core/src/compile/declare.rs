//! The variables that each tree declares.

use std::collections::BTreeSet;

use super::typos::Notes;
use super::{Compiler, DocumentRef};
use crate::base::diagnostic::Place;
use crate::base::json::Reader;
use crate::base::names::quote;
use crate::format::document::{Declaration, check_option};
use crate::vm::variables::{Declared, ScopeId, TOP_SCOPE, VariableInfo, VariableTable, admit};
use crate::{Diagnostic, Text, ValueType};

impl Compiler<'_> {
    /// Assigns slots, types and initial values to a document's variables.
    #[inline(never)]
    pub(super) fn declare(
        &mut self,
        document: &DocumentRef,
        scope: ScopeId,
        included_by: Option<u32>,
    ) {
        let include = |problem| self.expanded.included_by(included_by, problem);
        let mut reader =
            Reader::new(document.source(), &self.environment.limits, &mut self.problems);
        for declaration in &document.get().blackboard {
            let place = Place::new(document.source(), declaration.span);
            if let Err(problem) =
                declare_one(&mut self.table, &mut self.notes, scope, declaration, place)
            {
                reader.decorated(&include).report(declaration.span, problem);
            }
        }
    }
}

fn declare_one(
    table: &mut VariableTable,
    notes: &mut Notes,
    scope: ScopeId,
    declaration: &Declaration,
    place: Place,
) -> Result<(), Diagnostic> {
    let Declaration { name, default, readonly, parameter, .. } = declaration;
    let is_private = parameter.is_some()
        && scope != TOP_SCOPE
        && !table.scope(scope).remap.contains_key(&**name);
    table.declare(scope, name, Declared { readonly: *readonly, is_private });
    let slot = table.resolve(scope, name).slot;
    notes.declaration(scope, name, slot, &table[slot].name);
    let is_arg = table.scope(table[slot].scope).args.contains(&table[slot].name);
    let global =
        table[slot].global.map(|index| table.globals.declarations()[index].default.clone());
    let info = table.info_mut(slot);
    let value_type = merge_type(info, declaration)?;
    merge_options(info, declaration)?;
    let initial = global.clone().unwrap_or_else(|| info.initial.clone()).filter(|_| !is_arg);
    for literal in initial.iter().chain(default) {
        check_option(name, &info.options, literal)?;
    }
    let Some(default) = default.clone().filter(|_| global.is_none()) else { return Ok(()) };
    let default = admit(name, value_type, &[], default);
    let Some(first) = info.initial.clone() else {
        info.initial =
            Some(default.map_err(|error| Diagnostic::error("wrong-type", error.to_string()))?);
        notes.defaults.insert(slot, (scope, place));
        return Ok(());
    };
    // An enclosing tree overrides a subtree's default on purpose.
    let mut around = std::iter::successors(Some(scope), |scope| table.scope(*scope).parent);
    match notes.defaults.get(&slot) {
        Some((owner, place))
            if !is_arg
                && default.is_ok_and(|own| own != first)
                && !around.any(|one| one == *owner) =>
        {
            let message = format!(
                "this default is not used: {} starts as {}, which another subtree declares at {place}",
                quote(name),
                first.describe()
            );
            let help = "declare it in the including tree, make it a `parameter`, or keep the two apart with `remap`";
            Err(Diagnostic::warning("conflicting-defaults", message).with_help(help))
        }
        _ => Ok(()),
    }
}

const KEEP_APART: &str = "or keep them apart with the SubTree's `remap` or `shareBlackboard`";

/// Returns the variable's type, which is the first that was declared.
fn merge_type(info: &mut VariableInfo, declaration: &Declaration) -> Result<ValueType, Diagnostic> {
    let (first, own) =
        (*info.declared_type.get_or_insert(declaration.value_type), declaration.value_type);
    if first == own || first == ValueType::Any || own == ValueType::Any {
        return Ok(first);
    }
    let (here, there) = (own.with_article(), first.with_article());
    let message = format!(
        "{} is {here} here, but is the same variable as {}, which is {there}",
        quote(&declaration.name),
        quote(&info.name)
    );
    Err(Diagnostic::error("conflicting-types", message)
        .with_help(format!("declare both with the same type, {KEEP_APART}")))
}

fn merge_options(info: &mut VariableInfo, declaration: &Declaration) -> Result<(), Diagnostic> {
    let set_of = |options: &[Text]| BTreeSet::from_iter(options.iter().cloned());
    if info.options.is_empty() {
        info.options = declaration.options.as_slice().into();
    } else if !declaration.options.is_empty()
        && set_of(&info.options) != set_of(&declaration.options)
    {
        let message = format!(
            "{} is the same variable as {}, which has different options",
            quote(&declaration.name),
            quote(&info.name)
        );
        let help = format!("list the same options in both, leave them out of one, {KEEP_APART}");
        return Err(Diagnostic::error("conflicting-types", message).with_help(help));
    }
    Ok(())
}
