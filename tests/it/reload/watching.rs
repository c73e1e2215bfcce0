//! Watching a folder, as editors write to it.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use bt_core::prelude::*;
use bt_core::{Reload, Watcher};
use serde_json::json;

use super::files::{Folder, fixed};
use super::{document, library, started, tick};

fn is_wine() -> bool {
    cfg!(windows) && std::env::var_os("WINEPREFIX").is_some()
}

/// Unlike Windows, Wine reports no change in a subfolder that is older than the watch.
fn leaf() -> &'static str {
    if is_wine() { "leaf" } else { "deep/leaf" }
}

/// Unlike Windows, Wine keeps a deleted folder in place for as long as it is watched.
fn remove(folder: &Path) {
    if is_wine() {
        std::fs::rename(folder, Folder::new().0.path().join("old")).unwrap();
    } else {
        std::fs::remove_dir_all(folder).unwrap();
    }
}

struct Game {
    folder: Folder,
    library: Library,
    watcher: Watcher,
    agent: Agent,
}

impl Game {
    /// Its tree includes the leaf, which runs `A`.
    fn new() -> Game {
        Game::watched_by(|folder| Watcher::new(folder).unwrap())
    }

    fn watched_by(start: impl Fn(&Path) -> Watcher) -> Game {
        let (folder, mut library) = (Folder::new(), library());
        std::fs::create_dir(folder.0.path().join("deep")).unwrap();
        folder.write(leaf(), json!("A"));
        let agent = started(&library.load_file(folder.write("top", fixed(leaf()))).unwrap());
        Game { watcher: start(folder.0.path()), folder, library, agent }
    }

    /// Applies each reload up to one that is wanted, and gives the next tick's calls.
    fn tick_after(&mut self, is_wanted: impl Fn(&Reload) -> bool) -> String {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(30) {
            if let Some(reload) = self.watcher.poll(&mut self.library) {
                reload.apply(&mut self.agent, &mut ());
                if is_wanted(&reload) {
                    return tick(&mut self.agent);
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("the change was never seen");
    }
}

fn loads(reload: &Reload) -> bool {
    !reload.problems().has_errors()
}

#[test]
fn saving_by_rename_is_seen_every_time() {
    let mut game = Game::new();
    let leaf = game.folder.path(leaf());
    for (root, expected) in [("B", "A:halt B:start"), ("C", "B:halt C:start")] {
        std::fs::write(leaf.with_extension("tmp"), document(json!(root)).to_string()).unwrap();
        std::fs::rename(&leaf, leaf.with_extension("old")).unwrap();
        std::fs::rename(leaf.with_extension("tmp"), &leaf).unwrap();
        assert_eq!(game.tick_after(loads), expected);
    }
}

#[test]
fn a_new_subfolder_is_watched_too() {
    let mut game = Game::new();
    std::fs::create_dir(game.folder.0.path().join("new")).unwrap();
    game.folder.write("new/leaf", json!("B"));
    game.folder.write("top", fixed("new/leaf"));
    assert_eq!(game.tick_after(loads), "A:halt B:start");
    game.folder.write("new/leaf", json!("C"));
    assert_eq!(game.tick_after(loads), "B:halt C:start");
}

#[test]
fn half_a_file_leaves_the_old_tree_running_until_the_rest_comes() {
    let (mut game, text) = (Game::new(), document(json!("B")).to_string());
    let mut file = std::fs::File::create(game.folder.path(leaf())).unwrap();
    file.write_all(&text.as_bytes()[..9]).unwrap();
    assert_eq!(game.tick_after(|reload| !loads(reload)), "A:tick");
    file.write_all(&text.as_bytes()[9..]).unwrap();
    drop(file);
    assert_eq!(game.tick_after(loads), "A:halt B:start");
}

#[test]
fn a_folder_that_is_not_there_is_an_error_that_names_it() {
    let error = Watcher::new(Folder::new().0.path().join("missing")).unwrap_err().to_string();
    assert!(error.contains("cannot watch the folder") && error.contains("missing"), "{error}");
}

/// Makes a whole new folder, in which the leaf runs `root`.
fn build(root: &str) -> Folder {
    let new = Folder::new();
    std::fs::create_dir(new.0.path().join("deep")).unwrap();
    new.write(leaf(), json!(root));
    new.write("top", fixed(leaf()));
    new
}

#[test]
fn it_carries_on_after_its_folder_is_made_again_or_swapped() {
    let starts: [fn(&Path) -> Watcher; 3] = [
        |folder| Watcher::new(folder).unwrap(),
        |folder| Watcher::new(folder).unwrap().in_background(),
        |folder| Watcher::polling(folder, Duration::from_millis(20)).unwrap(),
    ];
    for start in starts {
        let (mut game, aside) = (Game::watched_by(start), Folder::new());
        let top = game.folder.0.path().to_owned();
        remove(&top);
        std::fs::rename(build("B").0.path(), &top).unwrap();
        assert_eq!(game.tick_after(loads), "A:halt B:start");
        std::fs::rename(&top, aside.0.path().join("old")).unwrap();
        std::fs::rename(build("C").0.path(), &top).unwrap();
        assert_eq!(game.tick_after(loads), "B:halt C:start");
        // Past any reload that the swap itself set off.
        for (root, expected) in [("D", "C:halt D:start"), ("A", "D:halt A:start")] {
            game.folder.write(leaf(), json!(root));
            assert_eq!(game.tick_after(loads), expected);
        }
    }
}

#[test]
fn a_folder_that_stays_away_is_reported_and_watched_again_once_it_is_back() {
    let mut game = Game::new();
    remove(game.folder.0.path());
    let reports =
        |reload: &Reload| reload.problems().to_string().contains("cannot watch the folder");
    assert_eq!(game.tick_after(reports), "A:tick");
    std::fs::rename(build("B").0.path(), game.folder.0.path()).unwrap();
    assert_eq!(game.tick_after(loads), "A:halt B:start");
}

/// Creating a symbolic link needs a privilege on Windows, and does nothing under Wine.
#[cfg(unix)]
#[test]
fn it_follows_a_link_that_is_pointed_at_another_folder() {
    let (folder, mut library, builds) = (Folder::new(), library(), [build("A"), build("B")]);
    let [link, next] = ["current", "next"].map(|name| folder.0.path().join(name));
    std::os::unix::fs::symlink(builds[0].0.path(), &link).unwrap();
    let agent = started(&library.load_file(link.join("top.bt.json")).unwrap());
    let mut game = Game { watcher: Watcher::new(&link).unwrap(), folder, library, agent };
    std::os::unix::fs::symlink(builds[1].0.path(), &next).unwrap();
    std::fs::rename(next, link).unwrap();
    assert_eq!(game.tick_after(loads), "A:halt B:start");
}

#[test]
fn in_the_background_nothing_is_compiled_on_the_game_s_thread() {
    let (mut game, threads) = (
        Game::watched_by(|folder| Watcher::new(folder).unwrap().in_background()),
        std::sync::mpsc::channel(),
    );
    game.library.registry_mut().set_stand_in(move |name, kind| {
        threads.0.send(std::thread::current().id()).unwrap();
        bt_nodes::mock::stand_in(name, kind)
    });
    game.folder.write(leaf(), json!("Unknown"));
    assert_eq!(game.tick_after(loads), "A:halt Unknown:start");
    let threads: Vec<_> = threads.1.try_iter().collect();
    assert!(!threads.is_empty() && !threads.contains(&std::thread::current().id()));
}
