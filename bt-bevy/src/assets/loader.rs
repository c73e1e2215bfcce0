//! Reads a tree's file, and has its subtrees' files loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, AssetPath, AssetServer, AssetServerMode, LoadContext};
use bevy_reflect::TypePath;
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::project::TreeLocation;
use bt_core::{Diagnostics, Limits};

use super::folder::{Folders, read_source, unreadable};
use super::lookup::{Lookup, Miss};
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
        let mut content = self.link(file, &source, &path).await?;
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
    async fn link(
        &self,
        mut file: TreeFile,
        text: &Arc<Source>,
        path: &AssetPath<'_>,
    ) -> Result<Content, Diagnostics> {
        let server = self.server.upgrade().ok_or_else(|| unreadable("the app has ended"))?;
        let source = server.get_source(path.source().clone_owned()).map_err(unreadable)?;
        let reader = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader().map_err(unreadable)?,
        };
        let in_source = |found: PathBuf| AssetPath::from(found).with_source(source.id());

        let calls = subtrees::calls(&mut file);
        let ids: BTreeSet<String> = calls.fixed.iter().map(|(id, _)| (*id).clone()).collect();
        let mut lookup = Lookup::new(
            Folders::new(reader, self.limits),
            path.path(),
            ids.iter().cloned().collect(),
        )
        .await;
        let mut found = BTreeMap::new();
        for id in ids {
            let meaning = lookup.find(&id).await;
            found.insert(id, meaning);
        }
        let misses = found.values().filter_map(|meaning| meaning.as_ref().err());
        let has_loose_ends = misses.clone().next().is_some();
        // Each of these folders is above the file, so the first in order holds the others.
        let widest =
            misses.map(|miss| &*miss.folder).chain(calls.has_bound.then(|| lookup.home())).min();
        let candidates = match widest.map(Path::to_path_buf) {
            Some(folder) => lookup.folders.trees_in(&folder).await,
            None => Vec::new(),
        };

        let (mut used, mut refusals) = (BTreeSet::new(), Diagnostics::new());
        for (id, span) in calls.fixed {
            match &found[id] {
                Ok(TreeLocation { path: Some(only), is_name, .. }) => {
                    let asset = in_source(only.clone());
                    *id = if *is_name {
                        subtrees::full_name(&asset, id)
                    } else {
                        subtrees::key(&asset)
                    };
                    used.insert(only.clone());
                }
                // The library would take it for the end of a path, as it does for a bound SubTree, and `bt check` would not.
                Err(Miss { error: Some(error), .. })
                    if lookup.is_in_project()
                        && candidates
                            .iter()
                            .any(|one| subtrees::aliases(&in_source(one.clone())).contains(id)) =>
                {
                    refusals.push(error.clone().at(text, span));
                }
                // The library says that there is none, or that there are two.
                _ => {}
            }
        }
        file.diagnostics.merge(&refusals);
        let load = |paths: Vec<PathBuf>| {
            let others = paths.into_iter().filter(|other| other != path.path());
            others.map(|other| server.load(in_source(other))).collect()
        };
        Ok(Content {
            file,
            key: Some(subtrees::key(path)),
            subtrees: load(used.into_iter().collect()),
            candidates: load(candidates),
            has_loose_ends,
        })
    }
}
