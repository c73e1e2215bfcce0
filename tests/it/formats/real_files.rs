//! Other people's files, which lie beside the project where they are to be had.

use super::*;

fn files_in(folder: &str) -> Vec<PathBuf> {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/designer-files").join(folder);
    let Ok(listing) = std::fs::read_dir(&folder) else {
        eprintln!("skipped: there is no {}", folder.display());
        return Vec::new();
    };
    listing.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn each_form_of_the_miner_gives_the_values_that_esengine_gave() {
    for path in files_in("esengine") {
        let Run { variables, log, .. } = run(&library().load_file(&path).unwrap(), 40);
        let found = json!([variables["体力"], variables["stored"], variables["hasOre"], log.len()]);
        assert_eq!(found, json!([10, 14, true, 3]), "{}", path.display());
    }
}

#[test]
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
fn each_other_format_gets_one_message() {
    for path in files_in("other") {
        assert_eq!(codes(&library().load_file(&path).unwrap_err()), ["unsupported-format"]);
    }
}
