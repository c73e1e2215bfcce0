//! `#[node_executor]`: from a struct or a function to its `impl Node` and its registration.

use heck::ToTitleCase;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Generics, Item, ItemStruct, Result, parse_quote};

use crate::check::Check;
use crate::config::ConfigField;
use crate::options::{Kind, Options};
use crate::signature::{Function, is_named};
use crate::{attrs, function, generic, recover, validate};

/// A node's struct, however it was written.
pub struct Node {
    pub ident: Ident,
    /// Its name in files, unless its options give another.
    pub name: String,
    pub description: String,
    /// With the bounds that its code needs.
    pub generics: Generics,
    pub fields: Vec<ConfigField>,
    /// Whether it has a [`generic::marker`] too.
    pub has_marker: bool,
    /// Checks in addition to those of its fields.
    pub checks: Vec<Check>,
    /// The user's item and whatever was generated for it.
    pub items: TokenStream,
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(options.clone(), item.clone()).unwrap_or_else(|error| {
        let (error, item) = (error.into_compile_error(), recover::node(options, item));
        quote!(#error #item)
    })
}

fn try_expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let (options, item) = (Options::parse(options)?, syn::parse2(item)?);
    if let Item::Type(alias) = &item {
        validate::alias(alias, &options)?;
        return Ok(generic::alias(alias, &options));
    }
    let kind = validate::options(&options)?;
    let node = match item {
        Item::Struct(mut item) => {
            let fields = parse_fields(&mut item)?;
            validate::structure(&item, &fields, &options)?;
            from_struct(item, fields, &options, kind)
        }
        Item::Fn(item) => {
            let function = Function::parse(item, &options)?;
            validate::function(&function, &options, kind)?;
            function::to_node(function, kind)
        }
        other => {
            let message = "`#[node_executor]` goes on a struct or a function";
            return Err(Error::new_spanned(other, message));
        }
    };
    validate::node_fields(&node.fields, kind)?;
    Ok(definition(node, &options, kind))
}

fn parse_fields(item: &mut ItemStruct) -> Result<Vec<ConfigField>> {
    attrs::all(item.fields.iter_mut().filter_map(|field| {
        let (ident, ty) = (field.ident.as_ref()?, &field.ty);
        let parsed =
            ConfigField::parse(ident, ty, ConfigField::usual_name(ident), &mut field.attrs);
        Some(parsed.map(|mut config| {
            config.is_skipped |= is_named(ty, "PhantomData");
            config
        }))
    }))
}

fn from_struct(item: ItemStruct, fields: Vec<ConfigField>, options: &Options, kind: Kind) -> Node {
    let mut generics = generic::bounded(&item.generics);
    if !generics.params.is_empty() && options.flow.is_none() {
        // Its `impl` may have bounds that the struct does not.
        generics.make_where_clause().predicates.push(match kind {
            Kind::Condition => parse_quote!(Self: ::bt_core::Condition),
            Kind::Service => parse_quote!(Self: ::bt_core::Service),
            _ => parse_quote!(Self: ::bt_core::NodeExecutor),
        });
    }
    // The tree compiler reads a flow's fields from the file, so the struct is never constructed.
    let unused = options.flow.as_ref().map(|_| quote!(#[allow(dead_code)]));
    Node {
        ident: item.ident.clone(),
        name: item.ident.unraw().to_string(),
        description: attrs::description(&item.attrs),
        generics,
        fields,
        has_marker: false,
        checks: Vec::new(),
        items: quote!(#unused #item),
    }
}

fn definition(node: Node, options: &Options, kind: Kind) -> TokenStream {
    let Node { ident, name, description, generics, fields, has_marker, mut checks, items } = node;
    let name = options.name.clone().unwrap_or(name);
    let (display_name, settings) = (name.to_title_case(), &options.settings);
    let config = fields.iter().filter(|field| !field.is_skipped);
    checks.extend(config.clone().flat_map(|field| field.checks(kind == Kind::Condition)));
    let metas = config.map(ConfigField::meta);
    let (loader, marker) =
        (quote!(_loader), has_marker.then(|| quote!(__types: ::core::marker::PhantomData)));
    let construct = ConfigField::construct(&fields, &quote!(Self), marker, |field| {
        let (ty, name) = (&field.ty, &field.name);
        quote_spanned!(ty.span()=> #loader.field::<#ty>(#name))
    });
    let (kind, constructor) = match kind {
        Kind::Action => (quote!(Action), "executor"),
        Kind::Decorator => (quote!(Decorator), "executor"),
        Kind::Composite => (quote!(Composite), "executor"),
        Kind::Condition => (quote!(Condition), "condition"),
        Kind::Service => (quote!(Service), "service"),
    };
    let (constructor, types) = (Ident::new(constructor, ident.span()), generics.split_for_impl().1);
    let define = match options.flow {
        Some(_) => quote!(::bt_core::NodeDefinition::flow(meta)),
        None => {
            quote!(::bt_core::NodeDefinition::#constructor::<#ident #types>(meta, |_loader| #construct))
        }
    };
    let meta = quote! {
        let mut meta = ::bt_core::meta::NodeMeta::new(#name, ::bt_core::meta::NodeKind::#kind);
        meta.display_name = #display_name.into();
        meta.description = #description.into();
        #settings
        ::bt_core::__private::add_fields(&mut meta, ::std::vec![#(#metas),*]);
    };
    if !generics.params.is_empty() {
        let body = quote!(#meta _rename(&mut meta); #define);
        let pattern = generic::implement(&ident, &generics, &checks, body);
        return quote!(#items #pattern);
    }
    let (checks, node) =
        (checks.iter().map(Check::item), implement(&ident, quote!({ #meta #define }), options));
    quote!(#items #(#checks)* #node)
}

/// Returns the `impl Node` that returns `definition`, and its registration.
pub fn implement(ident: &Ident, definition: TokenStream, options: &Options) -> TokenStream {
    let registration = (!options.is_manual).then(|| {
        quote! {
            ::bt_core::__private::inventory::submit! {
                ::bt_core::__private::Registration(<#ident as ::bt_core::Node>::definition)
            }
        }
    });
    quote! {
        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl ::bt_core::Node for #ident {
            fn definition() -> ::bt_core::NodeDefinition {
                ::bt_core::__private::defined_by::<Self>(#definition, ::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_PKG_VERSION"))
            }
        }

        #registration
    }
}
