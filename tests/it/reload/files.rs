//! A library that reads its files again.

use std::path::PathBuf;

use bt_core::Reload;
use bt_core::prelude::*;
use bt_nodes::mock::Call;
use serde_json::{Value as Json, json};

use super::{calls, document, file, library, load, started, tick};

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(format!("{name}.bt.json"))
    }

    pub fn write(&self, name: &str, root: Json) -> PathBuf {
        std::fs::write(self.path(name), document(root).to_string()).unwrap();
        self.path(name)
    }
}

pub fn fixed(name: &str) -> Json {
    json!({ "type": "SubTree", "config": { "treeAssetId": name } })
}

fn bound(name: &str) -> Json {
    json!({ "type": "SubTree", "config": { "treeAssetId": name }, "bindings": { "treeAssetId": "pick" } })
}

fn applied(reload: &Reload, agent: &mut Agent) -> String {
    reload.apply(agent, &mut ());
    tick(agent)
}

#[test]
fn a_changed_subtree_reaches_every_tree_that_includes_it_and_no_other() {
    let (folder, mut library) = (Folder::new(), library());
    folder.write("leaf", json!(["Parallel", "A", ["Sequence", "B"]]));
    folder.write("middle", fixed("leaf"));
    let roots = [fixed("leaf"), fixed("middle"), bound("leaf"), bound("middle"), json!("D")];
    let mut agents: Vec<_> = (0..)
        .zip(roots)
        .map(|(index, root)| {
            started(&library.load_file(folder.write(&format!("top{index}"), root)).unwrap())
        })
        .collect();
    assert!(library.reload().is_empty());

    folder.write("leaf", json!(["Parallel", "A", ["Sequence", "C"]]));
    let (reload, mut other) = (library.reload(), agents.pop().unwrap());
    for agent in &mut agents {
        assert_eq!(applied(&reload, agent), "B:halt A:tick C:start", "{}", agent.tree().name());
    }
    assert!(reload.newer(other.tree()).is_none());
    assert_eq!(applied(&reload, &mut other), "D:tick");
    assert!(library.tree(agents[0].tree().name()).unwrap().is_same(agents[0].tree()));
    assert!(library.reload().is_empty());
}

#[test]
fn a_subtree_that_is_added_again_reaches_trees_without_a_file_or_a_name() {
    let mut library = library();
    library.add("leaf", file(&document(json!("A"))));
    let roots =
        [json!(["Sequence", fixed("leaf")]), json!(["Selector", fixed("leaf")]), bound("leaf")];
    let mut agents = roots.map(|root| started(&load(&mut library, root)));
    library.add("leaf", file(&document(json!("B"))));
    let reload = library.reload();
    for (agent, root) in agents.iter_mut().zip(["Sequence", "Selector", "SubTree"]) {
        assert_eq!(applied(&reload, agent), "A:halt B:start");
        assert_eq!(agent.tree().root().unwrap().meta().name, root);
    }
}

#[test]
fn a_broken_file_is_reported_and_the_old_tree_runs_until_it_is_mended() {
    for broken in [r#"{ "root": { "ty"#, "", r#"{ "root": { "type": "Nonsense" } }"#] {
        for top in [fixed("leaf"), bound("leaf")] {
            let (folder, mut library) = (Folder::new(), library());
            folder.write("leaf", json!("A"));
            let mut agent = started(&library.load_file(folder.write("top", top)).unwrap());

            std::fs::write(folder.path("leaf"), broken).unwrap();
            let reload = library.reload();
            assert!(reload.problems().has_errors(), "{broken}");
            assert!(reload.problems().to_string().contains("leaf.bt.json"));
            assert_eq!(applied(&reload, &mut agent), "A:tick");
            assert_eq!(tick(&mut Agent::new(agent.tree())), "A:start");

            folder.write("leaf", json!("B"));
            assert_eq!(applied(&library.reload(), &mut agent), "A:halt B:start");
        }
    }
}

