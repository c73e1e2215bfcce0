//! A game's files: where they are read from, and the project file that marks their folder.

mod convert;
mod files;
pub(crate) mod library;
mod project_file;

pub use files::{FileSource, Files, MemoryFiles};
pub use library::TreeLocation;
pub use project_file::Project;
