//! Trees as assets. The loader reads a file and finds its subtrees' files, and [`Trees`] compiles it.

mod folder;
mod globals;
mod link;
mod loader;
mod lookup;
mod scan;
mod subtrees;
mod trees;

use std::sync::Arc;

use bevy_asset::{Asset, AssetPath, Assets, Handle, UntypedAssetId, VisitAssetDependencies};
use bevy_reflect::TypePath;
use bt_core::document::TreeFile;
use bt_core::{Document, Globals};

#[cfg(feature = "ai")]
pub(crate) use folder::{decode, read_bytes, unreadable};
pub(crate) use loader::TreeLoader;
pub use trees::Trees;
pub(crate) use trees::{compile_trees, retry_missing};

/// A tree's file as it was read, in any format. [`Trees`] has it checked and compiled.
///
/// Of a file that holds several trees, the path gives the selected one and `path#name` any other.
/// A tree built in code converts to one: `assets.add(document)`.
#[derive(TypePath, Clone, Debug)]
pub struct TreeAsset {
    stage: Stage,
    /// Which of the file's trees it is, if not the selected one.
    label: Option<String>,
}

#[derive(Clone, Debug)]
enum Stage {
    /// A task is looking for its subtrees, or has.
    Linking(Handle<Linked>),
    Linked(Arc<Content>),
}

/// A file whose subtrees were looked for after its loader had returned.
#[derive(TypePath)]
pub(crate) struct Linked(Arc<Content>);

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
    /// The key of its project's folder, and the globals that the project declares.
    project: Option<(String, Globals)>,
    lack: Option<Arc<Lack>>,
}

/// What a file needed, and its source did not have.
#[derive(Debug)]
struct Lack {
    path: AssetPath<'static>,
    needs: lookup::Needs,
    lacks: Vec<String>,
}

impl TreeAsset {
    fn content<'a>(&'a self, linked: &'a Assets<Linked>) -> Option<&'a Arc<Content>> {
        match &self.stage {
            Stage::Linking(handle) => Some(&linked.get(handle)?.0),
            Stage::Linked(content) => Some(content),
        }
    }
}

impl Asset for TreeAsset {}

impl Asset for Linked {}

impl VisitAssetDependencies for TreeAsset {
    fn visit_dependencies(&self, visit: &mut impl FnMut(UntypedAssetId)) {
        match &self.stage {
            Stage::Linking(handle) => visit(handle.id().untyped()),
            Stage::Linked(content) => content.subtrees.visit_dependencies(visit),
        }
    }
}

impl VisitAssetDependencies for Linked {
    fn visit_dependencies(&self, visit: &mut impl FnMut(UntypedAssetId)) {
        self.0.subtrees.visit_dependencies(visit);
    }
}

impl From<TreeFile> for TreeAsset {
    fn from(mut file: TreeFile) -> Self {
        let has_loose_ends = !subtrees::calls(&mut file).fixed.is_empty();
        let (key, subtrees, candidates, project, lack) = Default::default();
        let content = Content { file, key, subtrees, candidates, has_loose_ends, project, lack };
        TreeAsset { stage: Stage::Linked(Arc::new(content)), label: None }
    }
}

impl From<Document> for TreeAsset {
    fn from(document: Document) -> Self {
        TreeFile::from(document).into()
    }
}
