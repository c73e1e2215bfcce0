//! Parses a node that is written as a function.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, GenericArgument, ItemFn, Pat, PatType, PathArguments, Result, Token, Type,
    parse_quote,
};

use crate::attrs;
use crate::config::ConfigField;
use crate::options::Options;

pub struct Function {
    /// Without the attributes that only the macro understands.
    pub item: ItemFn,
    /// The struct that it becomes.
    pub ident: Ident,
    pub parameters: Vec<Parameter>,
    pub fields: Vec<ConfigField>,
    /// Whether it returns a component for a Bevy system to work on.
    pub is_system: bool,
}

pub struct Parameter {
    pub input: PatType,
    pub role: Role,
    /// Its `#[state]`, `#[component]`, `#[resource]` and `#[param]`.
    pub marks: Vec<Attribute>,
    pub config: Option<Attribute>,
}

pub enum Role {
    Context,
    Task,
    State,
    Game(Source),
    /// A Bevy system parameter, with the type that it borrows as a resource: `&World`.
    Param(Box<Type>),
    /// With its index among the fields.
    Config(usize),
    /// A config parameter whose pattern is not a name.
    Unnamed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Component,
    Resource,
}

/// A `&T`, a `&mut T` or an `Option` of either.
pub struct Borrow<'t> {
    pub target: &'t Type,
    pub mutability: Option<Token![mut]>,
    pub is_optional: bool,
}

impl Function {
    pub fn parse(mut item: ItemFn, options: &Options) -> Result<Function> {
        let (is_async, mut fields) = (item.sig.asyncness.is_some(), Vec::new());
        let parameters = attrs::all(item.sig.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(input) => Some(Parameter::parse(input, is_async, &mut fields)),
            FnArg::Receiver(_) => None,
        }))?;
        let ident = struct_name(&item, options.struct_name.clone());
        Ok(Function { item, ident, parameters, fields, is_system: options.key("system").is_some() })
    }

    /// Returns the parameters from the game, each with its index among all.
    pub fn borrows(&self) -> impl Iterator<Item = (usize, Source, Borrow<'_>)> {
        self.parameters.iter().enumerate().filter_map(|(index, parameter)| match parameter.role {
            Role::Game(source) => Some((index, source, parameter.borrow()?)),
            Role::Param(_) => Some((index, Source::Resource, parameter.borrow()?)),
            _ => None,
        })
    }

    pub fn context(&self) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| matches!(parameter.role, Role::Context))
    }
}

impl Parameter {
    fn parse(input: &mut PatType, is_async: bool, fields: &mut Vec<ConfigField>) -> Result<Self> {
        let is_mark = |attr: &mut Attribute| {
            ["state", "component", "resource", "param"]
                .iter()
                .any(|name| attr.path().is_ident(name))
        };
        let marks: Vec<_> = input.attrs.extract_if(.., is_mark).collect();
        let config = input.attrs.iter().find(|attr| attr.path().is_ident("config")).cloned();
        let role = match (marks.first().map(Attribute::path), &*input.pat) {
            (Some(mark), _) if mark.is_ident("state") => Role::State,
            (Some(mark), _) if mark.is_ident("component") => Role::Game(Source::Component),
            (Some(mark), _) if mark.is_ident("param") => Role::Param(syn::parse2(
                quote_spanned!(input.ty.span()=> &::bt_bevy::__private::World),
            )?),
            (Some(_), _) => Role::Game(Source::Resource),
            _ if attrs::find_ident(input.ty.to_token_stream(), "Context").is_some() => {
                Role::Context
            }
            // Elsewhere, and with `#[config]`, it is the game's own type of that name.
            _ if is_async && config.is_none() && is_named(referent(&input.ty), "Task") => {
                Role::Task
            }
            (None, Pat::Ident(name)) => {
                let (name, owned) = (&name.ident, owned_form(&input.ty));
                let usual_name = ConfigField::usual_name(name);
                let mut field = ConfigField::parse(name, &owned, usual_name, &mut input.attrs)?;
                if field.bind.is_some() {
                    field.ty = syn::parse2(quote_spanned!(owned.span()=> ::bt_core::Bind<#owned>))?;
                }
                fields.push(field);
                Role::Config(fields.len() - 1)
            }
            (None, _) => Role::Unnamed,
        };
        // Rust allows no doc comment on a parameter, once the macro is gone.
        attrs::take(&mut input.attrs, "doc");
        Ok(Parameter { input: input.clone(), role, marks, config })
    }

    /// Returns its type, or what that refers to.
    pub fn referent(&self) -> &Type {
        referent(&self.input.ty)
    }

    /// Returns what it borrows from the host, if it is from the game.
    pub fn borrow(&self) -> Option<Borrow<'_>> {
        Borrow::of(if let Role::Param(world) = &self.role { world } else { &self.input.ty })
    }

    pub fn is_reference(&self) -> bool {
        matches!(*self.input.ty, Type::Reference(_))
    }
}

impl<'t> Borrow<'t> {
    pub fn of(ty: &'t Type) -> Option<Borrow<'t>> {
        match ty {
            Type::Group(group) => Borrow::of(&group.elem),
            Type::Reference(to) => {
                Some(Borrow { target: &to.elem, mutability: to.mutability, is_optional: false })
            }
            Type::Path(path) if is_named(ty, "Option") => {
                let PathArguments::AngleBracketed(inside) = &path.path.segments.last()?.arguments
                else {
                    return None;
                };
                let GenericArgument::Type(inner) = inside.args.first()? else { return None };
                let borrow = Borrow::of(inner).filter(|borrow| !borrow.is_optional)?;
                Some(Borrow { is_optional: true, ..borrow })
            }
            _ => None,
        }
    }
}

fn referent(ty: &Type) -> &Type {
    if let Type::Reference(reference) = ty { &reference.elem } else { ty }
}

/// Returns whether a type is a path that ends in this name.
pub fn is_named(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Group(group) => is_named(&group.elem, name),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| last.ident == name),
        _ => false,
    }
}

/// Returns the type that holds a parameter's value.
fn owned_form(ty: &Type) -> Type {
    match referent(ty) {
        Type::Path(path) if path.path.is_ident("str") => parse_quote!(::bt_core::Text),
        Type::Slice(slice) => {
            let item = &slice.elem;
            parse_quote!(::std::vec::Vec<#item>)
        }
        other => other.clone(),
    }
}

pub fn struct_name(item: &ItemFn, chosen: Option<Ident>) -> Ident {
    chosen.unwrap_or_else(|| Ident::new(&node_name(item), item.sig.ident.span()))
}

pub fn node_name(item: &ItemFn) -> String {
    item.sig.ident.unraw().to_string().to_upper_camel_case()
}

/// Returns the identifier in a parameter's type that collides with the name of the function's
/// struct.
pub fn collision(item: &ItemFn, ident: &Ident) -> Option<Ident> {
    item.sig.inputs.iter().find_map(|input| match input {
        FnArg::Typed(input) => unqualified(input.ty.to_token_stream(), ident),
        FnArg::Receiver(_) => None,
    })
}

fn unqualified(tokens: TokenStream, name: &Ident) -> Option<Ident> {
    let mut is_after_colon = false;
    tokens.into_iter().find_map(|token| {
        let is_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
        match (token, std::mem::replace(&mut is_after_colon, is_colon)) {
            (TokenTree::Ident(ident), false) if ident == *name => Some(ident),
            (TokenTree::Group(group), _) => unqualified(group.stream(), name),
            _ => None,
        }
    })
}
