//! Compiles and runs the Rust in the README and the manual, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/expressions.md")]
mod expressions {}
