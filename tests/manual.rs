//! Compiles and runs the Rust in the README and the manual, as doctests.
//!
//! They are linked into one program, so no two of their nodes may have one name, unless
//! they are marked `standalone_crate`. They run in this folder, whose `ai` has the tutorials' files.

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
#[doc = include_str!("../docs/projects.md")]
mod projects {}

#[cfg(doctest)]
#[doc = include_str!("../docs/crowds.md")]
mod crowds {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tracing.md")]
mod tracing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/command.md")]
mod command {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/1-first-tree.md")]
mod tutorial_1 {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/2-your-own-nodes.md")]
mod tutorial_2 {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/3-aborts-and-subtrees.md")]
mod tutorial_3 {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/4-schema-and-tests.md")]
mod tutorial_4 {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/5-save-and-reload.md")]
mod tutorial_5 {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorials/6-a-crowd.md")]
mod tutorial_6 {}
