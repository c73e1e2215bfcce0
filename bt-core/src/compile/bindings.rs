//! Checks what a field is bound to.

use super::config::Checker;
use crate::json::{Json, JsonKind, Member};
use crate::meta::{FieldMeta, FieldType};
use crate::node::{Binding, BindingSource};
use crate::variables::VarRef;
use crate::{Diagnostic, ValueType};

impl Checker<'_> {
    pub(super) fn binding(&mut self, field: &FieldMeta, given: &Member) -> Option<Binding> {
        let (json, what) = (&given.value, &format!("`{}`", field.name));
        if !field.bindable {
            let help = match field.field_type {
                FieldType::Variable { .. } => {
                    "it names a variable already: put that name in `config`"
                }
                _ => "give it a value in `config`",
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
                let variables: Vec<_> =
                    names.iter().map(|name| self.bound_variable(name, what, item_type)).collect();
                BindingSource::Several(variables.into_iter().collect::<Option<_>>()?)
            }
            _ => BindingSource::Variable(self.bound_variable(
                json,
                what,
                field.field_type.value_type(),
            )?),
        };
        Some(Binding {
            source,
            min: field.min.unwrap_or(f64::NEG_INFINITY),
            max: field.max.unwrap_or(f64::INFINITY),
            takes_null: field.field_type == FieldType::Any,
            field: field.name.as_str().into(),
            text: json.as_str().map_or_else(|| json.to_string().into(), Into::into),
        })
    }

    fn bound_variable(&mut self, json: &Json, what: &str, wanted: ValueType) -> Option<VarRef> {
        let name = self.variable_name(json, &format!("the binding of {what}"))?;
        self.variable(name, json.span, what, wanted, false)
    }
}
