use std::sync::Arc;

use super::{Binding, Field, Loader};
use crate::base::diagnostic::Span;
use crate::vm::expr::Formula;
use crate::vm::variables::VarRef;
use crate::{Text, Value};

/// What a file gave for a field, already checked against the field's metadata.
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
    /// With the value to fall back on.
    Bound(Box<(Binding, Option<Setting>)>),
}

impl Setting {
    /// Where it stood in the file.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The literal. A variable's name, an expression and a binding have none, and give null.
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

    /// Loads one field of a struct.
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
