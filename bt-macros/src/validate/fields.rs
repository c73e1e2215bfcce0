//! Validates config fields, as far as their tokens allow.

use quote::ToTokens;
use syn::{Error, Result};

use crate::attrs;
use crate::config::ConfigField;
use crate::literals::{items, number};

/// `taken` has the names that the fields may not use.
pub fn fields(fields: &[ConfigField], taken: &[&str]) -> Result<()> {
    attrs::all(fields.iter().map(literals))?;
    names(fields, taken)
}

fn literals(field: &ConfigField) -> Result<()> {
    let type_tokens = field.ty.to_token_stream().to_string();
    let inner = type_tokens.split_once('<').map_or("", |(_, inner)| inner);
    if inner.parse().is_ok_and(|tokens| attrs::find_ident(tokens, "Bind").is_some())
        && !field.is_skipped
    {
        return Err(Error::new_spanned(
            &field.ty,
            "`Bind` goes around the whole field, as in `Bind<Option<T>>` or `Bind<Vec<T>>`",
        ));
    }
    let [min, max] = [&field.min, &field.max].map(|bound| bound.as_ref().and_then(number));
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return Err(Error::new_spanned(&field.min, "`min` is greater than `max`"));
    }
    let is_outside =
        |value| min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max);
    if let Some(default) = field.given_default()
        && let Some(outside) =
            items(default).iter().find(|item| number(item).is_some_and(is_outside))
    {
        return Err(Error::new_spanned(
            outside,
            "the default is outside the field's `min` and `max`",
        ));
    }
    Ok(())
}

/// Rejects two fields with the same name in files, or one with a name in `taken`.
fn names(fields: &[ConfigField], taken: &[&str]) -> Result<()> {
    let mut seen: Vec<_> = taken.iter().map(|name| name.to_string()).collect();
    for field in fields.iter().filter(|field| !field.is_skipped) {
        for name in std::iter::once(&field.name).chain(&field.aliases) {
            if seen.contains(name) {
                return Err(Error::new(
                    field.ident.span(),
                    format!("the node already has a field named `{name}`"),
                ));
            }
            seen.push(name.clone());
        }
    }
    Ok(())
}
