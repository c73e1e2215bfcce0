use super::esengine::editor_file;
use super::*;

/// `levels` nodes, each but the last a `parent` of the next.
fn chain(parent: &str, levels: usize) -> String {
    let open = format!(r#"{{ {parent}, "children": ["#).repeat(levels - 1);
    format!(r#"{{ "root": {open} {{ "type": "Wait" }} {} }}"#, "] }".repeat(levels - 1))
}

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_tree_loads_runs_converts_and_drops_on_a_small_stack() {
    on_a_small_stack(|| {
        for parent in
            ["Sequence", "Parallel", "ReactiveSelector", "RandomSequence", "Repeater", "Retry"]
        {
            let text = chain(&format!(r#""type": "{parent}""#), 128);
            assert_eq!(run(&library().load_str(&text).unwrap(), 5).statuses, "RRRRS", "{parent}");
            let (native, _) = read(&text).to_native(0, &library()).unwrap();
            library().load_str(&format!("{:#}", native.to_json())).unwrap();
        }
    });
}

#[test]
fn the_deepest_chain_of_subtrees_or_of_ids_fits_a_small_stack() {
    on_a_small_stack(|| {
        let mut library = library();
        library.add("127", read(r#"{ "root": { "type": "Wait" } }"#));
        for level in 1..127 {
            library.add(
                &level.to_string(),
                read(json!({ "root": subtree(&(level + 1).to_string()) })),
            );
        }
        assert_eq!(
            run(&library.load(read(json!({ "root": subtree("1") }))).unwrap(), 5).statuses,
            "RRRRS"
        );

        let node = |level: usize| json!({ "name": "MemSequence", "child": (level < 128).then_some(level + 1) });
        let nodes: Plain = (1..=128).map(|level| (level.to_string(), node(level))).collect();
        assert_eq!(
            library.load(read(json!({ "root": 1, "nodes": nodes }))).unwrap().nodes().len(),
            128
        );
    });
}

#[test]
fn the_deepest_value_fits_in_the_deepest_tree() {
    on_a_small_stack(|| {
        let with_value = |levels| {
            let value = format!("{}{}", "[".repeat(levels), "]".repeat(levels));
            let leaf =
                format!(r#""SetBlackboardValue", "config": {{ "key": "a", "value": {value} }}"#);
            chain(r#""type": "Parallel""#, 128).replace(r#""Wait""#, &leaf)
        };
        assert_eq!(run(&library().load_str(&with_value(64)).unwrap(), 1).statuses, "S");
        for levels in [65, 100_000] {
            assert_eq!(codes(&problems_of(&mut library(), with_value(levels))), ["too-deep"]);
        }
    });
}

#[test]
fn a_tree_past_the_depth_gets_one_message_until_the_host_raises_it() {
    let sequences = |levels| chain(r#""type": "Sequence""#, levels);
    for levels in [129, 100_000] {
        assert_eq!(codes(&problems_of(&mut library(), sequences(levels))), ["too-deep"]);
    }
    let mut library = library();
    library.limits_mut().node_depth = 200;
    assert_eq!(library.load_str(&sequences(200)).unwrap().nodes().len(), 200);
}

#[test]
fn a_host_can_lower_the_limits() {
    let text = chain(r#""type": "Sequence""#, 10);
    let mut library = library();
    (library.limits_mut().nodes, library.limits_mut().file_bytes) = (10, text.len());
    library.load_str(&text).unwrap();
    assert_eq!(codes(&library.load_str(&format!("{text} ")).unwrap_err()), ["file-too-large"]);
    library.limits_mut().nodes = 9;
    assert_eq!(codes(&library.load_str(&text).unwrap_err()), ["too-many-nodes"]);
}

#[test]
fn thirty_files_that_each_include_the_next_twice_get_one_message() {
    let file = |level: usize| {
        let next = subtree(&format!("{}.bt.json", level + 1));
        let root = if level < 30 {
            json!({ "type": "Sequence", "children": [next, next] })
        } else {
            json!({ "type": "Succeed" })
        };
        (format!("{level}.bt.json"), json!({ "root": root }))
    };
    let folder = folder_of((0..=30).map(file));
    let problems = library().load_file(folder.path().join("0.bt.json")).unwrap_err();
    assert_eq!(codes(&problems), ["too-many-nodes"]);
    assert!(problems.to_string().lines().count() < 20, "{problems}");
}

#[test]
fn nodes_that_each_name_the_next_twice_get_one_message() {
    let large = json!({ "a": "a".repeat(10_000) });
    for (levels, data, code) in [(30, json!({}), "too-many-nodes"), (14, large, "file-too-large")] {
        let ids: Vec<_> = (0..=levels).map(|level| level.to_string()).collect();
        let twice: Vec<_> = ids.iter().map(|id| [id.as_str(); 2]).collect();
        let node = |level: usize| {
            let children = twice.get(level + 1).map_or(&[][..], |ids| ids);
            (&*ids[level], "Sequence", data.clone(), children)
        };
        let file = editor_file(&(0..=levels).map(node).collect::<Vec<_>>());
        assert_eq!(codes(&problems_of(&mut library(), file)), [code]);
    }
}

#[test]
fn a_subtree_s_path_cannot_leave_the_folder() {
    let outside = json!({ "name": "outside", "root": { "type": "Succeed" } });
    let folder = folder_of([("secret.bt.json", &outside), ("trees/keep", &outside)]);
    let trees = folder.path().join("trees");
    let refusal = |id: &str| {
        codes(&problems_of(library().set_folder(&trees), json!({ "root": subtree(id) })))
    };
    let absolute = folder.path().join("secret.bt.json");
    for id in
        ["../secret.bt.json", r"..\secret", "a/../../secret.bt.json", absolute.to_str().unwrap()]
    {
        assert_eq!(refusal(id), ["path-leaves-folder"], "{id}");
    }
    // Creating a symbolic link needs a privilege on Windows, and does nothing under Wine.
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, trees.join("link.bt.json")).unwrap();
        std::os::unix::fs::symlink(folder.path(), trees.join("up")).unwrap();
        for id in ["link.bt.json", "link", "up/secret.bt.json"] {
            assert_eq!(refusal(id), ["path-leaves-folder"], "{id}");
        }
        assert_eq!(refusal("outside"), ["unknown-tree"]);
    }
}
