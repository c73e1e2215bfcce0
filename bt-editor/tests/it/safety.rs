use serde_json::json;

use crate::client::Client;

const TREE: &str = r#"{ "root": { "type": "Idle" } }"#;

#[test]
fn the_address_is_on_loopback_with_a_fresh_token_of_128_bits() {
    let (first, second) = (Client::new(&[]), Client::new(&[]));
    let (host, token) = first.address();
    assert!(host.starts_with("127.0.0.1:"));
    assert!(token.len() == 32 && token.bytes().all(|byte| byte.is_ascii_hexdigit()));
    assert_ne!(token, second.address().1);
}

#[test]
fn a_request_needs_the_token_its_own_host_and_its_own_origin() {
    let client = Client::new(&[]);
    let (host, token) = client.address();
    let port = host.rsplit(':').next().unwrap();
    let cases = [
        (format!("/{token}/"), format!("Host: {host}"), 200),
        (
            format!("/{token}/main.js"),
            format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}"),
            200,
        ),
        (format!("/{token}"), format!("Host: {host}"), 307),
        ("/".into(), format!("Host: {host}"), 403),
        ("/run".into(), format!("Host: {host}"), 403),
        ("/main.js".into(), format!("Host: {host}"), 403),
        (format!("/{}/", &token[1..]), format!("Host: {host}"), 403),
        (format!("/{token}/"), format!("Host: game.example:{port}"), 403),
        (format!("/{token}/"), "Accept: */*".into(), 403),
        (format!("/{token}/"), format!("Host: {host}\r\nOrigin: http://game.example"), 403),
        (format!("/{token}/"), format!("Host: {host}\r\nOrigin: null"), 403),
        (format!("/{token}/../Cargo.toml"), format!("Host: {host}"), 404),
        (format!("/{token}/types.d.ts"), format!("Host: {host}"), 404),
        (format!("/{token}/ui/dom.js"), format!("Host: {host}"), 200),
        (format!("/{token}/api/trees"), format!("Host: {host}"), 405),
    ];
    for (path, headers, status) in cases {
        assert_eq!(
            client.send(&format!("GET {path} HTTP/1.1\r\n{headers}"), "").0,
            status,
            "{path} {headers}"
        );
    }
}

#[test]
fn requests_that_are_too_large_or_malformed_are_refused_and_the_server_goes_on() {
    let client = Client::new(&[]);
    let (host, token) = client.address();
    let post = |headers: &str, body: &str| {
        client
            .send(&format!("POST /{token}/api/save HTTP/1.1\r\nHost: {host}\r\n{headers}"), body)
            .0
    };
    assert_eq!(post("Content-Length: 99999999999", ""), 413);
    let size = (32 << 20) + 1;
    assert_eq!(
        post("Transfer-Encoding: chunked", &format!("{size:x}\r\n{}", " ".repeat(size))),
        413
    );
    assert_eq!(post(&format!("Cookie: {}", "x".repeat(200_000)), ""), 431);
    let deep = format!(
        r#"{{"path":"a.bt.json","text":"{}{}"}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for body in ["", "{", r#"{"path":1}"#, r#"{"path":"a.bt.json","text":"3"}"#, &deep] {
        assert_eq!(post(&format!("Content-Length: {}", body.len()), body), 400);
    }
    assert_eq!(client.call("trees", json!({}))["trees"], json!([]));
}

fn assert_untouchable(client: &Client, path: &str) {
    assert!(client.try_call("open", json!({ "path": path })).is_err(), "{path} was opened");
    let saved = client.try_call("save", json!({ "path": path, "text": TREE }));
    assert_eq!(saved.map_err(|(status, _)| status), Err(403), "{path}");
    assert!(client.try_call("delete", json!({ "path": path })).is_err(), "{path} was deleted");
    let moved = client.try_call(
        "rename",
        json!({ "path": path, "subject": { "file": {} }, "to": "moved.bt.json", "agreed": [] }),
    );
    assert!(moved.is_err(), "{path} was moved");
}

#[test]
fn only_tree_files_inside_the_folder_are_touched() {
    let client = Client::new(&[
        ("notes.txt", TREE),
        ("package.json", r#"{ "name": "game" }"#),
        ("plain.json", TREE),
    ]);
    let outside = client.scratch.path().join("outside.bt.json");
    std::fs::write(&outside, TREE).unwrap();
    let paths = [
        "../outside.bt.json",
        "a/../../new.bt.json",
        outside.to_str().unwrap(),
        "..\\new.bt.json",
        ".git/new.bt.json",
    ];
    for path in paths.into_iter().chain([
        "notes.txt",
        "package.json",
        "new.json",
        "new.rs",
        "",
        "a\0.bt.json",
    ]) {
        assert_untouchable(&client, path);
    }
    let trees = client.call("trees", json!({}))["trees"].clone();
    assert_eq!((trees.as_array().unwrap().len(), &trees[0]["path"]), (1, &json!("plain.json")));
    assert_eq!(client.scratch.path().read_dir().unwrap().count(), 2);
}

/// Creating a symbolic link needs a privilege on Windows, and does nothing under Wine.
#[cfg(unix)]
#[test]
fn a_link_is_followed_only_to_a_tree_inside_the_folder() {
    let client = Client::new(&[("real.bt.json", TREE), ("notes.txt", TREE)]);
    std::fs::write(client.scratch.path().join("outside.bt.json"), TREE).unwrap();
    let links = [
        ("out.bt.json", "../outside.bt.json"),
        ("dangling.bt.json", "../new.bt.json"),
        ("notes.bt.json", "notes.txt"),
        ("up", ".."),
        ("alias.bt.json", "real.bt.json"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, client.path(link)).unwrap();
    }
    for path in [
        "out.bt.json",
        "dangling.bt.json",
        "notes.bt.json",
        "up/outside.bt.json",
        "up/new/new.bt.json",
    ] {
        assert_untouchable(&client, path);
    }
    assert_eq!(client.call("trees", json!({}))["trees"].as_array().unwrap().len(), 2);

    client.save("alias.bt.json", &TREE.replace("Idle", "Fail"));
    assert_eq!(client.read("real.bt.json"), TREE.replace("Idle", "Fail"));
    assert!(client.path("alias.bt.json").is_symlink());
}

#[test]
fn dropping_the_editor_frees_its_port_even_while_a_page_is_connected() {
    let client = Client::new(&[]);
    let (host, _idle) = (client.address().0.to_string(), client.connect());
    drop(client);
    std::net::TcpListener::bind(host).unwrap();
}
