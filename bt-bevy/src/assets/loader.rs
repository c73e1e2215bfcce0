//! Reads a tree's file, and has its subtrees' files loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, AssetPath, AssetServer, AssetServerMode, LoadContext};
use bevy_reflect::TypePath;
use bt_core::document::TreeFile;
use bt_core::{Diagnostics, Limits};

use super::folder::{Folders, Found, read_source, unreadable};
use super::{Content, TreeAsset, subtrees};

#[derive(TypePath)]
pub(crate) struct TreeLoader {
    /// Only a server can list a folder. It owns this loader, so a strong handle would leak both.
    pub server: Weak<AssetServer>,
    pub limits: Limits,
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
        let path = context.path().without_label().into_owned();
        let source = read_source(reader, path.to_string(), &self.limits).await?;
        let file = TreeFile::read(&source, &self.limits);
        if file.documents.is_empty() && file.diagnostics.has_errors() {
            return Err(file.diagnostics);
        }
        let mut content = self.link(file, &path).await?;
        subtrees::add_aliases(&mut content.file, &path);
        let content = Arc::new(content);
        if let documents @ [_, _, ..] = &content.file.documents[..] {
            for name in documents.iter().filter_map(|document| document.name.clone()) {
                let asset = TreeAsset { content: content.clone(), label: Some(name.clone()) };
                context.add_labeled_asset(name, asset);
            }
        }
        Ok(TreeAsset { content, label: None })
    }

    fn extensions(&self) -> &[&str] {
        &["bt.json", "btree", "btree.json", "btree.bin", "b3", "b3.json"]
    }
}

impl TreeLoader {
    /// Finds the file of each SubTree, and has the node name it in full.
    async fn link(&self, mut file: TreeFile, path: &AssetPath<'_>) -> Result<Content, Diagnostics> {
        let server = self.server.upgrade().ok_or_else(|| unreadable("the app has ended"))?;
        let source = server.get_source(path.source().clone_owned()).map_err(unreadable)?;
        let reader = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader().map_err(unreadable)?,
        };
        let mut folders = Folders::new(reader, self.limits);
        let folder = path.path().parent().unwrap_or(Path::new(""));
        let in_source = |found: PathBuf| AssetPath::from(found).with_source(source.id());

        let calls = subtrees::calls(&mut file);
        let (mut found, mut has_loose_ends) = (BTreeMap::new(), false);
        for id in calls.fixed {
            if !found.contains_key(id) {
                found.insert(id.clone(), folders.find(id, folder).await);
            }
            let Found { files, is_name } = &found[id];
            match &files[..] {
                [only] if *is_name => *id = subtrees::full_name(&in_source(only.clone()), id),
                [only] => *id = subtrees::key(&in_source(only.clone())),
                // The library says that there is none, or that there are two.
                _ => has_loose_ends = true,
            }
        }
        let candidates = match calls.has_bound || has_loose_ends {
            true => folders.trees_in(folder).await,
            false => Vec::new(),
        };
        let load = |paths: Vec<PathBuf>| {
            let others = paths.into_iter().filter(|other| other != path.path());
            others.map(|other| server.load(in_source(other))).collect()
        };
        Ok(Content {
            file,
            key: Some(subtrees::key(path)),
            subtrees: load(found.into_values().flat_map(|found| found.files).collect()),
            candidates: load(candidates),
            has_loose_ends,
        })
    }
}
