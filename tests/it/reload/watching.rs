//! Watching a folder, as editors write to it.

use std::io::Write;
use std::time::{Duration, Instant};

use bt_core::prelude::*;
use bt_core::{Reload, Watcher};
use serde_json::json;

use super::files::{Folder, fixed};
use super::{document, library, started, tick};

struct Game {
    folder: Folder,
    library: Library,
    watcher: Watcher,
    agent: Agent,
}

impl Game {
    /// Its tree includes `deep/leaf`, which runs `A`.
    fn new() -> Game {
        let (folder, mut library) = (Folder::new(), library());
        std::fs::create_dir(folder.0.path().join("deep")).unwrap();
        folder.write("deep/leaf", json!("A"));
        let agent = started(&library.load_file(folder.write("top", fixed("deep/leaf"))).unwrap());
        Game { watcher: Watcher::new(folder.0.path()).unwrap(), folder, library, agent }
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
    let leaf = game.folder.path("deep/leaf");
    for (root, expected) in [("B", "A:halt B:start"), ("C", "B:halt C:start")] {
        std::fs::write(leaf.with_extension("tmp"), document(json!(root)).to_string()).unwrap();
        std::fs::rename(&leaf, leaf.with_extension("old")).unwrap();
        std::fs::rename(leaf.with_extension("tmp"), &leaf).unwrap();
        assert_eq!(game.tick_after(loads), expected);
    }
}

#[test]
fn half_a_file_leaves_the_old_tree_running_until_the_rest_comes() {
    let (mut game, text) = (Game::new(), document(json!("B")).to_string());
    let mut file = std::fs::File::create(game.folder.path("deep/leaf")).unwrap();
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
