#[path = "../../../bt-editor/tests/it/node.rs"]
mod node;

#[test]
fn the_editors_page_shows_what_the_command_prints() {
    let tests = [node::browser_tests().join("others/command.js")];
    node::run(tests, "BT", env!("CARGO_BIN_EXE_bt").as_ref());
}
