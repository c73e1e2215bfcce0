//! Checks what a field is bound to.

use std::sync::Arc;

use super::config::Checker;
use super::expr::{self, Places, Spot, Surroundings};
use crate::base::json::{Json, JsonKind, Member};
use crate::format::meta::{FieldMeta, FieldType};
use crate::node::{Binding, BindingSource};
use crate::vm::expr::Formula;
use crate::vm::variables::VarRef;
use crate::{Diagnostic, ValueType};

impl Checker<'_> {
    pub(super) fn binding(&mut self, field: &FieldMeta, given: &Member) -> Option<Binding> {
        let (json, what) = (&given.value, &format!("`{}`", field.name));
        if !field.bindable {
            let help = match field.field_type {
                FieldType::Variable { .. } => {
                    "this field is already a variable's name: put the name in `config`"
                }
                _ => "set it in `config` instead",
            };
            let error = Diagnostic::error("not-bindable", format!("{what} cannot be bound"));
            self.reader.report(given.key_span, error.with_help(help));
            return None;
        }
        let source = match &json.kind {
            JsonKind::List(names) if field.multiple => {
                let item_type = if let FieldType::List { item } = &field.field_type {
                    item.value_type()
                } else {
                    ValueType::Any
                };
                let sources: Vec<_> =
                    names.iter().map(|name| self.source(name, what, item_type)).collect();
                BindingSource::Several(sources.into_iter().collect::<Option<_>>()?)
            }
            _ => self.source(json, what, field.field_type.value_type())?,
        };
        let text = match &source {
            BindingSource::Expression(formula) => formula.text.clone(),
            _ => json.as_str().map_or_else(|| json.to_string().into(), Into::into),
        };
        Some(Binding {
            source,
            min: field.min.unwrap_or(f64::NEG_INFINITY),
            max: field.max.unwrap_or(f64::INFINITY),
            takes_null: field.field_type == FieldType::Any,
            field: field.name.as_str().into(),
            text,
        })
    }

    /// Checks one binding: a variable's name, or `{"expr": "…"}`.
    fn source(&mut self, json: &Json, what: &str, wanted: ValueType) -> Option<BindingSource> {
        let binding = &format!("the binding of {what}");
        match &json.kind {
            JsonKind::Text(name) if !name.is_empty() => {
                self.variable(name, json.span, what, wanted, false).map(BindingSource::Variable)
            }
            JsonKind::Object(members) if !members.is_empty() => {
                let text = &self.reader.members(json, binding, &["expr"])?.member("expr")?.value;
                self.expression(text, what, wanted).map(BindingSource::Expression)
            }
            _ => {
                self.reader.wrong_type(json, binding, r#"the name of a variable or {"expr": "…"}"#)
            }
        }
    }

    /// Compiles the expression for `what`, which must return a `wanted`.
    pub(super) fn expression(
        &mut self,
        json: &Json,
        what: &str,
        wanted: ValueType,
    ) -> Option<Arc<Formula>> {
        let text = self.reader.text(json, "an expression")?;
        let places = Places::new(text, json.span, self.reader.source());
        let formula = expr::compile(text, what, wanted, &mut InFile { checker: self, places })?;
        self.literals().check_comparisons(&formula.term, json.span);
        Some(Arc::new(formula))
    }
}

/// The context of an expression: its node, and the location of its text in the file.
struct InFile<'c, 'k> {
    checker: &'c mut Checker<'k>,
    places: Places,
}

impl Surroundings for InFile<'_, '_> {
    fn variable(&mut self, name: &str, spot: Spot) -> Option<VarRef> {
        self.checker.variable(name, self.places.span(spot), "the expression", ValueType::Any, false)
    }

    fn report(&mut self, spot: Spot, problem: Diagnostic) {
        self.checker.reader.report(self.places.span(spot), problem);
    }
}
