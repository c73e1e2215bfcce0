//! File names and saves work alike on every system.

use serde_json::{Value, json};

use crate::client::Client;

const TREE: &str = r#"{ "root": { "type": "Idle" } }"#;

fn create(client: &Client, path: &str) -> Result<Value, (u16, String)> {
    client.try_call("save", json!({ "path": path, "text": TREE }))
}

fn rename(client: &Client, from: &str, to: &str) -> Result<Value, (u16, String)> {
    let request = json!({ "path": from, "subject": { "file": {} }, "to": to, "agreed": [] });
    client.try_call("rename", request)
}

fn listed(client: &Client) -> Value {
    let trees = client.call("trees", json!({}));
    trees["trees"].as_array().unwrap().iter().map(|tree| tree["path"].clone()).collect()
}

#[test]
fn a_new_name_that_windows_cannot_hold_is_rejected_with_the_cause() {
    let client = Client::new(&[("ai/a.bt.json", TREE), ("b.bt.json", TREE)]);
    for (name, cause) in [
        ("con.bt.json", "reserves `con`"),
        ("Aux/a.bt.json", "reserves `Aux`"),
        ("COM1.bt.json", "reserves `COM1`"),
        ("why?.bt.json", "does not allow `?`"),
        ("etc./a.bt.json", "end in a dot"),
        ("ai/A.bt.json", "`a.bt.json` exists"),
        ("AI/c.bt.json", "`ai` exists"),
    ] {
        for result in [create(&client, name), rename(&client, "b.bt.json", name)] {
            let (_, message) = result.unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
    for name in ["combat.bt.json", "console/é 1.bt.json"] {
        assert_eq!(create(&client, name).unwrap()["file"]["path"], name);
    }
    assert_eq!(
        listed(&client),
        json!(["ai/a.bt.json", "b.bt.json", "combat.bt.json", "console/é 1.bt.json"])
    );
}

/// Windows cannot have such a file.
#[cfg(unix)]
#[test]
fn a_file_that_has_such_a_name_already_can_be_saved() {
    let client = Client::new(&[("aux.bt.json", TREE)]);
    client.save("aux.bt.json", "{}");
    assert_eq!(client.read("aux.bt.json"), "{}");
}

/// `tests/windows` skips this, because Wine 8 reports success for such a rename and ignores it.
#[test]
fn a_rename_can_change_only_the_letter_case() {
    let client = Client::new(&[("ai/a.bt.json", TREE)]);
    rename(&client, "ai/a.bt.json", "ai/A.bt.json").unwrap();
    assert_eq!(listed(&client), json!(["ai/A.bt.json"]));
}

#[test]
fn a_save_replaces_a_file_that_is_open_for_a_moment() {
    let client = Client::new(&[("a.bt.json", TREE)]);
    let reader = std::fs::File::open(client.path("a.bt.json")).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            drop(reader);
        });
        client.save("a.bt.json", "{}");
    });
    assert_eq!(client.read("a.bt.json"), "{}");
    assert_eq!(client.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_read_only_file_is_not_saved_over() {
    let client = Client::new(&[("a.bt.json", TREE)]);
    let mut permissions = client.path("a.bt.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(client.path("a.bt.json"), permissions).unwrap();
    let request = json!({ "path": "a.bt.json", "text": "{}", "base": client.version("a.bt.json") });
    assert!(client.try_call("save", request).unwrap_err().1.contains("read-only"));
    assert_eq!(client.read("a.bt.json"), TREE);
}

/// `tests/windows` skips this, because Wine 8 cannot canonicalize a path this long.
#[test]
fn a_file_is_saved_and_checked_past_the_260_characters_of_a_windows_path() {
    let (client, path) = (Client::new(&[]), vec!["d".repeat(60); 5].join("/") + "/a.bt.json");
    create(&client, &path).unwrap();
    client.save(&path, "{}");
    let draft = json!({ "draft": { "path": path, "text": TREE.replace("Idle", "Idel") } });
    assert_eq!(client.call("check", draft)["problems"][0]["node"], 0);
    assert_eq!((listed(&client), client.read(&path)), (json!([path]), "{}".into()));
}
