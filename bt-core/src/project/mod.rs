//! Finds a game's trees and their subtrees, loads them, and watches their files.

mod convert;
pub(crate) mod library;
