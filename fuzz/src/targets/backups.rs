//! The editor's backups of unsaved edits. This makes the calls that a page makes to recover one.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use bt_core::Rng;
use bt_editor::Editor;
use serde_json::{Value as Json, json};

use super::Target;
use crate::mutate::{self, Parts};
use crate::seeds;

pub const TARGET: Target = Target { seeds, mutate, run };

struct Server {
    editor: Editor,
    client: ureq::Agent,
}

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    fs::create_dir_all("trees").unwrap();
    let editor = Editor::start("trees", &bt_nodes::library()).unwrap();
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    Server { editor, client: config.build().into() }
});

/// The folder of this server's backups. `fuzz/run` sets the variable.
static BACKUPS: LazyLock<PathBuf> = LazyLock::new(|| {
    let state = PathBuf::from(std::env::var_os("BT_EDITOR_STATE").unwrap());
    state.join(call("hello", json!({})).unwrap()["folder"].as_str().unwrap())
});

fn post(name: &str, body: &[u8]) -> Option<Json> {
    let mut reply =
        SERVER.client.post(format!("{}api/{name}", SERVER.editor.url())).send(body).unwrap();
    let text = reply.body_mut().with_config().read_to_string().unwrap();
    assert!(!reply.status().is_server_error(), "{name}: {text}");
    // The syntax of a deep tree is too deep for serde_json, and is not needed here.
    reply.status().is_success().then(|| serde_json::from_str(&text).unwrap_or_default())
}

fn call(name: &str, request: Json) -> Option<Json> {
    post(name, &seeds::bytes(&request))
}

fn seeds() -> Vec<Vec<u8>> {
    let golden = seeds::files("bt-editor/tests/golden/state", ".json").remove(0);
    let with_tree = |scenario: &Json| {
        let mut backup: Json = serde_json::from_slice(&golden).unwrap();
        backup["edits"]["text"] = json!(format!("// A note.\n{}", scenario["tree"]));
        seeds::bytes(&backup)
    };
    let mut all: Vec<_> = seeds::scenarios("rules").iter().map(with_tree).collect();
    all.push(golden);
    all
}

/// Half the changes are to the tree inside the backup.
fn mutate(bytes: &[u8], parts: &Parts, dice: &Rng) -> Option<Vec<u8>> {
    let in_tree = || {
        let mut backup: Json = serde_json::from_slice(bytes).ok()?;
        let text = backup.pointer_mut("/edits/text")?;
        let (note, tree) = text.as_str()?.split_once('\n')?;
        let tree = String::from_utf8(mutate::json(tree.as_bytes(), parts, dice)?).ok()?;
        *text = json!(format!("{note}\n{tree}"));
        Some(seeds::bytes(&backup))
    };
    (dice.index(2) == 0).then(in_tree).flatten().or_else(|| mutate::json(bytes, parts, dice))
}

fn listed() -> Vec<Json> {
    let listing = call("trees", json!({ "page": "the fuzzer's own page, which has no backups" }));
    let backups = listing.unwrap()["backups"].as_array().unwrap().clone();
    backups.into_iter().map(|mut backup| backup["owner"].take()).collect()
}

/// libFuzzer's timer signals the main thread, where it would interrupt a request.
fn run(input: &[u8]) -> bool {
    std::thread::scope(|scope| scope.spawn(|| store_and_recover(input)).join().unwrap())
}

fn store_and_recover(input: &[u8]) -> bool {
    _ = fs::remove_dir_all(&*BACKUPS);
    fs::create_dir_all(&*BACKUPS).unwrap();
    assert_eq!(listed(), [""; 0]);
    // The server picks the file's name. The other file is as a file manager would copy it.
    post("backup/put", input);
    let named = fs::read_dir(&*BACKUPS).unwrap().next().map(|file| file.unwrap().path());
    for path in named.iter().chain([&BACKUPS.join("unsaved-1-copy.json")]) {
        fs::write(path, input).unwrap();
    }
    let owners = listed();
    assert_eq!(owners.len(), usize::from(named.is_some()));
    owners.into_iter().any(recover)
}

fn recover(owner: Json) -> bool {
    let edits = call("backup/get", owner.clone()).unwrap();
    let drafts = ["base", "text"].map(|key| json!({ "path": owner["path"], "text": edits[key] }));
    let is_read = drafts.iter().all(|draft| call("parse", draft.clone()).is_some());
    let request = json!({ "draft": drafts[1], "seed": 0, "dt": 0.25 });
    call("check", request.clone());
    let has_run = is_read
        && call("simulation/start", request).is_some_and(|started| {
            call("simulation/step", json!({ "id": started["id"], "ticks": 3 })).is_some()
        });
    call("backup/put", json!({ "owner": owner, "edits": null })).unwrap();
    assert_eq!(listed(), [""; 0], "a discarded backup is offered again");
    has_run
}
