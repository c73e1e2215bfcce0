use std::io::Write;
use std::path::Path;
use std::process::Command;

#[test]
fn the_page_passes_its_tests_in_browsers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let examples = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let runs = |program: &str| Command::new(program).arg("--version").output().is_ok();
    let has_browser = std::env::var_os("CHROMIUM").is_some()
        || ["chromium", "chromium-browser", "google-chrome"].into_iter().any(runs);
    let needs = [
        (has_browser, "Chromium is not on the PATH, and CHROMIUM is not set"),
        (runs("node"), "Node.js is not installed"),
        (folder.join("node_modules").exists(), "`npm --prefix bt-editor ci` has not been run"),
        (
            examples.join("outpost").with_extension(std::env::consts::EXE_EXTENSION).exists(),
            "the examples are not built",
        ),
    ];
    if let Some((_, lack)) = needs.iter().find(|(is_met, _)| !is_met) {
        assert!(std::env::var_os("BT_NEEDS_BROWSER").is_none(), "{lack}");
        // Unlike `eprintln!`, this shows for a test that passes.
        return writeln!(std::io::stderr(), "SKIPPED the editor's browser tests: {lack}").unwrap();
    }
    let mut node = Command::new("node");
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]);
    let files = folder.join("browser-tests").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let output = node
        .args(files.filter(|file| file.to_string_lossy().ends_with(".test.js")))
        .env("BT_EXAMPLES", examples)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}
