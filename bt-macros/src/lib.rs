//! The macros of `bt-core`. Use them through that crate, which documents them.

mod attrs;
mod config;
mod data;
mod data_enum;
mod data_struct;
mod function;
mod literals;
mod node;
mod options;
mod recover;

use proc_macro::TokenStream;

/// Makes a struct or a function into a node type.
#[proc_macro_attribute]
pub fn node_executor(options: TokenStream, item: TokenStream) -> TokenStream {
    node::expand(options.into(), item.into()).into()
}

/// Makes a struct or an enum fit to be a node's state, or part of its config.
#[proc_macro_attribute]
pub fn node_data(options: TokenStream, item: TokenStream) -> TokenStream {
    data::expand(options.into(), item.into()).into()
}
