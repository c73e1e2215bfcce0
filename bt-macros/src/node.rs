//! `#[node_executor]`: from a struct or a function to its `impl Node` and its registration.

use heck::ToTitleCase;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Fields, Item, ItemStruct, Result};

use crate::config::ConfigField;
use crate::options::{Kind, Options};
use crate::{attrs, function, recover};

/// A node's struct, however it was written.
pub struct Node {
    pub ident: Ident,
    pub description: String,
    pub fields: Vec<ConfigField>,
    /// The user's item and whatever was generated for it.
    pub items: TokenStream,
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(options, item.clone()).unwrap_or_else(|error| {
        let (error, item) = (error.into_compile_error(), recover::node(item));
        quote!(#error #item)
    })
}

fn try_expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options = Options::parse(options)?;
    let node = match syn::parse2(item)? {
        Item::Struct(item) => from_struct(item, &options)?,
        Item::Fn(item) => function::to_node(item, &options)?,
        other => {
            return Err(Error::new_spanned(
                other,
                "`#[node_executor]` goes on a struct or a function",
            ));
        }
    };
    let taken: &[&str] =
        if options.kind == Kind::Service { &["tickInterval", "randomDeviation"] } else { &[] };
    ConfigField::check_names(&node.fields, taken)?;
    Ok(definition(&node, &options))
}

fn from_struct(mut item: ItemStruct, options: &Options) -> Result<Node> {
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &item.generics,
            "a node cannot be generic: it has one name and one schema",
        ));
    }
    if let Fields::Unnamed(fields) = &item.fields {
        return Err(Error::new_spanned(
            fields,
            "a node's fields need names, by which files set them",
        ));
    }
    let fields = attrs::all(item.fields.iter_mut().filter_map(|field| {
        let ident = field.ident.as_ref()?;
        Some(ConfigField::parse(ident, &field.ty, ConfigField::usual_name(ident), &mut field.attrs))
    }))?;
    if let Some(span) = fields.iter().find_map(|field| field.bind) {
        return Err(Error::new(
            span,
            "in a struct, give the field the type `Bind<T>` in place of `bind`",
        ));
    }
    // The compiler reads a flow's fields from the file, so the struct is never made.
    let unused = options.flow.as_ref().map(|_| quote!(#[allow(dead_code)]));
    Ok(Node {
        ident: item.ident.clone(),
        description: attrs::description(&item.attrs),
        fields,
        items: quote!(#unused #item),
    })
}

fn definition(node: &Node, options: &Options) -> TokenStream {
    let Node { ident, description, items, .. } = node;
    let name = options.name.clone().unwrap_or_else(|| ident.unraw().to_string());
    let (display_name, settings) = (name.to_title_case(), &options.settings);
    let config = node.fields.iter().filter(|field| !field.is_skipped);
    let checks = config.clone().map(|field| field.checks(options.kind == Kind::Condition));
    let metas = config.map(ConfigField::meta);
    let construct = ConfigField::construct(&node.fields, |field| {
        let (ty, name) = (&field.ty, &field.name);
        quote_spanned!(ty.span()=> _loader.field::<#ty>(#name))
    });
    let (kind, constructor) = match options.kind {
        Kind::Action => (quote!(Action), "executor"),
        Kind::Decorator => (quote!(Decorator), "executor"),
        Kind::Composite => (quote!(Composite), "executor"),
        Kind::Condition => (quote!(Condition), "condition"),
        Kind::Service => (quote!(Service), "service"),
    };
    let constructor = Ident::new(constructor, ident.span());
    let define = match options.flow {
        Some(_) => quote!(::bt_core::NodeDefinition::flow(meta)),
        None => {
            quote!(::bt_core::NodeDefinition::#constructor::<#ident>(meta, |_loader| #construct))
        }
    };
    let registration = (!options.is_manual).then(|| {
        quote! {
            ::bt_core::__private::inventory::submit! {
                ::bt_core::__private::Registration(<#ident as ::bt_core::Node>::definition)
            }
        }
    });
    quote! {
        #items
        #(#checks)*

        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl ::bt_core::Node for #ident {
            fn definition() -> ::bt_core::NodeDefinition {
                let mut meta = ::bt_core::meta::NodeMeta::new(#name, ::bt_core::meta::NodeKind::#kind);
                meta.display_name = #display_name.into();
                meta.description = #description.into();
                #settings
                ::bt_core::__private::add_fields(&mut meta, ::std::vec![#(#metas),*]);
                ::bt_core::__private::defined_by::<Self>(#define, ::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_PKG_VERSION"))
            }
        }

        #registration
    }
}
