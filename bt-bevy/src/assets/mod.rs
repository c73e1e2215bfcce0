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

/// A tree file in any format, as an asset. The [`Trees`] resource checks and compiles it.
///
/// If a file holds several trees, its path loads the selected one, and `path#name` loads any of them.
///
/// # Examples
///
/// A tree that is built in code converts to an asset:
///
/// ```
/// # use bevy_asset::prelude::*;
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// use bt_core::{Document, NodeSpec};
///
/// fn spawn_idler(mut commands: Commands, mut assets: ResMut<Assets<TreeAsset>>) {
///     let tree = assets.add(Document::new(NodeSpec::new("Idle")));
///     commands.spawn(Behavior::new(tree));
/// }
/// ```
#[derive(TypePath, Clone, Debug)]
pub struct TreeAsset {
    stage: Stage,
    /// Which of the file's trees it is, if not the selected one.
    label: Option<String>,
}

#[derive(Clone, Debug)]
enum Stage {
    /// A separate task finds its subtrees.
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
    /// Its name in the library, if it came from a file.
    key: Option<String>,
    subtrees: Vec<Handle<TreeAsset>>,
    /// The trees in its folder, if it has a dynamic or missing subtree. They are not declared as
    /// dependencies, since two files that depend on each other never finish loading.
    candidates: Vec<Handle<TreeAsset>>,
    /// Whether a fixed SubTree was not found as a file, and so may mean any other tree.
    has_loose_ends: bool,
    /// The key of its project's folder, and the globals that the project declares.
    project: Option<(String, Globals)>,
    lack: Option<Arc<Lack>>,
}

/// The subtrees and project files that a file needs, and that were not found.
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
