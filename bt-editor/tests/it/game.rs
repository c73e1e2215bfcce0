use std::io::Write;
use std::time::Duration;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::prelude::*;
use bt_core::trace::{Entry, Recorder, Trace, TraceEvent};
use serde_json::{Value, json};

use crate::client::Client;

const OUTER: &str = r#"{ "blackboard": { "go": false, "sum": 0 }, "root": { "type": "Selector", "children": [
    { "type": "Conditional", "abortType": "both", "config": { "blackboardKey": "go", "expectedValue": true },
      "children": [{ "type": "SubTree", "config": { "treeAssetId": "inner" } }] },
    { "type": "Idle" }
] } }"#;
const INNER: &str =
    r#"{ "root": { "type": "ModifyBlackboardValue", "config": { "key": "sum", "value": 1 } } }"#;
const MODIFY: usize = 3;

/// One plain agent and a manager of two, with a page that follows them.
struct Game {
    client: Client,
    tree: Tree,
    lone: Agent,
    crowd: Manager,
    news: Value,
    breakpoints: Vec<Value>,
}

impl Game {
    fn new() -> Game {
        let client = Client::new(&[("outer.bt.json", OUTER), ("inner.bt.json", INNER)]);
        let tree = bt_nodes::library().load_file(client.path("outer.bt.json")).unwrap();
        let mut crowd = Manager::new();
        (0..2).for_each(|_| _ = crowd.add(Agent::new(&tree)));
        let news = json!({ "watch": 0, "next": 0 });
        let mut game =
            Game { lone: Agent::new(&tree), client, tree, crowd, news, breakpoints: Vec::new() };
        game.frames(1);
        game
    }

    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.lone.tick(0.1, &mut ());
            self.crowd.tick(0.1, &mut ());
            self.sync();
        }
    }

    fn sync(&mut self) {
        self.client.editor.sync(|agents| {
            agents.offer("Lone", &mut self.lone, &mut ());
            agents.offer_manager(&mut self.crowd, &mut ());
        });
    }

    /// How many agents run the file as it is on disk, how many do not, and why.
    fn usage(&mut self, path: &str) -> Value {
        self.client.call("game/usage", json!({ "path": path }));
        self.sync();
        let usage = self.client.call("game/usage", json!({ "path": path }));
        json!([usage["current"], usage["outdated"], usage["errors"].as_array().unwrap().len()])
    }

    fn poll(&mut self) -> &Value {
        let known = &self.news;
        let request = json!({ "watch": known["watch"], "next": known["next"], "nodes": 0, "filter": "", "breakpoints": self.breakpoints });
        self.news = self.client.call("game/poll", request);
        &self.news
    }

    /// Returns the file that a page which has just come would save.
    fn trace(&self) -> Trace {
        let news = self.client.call("game/poll", json!({}));
        let (head, frames) =
            (news["traceHead"].as_array().unwrap(), news["frames"].as_array().unwrap());
        let ticks = frames.iter().map(|frame| &frame["lines"][1]);
        let lines = head.iter().chain([&frames[0]["lines"][0]]).chain(ticks);
        let file: String = lines.filter_map(Value::as_str).collect();
        Trace::read("live", file.as_bytes()).unwrap()
    }

    fn order(&mut self, order: Value) {
        self.client.call("game/order", order);
        self.frames(1);
    }

    fn watch(&mut self, listed: usize) -> &Value {
        self.poll();
        self.frames(1);
        let id = self.poll()["agents"][listed]["id"].clone();
        self.order(json!({ "watch": id }));
        self.poll()
    }

    fn sums(&self) -> Vec<i32> {
        let crowd = self.crowd.iter().map(|agent| agent.get("sum"));
        [self.lone.get("sum")].into_iter().chain(crowd).flatten().collect()
    }

    fn go(&mut self) {
        self.lone.set("go", true).unwrap();
        for id in self.crowd.iter().map(|agent| agent.id()).collect::<Vec<_>>() {
            self.crowd.get_mut(id).unwrap().set("go", true).unwrap();
        }
    }
}

