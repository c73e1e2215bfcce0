//! Other people's files, which are not part of the project. To run these tests, set
//! `BT_DESIGNER_FILES` to a folder with `behavior3/`, `esengine/` and `other/`, and pass `--ignored`.

use super::*;

fn files_in(folder: &str) -> Vec<PathBuf> {
    let top = std::env::var_os("BT_DESIGNER_FILES").expect("BT_DESIGNER_FILES is not set");
    let listing = std::fs::read_dir(Path::new(&top).join(folder)).unwrap();
    let files: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}

#[test]
#[ignore = "needs BT_DESIGNER_FILES"]
fn each_form_of_the_miner_gives_the_values_that_esengine_gave() {
    for path in files_in("esengine") {
        let Run { variables, log, .. } = run(&library().load_file(&path).unwrap(), 40);
        let found = json!([variables["体力"], variables["stored"], variables["hasOre"], log.len()]);
        assert_eq!(found, json!([10, 14, true, 3]), "{}", path.display());
    }
}

#[test]
#[ignore = "needs BT_DESIGNER_FILES"]
fn every_tree_runs_with_stand_ins_and_alike_once_converted() {
    for path in [files_in("behavior3"), files_in("esengine")].concat() {
        let trees = lenient_library().load_all(&path).unwrap();
        let file = read(std::fs::read_to_string(&path).unwrap());
        assert_eq!(trees.len(), file.documents.len());
        for (index, tree) in trees.iter().enumerate() {
            let (native, _) = file.to_native(index, &library()).unwrap();
            let converted = lenient_library().load(read(native.to_json())).unwrap();
            assert_eq!(run(&converted, 40), run(tree, 40), "{}", path.display());
        }
    }
}

#[test]
#[ignore = "needs BT_DESIGNER_FILES"]
fn each_other_format_gets_one_message() {
    for path in files_in("other") {
        assert_eq!(codes(&library().load_file(&path).unwrap_err()), ["unsupported-format"]);
    }
}
