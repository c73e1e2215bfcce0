//! Runs browser tests with Node.js. The tests of `bt-bevy` and `bt-cli` include this file too.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn browser_tests() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../bt-editor/browser-tests")
}

/// Runs these files with `variable` set to `program`, or says why they are skipped.
pub fn run(files: impl IntoIterator<Item = PathBuf>, variable: &str, program: &Path) {
    let runs = |program: &str| Command::new(program).arg("--version").output().is_ok();
    let has_browser = std::env::var_os("CHROMIUM").is_some()
        || ["chromium", "chromium-browser", "google-chrome"].into_iter().any(runs);
    let needs = [
        (has_browser, "Chromium is not on the PATH, and CHROMIUM is not set"),
        (runs("node"), "Node.js is not installed"),
        (
            browser_tests().join("../node_modules").exists(),
            "`npm --prefix bt-editor ci` has not been run",
        ),
        (program.exists(), "the examples are not built"),
    ];
    if let Some((_, lack)) = needs.iter().find(|(is_met, _)| !is_met) {
        assert!(std::env::var_os("BT_NEEDS_BROWSER").is_none(), "{lack}");
        // Unlike `eprintln!`, this shows for a test that passes.
        _ = writeln!(std::io::stderr(), "SKIPPED the editor's browser tests: {lack}");
        return;
    }
    let mut node = Command::new("node");
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]);
    let output = node.args(files).env(variable, program).output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}