#[test]
fn without_a_page_the_game_is_not_asked_for_its_agents() {
    Client::new(&[]).editor.sync(|_| panic!("there is nothing to do"));

    let mut game = Game::new();
    game.watch(0);
    game.order(json!({ "force": { "nodes": [4], "succeeds": false } }));
    game.frames(1);
    assert_eq!(game.lone.status(), Some(Status::Failure));
    game.client.call("game/leave", json!({}));
    game.frames(2);
    assert_eq!(game.lone.status(), Some(Status::Running), "nothing stays forced");
    game.client.editor.sync(|_| panic!("the page has gone"));
}

#[test]
fn a_breakpoint_pauses_the_watched_agent_alone_until_the_page_leaves() {
    for listed in [0, 2] {
        let mut game = Game::new();
        game.watch(listed);
        game.breakpoints = vec![json!({ "on": { "start": MODIFY } })];
        game.poll();
        game.go();
        game.frames(5);
        let sums = |own, others| {
            (0..3).map(|agent| if agent == listed { own } else { others }).collect::<Vec<_>>()
        };
        assert_eq!(
            (game.poll()["stoppedAt"].clone(), game.sums()),
            (json!({ "start": MODIFY }), sums(1, 5))
        );
        assert!(game.client.editor.is_at_breakpoint());

        game.breakpoints.clear();
        game.poll();
        game.order(json!({ "step": {} }));
        game.frames(3);
        assert_eq!(game.sums(), sums(2, 9));
        assert!(game.client.editor.is_at_breakpoint());

        game.client.call("game/poll", json!({ "page": "second" }));
        game.client.call("game/leave", json!({ "page": "second" }));
        game.sync();
        assert!(game.client.editor.is_at_breakpoint(), "another page's leaving frees nothing");

        game.client.call("game/leave", json!({}));
        game.frames(2);
        assert_eq!(game.sums(), sums(3, 11));
        assert!(!game.client.editor.is_at_breakpoint());
        assert!(!game.lone.has_tracer() && game.crowd.iter().all(|agent| !agent.has_tracer()));
    }
}

#[test]
fn the_page_sets_variables_and_hears_why_one_is_refused() {
    let mut game = Game::new();
    game.watch(1);
    game.order(json!({ "pause": {} }));
    game.order(json!({ "set": { "name": "sum", "value": 7 } }));
    game.order(json!({ "set": { "name": "sum", "value": "many" } }));
    assert_eq!(game.poll()["present"]["variables"]["sum"], 7);
    assert!(game.news["notices"][0].as_str().unwrap().contains("`sum`"), "{}", game.news);
}

#[test]
fn a_saved_subtree_reaches_every_agent_and_a_broken_one_reaches_none() {
    let mut game = Game::new();
    game.go();
    for (value, sum) in [(json!(10), 10), (json!(100), 110), (json!("much"), 210)] {
        game.client.edit("inner.bt.json", |tree| tree["root"]["config"]["value"] = value.clone());
        assert_eq!(
            game.usage("inner.bt.json"),
            if value.is_string() { json!([0, 3, 1]) } else { json!([3, 0, 0]) }
        );
        game.frames(1);
        assert_eq!(game.sums(), [sum; 3]);
    }

    game.lone = Agent::new(&game.tree);
    std::thread::sleep(Duration::from_millis(300));
    game.frames(1);
    game.go();
    game.frames(1);
    assert_eq!(game.sums()[0], 100, "an agent made from the game's old tree catches up");
}

#[test]
fn a_tree_from_an_engines_asset_path_is_known_as_its_file() {
    let mut game = Game::new();
    let file = TreeFile::read(&Source::new("ai/inner.bt.json", INNER), &Default::default());
    game.lone = Agent::new(&bt_nodes::library().load(file).unwrap());
    assert_eq!(game.watch(0)["program"]["documents"][0]["path"], "inner.bt.json");
    game.client.edit("inner.bt.json", |tree| tree["root"]["config"]["value"] = json!(100));
    game.frames(2);
    assert_eq!(game.sums()[0], 103);
}

