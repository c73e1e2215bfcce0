//! Large folders, few open files, the web, and files that come late.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use async_lock::{OnceCell, Semaphore, SemaphoreGuardArc};
use bevy_asset::io::memory::MemoryAssetReader;
use bevy_asset::io::{
    AssetReader, AssetReaderError, PathStream, Reader, ReaderNotSeekableError, SeekableReader,
    VecReader,
};
use bevy_asset::{AssetPlugin, Handle};
use bt_bevy::prelude::*;
use futures_lite::{AsyncRead, stream};
use serde_json::json;

use crate::support::{Game, assert_one_with, parent, subtree, work};

#[derive(Default)]
struct Counts {
    reads: AtomicUsize,
    /// The questions about folders, for each of which Bevy's reader for the web logs an error.
    of_folders: AtomicUsize,
    /// No file can be read until this many have been asked for, as on a slow disk.
    burst: usize,
    after_burst: OnceCell<()>,
}

/// Keeps at most 128 files open, as Bevy does on macOS.
struct Source {
    files: MemoryAssetReader,
    permits: Arc<Semaphore>,
    counts: Arc<Counts>,
    /// Lists nothing, and answers with a page where there is no file.
    is_web: bool,
}

struct Open {
    bytes: VecReader,
    _permit: SemaphoreGuardArc,
}

impl AsyncRead for Open {
    fn poll_read(
        mut self: std::pin::Pin<&mut Self>,
        context: &mut std::task::Context<'_>,
        buffer: &mut [u8],
    ) -> std::task::Poll<std::io::Result<usize>> {
        std::pin::Pin::new(&mut self.bytes).poll_read(context, buffer)
    }
}

impl Reader for Open {
    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Err(ReaderNotSeekableError)
    }
}

impl AssetReader for Source {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        if self.counts.reads.fetch_add(1, Relaxed) + 1 == self.counts.burst {
            _ = self.counts.after_burst.set(()).await;
        }
        let permit = self.permits.acquire_arc().await;
        self.counts.after_burst.wait().await;
        let bytes = match self.files.root.get_asset(path) {
            Some(file) => file.value().to_vec(),
            None if self.is_web => b"<!DOCTYPE html><html></html>".to_vec(),
            None => return Err(AssetReaderError::NotFound(path.into())),
        };
        Ok(Open { bytes: VecReader::new(bytes), _permit: permit })
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        self.files.read_meta(path).await
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        self.counts.of_folders.fetch_add(1, Relaxed);
        if self.is_web {
            Ok(Box::new(stream::empty()))
        } else {
            self.files.read_directory(path).await
        }
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        self.counts.of_folders.fetch_add(1, Relaxed);
        Ok(!self.is_web && self.files.is_directory(path).await?)
    }
}

fn game(is_web: bool, burst: usize) -> (Game, Arc<Counts>) {
    let (counts, permits) =
        (Arc::new(Counts { burst, ..Counts::default() }), Arc::new(Semaphore::new(128)));
    let shared = counts.clone();
    let wrap =
        move |files| Source { files, permits: permits.clone(), counts: shared.clone(), is_web };
    (Game::reading(BehaviorPlugin::default(), AssetPlugin::default(), wrap), counts)
}

/// Writes trees that each use one of five others by name, and returns their paths.
fn write_folder(game: &Game, count: usize) -> Vec<String> {
    game.write("ai/bt.project.json", "{}");
    for index in 0..5 {
        let tree = json!({ "name": format!("shared {index}"), "root": work("old") });
        game.write(&format!("ai/s{index}.bt.json"), tree);
    }
    let write = |index: usize| {
        let path = format!("ai/t{index}.bt.json");
        game.write(&path, json!({ "root": subtree(&format!("shared {}", index % 5)) }));
        path
    };
    (0..count).map(write).collect()
}

#[test]
fn loading_each_tree_of_a_folder_reads_few_files_for_each_and_never_stalls() {
    for (count, at_once) in [(300, 300), (100, 1)] {
        let (mut game, counts) = game(false, at_once);
        for paths in write_folder(&game, count).chunks(at_once) {
            let trees: Vec<Handle<TreeAsset>> =
                paths.iter().map(|path| game.server().load(path)).collect();
            game.wait(|game| {
                trees.iter().all(|tree| game.server().is_loaded_with_dependencies(tree))
            });
            assert!(trees.iter().all(|tree| game.trees().get(tree).is_some()));
        }
        let reads = counts.reads.load(Relaxed);
        assert!(reads < 40 * count, "{reads} reads for {count} trees");
    }
}

