//! Trees and node types as plain data, with their readers, importers and exports.

pub(crate) mod abort_type;
pub mod document;
pub mod export;
pub mod meta;
