//! Generic nodes, and the type aliases that make a node of each use.

use heck::ToTitleCase;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Generics, ItemType, parse_quote};

use crate::check::Check;
use crate::options::Options;
use crate::{attrs, node};

/// Adds what every node's types need, so that the user need not write it.
pub fn bounded(generics: &Generics) -> Generics {
    let mut bounded = generics.clone();
    for ident in generics.type_params().map(|param| &param.ident) {
        let bound = parse_quote!(#ident: ::core::marker::Send + ::core::marker::Sync + 'static);
        bounded.make_where_clause().predicates.push(bound);
    }
    bounded
}

/// Returns the field through which a function's struct uses its type parameters.
pub fn marker(generics: &Generics) -> Option<TokenStream> {
    let types = generics.type_params().map(|param| &param.ident);
    (!generics.params.is_empty())
        .then(|| quote!(__types: ::core::marker::PhantomData<fn(#(&#types),*)>,))
}

/// Returns the `GenericNode` impl. `body` must call `_rename` with the metadata.
pub fn implement(
    ident: &Ident,
    generics: &Generics,
    checks: &[Check],
    body: TokenStream,
) -> TokenStream {
    let ((parameters, arguments, bounds), checks) =
        (generics.split_for_impl(), checks.iter().map(Check::assertion));
    quote! {
        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl #parameters ::bt_core::__private::GenericNode for #ident #arguments #bounds {
            const CHECKS: () = { #(#checks;)* };

            fn definition(_rename: fn(&mut ::bt_core::meta::NodeMeta)) -> ::bt_core::NodeDefinition {
                #body
            }
        }
    }
}

/// The alias becomes a struct, since a crate cannot implement `Node` for another crate's generic node.
pub fn alias(item: &ItemType, options: &Options) -> TokenStream {
    let ItemType { attrs, vis, ident, ty, .. } = item;
    let name = options.name.clone().unwrap_or_else(|| ident.unraw().to_string());
    let (display_name, settings) = (name.to_title_case(), &options.settings);
    let description = Some(attrs::description(attrs)).filter(|text| !text.is_empty()).into_iter();
    let definition = quote! {{
        // A constant, so that the checks fail in `cargo check` too.
        const DEFINE: ::bt_core::__private::Define = ::bt_core::__private::checked::<#ty>();
        DEFINE(|meta| {
            meta.name = #name.into();
            meta.display_name = #display_name.into();
            #(meta.description = #description.into();)*
            #settings
        })
    }};
    let node = node::implement(ident, definition, options);
    quote! {
        #(#attrs)*
        #[allow(dead_code)]
        #[derive(::core::fmt::Debug)]
        #vis struct #ident;
        #node
    }
}
