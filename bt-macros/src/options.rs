//! What stands in the brackets of `#[node_executor(…)]`.

use proc_macro2::{Ident, Span, TokenStream};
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
                     deprecated, chance, decides, pure, keeps_state, observes, flow, manual";

/// Each declaration, with the kinds that can make it.
const DECLARATIONS: [(&str, &[Kind], &str); 5] = [
    (
        "chance",
        &[Kind::Action, Kind::Condition, Kind::Decorator, Kind::Composite, Kind::Service],
        "",
    ),
    ("decides", &[Kind::Decorator, Kind::Composite], "a decorator or a composite"),
    ("pure", &[Kind::Condition, Kind::Decorator], "a condition, or a decorator that observes"),
    (
        "keeps_state",
        &[Kind::Action, Kind::Decorator, Kind::Composite, Kind::Service],
        "a node with state, and a condition has none",
    ),
    ("observes", &[Kind::Decorator], "a decorator; every condition can observe"),
];

const FLOWS: [(&str, &[Kind]); 8] = [
    ("Sequence", &[Kind::Composite]),
    ("Selector", &[Kind::Composite]),
    ("Pass", &[Kind::Decorator]),
    ("Invert", &[Kind::Decorator]),
    ("Succeed", &[Kind::Decorator]),
    ("Fail", &[Kind::Decorator]),
    ("SubTree", &[Kind::Action]),
    ("Named", &[Kind::Action, Kind::Condition, Kind::Decorator]),
];

pub struct Options {
    pub kind: Kind,
    pub name: Option<String>,
    pub flow: Option<Ident>,
    /// Where `observes` stands.
    pub observes: Option<Span>,
    pub is_manual: bool,
    /// Statements that fill in a `meta`.
    pub settings: TokenStream,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Options> {
        let (mut kind, mut name, mut flow, mut is_manual) = (None, None, None::<Ident>, false);
        let (mut settings, mut seen, mut declared) = (TokenStream::new(), Vec::new(), Vec::new());
        let parser = syn::meta::parser(|meta| {
            let (key, ident) = (attrs::key(&meta, &mut seen)?, meta.path.require_ident()?.clone());
            if let Some((_, found)) = KINDS.iter().find(|(word, _)| *word == key) {
                return kind
                    .replace(*found)
                    .map_or(Ok(()), |_| Err(meta.error("a node has one kind")));
            }
            match key.as_str() {
                "name" => name = Some(type_name(&meta)?.value()),
                "flow" => flow = Some(meta.value()?.parse()?),
                "manual" => is_manual = true,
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
            declared.push(ident);
            Ok(())
        });
        parser.parse2(tokens)?;
        let missing =
            "say which kind of node this is: action, condition, decorator, composite or service";
        let kind = kind.ok_or_else(|| Error::new(Span::call_site(), missing))?;
        check_declarations(kind, &declared)?;
        if let Some(flow) = &flow {
            check_flow(kind, flow)?;
            settings.extend(
                quote!(meta.flow = ::core::option::Option::Some(::bt_core::meta::Flow::#flow);),
            );
        }
        let observes = declared.iter().find(|ident| *ident == "observes").map(Ident::span);
        Ok(Options { kind, name, flow, observes, is_manual, settings })
    }
}

fn type_name(meta: &syn::meta::ParseNestedMeta) -> Result<syn::LitStr> {
    let name = attrs::text(meta)?;
    if ["bt:", "game:"].iter().any(|prefix| name.value().starts_with(prefix)) {
        let message =
            "`bt:` and `game:` are for files to tell two nodes apart, and no part of a name";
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

fn check_declarations(kind: Kind, declared: &[Ident]) -> Result<()> {
    for ident in declared {
        if let Some((_, _, who)) =
            DECLARATIONS.iter().find(|(word, kinds, _)| ident == word && !kinds.contains(&kind))
        {
            return Err(Error::new(ident.span(), format!("`{ident}` is for {who}")));
        }
        if ident == "pure" && declared.iter().any(|other| other == "chance") {
            return Err(Error::new(ident.span(), "a node that draws on chance is not `pure`"));
        }
    }
    Ok(())
}

fn check_flow(kind: Kind, flow: &Ident) -> Result<()> {
    let fitting: Vec<_> =
        FLOWS.iter().filter(|(_, kinds)| kinds.contains(&kind)).map(|(name, _)| *name).collect();
    match fitting.iter().any(|name| flow == name) {
        true => Ok(()),
        false if fitting.is_empty() => Err(Error::new(flow.span(), "a service has no flow")),
        false => Err(Error::new(
            flow.span(),
            format!("the flows of this kind of node are: {}", fitting.join(", ")),
        )),
    }
}
