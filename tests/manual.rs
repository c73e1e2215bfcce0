//! Compiles and runs the Rust in the README and the manual, as doctests.
//!
//! They are linked into one program, so no two of their nodes may have one name.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/expressions.md")]
mod expressions {}

#[cfg(doctest)]
#[doc = include_str!("../docs/writing-nodes.md")]
mod writing_nodes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/running.md")]
mod running {}

#[cfg(doctest)]
#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[cfg(doctest)]
#[doc = include_str!("../docs/hot-reload.md")]
mod hot_reload {}

#[cfg(doctest)]
#[doc = include_str!("../docs/crowds.md")]
mod crowds {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tracing.md")]
mod tracing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/command.md")]
mod command {}
