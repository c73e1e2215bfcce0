//! Field types that are checked against the kit at load time.

use std::sync::Arc;

use bt_core::meta::{FieldType, OptionMeta};
use bt_core::names::{self, quote};
use bt_core::{Diagnostic, Field, Key, Loader, Setting, Value, ValueType};

use crate::query::Query;
use crate::teams::ATTITUDES;
use crate::{Attitude, Kit, Tag};

fn look_up<T>(
    setting: &Setting,
    loader: &mut Loader,
    find: impl FnOnce(&Kit, &str) -> Result<T, Diagnostic>,
) -> Option<T> {
    let name = String::load(setting, loader)?;
    let found = match loader.resource::<Kit>() {
        Some(kit) => find(kit, &name),
        None => find(&Kit::new(), &name),
    };
    found.map_err(|error| loader.report(setting.span(), error)).ok()
}

/// A game's own node can also have a `Tag` field, which must name a declared tag.
impl Field for Tag {
    type Literal = String;

    fn field_type() -> FieldType {
        FieldType::String
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Tag> {
        look_up(setting, loader, |kit, name| kit.tags().get(name))
    }
}

pub(super) struct NamedQuery(pub Arc<Query>);

impl Field for NamedQuery {
    type Literal = String;

    fn field_type() -> FieldType {
        FieldType::String
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<NamedQuery> {
        look_up(setting, loader, Kit::query).map(NamedQuery)
    }
}

impl Field for Attitude {
    type Literal = Attitude;

    fn field_type() -> FieldType {
        FieldType::Options { options: ATTITUDES.map(|(name, _)| OptionMeta::new(name, "")).into() }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Attitude> {
        names::find(&String::load(setting, loader)?, ATTITUDES)
    }
}

/// Reports a variable whose declared type cannot hold a place.
pub(super) fn check_place(loader: &mut Loader, field: &str, key: Key<Value>) {
    if let ValueType::Boolean | ValueType::String = loader.declared_type(key) {
        let message = format!("{} needs a variable that holds an entity or a vector", quote(field));
        let error = Diagnostic::error("wrong-variable-type", message);
        loader.report(
            loader.span_of(field),
            error.with_help("use another variable, or change its type"),
        );
    }
}
