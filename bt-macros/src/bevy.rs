//! Expands `#[param]` parameters and `system` actions. The output calls bt-bevy's `__private`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ReturnType, Type, parse_quote};

use crate::lending;
use crate::options::Kind;
use crate::signature::{Function, Role, is_named};

/// Each parameter of each node has a cache of its own.
fn cache(index: usize, ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> ::bt_bevy::__private::Param::<Self, #index, #ty>)
}

/// The parameter's [local variable](lending::argument) holds the world.
pub fn argument(index: usize, ty: &Type) -> TokenStream {
    let (cache, world) = (cache(index, ty), lending::argument(index));
    quote!(#cache::lock(#world)?.get(#world)?)
}

fn caches(function: &Function) -> Vec<TokenStream> {
    let all = function.parameters.iter().enumerate();
    let params = all.filter(|(_, parameter)| matches!(parameter.role, Role::Param(_)));
    params.map(|(index, parameter)| cache(index, &parameter.input.ty)).collect()
}

/// Returns the method that requests the caches, if there are any.
pub fn prepare(function: &Function) -> Option<TokenStream> {
    let caches = caches(function);
    (!caches.is_empty()).then(|| {
        quote! {
            fn prepare(&mut self, _loader: &mut ::bt_core::Loader) {
                #(#caches::request(_loader);)*
            }
        }
    })
}

/// Unlocks the caches as the call returns. Before edition 2024 they would outlive the borrowed world.
pub fn ending_locks(call: TokenStream, function: &Function) -> TokenStream {
    if caches(function).is_empty() { call } else { quote!({ let _answer = #call; _answer }) }
}

/// `call` evaluates to what the function returns: a component, or a `NodeResult` of one.
pub fn system_items(function: &Function, reads: TokenStream, call: TokenStream) -> TokenStream {
    let returned: Type = match &function.item.sig.output {
        ReturnType::Type(_, ty) if is_named(ty, "NodeResult") || is_named(ty, "Result") => {
            return items(
                function,
                reads,
                quote!(::core::result::Result::map_err(#call, ::core::convert::Into::into)),
                parse_quote!(<#ty as ::core::iter::IntoIterator>::Item),
            );
        }
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => parse_quote!(()),
    };
    items(function, reads, quote!(::bt_core::NodeResult::Ok(#call)), returned)
}

fn items(
    function: &Function,
    reads: TokenStream,
    call: TokenStream,
    component: Type,
) -> TokenStream {
    let body =
        lending::around(ending_locks(call, function), function, Kind::Action, &quote!(#component));
    let action =
        quote_spanned!(component.span()=> ::bt_bevy::__private::SystemAction::<#component>);
    quote! {
        type State = ();

        fn execute(&self, _ctx: &mut ::bt_core::Context, _: &mut ()) -> ::bt_core::NodeResult {
            #action::execute(_ctx, |_ctx| {
                #reads
                #body
            })
        }

        fn on_halt(&self, _ctx: &mut ::bt_core::Context, _: &mut ()) -> ::bt_core::NodeResult<()> {
            #action::halt(_ctx)
        }

        fn missed_halt() -> ::core::option::Option<::bt_core::MissedHalt> {
            ::core::option::Option::Some(::bt_core::MissedHalt::Report(
                "the entity still has the action's component, so remove it",
            ))
        }
    }
}
