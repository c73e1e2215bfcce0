//! Emits a stub for an invalid item, so that its uses cause no further errors.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, FnArg, Item, parse_quote};

use crate::options::Options;
use crate::{generic, signature};

/// Returns the item as a node whose definition is never requested.
pub fn node(options: TokenStream, item: TokenStream) -> TokenStream {
    let (ident, generics, items) = match syn::parse2(item.clone()) {
        Ok(Item::Struct(parsed)) => (parsed.ident, parsed.generics, bare(item)),
        Ok(Item::Fn(parsed)) => {
            let chosen = Options::parse(options).ok().and_then(|options| options.struct_name);
            let ident = signature::struct_name(&parsed, chosen);
            if signature::collision(&parsed, &ident).is_some() {
                return bare(item);
            }
            let (visibility, item, mut generics) = (parsed.vis, bare(item), parsed.sig.generics);
            if generics.lifetimes().next().is_some() {
                generics = parse_quote!();
            }
            let (marker, bounds) = (generic::marker(&generics), &generics.where_clause);
            let items = quote! {
                #item
                #[allow(unused, missing_docs)]
                #visibility struct #ident #generics #bounds { #marker }
            };
            (ident, generics, items)
        }
        Ok(Item::Type(syn::ItemType { vis, ident, .. })) => {
            let items = quote!(#[allow(unused, missing_docs)] #vis struct #ident;);
            (ident, parse_quote!(), items)
        }
        _ => return bare(item),
    };
    let never = quote!(::core::unreachable!());
    let definition = match generics.params.is_empty() {
        true => quote! {
            impl ::bt_core::Node for #ident {
                fn definition() -> ::bt_core::NodeDefinition { #never }
            }
        },
        false => generic::implement(&ident, &generics, &[], never),
    };
    quote!(#items #definition)
}

/// Returns the item without any attribute that only the macros understand.
pub fn bare(item: TokenStream) -> TokenStream {
    let item = without(
        item,
        &["config", "state", "component", "resource", "param", "serde", "default", "doc"],
    );
    quote!(#[allow(unused, missing_docs)] #item)
}

/// Returns the item without the attributes of these names.
pub fn without(item: TokenStream, names: &[&str]) -> TokenStream {
    let strip = |attrs: &mut Vec<Attribute>| {
        attrs.retain(|attr| !names.iter().any(|name| attr.path().is_ident(name)));
    };
    let Ok(mut parsed) = syn::parse2(item.clone()) else { return item };
    match &mut parsed {
        Item::Struct(item) => {
            strip(&mut item.attrs);
            item.fields.iter_mut().for_each(|field| strip(&mut field.attrs));
        }
        Item::Enum(item) => {
            strip(&mut item.attrs);
            for variant in &mut item.variants {
                strip(&mut variant.attrs);
                variant.fields.iter_mut().for_each(|field| strip(&mut field.attrs));
            }
        }
        Item::Fn(item) => item.sig.inputs.iter_mut().for_each(|input| {
            if let FnArg::Typed(input) = input {
                strip(&mut input.attrs);
            }
        }),
        _ => {}
    }
    quote!(#parsed)
}
