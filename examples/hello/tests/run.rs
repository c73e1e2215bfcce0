//! The example prints the expected line.

#[test]
fn it_greets_on_standard_error_and_succeeds() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_hello")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "info: Hello, world!\n");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "The tree ended in success.\n");
}
