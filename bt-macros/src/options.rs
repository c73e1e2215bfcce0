//! Parses the arguments of `#[node_executor(…)]`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::{Error, Result};

use crate::attrs;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Action,
    Condition,
    Decorator,
    Composite,
    Service,
}

const KINDS: [(&str, Kind); 5] = [
    ("action", Kind::Action),
    ("condition", Kind::Condition),
    ("decorator", Kind::Decorator),
    ("composite", Kind::Composite),
    ("service", Kind::Service),
];

const KNOWN: &str = "action, condition, decorator, composite, service, name, display_name, category, alias, \
                     deprecated, chance, decides, pure, keeps_state, observes, flow, manual, struct_name, system";

pub struct Options {
    pub kind: Option<Kind>,
    pub name: Option<String>,
    pub struct_name: Option<Ident>,
    pub flow: Option<Ident>,
    pub is_manual: bool,
    /// Statements that fill in a `meta`.
    pub settings: TokenStream,
    /// Every key, with its span.
    pub keys: Vec<Ident>,
}

impl Options {
    pub fn key(&self, name: &str) -> Option<&Ident> {
        self.keys.iter().find(|key| *key == name)
    }

    pub fn parse(tokens: TokenStream) -> Result<Options> {
        let (mut kind, mut name, mut flow, mut is_manual) = (None, None, None::<Ident>, false);
        let mut struct_name = None;
        let (mut settings, mut seen, mut keys) = (TokenStream::new(), Vec::new(), Vec::new());
        let parser = syn::meta::parser(|meta| {
            let (key, ident) = (attrs::key(&meta, &mut seen)?, meta.path.require_ident()?.clone());
            keys.push(ident.clone());
            if let Some((_, found)) = KINDS.iter().find(|(word, _)| *word == key) {
                return kind
                    .replace(*found)
                    .map_or(Ok(()), |_| Err(meta.error("a node can have only one kind")));
            }
            match key.as_str() {
                "name" => name = Some(type_name(&meta)?.value()),
                "struct_name" => struct_name = Some(rust_name(&meta)?),
                "flow" => flow = Some(meta.value()?.parse()?),
                "manual" => is_manual = true,
                "system" => {}
                "display_name" | "category" => {
                    let text = attrs::text(&meta)?;
                    settings.extend(quote!(meta.#ident = #text.into();));
                }
                "alias" => {
                    let text = type_name(&meta)?;
                    settings.extend(quote!(meta.aliases.push(#text.into());));
                }
                "deprecated" => {
                    let advice = attrs::advice(&meta)?;
                    settings.extend(
                        quote!(meta.deprecated = ::core::option::Option::Some(#advice.into());),
                    );
                }
                "chance" | "decides" | "pure" | "keeps_state" => {
                    settings.extend(quote!(meta.#ident = true;))
                }
                "observes" => {
                    let abort_type = abort_type(&attrs::text(&meta)?)?;
                    settings.extend(quote!(meta.observes = ::bt_core::AbortType::#abort_type;));
                }
                _ => return Err(attrs::unknown_key(&meta, &key, KNOWN)),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        if let Some(flow) = &flow {
            settings.extend(
                quote!(meta.flow = ::core::option::Option::Some(::bt_core::meta::Flow::#flow);),
            );
        }
        Ok(Options { kind, name, struct_name, flow, is_manual, settings, keys })
    }
}

/// Parses an identifier, with or without quotes.
fn rust_name(meta: &syn::meta::ParseNestedMeta) -> Result<Ident> {
    let value = meta.value()?;
    if value.peek(syn::LitStr) { value.parse::<syn::LitStr>()?.parse() } else { value.parse() }
}

fn type_name(meta: &syn::meta::ParseNestedMeta) -> Result<syn::LitStr> {
    let name = attrs::text(meta)?;
    if ["bt:", "game:"].iter().any(|prefix| name.value().starts_with(prefix)) {
        let message =
            "`bt:` and `game:` are prefixes for use in files, and cannot be part of a name";
        return Err(Error::new(name.span(), message));
    }
    Ok(name)
}

fn abort_type(text: &syn::LitStr) -> Result<TokenStream> {
    match text.value().as_str() {
        "self" => Ok(quote!(SelfBranch)),
        "lower-priority" => Ok(quote!(LowerPriority)),
        "both" => Ok(quote!(Both)),
        _ => Err(Error::new(text.span(), r#"expected "self", "lower-priority" or "both""#)),
    }
}
