//! A function's signature.

use quote::ToTokens;
use syn::{Error, FnArg, Result, Type};

use crate::attrs;
use crate::options::{Kind, Options};
use crate::signature::{Borrow, Function, Parameter, Role, collision};

fn refuse(tokens: impl ToTokens, message: impl std::fmt::Display) -> Result<()> {
    Err(Error::new_spanned(tokens, message))
}

pub fn function(function: &Function, options: &Options, kind: Kind) -> Result<()> {
    shape(function, options, kind)?;
    attrs::all(function.parameters.iter().map(|one| parameter(one, function, options, kind)))?;
    let second = |is_it: fn(&Role) -> bool| {
        function.parameters.iter().filter(|parameter| is_it(&parameter.role)).nth(1)
    };
    if let Some(state) = second(|role| matches!(role, Role::State)) {
        let message = "a node has one state: put both parts in a `#[node_data]` struct";
        return refuse(state.referent(), message);
    }
    if let Some(context) = second(|role| matches!(role, Role::Context)) {
        return refuse(&context.input, "a node takes one context");
    }
    if let Some(task) = second(|role| matches!(role, Role::Task)) {
        return refuse(&task.input, "a node takes one `Task`, which can be cloned");
    }
    aliasing(function)
}

fn shape(function: &Function, options: &Options, kind: Kind) -> Result<()> {
    let signature = &function.item.sig;
    if let Some(flow) = &options.flow {
        return refuse(flow, "a node with a `flow` has no code: make it a struct");
    }
    if let Some(observes) = options.key("observes") {
        let message = "a decorator that observes is a struct, whose `allows` says whether it holds";
        return refuse(observes, message);
    }
    if let Some(keyword) = signature.asyncness {
        if kind != Kind::Action {
            return refuse(keyword, "only an action can be `async`");
        }
        if let Some(key) = options.key("keeps_state") {
            return refuse(key, "an async action's state is its future, which ends with each run");
        }
    }
    if let Some(key) = options.key("system") {
        let has_state = function.parameters.iter().any(|one| matches!(one.role, Role::State));
        if has_state || signature.asyncness.is_some() || options.key("keeps_state").is_some() {
            return refuse(
                key,
                "a system action keeps its state in its component, and cannot be `async`",
            );
        }
        if matches!(signature.output, syn::ReturnType::Default) {
            return refuse(key, "a system action returns the component that it inserts");
        }
    }
    super::generics(&signature.generics, options)?;
    if let Some(keyword) = attrs::find_ident(signature.inputs.to_token_stream(), "impl") {
        return refuse(
            keyword,
            "give this type a name, as in `fn node<T>`, to register the node for each",
        );
    }
    if let Some(FnArg::Receiver(receiver)) = signature.inputs.first() {
        return refuse(receiver, "a node is a free function, not a method");
    }
    if let Some(other) = collision(&function.item, &function.ident) {
        let ident = &function.ident;
        let message = format!(
            "this function becomes a struct named `{ident}`, like this type: add \
             `struct_name = {ident}Node` to `#[node_executor]`, which keeps the node's name in files"
        );
        return refuse(other, message);
    }
    Ok(())
}

fn parameter(one: &Parameter, function: &Function, options: &Options, kind: Kind) -> Result<()> {
    let (ty, is_async) = (&one.input.ty, function.item.sig.asyncness.is_some());
    let mutability = if let Type::Reference(to) = &**ty { Some(to.mutability) } else { None };
    if let Some(second) = one.marks.get(1) {
        return refuse(
            second,
            "a parameter is one of `#[state]`, `#[component]` and `#[resource]`",
        );
    }
    if let Some(mark) = one.marks.first().filter(|mark| !matches!(mark.meta, syn::Meta::Path(_)))
        && !matches!(one.role, Role::State)
    {
        return refuse(mark, "this attribute takes no options");
    }
    match (&one.role, mutability) {
        (Role::State, _) if one.config.is_some() => {
            refuse(&one.config, "state is no config: it starts as its type's `Default`")
        }
        (Role::State, _) if kind == Kind::Condition => {
            refuse(&one.marks[0], "a condition has no state: it changes nothing")
        }
        (Role::State, _) if is_async => {
            refuse(&one.marks[0], "an async action keeps its state in local variables")
        }
        (Role::State, None | Some(None)) => refuse(ty, "state is taken as `&mut`"),
        (Role::Game(_) | Role::Param(_), _) => from_game(one, is_async, options, kind),
        (Role::Context, _) if is_async => refuse(
            ty,
            "a context cannot be held across an `await`: take a `bt_core::Task`, and call `task.with(|ctx| …)`",
        ),
        (Role::Context, None) => refuse(ty, "the context is taken as `&Context` or `&mut Context`"),
        (Role::Context, Some(Some(keyword))) if kind == Kind::Condition => {
            refuse(keyword, "a condition changes nothing: take `&Context`, or make it an action")
        }
        (Role::Task, Some(_)) => refuse(ty, "a `Task` is taken by value"),
        (Role::Config(_) | Role::Unnamed, Some(Some(keyword))) => refuse(
            keyword,
            "config is shared by all agents: mark this `#[component]` or `#[resource]` to change \
             the game's data, or `#[state]` for the node's own",
        ),
        (Role::Unnamed, _) => {
            refuse(&one.input.pat, "a config parameter needs a name, by which files set it")
        }
        (Role::Config(index), _) => {
            let has = |name| attrs::find_ident(ty.to_token_stream(), name).is_some();
            match function.fields[*index].bind.filter(|_| has("Bind") || has("Key") || has("Out")) {
                Some(bind) => {
                    Err(Error::new(bind, "this type reaches a variable already: leave out `bind`"))
                }
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

fn from_game(one: &Parameter, is_async: bool, options: &Options, kind: Kind) -> Result<()> {
    let mark = &one.marks[0];
    if let Some(config) = &one.config {
        return refuse(config, "this comes from the game, and is no config");
    }
    if is_async {
        let message = "the game's data cannot be held across an `await`: \
                       reach it in `task.with(|ctx| …)`, with `ctx.component` or `ctx.resource`";
        return refuse(mark, message);
    }
    let Some(borrow) = one.borrow() else {
        let message =
            "the game's data is taken as `&T`, `&mut T`, `Option<&T>` or `Option<&mut T>`";
        return refuse(&one.input.ty, message);
    };
    if let Some(keyword) = borrow.mutability.filter(|_| kind == Kind::Condition) {
        return refuse(keyword, "a condition changes nothing: take `&T`, or make it an action");
    }
    if options.key("pure").is_some() {
        return refuse(
            mark,
            "a `pure` node depends only on variables, and would miss a change of this",
        );
    }
    Ok(())
}

/// Refuses a `&mut` beside another borrow of the same thing.
fn aliasing(function: &Function) -> Result<()> {
    let borrows: Vec<_> = function.borrows().collect();
    let text = |borrow: &Borrow| borrow.target.to_token_stream().to_string();
    for (index, (_, source, borrow)) in borrows.iter().enumerate() {
        let clashes = borrows[..index].iter().any(|(_, other_source, other)| {
            other_source == source
                && text(other) == text(borrow)
                && other.mutability.or(borrow.mutability).is_some()
        });
        if clashes {
            return refuse(borrow.target, "the node takes this twice, and once as `&mut`");
        }
    }
    Ok(())
}
