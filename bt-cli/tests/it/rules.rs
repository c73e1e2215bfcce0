//! The built-ins keep the rules, as the scenarios spell them out.

use std::path::Path;
use std::process::Command;

#[test]
fn every_scenario_of_the_rules_and_every_generated_one_passes() {
    for folder in ["rules", "generated"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scenarios").join(folder);
        let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let count = names.filter(|name| name.to_string_lossy().ends_with(".scenario.json")).count();
        let output =
            Command::new(env!("CARGO_BIN_EXE_bt")).arg("test").arg(&folder).output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(count > 0 && out.ends_with(&format!("{count} passed, 0 failed\n")), "{out}{err}");
    }
}
