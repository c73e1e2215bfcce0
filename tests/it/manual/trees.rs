use bt_core::Library;
use bt_core::diagnostic::Source;
use bt_nodes::mock::Mock;
use bt_nodes::scenario::Scenario;
use serde_json::{Value as Json, json};

use super::page::{Page, repository};

/// The actions that the manual's imagined games have. Any other unknown name is a mistake.
const GAME_ACTIONS: &[&str] = &[
    "Bake", "Charge", "Chase", "Chop", "Greet", "Hide", "Knead", "Patrol", "Reload", "Rest",
    "Serve", "Shoot", "Taunt", "Trade", "Walk", "WalkTo", "dig",
];

/// Plays a scenario on the built-ins alone, whatever nodes other tests define.
#[track_caller]
pub fn play(scenario: Json) {
    let source = Source::new("scenario", format!("{scenario:#}"));
    let outcome = Scenario::read(&source, "".as_ref(), &Default::default())
        .and_then(|scenario| scenario.run(Library::new(bt_nodes::registry())));
    if let Err(problems) = outcome {
        panic!("{problems}");
    }
}

#[test]
fn every_whole_tree_loads_without_an_error_or_a_warning() {
    let mut loaded = 0;
    for page in Page::all() {
        // A page's trees are each other's subtrees.
        let folder = tempfile::tempdir().unwrap();
        let trees = page.json_with("root");
        for (number, tree) in trees.iter().enumerate() {
            let path = folder.path().join(format!("{number}.bt.json"));
            std::fs::write(path, format!("{tree:#}")).unwrap();
        }
        let mut library = Library::new(bt_nodes::registry());
        for name in GAME_ACTIONS {
            library
                .registry_mut()
                .replace(Mock::action(1, bt_core::Status::Success).into_definition(name));
        }
        for number in 0..trees.len() {
            let tree = library.load_file(folder.path().join(format!("{number}.bt.json")));
            let tree = tree.unwrap_or_else(|errors| panic!("{}\n{errors}", page.path.display()));
            assert!(tree.warnings().is_empty(), "{}\n{}", page.path.display(), tree.warnings());
            loaded += 1;
        }
    }
    assert!(loaded > 0);
}

#[test]
fn the_tutorials_show_the_files_that_their_programs_read() {
    let pages = Page::all();
    for file in repository().join("tests/ai").read_dir().unwrap() {
        let path = file.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(pages.iter().any(|page| page.json_blocks.contains(&text)), "{}", path.display());
    }
}

#[test]
fn the_designer_s_guard_follows_his_scenario() {
    let page = Page::read("docs/designers.md");
    let mut scenario = page.json_with("steps").remove(0);
    scenario["tree"] = page.json_with("root").remove(0);
    play(scenario);
}

#[test]
fn the_designer_s_captain_rests_longer_and_has_his_own_name_for_seen() {
    let trees = Page::read("docs/designers.md").json_with("root");
    play(json!({
        "tree": trees[2], "trees": { "guard": trees[0] }, "dt": 1,
        "mocks": { "Patrol": {}, "Chase": {} },
        "steps": [
            { "ticks": 10, "expect": { "status": "running", "calls": ["Patrol:start"] } },
            { "expect": { "status": "success" } },
            { "set": { "seesIntruder": true }, "expect": { "calls": ["Chase:start"] } },
        ],
    }));
}
