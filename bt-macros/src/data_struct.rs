//! `#[node_data]` on a struct.
//!
//! One macro serves state and config, whose fields have different types. So each impl is bounded
//! by `for<'any> FieldType: Trait`, which may be false without being an error: the struct has the
//! trait exactly if all its fields do.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Fields, Result};

use crate::config::ConfigField;
use crate::data::{Case, name_for_serde};
use crate::{attrs, validate};

pub fn impls(
    ident: &Ident,
    fields: &mut Fields,
    case: &Case,
    derives_default: bool,
) -> Result<TokenStream> {
    if let Some(bind) =
        fields.iter().find_map(|field| attrs::find_ident(field.ty.to_token_stream(), "Bind"))
    {
        return Err(Error::new(
            bind.span(),
            "only a node's own field can be bound: put `Bind` around the whole struct",
        ));
    }
    let config = attrs::all(fields.iter_mut().filter_map(|field| {
        let name = field.ident.as_ref()?;
        Some(
            ConfigField::parse(name, &field.ty, case.name(name, &field.attrs), &mut field.attrs)
                .map(|mut config| {
                    config.aliases.extend(name_for_serde(
                        &mut field.attrs,
                        &config.name,
                        &config.aliases,
                    ));
                    config
                }),
        )
    }))?;
    if let Some(span) = config.iter().find_map(|field| field.bind) {
        return Err(Error::new(span, "only a node's own field can be bound"));
    }
    validate::fields(&config, &[])?;
    if let Some(field) =
        config.iter().find(|field| derives_default && field.given_default().is_some())
    {
        let message =
            "`derive(Default)` would ignore this field's default: leave it to `#[node_data]`";
        return Err(Error::new(field.ident.span(), message));
    }
    let default = (!derives_default).then(|| default(ident, fields, &config));
    let as_config = matches!(fields, Fields::Named(_)).then(|| as_config(ident, &config));
    Ok(quote!(#default #as_config))
}

fn bounds<'f>(types: impl Iterator<Item = &'f syn::Type>, bound: TokenStream) -> TokenStream {
    quote!(where #(for<'any> #types: #bound,)*)
}

/// Each field has the default that files get for it, or else its type's.
fn default(ident: &Ident, fields: &Fields, config: &[ConfigField]) -> TokenStream {
    let (mut limits, mut values) = (Vec::new(), Vec::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let ty = &field.ty;
        limits.push(quote!(for<'any> #ty: ::core::default::Default));
        values.push(match config.get(index).filter(|config| config.given_default().is_some()) {
            Some(config) => {
                let json = config.default_json();
                limits.push(quote!(for<'any> #ty: ::bt_core::FromValue));
                quote!(#member: #json.and_then(|json| ::bt_core::Value::from(json).to()).unwrap_or_default())
            }
            None => quote!(#member: ::core::default::Default::default()),
        });
    }
    quote! {
        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl ::core::default::Default for #ident where #(#limits,)* {
            fn default() -> Self {
                Self { #(#values,)* }
            }
        }
    }
}

fn as_config(ident: &Ident, fields: &[ConfigField]) -> TokenStream {
    let config: Vec<_> = fields.iter().filter(|field| !field.is_skipped).collect();
    let types = || config.iter().map(|field| &field.ty);
    // A field with attributes is surely config, so its type can be checked without a bound.
    let with_attributes = config.iter().filter(|field| field.has_rules());
    let checks = with_attributes.flat_map(|field| field.checks(false)).map(|check| check.item());
    let plain_types = config.iter().filter(|field| !field.has_rules()).map(|field| &field.ty);
    let is_field = bounds(plain_types, quote!(::bt_core::Field));
    let is_read = bounds(types(), quote!(::bt_core::FromValue));
    let is_written = bounds(types(), quote!(::core::convert::Into<::bt_core::Value>));
    let (metas, writing_types) = (config.iter().map(|field| field.meta()), types());
    let load = ConfigField::construct(
        fields,
        None,
        |ConfigField { name, .. }| quote!(_setting.member(#name, _loader)),
    );
    let read = ConfigField::construct(fields, None, |field| {
        let (name, default) = (&field.name, field.default_json());
        quote!(::bt_core::__private::member(value, #name, || #default))
    });
    let members = config.iter().map(|ConfigField { name, ident, ty, .. }| {
        // Spelled out, or the compiler takes the blanket `Into` for the bound, and requires it.
        quote!((#name, <#ty as ::core::convert::Into<Self>>::into(_data.#ident)))
    });
    let count = config.len();
    quote! {
        #(#checks)*

        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl ::bt_core::Field for #ident #is_field {
            type Literal = Self;
            const WRITES: bool = false #(|| <#writing_types as ::bt_core::Field>::WRITES)*;

            fn field_type() -> ::bt_core::meta::FieldType {
                ::bt_core::meta::FieldType::Struct { fields: ::std::vec![#(#metas),*] }
            }

            fn load(_setting: &::bt_core::Setting, _loader: &mut ::bt_core::Loader) -> ::core::option::Option<Self> #load
        }

        #[automatically_derived]
        #[allow(clippy::all, unused_parens)]
        impl ::bt_core::FromValue for #ident #is_read {
            const TYPE: ::bt_core::ValueType = ::bt_core::ValueType::Object;

            fn from_value(value: &::bt_core::Value) -> ::core::option::Option<Self> {
                if !::bt_core::__private::has_members(value) {
                    return ::core::option::Option::None;
                }
                #read
            }
        }

        #[automatically_derived]
        impl ::core::convert::From<#ident> for ::bt_core::Value #is_written {
            fn from(_data: #ident) -> Self {
                let members: [(&str, Self); #count] = [#(#members),*];
                Self::map(members)
            }
        }
    }
}
