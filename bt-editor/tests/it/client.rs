//! An editor on a folder of its own, and requests to it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use bt_core::Library;
use bt_editor::Editor;
use serde_json::{Value, json};

pub struct Client {
    pub editor: Editor,
    /// Holds the editor's folder, so that there is room beside that.
    pub scratch: tempfile::TempDir,
}

impl Client {
    pub fn new(files: &[(&str, &str)]) -> Client {
        Client::with(&bt_nodes::library(), files)
    }

    pub fn with(library: &Library, files: &[(&str, &str)]) -> Client {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("trees");
        std::fs::create_dir(&folder).unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), text).unwrap();
        }
        Client { editor: Editor::start(folder, library).unwrap(), scratch }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("trees").join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The host with its port, and the token.
    pub fn address(&self) -> (&str, &str) {
        self.editor
            .url()
            .trim_start_matches("http://")
            .trim_end_matches('/')
            .split_once('/')
            .unwrap()
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address().0).unwrap()
    }

    /// Returns the status and the body. `head` has the request line and headers.
    pub fn send(&self, head: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (self.connect(), Vec::new());
        // A server that refuses early may close before it has read all.
        _ = stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{body}").as_bytes());
        _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8(reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn try_call(&self, name: &str, request: Value) -> Result<Value, (u16, String)> {
        let ((host, token), body) = (self.address(), request.to_string());
        let head = format!(
            "POST /{token}/api/{name} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}",
            body.len()
        );
        match self.send(&head, &body) {
            (200, answer) => Ok(serde_json::from_str(&answer).unwrap()),
            refusal => Err(refusal),
        }
    }

    pub fn call(&self, name: &str, request: Value) -> Value {
        self.try_call(name, request).unwrap()
    }

    pub fn version(&self, path: &str) -> Value {
        self.call("open", json!({ "path": path }))["file"]["version"].clone()
    }

    /// Saves over the version that is on disk.
    pub fn save(&self, path: &str, text: &str) -> Value {
        self.call("save", json!({ "path": path, "text": text, "base": self.version(path) }))
    }

    /// Changes a tree that is plain JSON, and saves it.
    pub fn edit(&self, path: &str, change: impl FnOnce(&mut Value)) -> Value {
        let mut tree = serde_json::from_str(&self.read(path)).unwrap();
        change(&mut tree);
        self.save(path, &tree.to_string())
    }
}

/// A request about an unsaved `a.bt.json`, with more members from `rest`.
pub fn about(tree: Value, mut rest: Value) -> Value {
    rest["draft"] = json!({ "path": "a.bt.json", "text": tree.to_string() });
    rest
}
