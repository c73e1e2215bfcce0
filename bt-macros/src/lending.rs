//! Expands `#[component]` and `#[resource]` parameters. The output calls bt-core's
//! `node/parameters`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use crate::check::Check;
use crate::options::Kind;
use crate::reach::{self, Reach};
use crate::signature::{Function, Source};

/// Returns the local variable that holds the argument at this index.
pub fn argument(index: usize) -> Ident {
    format_ident!("_argument{index}")
}

/// Returns an expression for an `Option` of the type's `clone`.
fn clone_of(target: &Type) -> TokenStream {
    quote_spanned! {target.span()=> {
        #[allow(unused_imports)]
        use ::bt_core::__private::NotClone as _;
        <::bt_core::__private::Probe<#target>>::CLONE
    }}
}

/// Returns a constant expression for the `Plan`.
fn plan(function: &Function) -> TokenStream {
    let reach = match reach::of(function) {
        Reach::Agent => quote!(Agent),
        Reach::Reads => quote!(Reads),
        Reach::Writes => quote!(Writes),
    };
    let needs = function.borrows().map(|(_, _, borrow)| {
        let (target, writes) = (borrow.target, borrow.mutability.is_some());
        let clone = clone_of(target);
        quote_spanned!(target.span()=> ::bt_core::__private::Need::of::<#target>(#writes, #clone.is_some()))
    });
    quote!(::bt_core::__private::Plan::new(::bt_core::__private::Reach::#reach, &[#(#needs),*]))
}

/// Requires `Clone` of each parameter that the plan clones.
pub fn checks(function: &Function) -> Vec<Check> {
    let reason = match reach::of(function) {
        Reach::Agent => {
            "a host cannot lend a `&mut` together with another reference, so the node works on a clone"
        }
        Reach::Reads => {
            "the node may also read the world through its context, so it works on a clone. \
             Alternatively, access this value through the context too"
        }
        Reach::Writes => {
            "the node may also write the world through its context, or passes the context on, so it \
             works on a clone. Alternatively, access this value through the context too. A node \
             with a Bevy `#[param]` cannot call `ctx.commands`: emit an event for a system"
        }
    };
    let plan = plan(function);
    let check = |(place, (_, _, borrow)): (usize, (_, _, crate::signature::Borrow))| {
        let (writes, clone) = (borrow.mutability.is_some(), clone_of(borrow.target));
        Check {
            span: borrow.target.span(),
            holds: quote!(!#plan.clones(#place, #writes) || #clone.is_some()),
            message: format!("this type must be `Clone`: {reason}"),
        }
    };
    function.borrows().enumerate().map(check).collect()
}

/// Wraps `call`, which uses each parameter's [`argument`] and evaluates to a `NodeResult<#answer>`.
pub fn around(
    call: TokenStream,
    function: &Function,
    kind: Kind,
    answer: &TokenStream,
) -> TokenStream {
    if function.borrows().next().is_none() {
        return call;
    }
    let [mut declarations, mut clones, mut loans, mut written, mut returns] =
        std::array::from_fn(|_| TokenStream::new());
    // Named here, since a name with the span of the user's type may have another hygiene.
    let (ctx, lender, plan_name) = (quote!(_ctx), quote!(_lender), quote!(_plan));
    for (place, (index, source, borrow)) in function.borrows().enumerate() {
        let (target, writes, span) =
            (borrow.target, borrow.mutability.is_some(), borrow.target.span());
        let (slot, argument) = (format_ident!("_parameter{index}"), argument(index));
        let source = match source {
            Source::Component => quote!(::bt_core::__private::Source::Component),
            Source::Resource => quote!(::bt_core::__private::Source::Resource),
        };
        declarations.extend(quote_spanned! {span=>
            let mut #slot = ::bt_core::__private::Parameter::<#target>::new(#ctx, #source);
        });
        let clone = clone_of(target);
        clones.extend(quote_spanned! {span=>
            if #plan_name.clones(#place, #writes) {
                ::bt_core::__private::Parameter::clone_with(&mut #slot, #ctx, #writes, #clone)?;
            }
        });
        let verb = if writes { "write" } else { "read" };
        let method = format_ident!(
            "{verb}{}",
            if borrow.is_optional { "_optional" } else { "" },
            span = span
        );
        loans.extend(match kind {
            Kind::Condition => quote_spanned!(span=> let #argument = ::bt_core::__private::#method::<#target>(#ctx, #source)?;),
            _ => quote_spanned!(span=> let #argument = #lender.#method(&mut #slot)?;),
        });
        if writes {
            written.extend(quote_spanned!(span=> (#source, ::core::any::TypeId::of::<#target>()),));
            returns.extend(quote_spanned!(span=> .and(::bt_core::__private::Parameter::write_back(#slot, #ctx))));
        }
    }
    if kind == Kind::Condition {
        return quote!(#loans #call);
    }
    let (plan, result) = (plan(function), quote!(::bt_core::NodeResult<#answer>));
    let lend = match function.context() {
        Some(_) => quote! {
            ::bt_core::__private::share_host(_ctx, _plan, &[#written], #[inline(always)] |mut _lender, _rest| -> #result {
                #loans
                _rest.call(#[inline(always)] |_ctx| #call)
            })
        },
        None => quote! {{
            let mut _lender = ::bt_core::__private::Lender::new(_ctx, _plan);
            #loans
            #call
        }},
    };
    quote! {
        let _plan = const { #plan };
        #declarations
        #clones
        let _result: #result = #lend;
        let _returned = ::bt_core::NodeResult::Ok(()) #returns;
        _result.and_then(|answer| _returned.map(|()| answer))
    }
}
