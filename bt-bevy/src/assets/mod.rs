//! Trees as assets. The loader reads a file and finds its subtrees' files, and [`Trees`] compiles it.

mod folder;
mod loader;
mod lookup;
mod subtrees;
mod trees;

use std::sync::Arc;

use bevy_asset::{Asset, Handle, UntypedAssetId, VisitAssetDependencies};
use bevy_reflect::TypePath;
use bt_core::Document;
use bt_core::document::TreeFile;

pub(crate) use loader::TreeLoader;
pub use trees::Trees;
pub(crate) use trees::compile_trees;

/// A tree's file as it was read, in any format. [`Trees`] has it checked and compiled.
///
/// Of a file that holds several trees, the path gives the selected one and `path#name` any other.
/// A tree built in code converts to one: `assets.add(document)`.
#[derive(TypePath, Clone, Debug)]
pub struct TreeAsset {
    content: Arc<Content>,
    /// Which of the file's trees it is, if not the selected one.
    label: Option<String>,
}

#[derive(Debug)]
struct Content {
    /// Each SubTree whose file was found names it by [`subtrees::key`].
    file: TreeFile,
    /// What the library knows it as, if it came from a file.
    key: Option<String>,
    subtrees: Vec<Handle<TreeAsset>>,
    /// The trees in its folder, if it may use one that cannot be told yet. Bevy is not told of
    /// these, since two files that wait for each other never count as loaded.
    candidates: Vec<Handle<TreeAsset>>,
    /// Whether a fixed SubTree names something other than a file, and so any other tree may be meant.
    has_loose_ends: bool,
}

impl Asset for TreeAsset {}

impl VisitAssetDependencies for TreeAsset {
    fn visit_dependencies(&self, visit: &mut impl FnMut(UntypedAssetId)) {
        self.content.subtrees.iter().for_each(|subtree| visit(subtree.id().untyped()));
    }
}

impl From<TreeFile> for TreeAsset {
    fn from(mut file: TreeFile) -> Self {
        let has_loose_ends = !subtrees::calls(&mut file).fixed.is_empty();
        let (subtrees, candidates) = Default::default();
        let content = Content { file, key: None, subtrees, candidates, has_loose_ends };
        TreeAsset { content: Arc::new(content), label: None }
    }
}

impl From<Document> for TreeAsset {
    fn from(document: Document) -> Self {
        TreeFile::from(document).into()
    }
}
