//! `#[node_data]` on an enum. One whose variants hold nothing is a field with options.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{DataEnum, Error, Fields, Result, Variant};

use crate::config::ConfigField;
use crate::data::{Case, name_for_serde};
use crate::{attrs, data_struct, data_variants, own_impls};

pub struct Choice {
    pub ident: Ident,
    pub name: String,
    pub aliases: Vec<String>,
    pub description: String,
    pub fields: Fields,
    /// Its fields, if they have names.
    pub config: Vec<ConfigField>,
}

pub fn impls(
    ident: &Ident,
    data: &mut DataEnum,
    case: &Case,
    derives_default: bool,
) -> Result<TokenStream> {
    let default = if derives_default { None } else { Some(default_variant(ident, data)?) };
    let choices = attrs::all(data.variants.iter_mut().map(|variant| choice(variant, case)))?;
    check_names(&choices)?;
    let default = default.map(|index| {
        let Choice { ident: variant, fields, config, .. } = &choices[index];
        data_struct::default(ident, quote!(Self::#variant), fields, config)
    });
    let as_config = if choices.iter().all(|choice| matches!(choice.fields, Fields::Unit)) {
        Some(options(ident, &choices))
    } else if data.variants.iter().any(|variant| has_cfg(variant) || holds_self(variant))
        || own_impls::exist(ident)
    {
        None
    } else {
        Some(data_variants::impls(ident, &choices))
    };
    Ok(quote!(#default #as_config))
}

/// The macro cannot tell which parts a `cfg` removes, so such an enum can only be a state.
fn has_cfg(variant: &Variant) -> bool {
    let of_fields = variant.fields.iter().flat_map(|field| &field.attrs);
    variant.attrs.iter().chain(of_fields).any(|attr| attr.path().is_ident("cfg"))
}

/// `Self` would mean another type in `impl From<…> for Value`, and an enum that holds itself has no schema.
fn holds_self(variant: &Variant) -> bool {
    variant
        .fields
        .iter()
        .any(|field| attrs::find_ident(field.ty.to_token_stream(), "Self").is_some())
}

/// Returns the index of the variant marked `#[default]`, or else of the first.
fn default_variant(ident: &Ident, data: &mut DataEnum) -> Result<usize> {
    if data.variants.is_empty() {
        return Err(Error::new(ident.span(), "the enum needs a variant"));
    }
    let mut marks = data.variants.iter_mut().enumerate().flat_map(|(index, variant)| {
        attrs::take(&mut variant.attrs, "default").into_iter().map(move |mark| (index, mark))
    });
    let marked = marks.next().map(|(index, _)| index);
    if let Some((_, second)) = marks.next() {
        return Err(Error::new_spanned(second, "an enum can have only one `#[default]`"));
    }
    Ok(marked.unwrap_or(0))
}

fn choice(variant: &mut Variant, case: &Case) -> Result<Choice> {
    let (mut name, mut aliases, mut seen) =
        (case.name(&variant.ident, &variant.attrs), Vec::new(), Vec::new());
    for attr in attrs::take(&mut variant.attrs, "config") {
        attr.parse_nested_meta(|meta| {
            match attrs::key(&meta, &mut seen)?.as_str() {
                "name" => name = attrs::text(&meta)?.value(),
                "alias" => aliases.push(attrs::text(&meta)?.value()),
                key => return Err(attrs::unknown_key(&meta, key, "name, alias")),
            }
            Ok(())
        })?;
    }
    aliases.extend(name_for_serde(&mut variant.attrs, &name, &aliases));
    Ok(Choice {
        ident: variant.ident.clone(),
        name,
        aliases,
        description: attrs::description(&variant.attrs),
        // Saves store a variant's fields under their Rust names.
        config: data_struct::parse_fields(&mut variant.fields, &Case::default(), false)?,
        fields: variant.fields.clone(),
    })
}

fn check_names(choices: &[Choice]) -> Result<()> {
    let mut seen = Vec::new();
    for Choice { ident, name, aliases, .. } in choices {
        for name in std::iter::once(name).chain(aliases) {
            if seen.contains(&name) {
                let message = format!("the enum already has an option named `{name}`");
                return Err(Error::new(ident.span(), message));
            }
            seen.push(name);
        }
    }
    Ok(())
}

/// Returns a slice of each name and alias, with the index of its variant.
pub fn spellings(choices: &[Choice]) -> TokenStream {
    let spellings = choices.iter().enumerate().flat_map(|(index, choice)| {
        std::iter::once(&choice.name)
            .chain(&choice.aliases)
            .map(move |spelling| quote!((#spelling, #index)))
    });
    quote!(&[#(#spellings),*])
}

fn options(ident: &Ident, choices: &[Choice]) -> TokenStream {
    let metas = choices.iter().map(|Choice { name, aliases, description, .. }| {
        quote! {{
            let mut option = ::bt_core::meta::OptionMeta::new(#name, #description);
            option.aliases = ::std::vec![#(#aliases.into()),*];
            option
        }}
    });
    let spellings = spellings(choices);
    let (variants, names): (Vec<_>, Vec<_>) =
        choices.iter().map(|choice| (&choice.ident, &choice.name)).unzip();
    let indexes: Vec<_> = (0..choices.len()).collect();
    let count = choices.len();
    quote! {
        #[automatically_derived]
        impl ::bt_core::Field for #ident {
            type Literal = Self;

            fn field_type() -> ::bt_core::meta::FieldType {
                ::bt_core::meta::FieldType::Options { options: ::std::vec![#(#metas),*] }
            }

            fn load(setting: &::bt_core::Setting, _: &mut ::bt_core::Loader) -> ::core::option::Option<Self> {
                setting.to_value().to()
            }
        }

        #[automatically_derived]
        impl ::bt_core::FromValue for #ident {
            const TYPE: ::bt_core::ValueType = ::bt_core::ValueType::String;
            const SHAPE: ::bt_core::__private::Shape = ::bt_core::__private::Shape::Options(#spellings);

            fn from_value(value: &::bt_core::Value) -> ::core::option::Option<Self> {
                match ::bt_core::__private::option(value, #spellings)? {
                    #(#indexes => ::core::option::Option::Some(Self::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }
        }

        #[automatically_derived]
        impl ::bt_core::__private::MapKey for #ident {}

        #[automatically_derived]
        impl ::core::convert::From<#ident> for ::bt_core::Value {
            fn from(option: #ident) -> Self {
                // Made once, so that writing an option allocates nothing.
                static NAMES: ::std::sync::LazyLock<[::bt_core::Value; #count]> =
                    ::std::sync::LazyLock::new(|| [#(#names.into()),*]);
                NAMES[match option { #(#ident::#variants => #indexes,)* }].clone()
            }
        }
    }
}
