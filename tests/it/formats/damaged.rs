//! Files with parts swapped at random.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bt_core::Rng;

use super::*;

fn pointers(json: &Plain, at: String, all: &mut Vec<String>) {
    match json {
        Plain::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all))
        }
        Plain::Object(members) => {
            members.iter().for_each(|(key, value)| pointers(value, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn a_damaged_file_is_refused_with_a_place_or_else_runs_alike_once_converted() {
    let rng = Rng::new(3);
    let odd = [
        json!(null),
        json!(""),
        json!([]),
        json!({}),
        json!(-1),
        json!(1e300),
        json!(true),
        json!("[1]"),
    ];
    let (mut loaded, mut refused) = (0, 0);
    for name in ["lamp.btree", "lamp.btree.json", "baker.b3", "awkward.bt.json"] {
        let (whole, mut places) = (read_fixture(name), Vec::new());
        pointers(&whole, String::new(), &mut places);
        for _ in 0..400 {
            let (mut file, place) = (whole.clone(), || &places[rng.index(places.len())]);
            let part = if rng.index(2) == 0 {
                &odd[rng.index(odd.len())]
            } else {
                whole.pointer(place()).unwrap()
            };
            *file.pointer_mut(place()).unwrap() = part.clone();
            match lenient_library().load(read(&file)) {
                Ok(tree) => {
                    let (native, _) =
                        read(&file).to_native(read(&file).selected, &library()).unwrap();
                    let converted = lenient_library().load(read(native.to_json()));
                    let converted =
                        converted.unwrap_or_else(|problems| panic!("{file}\n{problems}"));
                    assert_eq!(ticks_of(&converted), ticks_of(&tree), "{file}");
                    loaded += 1;
                }
                Err(problems) => {
                    let is_placed = problems
                        .iter()
                        .any(|problem| problem.is_error() && problem.place().is_some());
                    assert!(
                        is_placed && problems.to_string().contains("error["),
                        "{file}\n{problems}"
                    );
                    refused += 1;
                }
            }
        }
    }
    assert!(loaded > 200 && refused > 200, "{loaded} loaded, {refused} refused");
}

/// Unlike [`run`], it allows faults.
fn ticks_of(tree: &Tree) -> String {
    let (mut agent, mut host) = (Agent::new(tree), Capture::new(()));
    let statuses: Vec<_> = (0..10).map(|_| agent.tick(0.25, &mut host)).collect();
    format!("{statuses:?} {:?} {}", agent.variables(), host.faults.len())
}

#[test]
fn a_type_without_a_name_gets_no_stand_in() {
    for class in ["", " ", "bt:", "game: "] {
        let file = super::esengine::editor_file(&[("a", class, json!({}), &[])]);
        assert!(lenient_library().load(read(file)).is_err(), "{class:?}");
    }
}

#[test]
fn the_id_made_for_a_copied_node_is_no_other_node_s() {
    let (call, leaf) = (json!({ "name": "callee" }), json!({ "name": "Failer" }));
    for order in [["call", "a@2"], ["a@2", "call"]] {
        let top = json!({ "name": "MemSequence", "children": order });
        let file = read(json!({ "trees": [
            { "id": "caller", "root": "a", "nodes": { "a": top, "call": call, "a@2": leaf } },
            { "id": "callee", "root": "a", "nodes": { "a": leaf } }
        ] }));
        let (native, _) = file.to_native(0, &library()).unwrap();
        assert_eq!(library().load(read(native.to_json())).unwrap().nodes().len(), 4);
    }
}

#[test]
fn of_two_trees_that_are_called_alike_a_conversion_copies_the_one_that_a_load_runs() {
    for key in ["id", "title"] {
        let file = read(json!({ "trees": [
            { "root": "a", "nodes": { "a": { "name": "twin" } } },
            { key: "twin", "root": "a", "nodes": { "a": { "name": "Succeeder" } } },
            { "id": "twin", "root": "a", "nodes": { "a": { "name": "Failer" } } }
        ] }));
        let (native, _) = file.to_native(0, &library()).unwrap();
        let [converted, original] = [native.into(), file].map(|file| library().load(file).unwrap());
        assert_eq!(ticks_of(&converted), ticks_of(&original), "{key}");
    }
}

#[test]
fn the_search_for_missing_subtrees_ends_once_more_are_known_than_are_shown() {
    let children: Vec<_> = (0..3000).map(|number| subtree(&format!("gone{number}"))).collect();
    let (mut library, searches) = (library(), Arc::new(AtomicUsize::new(0)));
    let counter = searches.clone();
    library.set_resolver(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        None
    });
    let file = json!({ "root": { "type": "Sequence", "children": children } });
    assert_eq!(codes(&library.load(read(file)).unwrap_err()), ["unknown-tree"; 200]);
    assert_eq!(searches.load(Ordering::Relaxed), 1000);
}

#[test]
fn thirty_trees_that_each_pick_the_next_twice_stay_within_the_limit_of_nodes() {
    let tick = |levels: usize| {
        let mut library = library();
        library.limits_mut().nodes = 5000;
        library.add(&format!("t{levels}"), read(json!({ "root": { "type": "Idle" } })));
        for level in 0..levels {
            let next = json!({ "expr": format!("'t{}'", level + 1) });
            let pick = json!({ "type": "SubTree", "bindings": { "treeAssetId": next } });
            let root = json!({ "type": "Parallel", "children": [pick, pick] });
            library.add(&format!("t{level}"), read(json!({ "root": root })));
        }
        let (tree, mut host) = (library.load_added("t0", None).unwrap(), Capture::new(()));
        (Agent::new(&tree).tick(0.1, &mut host), host.faults)
    };
    let (status, faults) = tick(6);
    assert!(status == Status::Running && faults.is_empty(), "{faults:?}");
    for (status, faults) in [7, 30].map(tick) {
        assert_eq!(status, Status::Failure);
        assert!(faults[0].message().contains("this node's share of the node limit"), "{faults:?}");
    }
}

#[test]
fn a_literal_of_tiny_objects_takes_memory_in_proportion_to_load_and_to_show() {
    const OBJECTS: u64 = 5000;
    let literal = json!(vec![json!({ "a\"": 1, "b": [0.5] }); OBJECTS as usize]);
    let call = json!({ "treeAssetId": "show", "args": { "many": literal } });
    let mut file = Some(read(json!({ "root": { "type": "SubTree", "config": call } })));
    let mut library = library();
    library.add("show", read(json!({ "root": { "type": "Wait" } })));
    let bytes_each = |work: &mut dyn FnMut()| allocation_counter::measure(work).bytes_max / OBJECTS;
    // A `serde_json::Map` would add 632 bytes to each figure.
    let loading = bytes_each(&mut || _ = library.load(file.take().unwrap()).unwrap());
    assert!(loading < 1000, "{loading}");

    let (value, text) = (Value::from(&literal), literal.to_string());
    assert!(bytes_each(&mut || assert_eq!(value.to_string(), text)) < 200);
    let mut agent = Agent::new(library.trees().next().unwrap());
    agent.set("many", value).unwrap();
    let report = bt_nodes::scenario::Player::new(library, agent).tick(0.1);
    let mut show = || assert!(serde_json::to_string(&report).unwrap().contains(&text));
    assert!(bytes_each(&mut show) < 200);
}

#[test]
fn a_tree_s_property_without_a_name_is_no_variable() {
    let nodes = json!({ "a": { "name": "Failer" } });
    let file =
        read(json!({ "root": "a", "nodes": nodes, "properties": { "": 1, " ": 2, "n": 3 } }));
    let (native, _) = file.to_native(0, &library()).unwrap();
    assert_eq!(
        run(&library().load(read(native.to_json())).unwrap(), 1).variables,
        json!({ "n": 3 })
    );
}