#[test]
fn a_picked_tree_that_is_replaced_by_a_broken_one_runs_on() {
    let mut library = library();
    library.add("leaf", file(&document(json!("A")))).add("other", file(&document(json!("C"))));
    let mut agent =
        started(&load(&mut library, json!(["Parallel", bound("leaf"), bound("other")])));
    library
        .add("leaf", file(&document(json!("Nonsense"))))
        .add("other", file(&document(json!("D"))));
    assert_eq!(applied(&library.reload(), &mut agent), "C:halt A:tick D:start");
}

#[test]
fn a_file_that_is_gone_is_reported_and_its_tree_runs_on() {
    let (folder, mut library) = (Folder::new(), library());
    let mut agent = started(&library.load_file(folder.write("top", json!("A"))).unwrap());
    std::fs::remove_file(folder.path("top")).unwrap();
    let reload = library.reload();
    assert_eq!(reload.problems().iter().next().unwrap().code(), "unreadable-file");
    assert_eq!(applied(&reload, &mut agent), "A:tick");
    folder.write("top", json!("B"));
    assert_eq!(applied(&library.reload(), &mut agent), "A:halt B:start");
}

#[test]
fn an_agent_that_missed_a_reload_catches_up_in_the_next() {
    let (folder, mut library) = (Folder::new(), library());
    let mut agent = started(&library.load_file(folder.write("top", json!("A"))).unwrap());
    folder.write("top", json!("B"));
    _ = library.reload();
    folder.write("top", json!("C"));
    assert_eq!(applied(&library.reload(), &mut agent), "A:halt C:start");
}

#[test]
fn the_loads_of_one_file_share_its_new_tree() {
    let (folder, mut library) = (Folder::new(), library());
    let path = folder.write("top", json!("A"));
    let mut agents = [(); 2].map(|()| started(&library.load_file(&path).unwrap()));
    folder.write("top", json!("B"));
    let reload = library.reload();
    assert_eq!(agents.each_mut().map(|agent| applied(&reload, agent)), ["A:halt B:start"; 2]);
    assert!(agents[0].tree().is_same(agents[1].tree()));
}

#[test]
fn a_bound_subtree_can_pick_a_file_that_is_new() {
    let (folder, mut library) = (Folder::new(), library());
    let tree = library.load_file(folder.write("top", bound("later"))).unwrap();
    folder.write("later", json!("A"));
    _ = library.reload();
    assert_eq!(tick(&mut Agent::new(&tree)), "A:start");
}

#[test]
fn a_picked_tree_keeps_its_limits_when_another_file_changes() {
    let mut library = library();
    library
        .add("once", file(&document(json!(["RunLimit", "Yes"]))))
        .add("other", file(&document(json!("A"))));
    let mut agent = started(&load(&mut library, bound("once")));
    library.add("other", file(&document(json!("B"))));
    assert_eq!(applied(&library.reload(), &mut agent), "");
    assert_eq!(calls(&mut agent), "");
}

#[test]
fn a_manager_wakes_the_agents_of_a_changed_tree_and_lets_the_others_sleep() {
    let wait = |seconds| json!({ "type": "Wait", "config": { "duration": seconds } });
    let mut library = library();
    let [old, new, other] =
        [100, 2, 50].map(|seconds| load(&mut library, json!(["Sequence", wait(seconds), "A"])));
    let mut manager = Manager::new();
    let [changed, untouched] = [&old, &other].map(|tree| manager.add(Agent::new(tree)));
    (0..3).for_each(|_| manager.tick(1.0, &mut ()));

    let changes = manager.reload(&Reload::swap(&old, &new), &mut ());
    assert_eq!(changes.iter().map(|(id, _)| *id).collect::<Vec<_>>(), [changed]);
    assert!(manager.get(untouched).unwrap().is_asleep());
    manager.tick(1.0, &mut ());
    _ = manager.reload(&Reload::swap(&new, &load(&mut library, json!("B"))), &mut ());
    let calls: Vec<_> = manager.drain::<Call>().map(|(id, call)| (id, call.to_string())).collect();
    assert_eq!(calls, [(changed, "A:start".into()), (changed, "A:halt".into())]);
}
