use crate::node;

#[test]
fn the_page_passes_its_tests_in_browsers() {
    let examples = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let files = node::browser_tests().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let tests = files.filter(|file| file.to_string_lossy().ends_with(".test.js"));
    let outpost = examples.join("outpost").with_extension(std::env::consts::EXE_EXTENSION);
    node::run(tests, "BT_OUTPOST", &outpost);
}
