use super::*;

#[test]
fn a_problem_is_shown_with_its_place_line_node_and_help() {
    let text = "{ \"root\": { \"type\": \"Sequence\", \"name\": \"巡逻\", \"children\": [\n  { \"name\": \"休息\", \"type\": \"Wiat\" }\n] } }";
    let expected = r#"error[unknown-node]: there is no node type `Wiat`
 --> tree:2:27
  |
2 |   { "name": "休息", "type": "Wiat" }
  |                             ^^^^^^
  |
  = note: in Sequence "巡逻" > Wiat "休息"
  = help: did you mean `Wait`?"#;
    assert_eq!(problems_of(&mut library(), text).to_string(), expected);
}

/// A node with one mistake, and the code, the spot and some of the words of its message.
fn mistakes() -> Vec<(Plain, &'static str, &'static str, &'static str)> {
    let idle = json!({ "type": "Idle" });
    let attack = |part: &str, fields: Plain| json!({ "type": "Attack", part: fields });
    vec![
        (json!({ "type": "Atack" }), "unknown-node", r#""Atack""#, "did you mean `Attack`?"),
        (json!({ "name": "x" }), "missing-field", r#"{"name":"x"}"#, "no `type`"),
        (
            json!({ "type": "Attack", "confg": {} }),
            "unknown-field",
            r#""confg""#,
            "did you mean `config`?",
        ),
        (json!({ "type": "Attack", "damage": 1 }), "unknown-field", r#""damage""#, "in `config`"),
        (
            attack("config", json!({ "damge": 1 })),
            "unknown-field",
            r#""damge""#,
            "did you mean `damage`?",
        ),
        (
            attack("config", json!({ "abortType": "self" })),
            "unknown-field",
            r#""abortType""#,
            "beside `type`",
        ),
        (
            attack("config", json!({ "style": "mele" })),
            "unknown-option",
            r#""mele""#,
            "did you mean `melee`?",
        ),
        (attack("config", json!({ "damage": 1000 })), "out-of-range", "1000", "from 0 to 999"),
        (attack("config", json!({ "damage": [1] })), "wrong-type", "[1]", "must be a number"),
        (attack("config", json!({ "damage": "hp" })), "wrong-type", r#""hp""#, "in `bindings`"),
        (json!({ "type": "Patrol" }), "missing-field", r#""Patrol""#, "`home`"),
        (
            attack("bindings", json!({ "hits": "hp" })),
            "not-bindable",
            r#""hits""#,
            "cannot be bound",
        ),
        (
            attack("bindings", json!({ "damage": "seen" })),
            "wrong-variable-type",
            r#""seen""#,
            "a boolean",
        ),
        (
            json!({ "type": "Inverter" }),
            "wrong-child-count",
            r#""Inverter""#,
            "takes one child, but has 0",
        ),
        (
            json!({ "type": "Attack", "children": [idle] }),
            "wrong-child-count",
            r#""Attack""#,
            "no children",
        ),
        (json!({ "type": "Attack", "id": "top" }), "duplicate-id", r#""top""#, "an earlier"),
        (subtree("mian"), "unknown-tree", r#""mian""#, "did you mean `main`?"),
        (subtree("main"), "subtree-cycle", r#""main""#, "`main` > `main`"),
    ]
}

fn slips() -> Vec<(Plain, &'static str, &'static str, &'static str)> {
    let (attack, idle) = (json!({ "type": "Attack" }), json!({ "type": "Idle" }));
    let parent =
        |type_name, children: [&Plain; 2]| json!({ "type": type_name, "children": children });
    let for_ever =
        json!({ "type": "Repeater", "config": { "repeatCount": -1 }, "children": [idle] });
    vec![
        (json!({ "type": "Root" }), "no-children", r#""Root""#, "no children"),
        (json!({ "type": "Selector" }), "no-children", r#""Selector""#, "no children"),
        (
            json!({ "type": "Attack", "bindings": { "damage": "hpp" } }),
            "unknown-variable",
            r#""hpp""#,
            "`hp`",
        ),
        (
            json!({ "type": "Attack", "abortType": "self" }),
            "abort-has-no-effect",
            r#""self""#,
            "no effect",
        ),
        (
            json!({ "type": "Attack", "config": { "loud": true } }),
            "deprecated",
            r#""loud""#,
            "Use a Log node.",
        ),
        (parent("Sequence", [&idle, &attack]), "unreachable", r#""Attack""#, "never succeeds"),
        (parent("Sequence", [&for_ever, &attack]), "unreachable", r#""Attack""#, "never succeeds"),
        (
            parent("Selector", [&json!({ "type": "Succeed" }), &attack]),
            "unreachable",
            r#""Attack""#,
            "never fails",
        ),
        (
            parent("ReactiveSequence", [&attack, &idle]),
            "action-restarts-siblings",
            r#""ReactiveSequence""#,
            "haltFirst",
        ),
    ]
}

fn tree_of(children: Vec<Plain>) -> Plain {
    let root = json!({ "type": "Parallel", "id": "top", "children": children });
    json!({ "name": "main", "blackboard": { "hp": 1, "seen": false }, "root": root })
}

#[test]
fn each_mistake_gets_one_message_at_its_spot() {
    let errors = mistakes().into_iter().map(|case| (case, true));
    for ((node, code, spot, words), is_error) in
        errors.chain(slips().into_iter().map(|case| (case, false)))
    {
        let problems = problems_of(&mut game_library(), tree_of(vec![node]));
        assert_eq!((codes(&problems), spots(&problems)), (vec![code], vec![spot]), "{problems}");
        let problem = problems.iter().next().unwrap();
        assert!(
            problem.help().is_some() && problem.node().unwrap().starts_with("Parallel"),
            "{problems}"
        );
        assert!(
            problem.is_error() == is_error && problem.to_string().contains(words),
            "{problems}"
        );
    }
}

#[test]
fn all_the_problems_of_a_file_come_in_one_pass() {
    let cases = [mistakes(), slips()].concat();
    let problems = problems_of(
        &mut game_library(),
        tree_of(cases.iter().map(|case| case.0.clone()).collect()),
    );
    assert_eq!(codes(&problems), cases.iter().map(|case| case.1).collect::<Vec<_>>());
}

#[test]
fn a_newer_version_is_the_only_message() {
    let file = json!({ "version": 2, "novelty": 1, "root": { "type": "Novel" } });
    assert_eq!(codes(&problems_of(&mut library(), file)), ["newer-version"]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (file, name) in [
        ("\n<root BTCPP_format=\"4\"/>".into(), "BehaviorTree.CPP XML"),
        (
            json!({ "root": { "type": "wait-action" }, "blackboard": { "variables": [] } })
                .to_string(),
            "nested",
        ),
        (json!({ "nodes": [{ "id": "a", "type": "selector" }] }).to_string(), "flat"),
        (
            json!({ "root": { "name": "Sequence", "children": [{ "args": {} }] } }).to_string(),
            "behavior3lua",
        ),
    ] {
        let problems = problems_of(&mut library(), file);
        assert_eq!(codes(&problems), ["unsupported-format"]);
        assert!(problems.iter().all(|problem| problem.message().contains(name)), "{problems}");
    }
}

#[test]
fn an_error_in_a_subtree_shows_the_files_that_led_there() {
    for (broken, code) in
        [(r#"{ "root": { "type": "Wiat" } }"#, "unknown-node"), (r#"{ "root": { "#, "syntax")]
    {
        let includes = |id| json!({ "root": subtree(id) }).to_string();
        let folder = folder_of([
            ("a.bt.json", includes("b.bt.json")),
            ("b.bt.json", includes("c.bt.json")),
            ("c.bt.json", broken.into()),
        ]);
        let problems = library().load_file(folder.path().join("a.bt.json")).unwrap_err();
        assert_eq!(codes(&problems), [code]);
        let problem = problems.iter().next().unwrap();
        let chain = problem.included_from().iter().map(|place| place.source().name());
        let files = problem
            .file()
            .into_iter()
            .chain(chain)
            .map(|file| Path::new(file).file_name().unwrap());
        assert_eq!(
            files.collect::<Vec<_>>(),
            ["c.bt.json", "b.bt.json", "a.bt.json"],
            "{problems}"
        );
    }
}

#[test]
fn a_failed_load_leaves_the_library_as_it_was() {
    let mut library = library();
    let good =
        library.load(read(json!({ "name": "part", "root": { "type": "Succeed" } }))).unwrap();
    library.load(read(json!({ "name": "part", "root": { "type": "Wiat" } }))).unwrap_err();
    assert!(library.tree("part").unwrap().is_same(&good));
    assert_eq!(
        run(&library.load(read(json!({ "root": subtree("part") }))).unwrap(), 1).statuses,
        "S"
    );
}

#[test]
fn a_flood_of_problems_on_one_line_gives_bounded_output() {
    let node = json!({ "type": "x".repeat(1000), "name": "\u{1b}[2J".repeat(200) });
    let file = json!({ "root": { "type": "Sequence", "children": vec![node; 1000] } }).to_string();
    let problems = problems_of(&mut library(), &file);
    let shown = problems.to_string();
    assert!(
        shown.ends_with("and 800 more problems")
            && shown.len() < 300_000
            && !shown.contains('\u{1b}')
    );
    let last = problems.iter().last().unwrap();
    assert!(
        last.to_string()
            .contains(&format!("tree:1:{}\n", last.place().unwrap().span().start() + 1))
    );
}

#[test]
fn every_code_is_in_the_manual() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = std::fs::read_to_string(workspace.join("docs/diagnostics.md")).unwrap();
    let mut to_visit: Vec<_> =
        ["bt-core", "bt-nodes", "bt-cli", "bt-ai", "bt-bevy", "bt-c", "bt-editor"]
            .map(|name| workspace.join(name).join("src"))
            .into();
    let (mut found, mut missing) = (0, std::collections::BTreeSet::new());
    while let Some(path) = to_visit.pop() {
        to_visit.extend(
            std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()),
        );
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let text: String =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let calls = ["Diagnostic::error(", "Diagnostic::warning("]
            .into_iter()
            .flat_map(|call| text.split(call).skip(1));
        for code in calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next())
        {
            found += 1;
            missing.extend((!manual.contains(&format!("| `{code}` |"))).then(|| code.to_string()));
        }
    }
    assert!(found > 40 && missing.is_empty(), "docs/diagnostics.md lacks {missing:?}");
}
