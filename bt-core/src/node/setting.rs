use std::sync::Arc;

use super::{Binding, Field, Loader};
use crate::base::diagnostic::Span;
use crate::vm::expr::Formula;
use crate::vm::variables::VarRef;
use crate::{Text, Value};

/// A field's value in a file, already validated against the field's metadata. It is passed to
/// [`Field::load`].
#[derive(Clone, Debug)]
pub struct Setting {
    pub(crate) kind: SettingKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum SettingKind {
    Value(Value),
    Variable(VarRef),
    Expression(Arc<Formula>),
    List(Vec<Setting>),
    Members(Vec<(Text, Setting)>),
    /// The binding and its fallback value.
    Bound(Box<(Binding, Option<Setting>)>),
}

impl Setting {
    /// Returns the setting's location in the file.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Returns the literal value. A variable name, an expression or a binding becomes null.
    pub fn to_value(&self) -> Value {
        match &self.kind {
            SettingKind::Value(value) => value.clone(),
            SettingKind::List(items) => items.iter().map(Setting::to_value).collect(),
            SettingKind::Members(members) => {
                Value::map(members.iter().map(|(k, v)| (k.clone(), v.to_value())))
            }
            SettingKind::Variable(_) | SettingKind::Expression(_) | SettingKind::Bound(_) => {
                Value::NULL
            }
        }
    }

    /// Loads one field of a struct. Returns `None` if an error has been reported.
    pub fn member<T: Field>(&self, name: &str, loader: &mut Loader) -> Option<T> {
        match self.find(name) {
            Some(member) => T::load(member, loader),
            None => loader.mismatch::<T>(self),
        }
    }

    pub(crate) fn members(&self) -> &[(Text, Setting)] {
        if let SettingKind::Members(members) = &self.kind { members } else { &[] }
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Setting> {
        self.members().iter().find(|(key, _)| *key == name).map(|(_, member)| member)
    }
}
