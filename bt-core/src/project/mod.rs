//! File sources, and the project file that marks the folder of a game's trees.

mod convert;
mod files;
pub(crate) mod library;
mod project_file;

pub use files::{FileSource, Files, MemoryFiles};
pub use library::TreeLocation;
pub use project_file::Project;
