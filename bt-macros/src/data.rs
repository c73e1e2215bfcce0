//! `#[node_data]`: what structs and enums have in common.

use heck::{
    ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase,
    ToUpperCamelCase,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Result, parse_quote};

use crate::{attrs, data_enum, data_struct, recover};

const NOT_A_TYPE: &str = "`#[node_data]` goes on a struct or an enum";

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(options, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        let item = try_expand(TokenStream::new(), recover::without(item.clone(), &["config"]))
            .unwrap_or_else(|_| recover::bare(item));
        quote!(#error #item)
    })
}

fn try_expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[node_data]` takes no options"));
    }
    let mut item: DeriveInput =
        syn::parse2(item).map_err(|error| Error::new(error.span(), NOT_A_TYPE))?;
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &item.generics,
            "`#[node_data]` does not support generic types",
        ));
    }
    if attrs::serde_texts(&item.attrs, "rename_all").is_empty() {
        item.attrs.push(parse_quote!(#[serde(rename_all = "camelCase")]));
    }
    let case = Case(
        attrs::serde_texts(&item.attrs, "rename_all")
            .first()
            .map(syn::LitStr::value)
            .unwrap_or_default(),
    );
    let derives_default = derives(&item.attrs, "Default");
    let impls = match &mut item.data {
        Data::Struct(data) => {
            data_struct::impls(&item.ident, &mut data.fields, &case, derives_default)?
        }
        Data::Enum(data) => data_enum::impls(&item.ident, data, &case, derives_default)?,
        Data::Union(data) => {
            return Err(Error::new(data.union_token.span, NOT_A_TYPE));
        }
    };
    let wanted = [
        ("Clone", quote!(::core::clone::Clone)),
        ("Serialize", quote!(::bt_core::__private::serde::Serialize)),
        ("Deserialize", quote!(::bt_core::__private::serde::Deserialize)),
    ];
    let missing =
        wanted.into_iter().filter(|(name, _)| !derives(&item.attrs, name)).map(|(_, path)| path);
    // Serde's attributes must follow the derive that introduces them.
    let derive: Attribute = parse_quote!(#[derive(#(#missing),*)]);
    let serde = attrs::take(&mut item.attrs, "serde");
    item.attrs.extend(
        [derive, parse_quote!(#[serde(crate = "::bt_core::__private::serde")])]
            .into_iter()
            .chain(serde),
    );
    Ok(quote!(#item #impls))
}

fn derives(attrs: &[Attribute], name: &str) -> bool {
    let lists = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("derive"))
        .filter_map(|attr| attr.meta.require_list().ok());
    lists.into_iter().any(|list| attrs::find_ident(list.tokens.clone(), name).is_some())
}

/// The rule of `#[serde(rename_all = …)]`.
#[derive(Default)]
pub struct Case(String);

impl Case {
    /// Returns the name in files of a field or a variant.
    pub fn name(&self, ident: &Ident, attrs: &[Attribute]) -> String {
        if let Some(renamed) = attrs::serde_texts(attrs, "rename").first() {
            return renamed.value();
        }
        let name = ident.unraw().to_string();
        match self.0.as_str() {
            "lowercase" => name.to_lowercase(),
            "UPPERCASE" => name.to_uppercase(),
            "PascalCase" => name.to_upper_camel_case(),
            "snake_case" => name.to_snake_case(),
            "SCREAMING_SNAKE_CASE" => name.to_shouty_snake_case(),
            "kebab-case" => name.to_kebab_case(),
            "SCREAMING-KEBAB-CASE" => name.to_shouty_kebab_case(),
            _ => name.to_lower_camel_case(),
        }
    }
}

/// Makes serde use the same names as files do. Returns the aliases that the user gave to serde.
pub fn name_for_serde(attrs: &mut Vec<Attribute>, name: &str, aliases: &[String]) -> Vec<String> {
    let theirs = attrs::serde_texts(attrs, "alias").iter().map(syn::LitStr::value).collect();
    if attrs::serde_texts(attrs, "rename").is_empty() {
        attrs.push(parse_quote!(#[serde(rename = #name)]));
    }
    attrs.extend(
        aliases.iter().map(|alias| -> Attribute { parse_quote!(#[serde(alias = #alias)]) }),
    );
    theirs
}
