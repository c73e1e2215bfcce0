//! Looks for tree files in an asset source.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy_asset::AsyncReadExt;
use bevy_asset::io::{ErasedAssetReader, Reader};
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::{Diagnostic, Limits};
use futures_lite::StreamExt;

use crate::error::show;

/// The endings that a tree's file may have.
pub(super) fn endings() -> impl Iterator<Item = &'static str> {
    TreeFile::ENDINGS.iter().copied().chain([".json"])
}

pub(super) struct Folders<'r> {
    reader: &'r dyn ErasedAssetReader,
    pub limits: Limits,
    listings: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl<'r> Folders<'r> {
    pub fn new(reader: &'r dyn ErasedAssetReader, limits: Limits) -> Self {
        Folders { reader, limits, listings: BTreeMap::new() }
    }

    /// The files in a folder and below it that hold trees.
    pub async fn trees_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut trees = Vec::new();
        for path in self.list(folder).await {
            let name = path.to_string_lossy().to_lowercase();
            let has_root = |file: TreeFile| file.documents.iter().any(|one| one.root.is_some());
            if TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
                || self.read(&path).await.is_some_and(|text| has_root(self.parse(&text)))
            {
                trees.push(path);
            }
        }
        trees
    }

    pub async fn is_file(&self, path: &Path) -> bool {
        let is_folder = self.reader.is_directory(path).await.unwrap_or(false);
        !is_folder && self.reader.read(path).await.is_ok()
    }

    /// The files that may hold trees, in order. A source that cannot be listed (the web) has none.
    pub async fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        // Both end the walk where links to folders form rings, which a reader does not show.
        const DEEPEST: usize = 16;
        const MAX_ENTRIES: usize = 100_000;
        if let Some(listing) = self.listings.get(folder) {
            return listing.clone();
        }
        let (mut files, mut seen) = (Vec::new(), 0);
        let mut to_visit = VecDeque::from([(folder.to_path_buf(), 0)]);
        while seen <= MAX_ENTRIES
            && let Some((current, depth)) = to_visit.pop_front()
        {
            let Ok(mut entries) = self.reader.read_directory(&current).await else { continue };
            while let Some(path) = entries.next().await {
                seen += 1;
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                if name.starts_with('.') || name.ends_with(".scenario.json") {
                    continue;
                } else if self.reader.is_directory(&path).await.unwrap_or(false) {
                    to_visit.extend((depth < DEEPEST).then_some((path, depth + 1)));
                } else if endings().any(|ending| name.ends_with(ending)) {
                    files.push(path);
                }
            }
        }
        if seen > MAX_ENTRIES {
            let folder = folder.display();
            show(
                log::Level::Warn,
                format_args!(
                    "the search for trees in `{folder}/` stopped after {MAX_ENTRIES} entries"
                ),
            );
        }
        files.sort();
        self.listings.insert(folder.into(), files.clone());
        files
    }

    pub async fn read(&self, path: &Path) -> Option<Arc<Source>> {
        let mut reader = self.reader.read(path).await.ok()?;
        read_source(&mut *reader, path.display().to_string(), &self.limits).await.ok()
    }

    fn parse(&self, source: &Arc<Source>) -> TreeFile {
        TreeFile::read(source, &self.limits)
    }
}

pub(super) async fn read_source(
    reader: &mut dyn Reader,
    name: String,
    limits: &Limits,
) -> Result<Arc<Source>, Diagnostic> {
    let (mut bytes, most) = (Vec::new(), limits.file_bytes);
    let problem = match reader.take((most as u64).saturating_add(1)).read_to_end(&mut bytes).await {
        Ok(count) if count <= most => return Source::decode(name, bytes),
        Ok(_) => {
            let message = format!("the file is larger than the limit of {most} bytes");
            Diagnostic::error("file-too-large", message)
        }
        Err(error) => unreadable(error),
    };
    Err(problem.in_file(name))
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("unreadable-file", format!("cannot read the file: {cause}"))
}

#[cfg(test)]
mod tests {
    use bevy_asset::io::{AssetReader, AssetReaderError, PathStream, VecReader};
    use futures_lite::{future, stream};

    use super::*;

    /// A folder with one tree, and four links to itself.
    struct Rings;

    impl AssetReader for Rings {
        async fn read<'a>(&'a self, _: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
            Ok(VecReader::new(Vec::new()))
        }

        async fn read_meta<'a>(
            &'a self,
            at: &'a Path,
        ) -> Result<impl Reader + 'a, AssetReaderError> {
            AssetReader::read(self, at).await
        }

        async fn read_directory<'a>(
            &'a self,
            at: &'a Path,
        ) -> Result<Box<PathStream>, AssetReaderError> {
            Ok(Box::new(stream::iter(["a", "b", "c", "d", "x.b3"].map(|name| at.join(name)))))
        }

        async fn is_directory<'a>(&'a self, at: &'a Path) -> Result<bool, AssetReaderError> {
            Ok(at.extension().is_none())
        }
    }

    #[test]
    fn a_search_through_rings_of_links_ends_with_the_nearest_files() {
        let files = future::block_on(Folders::new(&Rings, Limits::default()).list(Path::new("")));
        assert_eq!(files.len(), 20_001);
        assert!(["x.b3", "a/x.b3", "d/x.b3"].iter().all(|near| files.contains(&near.into())));
    }
}
