//! Growth is counted in files read and nodes compiled, which no busy machine changes.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bt_core::project::FileSource;

use super::*;

/// Files that can change, and that count how often they are touched.
#[derive(Clone, Default)]
struct Counted(Arc<(Mutex<BTreeMap<PathBuf, String>>, AtomicUsize)>);

impl Counted {
    fn of(count: usize, root: impl Fn(usize) -> Json) -> Counted {
        let files = Counted::default();
        for index in 0..count {
            files.write(
                &format!("t{index}"),
                json!({ "blackboard": { "plan": "" }, "root": root(index) }),
            );
        }
        for index in 0..10 {
            files.write(
                &format!("s{index}"),
                json!({ "name": format!("shared {index}"), "root": log("old") }),
            );
        }
        files
    }

    fn write(&self, name: &str, json: Json) {
        self.0.0.lock().unwrap().insert(format!("{name}.bt.json").into(), json.to_string());
    }

    fn library(&self) -> Library {
        let mut library = Library::new(bt_nodes::registry());
        library.set_files(Files::new(self.clone()));
        library
    }
}

impl FileSource for Counted {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.0.1.fetch_add(1, Ordering::Relaxed);
        let text = self.0.0.lock().unwrap().get(path).cloned();
        Ok(Box::new(Cursor::new(text.ok_or(io::ErrorKind::NotFound)?)))
    }

    fn list(&self, _: &Path, _: &mut Diagnostics) -> Vec<PathBuf> {
        self.0.0.lock().unwrap().keys().cloned().collect()
    }
}

fn picker() -> Json {
    json!({ "type": "SubTree", "bindings": { "treeAssetId": "plan" } })
}

#[test]
fn loading_each_tree_of_a_folder_reads_a_bounded_number_of_files_for_each() {
    type Root = fn(usize) -> Json;
    let roots: [(Root, bool); 3] = [
        (|_| picker(), true),
        (|index| subtree(&format!("shared {}", index % 10)), true),
        (|index| subtree(&format!("missing {index}")), false),
    ];
    for (root, loads) in roots {
        let [small, large] = [60, 600].map(|count| {
            let files = Counted::of(count, root);
            let mut library = files.library();
            for index in 0..count {
                assert_eq!(library.load_file(format!("t{index}.bt.json")).is_ok(), loads);
            }
            files.0.1.load(Ordering::Relaxed)
        });
        assert!(large <= 15 * small, "{small} reads, then {large}");
    }
}

#[test]
fn a_large_folder_is_read_again_when_it_shows_signs_of_change() {
    let files = Counted::of(200, |index| if index < 2 { picker() } else { subtree("late") });
    let mut library = files.library();
    let picked = |library: &mut Library, path: &str| {
        let mut agent = Agent::new(&library.load_file(path).unwrap());
        agent.set("plan", "shared 0").unwrap();
        tick(&mut agent)
    };
    assert_eq!(picked(&mut library, "t0.bt.json"), ["old"]);
    files.write("s0", json!({ "name": "shared 0", "root": log("again") }));
    assert_eq!(picked(&mut library, "t0.bt.json"), ["again"]);
    files.write("s0", json!({ "name": "shared 0", "root": log("changed") }));
    files.write("t1", json!({ "root": picker() }));
    assert_eq!(picked(&mut library, "t1.bt.json"), ["changed"]);
    files.write("new", json!({ "name": "late", "root": log("late") }));
    assert_eq!(picked(&mut library, "t2.bt.json"), ["late"]);
}

#[test]
fn a_slip_at_either_end_of_a_name_is_found_among_many() {
    for slip in ["xhared 7", "shared 7x"] {
        let files = Counted::of(500, |_| subtree(slip));
        let problems = files.library().load_file("t0.bt.json").unwrap_err().to_string();
        assert!(problems.contains("did you mean `shared 7`?"), "{problems}");
    }
}

#[test]
fn a_reload_compiles_only_the_trees_that_include_what_changed() {
    let root = |index| {
        sequence([
            json!({ "type": format!("Own{index}") }),
            subtree(&format!("shared {}", index % 10)),
        ])
    };
    let (files, compiled) = (Counted::of(50, root), Arc::new(Mutex::new(Vec::new())));
    let (mut library, names) = (files.library(), compiled.clone());
    library.registry_mut().set_stand_in(move |name, kind| {
        names.lock().unwrap().push(name.to_owned());
        bt_nodes::mock::stand_in(name, kind)
    });
    library.load_all("").unwrap();
    compiled.lock().unwrap().clear();
    files.write("s3", json!({ "name": "shared 3", "root": log("new") }));
    assert!(library.reload().problems().is_empty());
    assert_eq!(*compiled.lock().unwrap(), ["Own13", "Own23", "Own3", "Own33", "Own43"]);
}

