//! Finds how much of the host a function needs through its context.
//!
//! It recognizes only calls of the context's own methods, and assumes that any other use needs the
//! whole host.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Pat, Type};

use crate::signature::Function;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Agent,
    Reads,
    Writes,
}

/// The methods that need no host, or whose reports can be delivered afterwards.
const OF_THE_AGENT: &str = "agent_id child_count compare dt emit entity evaluate events get \
                            is_child_running is_due is_start log name_of node raise_event rng running_child \
                            set set_variable sleep sleep_until time trace_choice trace_reason unset value \
                            value_unclamped variable waker";

const READING: &str = "component component_of is_alive resource";

pub fn of(function: &Function) -> Reach {
    let Some(context) = function.context() else { return Reach::Agent };
    let reach = match &*context.input.pat {
        Pat::Wild(_) => Reach::Agent,
        Pat::Ident(name) => in_tokens(function.item.block.to_token_stream(), &name.ident),
        _ => Reach::Writes,
    };
    let is_shared = matches!(&*context.input.ty, Type::Reference(to) if to.mutability.is_none());
    if is_shared { reach.min(Reach::Reads) } else { reach }
}

fn in_tokens(tokens: TokenStream, context: &Ident) -> Reach {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let at = |index: usize| match &tokens[index..] {
        [TokenTree::Group(group), ..] => in_tokens(group.stream(), context),
        [TokenTree::Ident(name), TokenTree::Punct(dot), TokenTree::Ident(method), ..]
            if name == context && dot.as_char() == '.' =>
        {
            let is_among = |names: &str| names.split_whitespace().any(|name| method == name);
            match (is_among(OF_THE_AGENT), is_among(READING)) {
                (true, _) => Reach::Agent,
                (_, true) => Reach::Reads,
                _ => Reach::Writes,
            }
        }
        [TokenTree::Ident(name), ..] if name == context => Reach::Writes,
        _ => Reach::Agent,
    };
    (0..tokens.len()).map(at).max().unwrap_or(Reach::Agent)
}
