//! Reads a tree's file.

use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use bevy_tasks::IoTaskPool;
use bt_core::Diagnostics;
use bt_core::document::{Format, TreeFile};

use super::folder::{decode, read_bytes, unreadable};
use super::link::{Linker, Request};
use super::{Linked, Stage, TreeAsset};

/// Bevy allows as few as 128 open files, and a loader's file stays open until it returns. So only this
/// many loaders read other files, and the rest leave that to a task.
const MAX_LINKING: usize = 16;

#[derive(TypePath)]
pub(crate) struct TreeLoader {
    linker: Arc<Linker>,
    linking: async_lock::Semaphore,
}

impl TreeLoader {
    pub(super) fn new(linker: Arc<Linker>) -> TreeLoader {
        TreeLoader { linker, linking: async_lock::Semaphore::new(MAX_LINKING) }
    }

    async fn link(&self, request: Request) -> Result<Stage, Diagnostics> {
        if let Some(_turn) = self.linking.try_acquire() {
            return Ok(Stage::Linked(Arc::new(self.linker.link(request).await?)));
        }
        let linker = self.linker.clone();
        // `add_async` needs a `Send` future, and on the web a reader's futures are not `Send`.
        let task = IoTaskPool::get().spawn(async move { linker.link(request).await });
        let linked = async { task.await.map(Arc::new).map(Linked).map_err(Diagnostics::from) };
        Ok(Stage::Linking(self.linker.server()?.add_async(linked)))
    }
}

impl AssetLoader for TreeLoader {
    type Asset = TreeAsset;
    type Settings = ();
    type Error = Diagnostics;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<TreeAsset, Diagnostics> {
        let (path, limits) = (context.path().without_label().into_owned(), &self.linker.limits);
        let bytes = read_bytes(reader, limits).await;
        let bytes = bytes.map_err(|error| unreadable(error).in_file(path.to_string()))?;
        let text = decode(&bytes, path.to_string(), limits)?;
        let file = TreeFile::read(&text, limits);
        if file.documents.is_empty() && file.diagnostics.has_errors() {
            return Err(file.diagnostics);
        }
        // Only behavior3 files can hold several trees. A label must still work when one tree is left.
        let labelled = file.documents.iter().filter(|one| one.format == Format::Behavior3);
        let labels: Vec<_> = labelled.filter_map(|one| one.name.clone()).collect();
        let stage = self.link(Request { path, bytes, text, file, time: self.linker.now() }).await?;
        for name in labels {
            let asset = TreeAsset { stage: stage.clone(), label: Some(name.clone()) };
            context.add_labeled_asset(name, asset);
        }
        Ok(TreeAsset { stage, label: None })
    }

    fn extensions(&self) -> &[&str] {
        &["bt.json", "btree", "btree.json", "btree.bin", "b3", "b3.json"]
    }
}
