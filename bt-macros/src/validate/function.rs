//! Validates a function's signature.

use quote::ToTokens;
use syn::{Error, FnArg, Result, Type};

use crate::attrs;
use crate::options::{Kind, Options};
use crate::signature::{Borrow, Function, Parameter, Role, collision};

fn reject(tokens: impl ToTokens, message: impl std::fmt::Display) -> Result<()> {
    Err(Error::new_spanned(tokens, message))
}

pub fn function(function: &Function, options: &Options, kind: Kind) -> Result<()> {
    shape(function, options, kind)?;
    attrs::all(function.parameters.iter().map(|one| parameter(one, function, options, kind)))?;
    let second = |is_it: fn(&Role) -> bool| {
        function.parameters.iter().filter(|parameter| is_it(&parameter.role)).nth(1)
    };
    if let Some(state) = second(|role| matches!(role, Role::State)) {
        let message = "a node can have only one state: put both parts in a `#[node_data]` struct";
        return reject(state.referent(), message);
    }
    if let Some(context) = second(|role| matches!(role, Role::Context)) {
        return reject(&context.input, "a node can take only one context");
    }
    if let Some(task) = second(|role| matches!(role, Role::Task)) {
        return reject(&task.input, "a node can take only one `Task`, which can be cloned");
    }
    aliasing(function)
}

fn shape(function: &Function, options: &Options, kind: Kind) -> Result<()> {
    let signature = &function.item.sig;
    if let Some(flow) = &options.flow {
        return reject(flow, "a node with a `flow` has no code: make it a struct");
    }
    if let Some(observes) = options.key("observes") {
        let message =
            "a decorator that observes must be a struct that implements `NodeExecutor::allows`";
        return reject(observes, message);
    }
    if let Some(keyword) = signature.asyncness {
        if kind != Kind::Action {
            return reject(keyword, "only an action can be `async`");
        }
        if let Some(key) = options.key("keeps_state") {
            return reject(key, "an async action's state is its future, which ends with each run");
        }
    }
    if let Some(key) = options.key("system") {
        let has_state = function.parameters.iter().any(|one| matches!(one.role, Role::State));
        if has_state || signature.asyncness.is_some() || options.key("keeps_state").is_some() {
            return reject(
                key,
                "a system action keeps its state in its component, and cannot be `async`",
            );
        }
        if matches!(signature.output, syn::ReturnType::Default) {
            return reject(key, "a system action must return the component that it inserts");
        }
    }
    super::generics(&signature.generics, options)?;
    if let Some(keyword) = attrs::find_ident(signature.inputs.to_token_stream(), "impl") {
        return reject(
            keyword,
            "use a type parameter, as in `fn node<T>`, so that the node can be registered for each type",
        );
    }
    if let Some(FnArg::Receiver(receiver)) = signature.inputs.first() {
        return reject(receiver, "a node must be a free function, not a method");
    }
    if let Some(other) = collision(&function.item, &function.ident) {
        let ident = &function.ident;
        let message = format!(
            "this function becomes a struct named `{ident}`, like this type: add \
             `struct_name = {ident}Node` to `#[node_executor]`, which keeps the node's name in files"
        );
        return reject(other, message);
    }
    Ok(())
}

fn parameter(one: &Parameter, function: &Function, options: &Options, kind: Kind) -> Result<()> {
    let (ty, is_async) = (&one.input.ty, function.item.sig.asyncness.is_some());
    let mutability = if let Type::Reference(to) = &**ty { Some(to.mutability) } else { None };
    if let Some(second) = one.marks.get(1) {
        return reject(
            second,
            "a parameter can have only one of `#[state]`, `#[component]` and `#[resource]`",
        );
    }
    if let Some(mark) = one.marks.first().filter(|mark| !matches!(mark.meta, syn::Meta::Path(_)))
        && !matches!(one.role, Role::State)
    {
        return reject(mark, "this attribute takes no options");
    }
    match (&one.role, mutability) {
        (Role::State, _) if one.config.is_some() => {
            reject(&one.config, "state is not config: it starts as its type's `Default`")
        }
        (Role::State, _) if kind == Kind::Condition => {
            reject(&one.marks[0], "a condition cannot have state, because it is read-only")
        }
        (Role::State, _) if is_async => {
            reject(&one.marks[0], "an async action keeps its state in local variables")
        }
        (Role::State, None | Some(None)) => reject(ty, "state must be taken as `&mut`"),
        (Role::Game(_) | Role::Param(_), _) => from_game(one, is_async, options, kind),
        (Role::Context, _) if is_async => reject(
            ty,
            "a context cannot be held across an `await`: take a `bt_core::Task`, and call `task.with(|ctx| …)`",
        ),
        (Role::Context, None) => {
            reject(ty, "the context must be taken as `&Context` or `&mut Context`")
        }
        (Role::Context, Some(Some(keyword))) if kind == Kind::Condition => {
            reject(keyword, "a condition is read-only: take `&Context`, or make it an action")
        }
        (Role::Task, Some(_)) => reject(ty, "a `Task` must be taken by value"),
        (Role::Config(_) | Role::Unnamed, Some(Some(keyword))) => reject(
            keyword,
            "config is shared by all agents: mark this `#[component]` or `#[resource]` to change \
             the game's data, or `#[state]` for the node's own",
        ),
        (Role::Unnamed, _) => {
            reject(&one.input.pat, "a config parameter needs a name, so that files can set it")
        }
        (Role::Config(index), _) => {
            let has = |name| attrs::find_ident(ty.to_token_stream(), name).is_some();
            match function.fields[*index].bind.filter(|_| has("Bind") || has("Key") || has("Out")) {
                Some(bind) => {
                    Err(Error::new(bind, "this type already refers to a variable: remove `bind`"))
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
        return reject(config, "this comes from the game, so it is not config");
    }
    if is_async {
        let message = "the game's data cannot be held across an `await`: \
                       access it in `task.with(|ctx| …)`, with `ctx.component` or `ctx.resource`";
        return reject(mark, message);
    }
    let Some(borrow) = one.borrow() else {
        let message =
            "the game's data must be taken as `&T`, `&mut T`, `Option<&T>` or `Option<&mut T>`";
        return reject(&one.input.ty, message);
    };
    if let Some(keyword) = borrow.mutability.filter(|_| kind == Kind::Condition) {
        return reject(keyword, "a condition is read-only: take `&T`, or make it an action");
    }
    if options.key("pure").is_some() {
        return reject(
            mark,
            "a `pure` node depends only on variables, and would miss changes to this value",
        );
    }
    Ok(())
}

/// Rejects a `&mut` together with another borrow of the same value.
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
            return reject(borrow.target, "the node takes this twice, and once as `&mut`");
        }
    }
    Ok(())
}
