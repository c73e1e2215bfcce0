//! A node written as one function: its parameters become a struct, whose code calls it.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FnArg, ItemFn, Pat, PatType, Result, Type, parse_quote};

use crate::attrs;
use crate::config::ConfigField;
use crate::node::Node;
use crate::options::{Kind, Options};

enum Parameter {
    Context,
    State(Box<Type>),
    Config { field: Box<ConfigField>, is_borrowed: bool },
}

pub fn to_node(mut item: ItemFn, options: &Options) -> Result<Node> {
    check_signature(&item, options)?;
    let parameters = attrs::all(item.sig.inputs.iter_mut().map(|input| match input {
        FnArg::Typed(input) => parameter(input, options.kind),
        FnArg::Receiver(receiver) => {
            Err(Error::new_spanned(receiver, "a node is a free function, not a method"))
        }
    }))?;
    let mut states = parameters
        .iter()
        .filter_map(|parameter| if let Parameter::State(ty) = parameter { Some(ty) } else { None });
    let state = states.next().cloned().unwrap_or_else(|| parse_quote!(()));
    if let Some(second) = states.next() {
        return Err(Error::new_spanned(
            second,
            "a node has one state: put both parts in a `#[node_data]` struct",
        ));
    }

    let mut contexts = parameters
        .iter()
        .zip(&item.sig.inputs)
        .filter(|(one, _)| matches!(one, Parameter::Context));
    if let Some((_, second)) = contexts.nth(1) {
        return Err(Error::new_spanned(second, "a node takes one context"));
    }

    let (ident, visibility) = (struct_name(&item), &item.vis);
    let code = code(&item, &ident, &parameters, &state, options.kind);
    let fields: Vec<_> = parameters
        .into_iter()
        .filter_map(|parameter| {
            if let Parameter::Config { field, .. } = parameter { Some(*field) } else { None }
        })
        .collect();
    let declarations = fields.iter().map(|ConfigField { ident, ty, .. }| quote!(#ident: #ty));
    let docs = item.attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    // It has one caller, in another codegen unit.
    let inline =
        item.attrs.iter().all(|attr| !attr.path().is_ident("inline")).then(|| quote!(#[inline]));
    let items = quote! {
        #inline
        #item
        #(#docs)*
        #visibility struct #ident { #(#declarations,)* }
        #code
    };
    Ok(Node { description: attrs::description(&item.attrs), ident, fields, items })
}

pub fn struct_name(item: &ItemFn) -> Ident {
    let function = &item.sig.ident;
    Ident::new(&function.unraw().to_string().to_upper_camel_case(), function.span())
}

fn check_signature(item: &ItemFn, options: &Options) -> Result<()> {
    if let Some(flow) = &options.flow {
        return Err(Error::new(flow.span(), "a node with a `flow` has no code: make it a struct"));
    }
    if let Some(observes) = options.observes {
        let message = "a decorator that observes is a struct, whose `allows` says whether it holds";
        return Err(Error::new(observes, message));
    }
    if let Some(keyword) = item.sig.asyncness {
        return Err(Error::new(
            keyword.span,
            "a node is not `async`: it answers `Status::Running` until its work is done",
        ));
    }
    let generic = "a node cannot be generic: it has one name and one schema";
    if !item.sig.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.sig.generics, generic));
    }
    if let Some(keyword) = attrs::find_ident(item.sig.inputs.to_token_stream(), "impl") {
        return Err(Error::new(keyword.span(), generic));
    }
    Ok(())
}

fn parameter(input: &mut PatType, kind: Kind) -> Result<Parameter> {
    let reference =
        if let Type::Reference(reference) = &*input.ty { Some(reference.clone()) } else { None };
    let mutability = reference.as_ref().and_then(|reference| reference.mutability);
    if let Some(marker) = attrs::take(&mut input.attrs, "state").first() {
        if let Some(config) = attrs::take(&mut input.attrs, "config").first() {
            return Err(Error::new_spanned(
                config,
                "state is no config: it starts as its type's `Default`",
            ));
        }
        attrs::take(&mut input.attrs, "doc");
        return match reference.filter(|_| mutability.is_some()) {
            _ if kind == Kind::Condition => {
                Err(Error::new_spanned(marker, "a condition has no state: it changes nothing"))
            }
            Some(reference) => Ok(Parameter::State(reference.elem)),
            None => Err(Error::new_spanned(&input.ty, "state is taken as `&mut`")),
        };
    }
    if attrs::find_ident(input.ty.to_token_stream(), "Context").is_some() {
        return match (reference, mutability) {
            (None, _) => Err(Error::new_spanned(
                &input.ty,
                "the context is taken as `&Context` or `&mut Context`",
            )),
            (_, Some(keyword)) if kind == Kind::Condition => Err(Error::new(
                keyword.span,
                "a condition changes nothing: take `&Context`, or make it an action",
            )),
            _ => Ok(Parameter::Context),
        };
    }
    if let Some(keyword) = mutability {
        return Err(Error::new(
            keyword.span,
            "config is shared by all agents: mark this `#[state]` to change it",
        ));
    }
    let Pat::Ident(name) = &*input.pat else {
        return Err(Error::new_spanned(
            &input.pat,
            "a config parameter needs a name, by which files set it",
        ));
    };
    let owned = reference
        .as_ref()
        .map_or_else(|| (*input.ty).clone(), |reference| owned_form(&reference.elem));
    let mut field = ConfigField::parse(
        &name.ident,
        &owned,
        ConfigField::usual_name(&name.ident),
        &mut input.attrs,
    )?;
    // Rust allows no doc comment on a parameter, once the macro is gone.
    attrs::take(&mut input.attrs, "doc");
    if let Some(bind) = field.bind {
        let has = |name| attrs::find_ident(owned.to_token_stream(), name).is_some();
        if has("Bind") || has("Key") || has("Out") {
            return Err(Error::new(bind, "this type reaches a variable already: leave out `bind`"));
        }
        field.ty = syn::parse2(quote_spanned!(owned.span()=> ::bt_core::Bind<#owned>))?;
    }
    Ok(Parameter::Config { field: Box::new(field), is_borrowed: reference.is_some() })
}

/// What holds the value that a `&T` parameter borrows.
fn owned_form(borrowed: &Type) -> Type {
    match borrowed {
        Type::Path(path) if path.path.is_ident("str") => parse_quote!(::bt_core::Text),
        Type::Slice(slice) => {
            let item = &slice.elem;
            parse_quote!(::std::vec::Vec<#item>)
        }
        other => other.clone(),
    }
}

fn code(
    item: &ItemFn,
    ident: &Ident,
    parameters: &[Parameter],
    state: &Type,
    kind: Kind,
) -> TokenStream {
    let (mut reads, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in parameters.iter().enumerate() {
        arguments.push(match parameter {
            Parameter::Context => quote!(_ctx),
            Parameter::State(_) => quote!(_state),
            Parameter::Config { field, is_borrowed } => {
                let (name, local) = (&field.ident, quote::format_ident!("_value{index}"));
                reads.extend(field.bind.map(|_| quote!(let #local = _ctx.value(&self.#name)?;)));
                match (field.bind, is_borrowed) {
                    (Some(_), true) => quote!(&#local),
                    (Some(_), false) => quote!(#local),
                    (None, true) => quote!(&self.#name),
                    (None, false) => {
                        quote_spanned!(field.ty.span()=> ::core::clone::Clone::clone(&self.#name))
                    }
                }
            }
        });
    }
    let function = &item.sig.ident;
    let span = match &item.sig.output {
        syn::ReturnType::Type(_, answer) => answer.span(),
        syn::ReturnType::Default => function.span(),
    };
    let answer = match kind {
        Kind::Condition => quote!(bool),
        Kind::Service => quote!(()),
        _ => quote!(::bt_core::Status),
    };
    let function = Ident::new_raw(&function.unraw().to_string(), function.span().located_at(span));
    let call = quote_spanned!(span=> ::bt_core::__private::Answer::<#answer>::into_result(#function(#(#arguments),*)));
    let checked = quote_spanned!(state.span()=> type State = <#state as ::bt_core::__private::AsState>::State;);
    let with_state = |name: TokenStream, method: TokenStream| {
        quote! {
            impl ::bt_core::#name for #ident {
                #checked
                #[inline]
                fn #method(&self, _ctx: &mut ::bt_core::Context, _state: &mut #state) -> ::bt_core::NodeResult<#answer> {
                    #(#reads)*
                    #call
                }
            }
        }
    };
    match kind {
        Kind::Condition => quote! {
            impl ::bt_core::Condition for #ident {
                #[inline]
                fn check(&self, _ctx: &::bt_core::Context) -> ::bt_core::NodeResult<bool> {
                    #(#reads)*
                    #call
                }
            }
        },
        Kind::Service => with_state(quote!(Service), quote!(tick)),
        _ => with_state(quote!(NodeExecutor), quote!(execute)),
    }
}