#[test]
fn a_large_folder_is_read_again_when_a_name_has_moved_or_is_new() {
    let (mut game, _) = game(false, 1);
    let paths = write_folder(&game, 200);
    game.write(&paths[2], json!({ "root": subtree("late") }));
    let file_used_by = |game: &mut Game, path: &str| {
        let tree = game.load(path);
        assert_eq!(game.errors(), [""; 0]);
        game.trees()
            .get(&tree)
            .unwrap()
            .node(1)
            .unwrap()
            .place()
            .unwrap()
            .source()
            .name()
            .to_owned()
    };
    assert_eq!(file_used_by(&mut game, &paths[0]), "ai/s0.bt.json");
    game.write("ai/s1.bt.json", json!({ "name": "retired", "root": work("old") }));
    game.write("ai/moved.bt.json", json!({ "name": "shared 1", "root": work("new") }));
    assert_eq!(file_used_by(&mut game, &paths[1]), "ai/moved.bt.json");
    game.write("ai/new.bt.json", json!({ "name": "late", "root": work("new") }));
    assert_eq!(file_used_by(&mut game, &paths[2]), "ai/new.bt.json");
}

#[test]
fn a_web_server_s_index_page_is_no_tree_and_no_project() {
    let (mut game, counts) = game(true, 1);
    game.write(
        "ai/orc/main.bt.json",
        json!({ "root": parent("Parallel", ["patrol", "rest"].map(subtree)) }),
    );
    game.write("ai/orc/patrol.bt.json", json!({ "root": work("patrol") }));
    game.write("ai/rest.json", json!({ "root": work("rest") }));
    let tree = game.load("ai/orc/main.bt.json");
    game.spawn(Behavior::new(tree));
    game.frames(1);
    assert_eq!((game.errors(), game.journal()), (vec![], vec!["patrol 1".into(), "rest 1".into()]));
    assert_eq!(counts.of_folders.load(Relaxed), 1);
}

#[test]
fn while_files_are_watched_a_subtree_that_is_created_later_is_found() {
    let assets = AssetPlugin { watch_for_changes_override: Some(true), ..Default::default() };
    let mut game = Game::reading(BehaviorPlugin::default(), assets, |files| files);
    game.write("main.bt.json", json!({ "root": subtree("late") }));
    let tree = game.load("main.bt.json");
    game.frames(20);
    assert_one_with(&game.errors(), &["there is no tree `late`"]);
    game.write("jobs/new.bt.json", json!({ "name": "late", "root": work("dig") }));
    game.wait(|game| game.trees().get(&tree).is_some());
}

#[test]
fn while_files_are_watched_a_subtree_that_moves_is_followed_and_a_deleted_one_is_reported() {
    let assets = AssetPlugin { watch_for_changes_override: Some(true), ..Default::default() };
    let mut game = Game::reading(BehaviorPlugin::default(), assets, |files| files);
    game.write("main.bt.json", json!({ "root": subtree("job") }));
    game.write("old.bt.json", json!({ "name": "job", "root": work("dig") }));
    let tree = game.load("main.bt.json");
    let first = game.trees().get(&tree).unwrap().clone();
    game.write("jobs/new.bt.json", json!({ "name": "job", "root": work("haul") }));
    game.delete("old.bt.json");
    game.wait(|game| !game.trees().get(&tree).unwrap().is_same(&first));
    game.spawn(Behavior::new(tree.clone()));
    game.frames(1);
    assert_eq!(game.journal(), ["haul 1"]);

    game.delete("jobs/new.bt.json");
    game.wait(|game| game.trees().problems(&tree).is_some());
    assert_one_with(&game.errors(), &["there is no tree `job`"]);
}

#[test]
fn a_subtrees_syntax_error_is_not_placed_in_the_file_that_uses_it() {
    let mut game = Game::new();
    game.write("bt.project.json", "{}");
    game.write("main.bt.json", json!({ "root": subtree("job") }));
    game.write("job.bt.json", r#"{ "name": "job", "root": {"#);
    let tree = game.load("main.bt.json");
    let problems = game.trees().problems(&tree).unwrap();
    let syntax = problems.iter().filter(|one| one.code() == "syntax");
    assert_eq!(syntax.map(|one| one.file()).collect::<Vec<_>>(), [Some("job.bt.json")]);
}
