//! Tells a file's format by its content, and reads its trees.

use std::sync::Arc;

use super::{Document, native};
use crate::diagnostic::Source;
use crate::json::{Json, Reader};
use crate::{Diagnostics, Limits};

/// A format that can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// This project's own.
    #[default]
    Native,
}

/// What one file holds: its trees, and the problems met in reading them.
///
/// A file with errors may still give trees, so that compiling them can find its other problems.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeFile {
    /// The trees. Most formats hold one.
    pub documents: Vec<Document>,
    /// Which of them is meant when none is named.
    pub selected: usize,
    /// The problems met in reading.
    pub diagnostics: Diagnostics,
}

impl TreeFile {
    /// Reads a file in any format.
    pub fn read(source: &Arc<Source>, limits: &Limits) -> TreeFile {
        let mut diagnostics = Diagnostics::new();
        let json = Json::parse(source, limits, &mut diagnostics);
        let mut file =
            json.map(|json| TreeFile::from_json(&json, source, limits)).unwrap_or_default();
        file.diagnostics.merge(&diagnostics);
        file
    }

    /// Reads a tree that is part of a larger file, such as a scenario.
    pub fn from_json(json: &Json, source: &Arc<Source>, limits: &Limits) -> TreeFile {
        let mut file = TreeFile::default();
        let mut reader = Reader::new(source, limits, &mut file.diagnostics);
        file.documents.extend(native::read(json, &mut reader));
        file
    }
}

impl From<Document> for TreeFile {
    fn from(document: Document) -> TreeFile {
        TreeFile { documents: vec![document], ..TreeFile::default() }
    }
}