#[test]
fn a_subtree_whose_parent_has_an_error_is_not_said_to_have_reached_the_game() {
    let mut game = Game::new();
    std::fs::write(game.client.path("outer.bt.json"), OUTER.replace("Idle", "Nonsense")).unwrap();
    game.client.save("inner.bt.json", &INNER.replace('1', "2"));
    assert_eq!(game.usage("inner.bt.json"), json!([0, 3, 1]));
    game.client.save("outer.bt.json", OUTER);
    assert_eq!(game.usage("inner.bt.json"), json!([3, 0, 0]));

    std::fs::write(game.client.path("inner.bt.json"), INNER).unwrap();
    assert_eq!(game.usage("inner.bt.json"), json!([0, 3, 0]));
    game.client.call("game/send", json!({ "path": "inner.bt.json" }));
    assert_eq!(game.usage("inner.bt.json"), json!([3, 0, 0]));
}

#[test]
fn a_saved_subtree_reaches_an_engine_that_had_loaded_it_before_the_editor_started() {
    let mut game = Game::new();
    let mut library = bt_nodes::library();
    for (name, text) in [("inner", INNER), ("outer", OUTER)] {
        let source = Source::new(format!("ai/{name}.bt.json"), text);
        let mut file = TreeFile::read(&source, &Default::default());
        file.documents[0].aliases.push(name.into());
        library.add(&format!("/{}", source.name()), file);
    }
    game.lone = Agent::new(&library.load_added("/ai/outer.bt.json", None).unwrap());
    game.client.editor = bt_editor::Editor::start(game.client.path(""), &library).unwrap();
    game.frames(1);
    game.client.save("inner.bt.json", &INNER.replace('1', "50"));
    assert_eq!(game.usage("inner.bt.json"), json!([3, 0, 0]));
    game.go();
    game.frames(1);
    assert_eq!(game.sums(), [50; 3]);
}

#[test]
fn a_breakpoint_for_any_agent_turns_to_the_one_that_meets_its_condition() {
    let mut game = Game::new();
    game.watch(0);
    game.breakpoints = vec![
        json!({ "on": { "success": MODIFY }, "condition": "sum > 102", "isForAnyAgent": true }),
    ];
    game.poll();
    game.frames(1);
    let last = game.crowd.iter().last().unwrap().id();
    game.crowd.get_mut(last).unwrap().set("sum", 100).unwrap();
    game.go();
    game.frames(6);
    assert_eq!(game.poll()["stoppedAt"], json!({ "success": MODIFY }));
    assert_eq!(
        (game.news["label"].clone(), game.sums()),
        (json!(format!("Agent {last}")), vec![6, 6, 103])
    );
    let trace = game.trace();
    let ticks = game.crowd.iter().last().unwrap().snapshot().ticks();
    let sums = [0, 1].map(|ticks| trace.moment_after(ticks).variables["sum"].clone());
    assert_eq!(
        (trace.ticks.len(), trace.ticks[0].tick, sums),
        (1, ticks, [json!(102), json!(103)])
    );

    game.client.call("game/leave", json!({}));
    game.frames(2);
    assert!(
        !game.lone.has_tracer()
            && game.crowd.iter().all(|agent| !agent.has_tracer() && !agent.is_paused())
    );
}

#[test]
fn the_agents_in_each_node_are_counted_and_listed() {
    const IDLE: usize = 4;
    let mut game = Game::new();
    game.watch(0);
    game.lone.set("go", true).unwrap();
    let ask = json!({ "watch": game.news["watch"], "wantsCounts": true, "inNode": IDLE });
    game.client.call("game/poll", ask.clone());
    game.frames(1);
    game.usage("outer.bt.json");
    let news = game.client.call("game/poll", ask);
    assert_eq!((&news["counts"], &news["total"]), (&json!([2, 0, 0, 0, 2]), &json!(2)));
}

