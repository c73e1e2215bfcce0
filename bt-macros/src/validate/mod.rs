//! Rejects items that parse but cannot work, at the user's own token.

mod fields;
mod function;
mod options;

pub use fields::fields;
pub use function::function;
pub use options::options;
use syn::{Error, Fields, Generics, ItemStruct, ItemType, Result};

use crate::config::ConfigField;
use crate::options::{Kind, Options};

pub fn node_fields(config: &[ConfigField], kind: Kind) -> Result<()> {
    fields(config, if kind == Kind::Service { &["tickInterval", "randomDeviation"] } else { &[] })
}

pub fn structure(item: &ItemStruct, config: &[ConfigField], options: &Options) -> Result<()> {
    generics(&item.generics, options)?;
    if let Some(key) = options.key("struct_name") {
        return Err(Error::new(
            key.span(),
            "`struct_name` is for a function; a struct already has a name",
        ));
    }
    if let Some(key) = options.key("system") {
        return Err(Error::new(
            key.span(),
            "`system` is for a function that returns the component",
        ));
    }
    if let Fields::Unnamed(fields) = &item.fields {
        return Err(Error::new_spanned(
            fields,
            "a node's fields need names, so that files can set them",
        ));
    }
    let mut attributes = item.fields.iter().flat_map(|field| &field.attrs);
    let is_from_game =
        |name: &syn::Ident| name == "component" || name == "resource" || name == "param";
    if let Some(mark) = attributes.find(|mark| mark.path().get_ident().is_some_and(is_from_game)) {
        let message = "a struct is config, shared by all agents: use `ctx.component` or `ctx.resource` in its code";
        return Err(Error::new_spanned(mark, message));
    }
    if let Some(span) = config.iter().find_map(|field| field.bind) {
        return Err(Error::new(
            span,
            "in a struct, give the field the type `Bind<T>` in place of `bind`",
        ));
    }
    Ok(())
}

pub fn alias(item: &ItemType, options: &Options) -> Result<()> {
    if !item.generics.params.is_empty() {
        let message = "an alias defines one node with one schema, so it cannot be generic";
        return Err(Error::new_spanned(&item.generics, message));
    }
    options::alias_options(options)
}

fn generics(generics: &Generics, options: &Options) -> Result<()> {
    if let Some(lifetime) = generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a node cannot be generic over a lifetime"));
    }
    let mut of_one_node = ["name", "display_name", "alias", "manual"].into_iter();
    match of_one_node.find_map(|key| options.key(key)).filter(|_| !generics.params.is_empty()) {
        Some(key) => Err(Error::new(
            key.span(),
            format!(
                "`{key}` goes on each alias of a generic node: `#[node_executor] type Name = Node<Type>;`"
            ),
        )),
        None => Ok(()),
    }
}
