//! Files of the esengine and behavior3 editors, run as they are and once converted.

use std::sync::Arc;

use bt_core::Limits;
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::prelude::*;

use super::Target;
use crate::exercise::{self, accepted, library, ticks};
use crate::{mutate, seeds};

pub const TARGET: Target = Target {
    seeds,
    mutate: mutate::json,
    run: |input| exercise::source(input).is_some_and(|source| tree_file(&source)),
};

fn seeds() -> Vec<Vec<u8>> {
    let scenarios = ["esengine-differences", "esengine-recorded"].map(seeds::scenarios).concat();
    let fixtures =
        [".btree", ".btree.json", ".b3"].map(|ending| seeds::files("tests/fixtures", ending));
    let trees = scenarios.iter().map(|scenario| seeds::bytes(&scenario["tree"]));
    trees.chain(fixtures.concat()).chain(seeds::files("fuzz/seeds", ".b3")).collect()
}

/// Returns whether the file's selected tree loaded.
pub fn tree_file(source: &Arc<Source>) -> bool {
    let (file, mut library) = (TreeFile::read(source, &Limits::default()), library());
    exercise::show(&file.left_out);
    let converted = accepted(file.to_native(file.selected, &library));
    let Some(tree) = accepted(library.load(file.clone())) else { return false };

    let mut other = file;
    other.documents = other.documents.into_iter().map(exercise::patched).collect();
    let other = library.load(other).unwrap_or_else(|_| tree.clone());
    exercise::agent(&mut Agent::new(&tree), &other);

    if let Some((native, report)) = converted {
        exercise::show(&report);
        let text = format!("{:#}", native.to_json());
        let read = TreeFile::read(&Source::new("converted", &text), &Limits::default());
        let written = read.documents.first().map(filled_parts);
        assert_eq!(written, Some(filled_parts(&native)), "{}", read.diagnostics);
        let native = exercise::library().load(read);
        let native = native.unwrap_or_else(|problems| panic!("{problems}\n{text}"));
        assert_eq!(ticks(&mut Agent::new(&native), 6), ticks(&mut Agent::new(&tree), 6), "{text}");
    }
    true
}

/// A blank `id`, `name` or `description` is read as none.
fn filled_parts(document: &Document) -> serde_json::Value {
    fn drop_blanks(json: &mut serde_json::Value) {
        let Some(members) = json.as_object_mut() else { return };
        members.retain(|_, value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        members.get_mut("root").into_iter().for_each(drop_blanks);
        let children = members.get_mut("children").and_then(|children| children.as_array_mut());
        children.into_iter().flatten().for_each(drop_blanks);
    }
    let mut json = document.to_json().to_serde();
    drop_blanks(&mut json);
    json
}
