//! One config field: its `#[config(…)]`, the checks that the compiler makes on it, and its metadata.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Result, Token, Type};

use crate::attrs;
use crate::check::Check;
use crate::literals::{is_constant, is_optional, is_whole, number};

const KNOWN: &str = "default, min, max, name, alias, deprecated, multiple, bind, skip";

pub struct ConfigField {
    pub ident: Ident,
    /// Its type in the node's struct.
    pub ty: Type,
    /// Its name in files.
    pub name: String,
    pub aliases: Vec<String>,
    pub is_skipped: bool,
    /// The span of `bind`, on a function's parameter.
    pub bind: Option<Span>,
    description: String,
    default: Option<FieldDefault>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    multiple: Option<Span>,
    deprecated: Option<String>,
}

enum FieldDefault {
    Usual(Span),
    Given(Box<Expr>),
}

impl ConfigField {
    /// Parses and removes the `#[config]` attributes in `attrs`. `name` is used unless they set
    /// another.
    pub fn parse(
        ident: &Ident,
        ty: &Type,
        name: String,
        attrs: &mut Vec<Attribute>,
    ) -> Result<Self> {
        let mut field = ConfigField {
            ident: ident.clone(),
            ty: ty.clone(),
            name,
            aliases: Vec::new(),
            is_skipped: false,
            bind: None,
            description: attrs::description(attrs),
            default: None,
            min: None,
            max: None,
            multiple: None,
            deprecated: None,
        };
        let mut seen = Vec::new();
        for attr in attrs::take(attrs, "config")
            .iter()
            .filter(|attr| !matches!(attr.meta, syn::Meta::Path(_)))
        {
            attr.parse_nested_meta(|meta| {
                match attrs::key(&meta, &mut seen)?.as_str() {
                    "default" if meta.input.peek(Token![=]) => {
                        field.default = Some(FieldDefault::Given(meta.value()?.parse()?))
                    }
                    "default" => field.default = Some(FieldDefault::Usual(meta.path.span())),
                    "min" => field.min = Some(meta.value()?.parse()?),
                    "max" => field.max = Some(meta.value()?.parse()?),
                    "name" => field.name = attrs::text(&meta)?.value(),
                    "alias" => field.aliases.push(attrs::text(&meta)?.value()),
                    "deprecated" => field.deprecated = Some(attrs::advice(&meta)?),
                    "multiple" => field.multiple = Some(meta.path.span()),
                    "bind" => field.bind = Some(meta.path.span()),
                    "skip" => field.is_skipped = true,
                    key => return Err(attrs::unknown_key(&meta, key, KNOWN)),
                }
                if field.is_skipped && seen.len() > 1 {
                    return Err(meta
                        .error("a field with `skip` is not config, and takes no other attribute"));
                }
                Ok(())
            })?;
        }
        Ok(field)
    }

    /// Returns the default name in files for a Rust field.
    pub fn usual_name(ident: &Ident) -> String {
        heck::AsLowerCamelCase(ident.unraw().to_string()).to_string()
    }

    pub fn given_default(&self) -> Option<&Expr> {
        if let Some(FieldDefault::Given(default)) = &self.default { Some(default) } else { None }
    }

    /// Returns whether any of its attributes depends on its type.
    pub fn has_rules(&self) -> bool {
        self.default.is_some()
            || self.min.is_some()
            || self.max.is_some()
            || self.multiple.is_some()
    }