#[test]
fn a_large_literal_is_read_whole_though_its_equal_parts_are_shared() {
    let item = |n: i32| {
        [
            json!({ "a": n % 3 }),
            json!([n % 2, "x"]),
            json!(["x", n % 2]),
            json!("x"),
            json!({ "b": n % 3 }),
        ]
    };
    let items = Json::from_iter((0..3000).flat_map(item));
    let each = json!({ "type": "ForEach", "config": { "key": "first", "items": items }, "children": [{ "type": "Idle" }] });
    let mut agent =
        Agent::new(&load(json!({}), sequence([set("all", items.clone()), each]), &[]).unwrap());
    tick(&mut agent);
    assert_eq!(
        ["all", "first"].map(|name| agent.get::<Value>(name).unwrap().to_serde()),
        [items, json!({ "a": 0 })]
    );
}

/// Returns what each of these ids gives the bound SubTree of a tree: a log line, or whether it is a fault.
fn picks(tree: &Tree) -> Vec<String> {
    let pick = |id: &str| {
        let (mut agent, mut host) = (Agent::new(tree), Capture::new(()));
        agent.set("plan", id).unwrap();
        agent.tick(1.0, &mut host);
        format!("{id}: {}", host.log.first().map_or("a fault", |line| line.message()))
    };
    ["x0", "x1", "x2", "x3", "x0.bt.json", "x1.bt.json"].map(pick).into()
}

#[test]
fn after_any_edits_and_a_reload_a_bound_subtree_picks_as_in_a_new_library() {
    for seed in crate::random::seeds(60) {
        let (dice, mut history) = (bt_core::Rng::new(seed), Vec::new());
        let root = |index| if index < 40 { picker() } else { subtree("shared 0") };
        let files = Counted::of(80, root);
        let (mut library, mut pickers) = (files.library(), Vec::new());
        for round in 0..8 {
            for _ in 0..dice.index(3) {
                let (file, name) = (format!("x{}", dice.index(3)), format!("x{}", dice.index(4)));
                history.push(format!("{file} is named {name}"));
                files
                    .write(&file, json!({ "name": name, "root": log(&format!("{file} {round}")) }));
                if dice.index(4) == 0 {
                    history.push(format!("{file} is deleted"));
                    files.0.0.lock().unwrap().remove(Path::new(&format!("{file}.bt.json")));
                }
            }
            assert!(library.reload().problems().is_empty());
            let index = round + 40 * dice.index(2);
            history.push(format!("reload, and load t{index}"));
            let tree = library.load_file(format!("t{index}.bt.json")).unwrap();
            pickers.extend((index < 40).then_some(tree));
            let expected = picks(&files.library().load_file("t0.bt.json").unwrap());
            for tree in &pickers {
                assert_eq!(picks(tree), expected, "seed {seed}: {history:#?}");
            }
        }
    }
}

#[test]
fn a_pick_that_lacked_a_subtree_works_once_that_is_loaded() {
    let files = Counted::of(1, |_| picker());
    files.write("x0", json!({ "root": subtree("late") }));
    let mut library = files.library();
    let tree = library.load_file("t0.bt.json").unwrap();
    assert_eq!(picks(&tree)[0], "x0: a fault");
    files.write("late", json!({ "root": log("found") }));
    library.load_file("late.bt.json").unwrap();
    assert_eq!(picks(&tree)[0], "x0: found");
}

#[test]
fn a_literal_that_is_left_in_its_text_gives_what_one_that_is_parsed_does() {
    let part =
        r#"{ "x": 1, "y": -0 }, [[], {}, [null,],], /* ] */ "a\u00e9", { "b": true, "a": [1e3] },"#;
    let list = format!("[{}]", part.repeat(9000));
    let keys: String =
        (0..10_000).map(|key| format!(r#""{key}": [1,2,3,4,5,6,7,8,9,0],"#)).collect();
    let text = format!(
        r#"{{ "blackboard": {{ "first": {{ "all": {list} }} }}, "root": {{ "type": "Sequence", "children": [
            {{ "type": "SetBlackboardValue", "config": {{ "key": "second", "value": {{ {keys} }} }} }},
            {{ "type": "ForEach", "config": {{ "key": "third", "items": {list} }}, "children": [{{ "type": "Idle" }}] }}
        ] }} }}"#
    );
    let (source, limits) = (bt_core::diagnostic::Source::new("<text>", &*text), Default::default());
    let json = bt_core::json::Json::parse(&source, &limits, &mut Diagnostics::new()).unwrap();
    let parsed = bt_core::document::TreeFile::from_json(&json, &source, &limits);
    let [left, parsed] =
        [library_of(&[]).load_str(&text), library_of(&[]).load(parsed)].map(|tree| {
            let mut agent = Agent::new(&tree.unwrap());
            tick(&mut agent);
            (agent.variables().len(), agent.snapshot().to_json())
        });
    assert!(left.0 == 3 && left == parsed);
}

#[test]
fn a_mistake_in_a_very_large_list_of_structs_is_reported_where_it_stands() {
    let mut transitions = vec![json!({ "to": "A", "on": "end" }); 36_000];
    transitions.push(json!({ "to": "A", "on": "edn" }));
    let state = json!({ "type": "State", "name": "A", "children": [log("")] });
    let root = json!({ "type": "StateMachine", "config": { "transitions": transitions }, "children": [state] });
    let found = findings(load(json!({}), root, &[]));
    assert!(found.len() == 1 && found[0].contains(r#" "edn" "#), "{found:?}");
}
