//! Behavior trees for games.

pub mod diagnostic;
pub mod document;
pub mod export;
pub mod json;
mod limits;
pub mod meta;
pub mod names;
mod value;

pub use diagnostic::{Diagnostic, Diagnostics};
pub use document::{AbortType, Document, NodeSpec};
pub use limits::Limits;
pub use value::{Comparison, Entity, FromValue, List, Text, Value, ValueType, Vec2, Vec3};
