//! Lists and reads the files of an asset source.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy_asset::AsyncReadExt;
use bevy_asset::io::{ErasedAssetReader, Reader};
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::{Diagnostic, Limits};
use futures_lite::StreamExt;

use crate::error::show;

/// Returns the extensions that a tree file may have.
pub(super) fn endings() -> impl Iterator<Item = &'static str> {
    TreeFile::ENDINGS.iter().copied().chain([".json"])
}

/// Returns the files in a folder and below it that may hold trees, in order.
pub(super) async fn list(reader: &dyn ErasedAssetReader, folder: &Path) -> Vec<PathBuf> {
    // These limits end the walk if symbolic links form a cycle, which a reader cannot detect.
    const DEEPEST: usize = 16;
    const MAX_ENTRIES: usize = 100_000;
    let (mut files, mut seen) = (Vec::new(), 0);
    let mut to_visit = VecDeque::from([(folder.to_path_buf(), 0)]);
    while seen <= MAX_ENTRIES
        && let Some((current, depth)) = to_visit.pop_front()
    {
        let Ok(mut entries) = reader.read_directory(&current).await else { continue };
        while let Some(path) = entries.next().await {
            seen += 1;
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.starts_with('.') || name.ends_with(".scenario.json") {
                continue;
            } else if reader.is_directory(&path).await.unwrap_or(false) {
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
            format_args!("the search for trees in `{folder}/` stopped after {MAX_ENTRIES} entries"),
        );
    }
    files.sort();
    files
}

/// Reads a file, up to one byte more than the limit.
pub(crate) async fn read_bytes(reader: &mut dyn Reader, limits: &Limits) -> io::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), (limits.file_bytes as u64).saturating_add(1));
    reader.take(most).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

pub(crate) fn decode(
    bytes: &[u8],
    name: String,
    limits: &Limits,
) -> Result<Arc<Source>, Diagnostic> {
    if bytes.len() > limits.file_bytes {
        let message = format!("the file is larger than the limit of {} bytes", limits.file_bytes);
        return Err(Diagnostic::error("file-too-large", message).in_file(name));
    }
    Source::decode(name, bytes.into())
}

pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Diagnostic {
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
        let files = future::block_on(list(&Rings, Path::new("")));
        assert_eq!(files.len(), 20_001);
        assert!(["x.b3", "a/x.b3", "d/x.b3"].iter().all(|near| files.contains(&near.into())));
    }
}
