//! Reads the trees of a file in any format.

use std::sync::Arc;

use super::{Document, behavior3, detect, esengine, native};
use crate::base::diagnostic::Source;
use crate::base::json::{Json, Reader};
use crate::{Diagnostics, Limits};

/// A supported tree file format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The native `bt` format.
    #[default]
    Native,
    /// A file saved by the esengine editor.
    EsengineEditor,
    /// An asset exported by the esengine editor.
    EsengineAsset,
    /// A tree or a project from the behavior3 editor.
    Behavior3,
}

/// The trees in one file, and the problems found while reading it.
///
/// A file with errors may still have trees, so that compiling them can find its other problems.
///
/// # Examples
/// ```
/// use bt_core::Limits;
/// use bt_core::diagnostic::Source;
/// use bt_core::document::{Format, TreeFile};
///
/// let source = Source::new("idle.bt.json", r#"{ "root": { "type": "Idle" } }"#);
/// let file = TreeFile::read(&source, &Limits::default());
/// assert!(file.diagnostics.is_empty());
/// assert_eq!(file.documents[file.selected].format, Format::Native);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeFile {
    /// The trees. Most formats hold one.
    pub documents: Vec<Document>,
    /// The index of the tree that is loaded when no name is given.
    pub selected: usize,
    /// The errors and warnings from reading the file.
    pub diagnostics: Diagnostics,
    /// A warning for each part of the file that is not in any document, such as an unconnected
    /// node. These do not affect behavior, but matter to a tool that saves the trees again.
    pub left_out: Diagnostics,
}

impl TreeFile {
    /// The extensions that only tree files have. A plain `.json` file is recognized by its content.
    pub const ENDINGS: &[&str] = &[".bt.json", ".btree", ".btree.json", ".btree.bin", ".b3"];

    /// Reads a file in any supported format. Errors are stored in [`TreeFile::diagnostics`].
    pub fn read(source: &Arc<Source>, limits: &Limits) -> TreeFile {
        if let Some(refusal) = detect::refuse_markup(source) {
            return TreeFile { diagnostics: refusal.into(), ..TreeFile::default() };
        }
        let mut diagnostics = Diagnostics::new();
        let json = Json::parse(source, limits, &mut diagnostics);
        let Some(mut json) = json else { return TreeFile { diagnostics, ..TreeFile::default() } };
        if diagnostics.is_empty() && matches!(detect::format(&json), Ok(Format::Native)) {
            native::stub_large_defaults(&mut json, limits);
        }
        let mut file = TreeFile::from_parts(&json, false, source, limits);
        if let [document @ Document { format: Format::Native, .. }] = &mut file.documents[..] {
            native::move_fields(json, document);
        }
        file.diagnostics.merge(&diagnostics);
        file
    }

    /// Reads a file only to compile it. Very large literals stay in the source text.
    pub(crate) fn read_to_compile(source: &Arc<Source>, limits: &Limits) -> TreeFile {
        let mut file = TreeFile::read(source, limits);
        if let [Document { format: Format::Native, root: Some(root), .. }] = &mut file.documents[..]
            && !file.diagnostics.has_errors()
        {
            let mut to_visit = vec![root];
            while let Some(node) = to_visit.pop() {
                node.config.iter_mut().for_each(|field| field.value.stub_large_parts(limits));
                to_visit.extend(&mut node.children);
            }
        }
        file
    }

    /// Reads a tree that is part of a larger file, such as a scenario.
    pub fn from_json(json: &Json, source: &Arc<Source>, limits: &Limits) -> TreeFile {
        TreeFile::from_parts(json, true, source, limits)
    }

    fn from_parts(
        json: &Json,
        copies_fields: bool,
        source: &Arc<Source>,
        limits: &Limits,
    ) -> TreeFile {
        let mut file = TreeFile::default();
        let mut reader = Reader::new(source, limits, &mut file.diagnostics);
        let left_out = &mut file.left_out;
        match detect::format(json) {
            Ok(Format::Native) => {
                file.documents.extend(native::read(json, copies_fields, &mut reader))
            }
            Ok(Format::EsengineEditor) => {
                file.documents.extend(esengine::editor::read(json, &mut reader, left_out));
            }
            Ok(Format::EsengineAsset) => {
                file.documents.extend(esengine::asset::read(json, &mut reader, left_out));
            }
            Ok(Format::Behavior3) => {
                (file.documents, file.selected) = behavior3::read(json, &mut reader, left_out);
            }
            Err(refusal) => reader.report(json.span, refusal),
        }
        file
    }
}

impl From<Document> for TreeFile {
    fn from(document: Document) -> TreeFile {
        TreeFile { documents: vec![document], ..TreeFile::default() }
    }
}
