//! Expands a node that is one function: its config becomes a struct, whose code calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

use crate::config::ConfigField;
use crate::node::Node;
use crate::options::Kind;
use crate::signature::{self, Function, Role};
use crate::{attrs, bevy, generic, lending};

pub fn to_node(function: Function, kind: Kind) -> Node {
    let (code, checks) = (code(&function, kind), lending::checks(&function));
    let Function { item, ident, fields, .. } = function;
    let (visibility, generics) = (&item.vis, &item.sig.generics);
    let (marker, bounds) = (generic::marker(generics), &generics.where_clause);
    let declarations = fields.iter().map(|ConfigField { ident, ty, .. }| quote!(#ident: #ty));
    let docs = item.attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    // Its only caller is in another codegen unit.
    let inline =
        item.attrs.iter().all(|attr| !attr.path().is_ident("inline")).then(|| quote!(#[inline]));
    let items = quote! {
        #inline
        #item
        #(#docs)*
        #visibility struct #ident #generics #bounds { #(#declarations,)* #marker }
        #code
    };
    Node {
        name: signature::node_name(&item),
        description: attrs::description(&item.attrs),
        generics: generic::bounded(generics),
        has_marker: marker.is_some(),
        ident,
        fields,
        checks,
        items,
    }
}

/// Returns the statements that read the config, and the function's arguments.
fn arguments(function: &Function) -> (TokenStream, Vec<TokenStream>) {
    let is_async = function.item.sig.asyncness.is_some();
    let (mut reads, mut arguments) = (TokenStream::new(), Vec::new());
    for (index, parameter) in function.parameters.iter().enumerate() {
        let local = lending::argument(index);
        arguments.push(match parameter.role {
            Role::Context => quote!(_ctx),
            Role::Task => quote!(_task),
            Role::State => quote!(_state),
            Role::Game(_) | Role::Unnamed => quote!(#local),
            Role::Param(_) => bevy::argument(index, &parameter.input.ty),
            Role::Config(field) => {
                let ConfigField { ident, ty, bind, .. } = &function.fields[field];
                let (stored, is_borrowed) = (quote!(&self.#ident), parameter.is_reference());
                let clone = quote_spanned!(ty.span()=> ::core::clone::Clone::clone(#stored));
                match (bind, is_async, is_borrowed) {
                    (None, false, true) => stored,
                    (None, false, false) => clone,
                    // A future outlives the call, so it owns its config.
                    _ => {
                        let value = bind.map_or(clone, |_| quote!(_ctx.value(#stored)?));
                        reads.extend(quote!(let #local = #value;));
                        if is_borrowed { quote!(&#local) } else { quote!(#local) }
                    }
                }
            }
        });
    }
    (reads, arguments)
}

fn code(function: &Function, kind: Kind) -> TokenStream {
    let (signature, (reads, arguments)) = (&function.item.sig, arguments(function));
    let span = match &signature.output {
        syn::ReturnType::Type(_, answer) => answer.span(),
        syn::ReturnType::Default => signature.ident.span(),
    };
    let answer = match kind {
        Kind::Condition => quote!(bool),
        Kind::Service => quote!(()),
        _ => quote!(::bt_core::Status),
    };
    let (ident, generics) = (&function.ident, generic::bounded(&signature.generics));
    let (parameters, types, bounds) = generics.split_for_impl();
    let name = signature.ident.unraw().to_string();
    let name = Ident::new_raw(&name, signature.ident.span().located_at(span));
    let (turbofish, wait) =
        (types.as_turbofish(), signature.asyncness.map(|_| quote_spanned!(span=> .await)));
    let call = quote_spanned! {span=>
        ::bt_core::__private::Answer::<#answer>::into_result(#name #turbofish(#(#arguments),*) #wait)
    };
    let prepare = bevy::prepare(function);
    let implement = |name: TokenStream, items: TokenStream| {
        quote! {
            #[automatically_derived]
            #[allow(clippy::all)]
            impl #parameters ::bt_core::#name for #ident #types #bounds { #items #prepare }
        }
    };
    if signature.asyncness.is_some() {
        return implement(quote!(NodeExecutor), async_items(reads, call, &signature.ident));
    }
    if function.is_system {
        let call = quote_spanned!(span=> #name #turbofish(#(#arguments),*));
        return implement(quote!(NodeExecutor), bevy::system_items(function, reads, call));
    }
    let body = lending::around(bevy::ending_locks(call, function), function, kind, &answer);
    if kind == Kind::Condition {
        let check = quote! {
            #[inline]
            fn check(&self, _ctx: &::bt_core::Context) -> ::bt_core::NodeResult<bool> {
                #reads
                #body
            }
        };
        return implement(quote!(Condition), check);
    }
    let state = function.parameters.iter().find(|parameter| matches!(parameter.role, Role::State));
    let state: Type = state.map_or_else(|| parse_quote!(()), |state| state.referent().clone());
    let checked = quote_spanned!(state.span()=> type State = <#state as ::bt_core::__private::AsState>::State;);
    let (name, method) = match kind {
        Kind::Service => (quote!(Service), quote!(tick)),
        _ => (quote!(NodeExecutor), quote!(execute)),
    };
    let items = quote! {
        #checked
        #[inline]
        fn #method(&self, _ctx: &mut ::bt_core::Context, _state: &mut #state) -> ::bt_core::NodeResult<#answer> {
            #reads
            #body
        }
    };
    implement(name, items)
}

fn async_items(reads: TokenStream, call: TokenStream, function: &Ident) -> TokenStream {
    let (state, ctx, task) = (quote!(_state), quote!(_ctx), quote!(_task));
    // A future that is not `Send` is an error at the function's name.
    let poll = quote_spanned! {function.span()=>
        #state.poll(#ctx, |#ctx, #task| {
            #reads
            ::bt_core::NodeResult::Ok(async move { #call })
        })
    };
    quote! {
        type State = ::bt_core::__private::TaskState;

        fn execute(&self, _ctx: &mut ::bt_core::Context, _state: &mut Self::State) -> ::bt_core::NodeResult {
            #poll
        }

        fn on_end(&self, _ctx: &mut ::bt_core::Context, _state: &mut Self::State, _ending: ::bt_core::Ending) -> ::bt_core::NodeResult<()> {
            _state.end(_ctx, _ending);
            ::bt_core::NodeResult::Ok(())
        }
    }
}