#[test]
fn the_globals_of_the_agents_squad_are_shown_and_set() {
    let mut game = Game::new();
    let mut library = bt_nodes::library();
    let alarm =
        bt_core::document::Declaration::new("alarm", bt_core::ValueType::Number).with_default(1);
    library.set_globals(Globals::new([alarm]).unwrap());
    let squad = library.globals().fresh();
    game.lone = Agent::new(&library.load_file(game.client.path("outer.bt.json")).unwrap());
    game.lone.set_globals(&squad).unwrap();
    game.watch(0);
    game.frames(1);
    squad.set("alarm", 2).unwrap();
    game.frames(1);
    let frames = game.poll()["frames"].as_array().unwrap().iter();
    assert_eq!(frames.map(|frame| &frame["variables"]["alarm"]).collect::<Vec<_>>(), [1, 2]);
    game.order(json!({ "set": { "name": "alarm", "value": 3 } }));
    assert_eq!((squad.get("alarm"), library.globals().get("alarm")), (Some(3), Some(1)));
}

#[test]
fn a_live_run_is_saved_as_a_trace() {
    let mut game = Game::new();
    game.watch(0);
    game.go();
    game.frames(6);
    let trace = game.trace();
    assert_eq!((trace.ticks.len(), &trace.moment_after(4).variables["sum"]), (7, &json!(3)));
    assert_eq!(trace.ticks.iter().map(|tick| tick.tick).collect::<Vec<_>>(), [3, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn a_trace_after_a_reload_names_no_node_of_the_old_tree() {
    let mut game = Game::new();
    game.watch(0);
    game.client
        .edit("outer.bt.json", |tree| tree["root"]["children"][1]["type"] = json!("Succeed"));
    game.frames(3);
    let trace = game.trace();
    let entries: Vec<_> = trace.ticks.iter().flat_map(|tick| &tick.entries).collect();
    assert!(entries.iter().any(|entry| matches!(entry, Entry::Reset { .. })));
    for entry in entries {
        if let Entry::Halt { node, .. } = entry {
            assert!(trace.node(*node).is_some(), "{entry:?}");
        }
    }
}

#[test]
fn a_game_that_reloads_by_itself_keeps_its_trees() {
    let mut game = Game::new();
    let builder = bt_editor::Editor::builder(game.client.path("")).hot_reload(false);
    game.client.editor = builder.start(&bt_nodes::library()).unwrap();
    game.frames(1);
    game.client.edit("inner.bt.json", |tree| tree["root"]["config"]["value"] = json!(2));
    game.frames(1);
    assert!(game.lone.tree().is_same(&game.tree));
    assert_eq!(game.usage("inner.bt.json"), json!([0, 3, 0]));
    let reloaded = bt_nodes::library().load_file(game.client.path("outer.bt.json")).unwrap();
    game.lone.reload(&reloaded, &mut ());
    assert_eq!(game.usage("inner.bt.json"), json!([1, 2, 0]));
}

#[test]
fn a_page_that_reads_nothing_stalls_nothing_and_then_gets_the_last_ticks() {
    let mut game = Game::new();
    game.watch(0);
    let (host, token) = game.client.address();
    let mut stuck = game.client.connect();
    write!(
        stuck,
        "POST /{token}/api/game/poll HTTP/1.1\r\nHost: {host}\r\nContent-Length: 9\r\n\r\n{{"
    )
    .unwrap();
    game.go();
    game.frames(1000);
    let frames = game.poll()["frames"].as_array().unwrap();
    assert_eq!((frames.len(), &frames[0]["variables"]["sum"]), (600, &json!(401)));
    assert_eq!(game.poll()["frames"], json!([]));
}

#[test]
fn the_games_own_tracer_is_left_in_place() {
    let mut game = Game::new();
    game.lone.set_tracer(Recorder::new(2));
    game.watch(0);
    game.frames(5);
    assert_eq!(game.poll()["frames"].as_array().unwrap().len(), 5);
    game.client.call("game/leave", json!({}));
    game.frames(1);
    assert!(game.lone.tracer::<Recorder>().is_some());

    let mut game = Game::new();
    game.lone.set_tracer(|_: &TraceEvent| {});
    assert!(game.watch(0)["notices"][0].as_str().unwrap().contains("the game's own tracer"));
}

#[test]
fn the_page_hears_that_its_agent_is_gone() {
    let mut game = Game::new();
    assert_eq!(game.watch(1)["label"], "Agent 0v0");
    game.crowd = Manager::new();
    game.frames(1);
    assert_eq!(game.poll()["notices"], json!(["That agent is gone."]));
}
