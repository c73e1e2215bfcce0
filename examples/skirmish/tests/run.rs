//! The game plays out the same way every time.

#[test]
fn the_fight_goes_as_recorded_and_without_a_fault() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_skirmish")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), include_str!("fight.txt"));
}
