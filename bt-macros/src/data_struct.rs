//! `#[node_data]` on a struct.
//!
//! One macro serves both state and config, whose fields have different types. So each impl has a
//! [`deferred`] bound for each field, which may be false without being an error. The struct
//! implements the trait exactly when all its fields do.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Fields, Result, Type};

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
    let config = parse_fields(fields, case, true)?;
    if let Some(field) =
        config.iter().find(|field| derives_default && field.given_default().is_some())
    {
        let message =
            "`derive(Default)` would ignore this field's default: leave it to `#[node_data]`";
        return Err(Error::new(field.ident.span(), message));
    }
    let default = (!derives_default).then(|| default(ident, quote!(Self), fields, &config));
    let as_config = matches!(fields, Fields::Named(_)).then(|| {
        let (shape, pattern) = (Shape::of_fields(&config, quote!(Self)), Shape::pattern(&config));
        shape.impls(ident, quote!(Object), quote!(Other), quote!(#ident #pattern))
    });
    Ok(quote!(#default #as_config))
}

/// Parses the named fields. Without `renames_all`, serde keeps the Rust name of each field that has
/// its default name in files.
pub fn parse_fields(
    fields: &mut Fields,
    case: &Case,
    renames_all: bool,
) -> Result<Vec<ConfigField>> {
    let config = attrs::all(fields.iter_mut().filter_map(|field| {
        let ident = field.ident.as_ref()?;
        let usual = case.name(ident, &field.attrs);
        let parsed = ConfigField::parse(ident, &field.ty, usual.clone(), &mut field.attrs);
        Some(parsed.map(|mut config| {
            if renames_all || config.name != usual || !config.aliases.is_empty() {
                let theirs = name_for_serde(&mut field.attrs, &config.name, &config.aliases);
                config.aliases.extend(theirs);
            }
            config
        }))
    }))?;
    if let Some(span) = config.iter().find_map(|field| field.bind) {
        return Err(Error::new(span, "only a node's own field can be bound"));
    }
    validate::fields(&config, &[])?;
    Ok(config)
}

fn bounds(types: &[Type], bound: TokenStream) -> TokenStream {
    quote!(where #(for<'any> ::bt_core::__private::Deferred<'any, #types>: #bound,)*)
}

/// Returns the wrapper through which an impl uses a field's type, since that is what its bound
/// names.
pub fn deferred(ty: &Type) -> TokenStream {
    quote!(::bt_core::__private::Deferred<'static, #ty>)
}

/// Returns an expression that converts `value` into the `Value` that is `Self`.
pub fn into_value(ty: &Type, value: impl ToTokens) -> TokenStream {
    let ty = deferred(ty);
    // Fully qualified. Otherwise the compiler selects the blanket `Into` impl and requires its
    // bound.
    quote!(<#ty as ::core::convert::Into<Self>>::into(<#ty>::new(#value)))
}

/// Returns the `Default` impl. Each field of the struct or variant `path` gets its config default,
/// or else its type's.
pub fn default(
    ident: &Ident,
    path: TokenStream,
    fields: &Fields,
    config: &[ConfigField],
) -> TokenStream {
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
                #path { #(#values,)* }
            }
        }
    }
}

/// The generated code that makes a struct or variant a field and a value.
pub struct Shape {
    /// Items that fail to compile if an attribute does not suit its field.
    pub checks: TokenStream,
    /// The types that it holds.
    pub types: Vec<Type>,
    /// Those among them that need not be config.
    pub unchecked_types: Vec<Type>,
    pub field_type: TokenStream,
    /// An `Option<Self>` from `_setting` and `_loader`.
    pub load: TokenStream,
    /// An `Option<Self>` from `_value`.
    pub read: TokenStream,
    /// A `Value` from what a pattern has bound.
    pub write: TokenStream,
}

impl Shape {
    /// Returns the shape of the struct or variant `path`.
    pub fn of_fields(fields: &[ConfigField], path: TokenStream) -> Shape {
        let config: Vec<_> = fields.iter().filter(|field| !field.is_skipped).collect();
        // A field with attributes is certainly config, so its type can be checked without a bound.
        let (checked, unchecked): (Vec<&ConfigField>, Vec<_>) =
            config.iter().partition(|field| field.has_rules());
        let metas = config.iter().map(|field| field.meta_as(deferred(&field.ty)));
        let read = ConfigField::construct(fields, &path, None, |field| {
            let (name, default, ty) = (&field.name, field.default_json(), deferred(&field.ty));
            quote!(::bt_core::__private::member::<#ty>(_value, #name, || #default).map(<#ty>::into_inner))
        });
        let members = config.iter().enumerate().map(|(index, ConfigField { name, ty, .. })| {
            let value = into_value(ty, format_ident!("_item{index}"));
            quote!((#name, #value))
        });
        let count = config.len();
        Shape {
            checks: checked
                .iter()
                .flat_map(|field| field.checks(false))
                .map(|check| check.item())
                .collect(),
            types: config.iter().map(|field| field.ty.clone()).collect(),
            unchecked_types: unchecked.iter().map(|field| field.ty.clone()).collect(),
            field_type: quote!(::bt_core::meta::FieldType::Struct {
                fields: ::std::vec![#(#metas),*]
            }),
            load: ConfigField::construct(
                fields,
                &path,
                None,
                |ConfigField { name, ty, .. }| {
                    let ty = deferred(ty);
                    quote!(_setting.member::<#ty>(#name, _loader).map(<#ty>::into_inner))
                },
            ),
            read: quote!(if ::bt_core::__private::has_members(_value) #read else { ::core::option::Option::None }),
            write: quote! {{
                let members: [(&str, Self); #count] = [#(#members),*];
                Self::map(members)
            }},
        }
    }

    /// Returns the braces of the pattern for [`Shape::of_fields`].
    pub fn pattern(fields: &[ConfigField]) -> TokenStream {
        let idents = fields.iter().filter(|field| !field.is_skipped).map(|field| &field.ident);
        let items = (0..fields.len()).map(|index| format_ident!("_item{index}"));
        quote!({ #(#idents: #items,)* .. })
    }

    pub fn impls(
        &self,
        ident: &Ident,
        value_type: TokenStream,
        kind: TokenStream,
        pattern: TokenStream,
    ) -> TokenStream {
        let Shape { checks, types, field_type, load, read, write, .. } = self;
        let is_field = bounds(&self.unchecked_types, quote!(::bt_core::Field));
        let held = types.iter().map(deferred);
        let is_read = bounds(types, quote!(::bt_core::FromValue));
        let is_written = bounds(types, quote!(::core::convert::Into<::bt_core::Value>));
        quote! {
            #checks

            #[automatically_derived]
            #[allow(clippy::all, unused_parens)]
            impl ::bt_core::Field for #ident #is_field {
                type Literal = Self;
                const WRITES: bool = false #(|| <#held as ::bt_core::Field>::WRITES)*;

                fn field_type() -> ::bt_core::meta::FieldType {
                    #field_type
                }

                fn load(_setting: &::bt_core::Setting, _loader: &mut ::bt_core::Loader) -> ::core::option::Option<Self> {
                    #load
                }
            }

            #[automatically_derived]
            #[allow(clippy::all, unused_parens)]
            impl ::bt_core::FromValue for #ident #is_read {
                const TYPE: ::bt_core::ValueType = ::bt_core::ValueType::#value_type;
                const SHAPE: ::bt_core::__private::Shape = ::bt_core::__private::Shape::#kind;

                fn from_value(_value: &::bt_core::Value) -> ::core::option::Option<Self> {
                    #read
                }
            }

            #[automatically_derived]
            #[allow(clippy::all)]
            impl ::core::convert::From<#ident> for ::bt_core::Value #is_written {
                fn from(data: #ident) -> Self {
                    let #pattern = data;
                    #write
                }
            }
        }
    }
}
