//! The C library. cbindgen makes `include/bt.h` from these files, so their public names and doc
//! comments are written for C.
//!
//! Every function trusts its caller for one thing only: a pointer that is not null is valid for
//! what the header says. Handles, text and sizes are checked.

#![allow(unsafe_code, non_camel_case_types)]
#![expect(clippy::missing_safety_doc, reason = "the header states one rule for all pointers")]
#![expect(clippy::undocumented_unsafe_blocks, reason = "those that rest on that rule say nothing")]

mod arguments;
pub mod error;
mod handles;
mod value;

mod message;

mod files;
mod library;

mod node;

mod agent;
mod host;
mod manager;
mod saving;

mod editor;
