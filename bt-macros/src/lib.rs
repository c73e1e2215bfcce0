//! The macros of `bt-core`. Use them through that crate, which documents them.
//!
//! ```
//! use bt_core::prelude::*;
//!
//! #[node_data]
//! struct Tally {
//!     ticks: u32,
//! }
//!
//! /// Succeeds in its second tick.
//! #[node_executor(action)]
//! fn blink(#[state] tally: &mut Tally) -> Status {
//!     tally.ticks += 1;
//!     if tally.ticks < 2 { Status::Running } else { Status::Success }
//! }
//!
//! let mut library = Library::new(Registry::new());
//! library.registry_mut().discover();
//! let mut agent = Agent::new(&library.load_str(r#"{ "root": { "type": "Blink" } }"#)?);
//! assert_eq!([0.1, 0.1].map(|dt| agent.tick(dt, &mut ())), [Status::Running, Status::Success]);
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```

// A node goes through three passes. `options`, `config` and `signature` parse it, `validate`
// rejects what cannot work, and `node`, `function`, `lending` and `generic` expand it.
mod attrs;
mod bevy;
mod check;
mod config;
mod data;
mod data_enum;
mod data_struct;
mod data_variants;
mod function;
mod generic;
mod lending;
mod literals;
mod node;
mod options;
mod own_impls;
mod reach;
mod recover;
mod signature;
mod validate;

use proc_macro::TokenStream;

/// Defines a node type from a struct or a function, or names a use of a generic one.
#[proc_macro_attribute]
pub fn node_executor(options: TokenStream, item: TokenStream) -> TokenStream {
    node::expand(options.into(), item.into()).into()
}

/// Lets a struct or an enum be used as a node's state, or as part of its config.
#[proc_macro_attribute]
pub fn node_data(options: TokenStream, item: TokenStream) -> TokenStream {
    data::expand(options.into(), item.into()).into()
}
