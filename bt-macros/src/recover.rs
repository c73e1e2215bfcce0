//! What is left of an item that has a mistake, so that its uses add no errors of their own.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, FnArg, Item};

use crate::function;

/// The item, as a node that is never asked for its definition.
pub fn node(item: TokenStream) -> TokenStream {
    let (ident, declaration) = match syn::parse2(item.clone()) {
        Ok(Item::Struct(item)) if item.generics.params.is_empty() => (item.ident, None),
        Ok(Item::Fn(item)) => {
            let (visibility, ident) = (&item.vis, function::struct_name(&item));
            (ident.clone(), Some(quote!(#[allow(unused, missing_docs)] #visibility struct #ident;)))
        }
        _ => return bare(item),
    };
    let item = bare(item);
    quote! {
        #item
        #declaration
        impl ::bt_core::Node for #ident {
            fn definition() -> ::bt_core::NodeDefinition {
                ::core::unreachable!()
            }
        }
    }
}

/// The item without any attribute that only the macros understand.
pub fn bare(item: TokenStream) -> TokenStream {
    let item = without(item, &["config", "state", "serde", "default", "doc"]);
    quote!(#[allow(unused, missing_docs)] #item)
}

/// The item without the attributes of these names.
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
            item.variants.iter_mut().for_each(|variant| strip(&mut variant.attrs));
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