    /// Returns the checks that only the compiler can make.
    pub fn checks(&self, is_read_only: bool) -> Vec<Check> {
        let ty = &self.ty;
        let of_type = |span: Span| quote_spanned!(span=> <#ty as ::bt_core::Field>);
        let mut checks = Vec::new();
        let mut require = |span: Span, holds: TokenStream, message: &str| {
            checks.push(Check { span, holds, message: message.into() });
        };
        let field = of_type(ty.span());
        if is_read_only {
            require(
                ty.span(),
                quote!(!#field::WRITES),
                "a condition is read-only: read the variable with a `Key`",
            );
        }
        if let Some(span) = self.multiple {
            require(
                span,
                quote!(#field::BINDS && #field::IS_LIST),
                "`multiple` is for a list that can be bound, such as `Bind<Vec<T>>`",
            );
        }
        for bound in self.min.iter().chain(&self.max) {
            require(
                bound.span(),
                quote!(#field::RANGE.is_some()),
                "`min` and `max` are for numbers, and lists of them",
            );
            require(
                bound.span(),
                quote!(::bt_core::__private::holds(#field::RANGE, (#bound) as f64)),
                "the field's type cannot hold this number",
            );
        }
        let [min, max] = [(&self.min, quote!(f64::MIN)), (&self.max, quote!(f64::MAX))]
            .map(|(bound, none)| bound.as_ref().map_or(none, |bound| quote!((#bound) as f64)));
        if let Some(least) = &self.min {
            require(least.span(), quote!(#min <= #max), "`min` is greater than `max`");
        }
        let (is_bounded, outside) = (
            self.min.is_some() || self.max.is_some(),
            "the default is outside the field's `min` and `max`",
        );
        match &self.default {
            Some(FieldDefault::Given(default))
                if number(default).is_some() || (is_bounded && is_constant(default)) =>
            {
                let value = match (number(default), &**default) {
                    (Some(value), _) => quote!(#value),
                    // It may be a `Duration`, which cannot be cast.
                    (None, Expr::Path(_)) => {
                        quote_spanned!(default.span()=> ::bt_core::__private::Constant(#default).to_f64())
                    }
                    (None, _) => quote!((#default) as f64),
                };
                require(
                    default.span(),
                    quote!(::bt_core::__private::holds(#field::RANGE, #value)),
                    "the field's type cannot hold this number",
                );
                require(default.span(), quote!(#min <= #value && #value <= #max), outside);
            }
            Some(FieldDefault::Usual(span)) if is_bounded => {
                require(*span, quote!(#field::IS_LIST || (#min <= 0.0 && 0.0 <= #max)), outside);
            }
            _ => {}
        }
        checks
    }

    /// Returns an expression for its default, as an `Option` of JSON.
    pub fn default_json(&self) -> TokenStream {
        let ty = &self.ty;
        let json = match &self.default {
            None => return quote!(::core::option::Option::None),
            Some(FieldDefault::Usual(span)) if is_optional(ty) => {
                quote_spanned!(*span=> ::core::default::Default::default())
            }
            Some(FieldDefault::Usual(span)) => {
                quote_spanned!(*span=> ::bt_core::__private::usual_default::<#ty>())
            }
            Some(FieldDefault::Given(default)) => {
                let value = if is_whole(default) {
                    quote_spanned!(default.span()=> ::bt_core::__private::Whole((#default) as i128))
                } else {
                    quote!(#default)
                };
                quote_spanned!(default.span()=> ::bt_core::__private::default_of::<#ty>(#value))
            }
        };
        quote!(::core::option::Option::Some(#json))
    }

    /// Returns an expression for its `FieldMeta`.
    pub fn meta(&self) -> TokenStream {
        self.meta_as(quote::ToTokens::to_token_stream(&self.ty))
    }

    /// Like [`ConfigField::meta`], but with a substitute for its type.
    pub fn meta_as(&self, stand_in: TokenStream) -> TokenStream {
        let ConfigField { ty, name, description, aliases, .. } = self;
        let [min, max] = [&self.min, &self.max].map(|bound| match bound {
            Some(bound) => quote!(::core::option::Option::Some((#bound) as f64)),
            None => quote!(::core::option::Option::None),
        });
        let (default, multiple, deprecated) =
            (self.default_json(), self.multiple.is_some(), self.deprecated.iter());
        let new =
            quote_spanned!(ty.span()=> ::bt_core::__private::field::<#stand_in>(#name, #min, #max));
        quote! {{
            let mut field = #new;
            field.description = #description.into();
            field.default = #default.or(field.default);
            field.multiple = #multiple;
            #(field.aliases.push(#aliases.into());)*
            #(field.deprecated = ::core::option::Option::Some(#deprecated.into());)*
            field
        }}
    }

    /// Returns an expression of type `Option<Self>`, with each field loaded by `load`, plus
    /// `other`.
    ///
    /// Every field is loaded before failing, so that all errors are reported.
    pub fn construct(
        fields: &[ConfigField],
        path: &TokenStream,
        other: Option<TokenStream>,
        load: impl Fn(&ConfigField) -> TokenStream,
    ) -> TokenStream {
        let idents = fields.iter().map(|field| &field.ident);
        let indexes = (0..fields.len()).map(syn::Index::from);
        let loads = fields.iter().map(|field| match field.is_skipped {
            true => quote_spanned!(field.ty.span()=> ::core::option::Option::Some(::core::default::Default::default())),
            false => load(field),
        });
        quote! {{
            let _loaded = (#(#loads,)*);
            ::core::option::Option::Some(#path { #(#idents: _loaded.#indexes?,)* #other })
        }}
    }
}
