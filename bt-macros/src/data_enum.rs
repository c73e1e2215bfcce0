//! `#[node_data]` on an enum. One whose variants hold nothing is also a field with options.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{DataEnum, Error, Fields, Result, Variant};

use crate::attrs;
use crate::data::{Case, name_for_serde};

struct Choice {
    ident: Ident,
    name: String,
    aliases: Vec<String>,
    description: String,
}

pub fn impls(
    ident: &Ident,
    data: &mut DataEnum,
    case: &Case,
    derives_default: bool,
) -> Result<TokenStream> {
    let default = if derives_default { None } else { Some(default(ident, data)?) };
    let choices = attrs::all(data.variants.iter_mut().map(|variant| choice(variant, case)))?;
    check_names(&choices)?;
    let is_plain = data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    let options = is_plain.then(|| options(ident, &choices));
    Ok(quote!(#default #options))
}

/// The variant marked `#[default]`, or else the first.
fn default(ident: &Ident, data: &mut DataEnum) -> Result<TokenStream> {
    let mut marks = data.variants.iter_mut().enumerate().flat_map(|(index, variant)| {
        attrs::take(&mut variant.attrs, "default").into_iter().map(move |mark| (index, mark))
    });
    let marked = marks.next().map(|(index, _)| index);
    if let Some((_, second)) = marks.next() {
        return Err(Error::new_spanned(second, "an enum has one default"));
    }
    drop(marks);
    let variant = data.variants.iter().nth(marked.unwrap_or(0));
    let Variant { ident: name, fields, .. } =
        variant.ok_or_else(|| Error::new(ident.span(), "the enum needs a variant"))?;
    let members = fields.members();
    Ok(quote! {
        #[automatically_derived]
        impl ::core::default::Default for #ident {
            fn default() -> Self {
                Self::#name { #(#members: ::core::default::Default::default()),* }
            }
        }
    })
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

fn options(ident: &Ident, choices: &[Choice]) -> TokenStream {
    let metas = choices.iter().map(|Choice { name, aliases, description, .. }| {
        quote! {{
            let mut option = ::bt_core::meta::OptionMeta::new(#name, #description);
            option.aliases = ::std::vec![#(#aliases.into()),*];
            option
        }}
    });
    let spellings = choices.iter().enumerate().flat_map(|(index, choice)| {
        std::iter::once(&choice.name)
            .chain(&choice.aliases)
            .map(move |spelling| quote!((#spelling, #index)))
    });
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

            fn from_value(value: &::bt_core::Value) -> ::core::option::Option<Self> {
                match ::bt_core::__private::option(value, &[#(#spellings),*])? {
                    #(#indexes => ::core::option::Option::Some(Self::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }
        }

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
