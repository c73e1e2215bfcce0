//! Parses the attributes that both macros use.

use proc_macro2::{TokenStream, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token};

/// Returns the doc comment, with its paragraphs unwrapped.
pub fn description(attrs: &[Attribute]) -> String {
    let lines = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|paragraph| !paragraph.is_empty());
    paragraphs.map(|paragraph| paragraph.join(" ")).collect::<Vec<_>>().join("\n\n")
}

/// Removes and returns the attributes of this name.
pub fn take(attrs: &mut Vec<Attribute>, name: &str) -> Vec<Attribute> {
    attrs.extract_if(.., |attr| attr.path().is_ident(name)).collect()
}

/// Parses the string after `key =`, which must not be empty.
pub fn text(meta: &ParseNestedMeta) -> Result<LitStr> {
    let text: LitStr = meta.value()?.parse()?;
    if text.value().trim().is_empty() {
        Err(Error::new(text.span(), "this text may not be empty"))
    } else {
        Ok(text)
    }
}

/// Parses the optional advice after `deprecated`.
pub fn advice(meta: &ParseNestedMeta) -> Result<String> {
    if meta.input.peek(Token![=]) {
        Ok(text(meta)?.value())
    } else {
        Ok("it may be removed in a later version of the game".into())
    }
}

/// Returns the name of a key. Only `alias` may be repeated.
pub fn key(meta: &ParseNestedMeta, seen: &mut Vec<String>) -> Result<String> {
    let key = meta.path.require_ident()?.to_string();
    if key != "alias" && seen.contains(&key) {
        return Err(meta.error(format!("`{key}` is given twice")));
    }
    seen.push(key.clone());
    Ok(key)
}

pub fn unknown_key(meta: &ParseNestedMeta, key: &str, known: &str) -> Error {
    meta.error(format!("unknown attribute `{key}`; expected one of: {known}"))
}

/// Returns the text of each `#[serde(key = "…")]`.
pub fn serde_texts(attrs: &[Attribute], key: &str) -> Vec<LitStr> {
    let lists = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("serde"))
        .filter_map(|attr| attr.meta.require_list().ok());
    let tokens: Vec<_> = lists.flat_map(|list| list.tokens.clone()).collect();
    let text_after_key = |window: &[TokenTree]| match window {
        [TokenTree::Ident(name), TokenTree::Punct(_), text] if name == key => {
            syn::parse2(text.clone().into()).ok()
        }
        _ => None,
    };
    tokens.windows(3).filter_map(text_after_key).collect()
}

/// Returns the first identifier of this name among the tokens, however deep.
pub fn find_ident(tokens: TokenStream, name: &str) -> Option<proc_macro2::Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) if ident == name => Some(ident),
        TokenTree::Group(group) => find_ident(group.stream(), name),
        _ => None,
    })
}

/// Collects the values, or combines all the errors into one.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), None::<Error>);
    for result in results {
        match (result, &mut errors) {
            (Ok(value), _) => values.push(value),
            (Err(error), Some(first)) => first.combine(error),
            (Err(error), None) => errors = Some(error),
        }
    }
    errors.map_or(Ok(values), Err)
}
