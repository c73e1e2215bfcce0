//! A released item keeps working for good, so each change to the public API must be a visible choice.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use public_api::PublicItem;
use regex_lite::{Captures, Regex};

/// `bt-macros` is used through `bt-core`. Its attributes are pinned by its own tests.
const CRATES: [&str; 6] = ["bt-core", "bt-nodes", "bt-cli", "bt-editor", "bt-ai", "bt-bevy"];

/// Auto traits that users rely on. The others follow the compiler's version.
const AUTO_TRAITS: [&str; 2] = ["core::marker::Send for ", "core::marker::Sync for "];

/// The path of a type, after its keyword if it is defined here. Then its crate and name.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let keyword = r"(pub (?:struct|enum|trait|type|use) )?";
    Regex::new(&format!(r"{keyword}\b((bt_[a-z]+)(?:::[a-z_0-9]+)*(::[A-Z][a-z]\w*))")).unwrap()
});

fn write_rustdoc_json(crates: &[&str]) -> PathBuf {
    let status = Command::new(env!("CARGO"))
        .args(["doc", "--no-deps", "--lib", "--all-features"])
        .args(crates.iter().flat_map(|name| ["-p", name]))
        .env("RUSTDOC", env!("CARGO_BIN_EXE_rustdoc-json"))
        .status()
        .unwrap();
    assert!(status.success(), "cargo doc failed");
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("doc")
}

fn listing(json: &Path) -> String {
    let lines = |with_auto_traits: bool| {
        let api = public_api::Builder::from_rustdoc_json(json)
            .omit_blanket_impls(true)
            .omit_auto_trait_impls(!with_auto_traits)
            .build()
            .unwrap_or_else(|error| {
                panic!("{}: {error}; this test needs Rust 1.95", json.display())
            });
        // The line of a trait's impl stands for its methods.
        let is_trait_impl = |line: &str| line.starts_with("impl") && line.contains(" for ");
        let impls: BTreeSet<_> = api
            .items()
            .filter(|item| is_trait_impl(&item.to_string()))
            .map(|item| item.id())
            .collect();
        let is_implied = |item: &&PublicItem| {
            item.parent_id().is_some_and(|id| impls.contains(&id))
                && !item.to_string().starts_with("pub type")
        };
        api.items().filter(|item| !is_implied(item)).map(ToString::to_string).collect::<Vec<_>>()
    };
    let written: BTreeSet<_> = lines(false).into_iter().collect();
    let mut seen = BTreeSet::new();
    let mut listing = String::new();
    for line in lines(true) {
        let wanted = written.contains(&line) || AUTO_TRAITS.iter().any(|name| line.contains(name));
        if wanted && seen.insert(line.clone()) {
            writeln!(listing, "{line}").unwrap();
        }
    }
    listing
}

fn listing_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name).with_extension("txt")
}

/// The public paths that a listing defines.
fn public_paths(listing: &str) -> impl Iterator<Item = String> {
    let paths = listing
        .lines()
        .filter_map(|line| PATH.captures(line))
        .filter(|found| found.get(1).is_some());
    paths.map(|found| found[2].into())
}

/// rustdoc names a type by the private module that defines it, or by any one of its public paths.
/// This names each by its shortest public path, so that moving a private module changes nothing.
fn with_public_paths(listing: &str, public: &BTreeSet<String>) -> String {
    let replaced = PATH.replace_all(listing, |found: &Captures| {
        let (krate, name) = (&found[3], &found[4]);
        let same = public.iter().filter(|one| one.starts_with(krate) && one.ends_with(name));
        match (found.get(1), same.min_by_key(|one| one.len())) {
            (Some(_), _) => found[0].into(),
            (None, Some(shortest)) => shortest.clone(),
            (None, None) => format!("{krate}::_{name}"),
        }
    });
    let mut seen = BTreeSet::new();
    replaced.split_inclusive('\n').filter(|line| seen.insert(*line)).collect()
}

#[test]
fn a_private_module_is_no_part_of_a_listing() {
    let defined = "pub struct bt_core::Vec3\npub struct bt_core::prelude::Vec3\n";
    let listing = format!("{defined}pub fn f(bt_core::a::b::Vec3) -> impl bt_core::c::Sealed\n");
    assert_eq!(
        with_public_paths(&listing, &public_paths(defined).collect()),
        format!("{defined}pub fn f(bt_core::Vec3) -> impl bt_core::_::Sealed\n")
    );
}

#[test]
#[ignore = "reads rustdoc's JSON, which changes with the toolchain; .ci/run runs it"]
fn the_public_api_is_the_one_listed() {
    let only = std::env::var("BT_CRATES").unwrap_or_default();
    let crates: Vec<_> = if only.is_empty() { CRATES.into() } else { only.split(',').collect() };
    let docs = write_rustdoc_json(&crates);
    let stored = CRATES.map(|name| fs::read_to_string(listing_path(name)).unwrap()).concat();
    let mut public: BTreeSet<_> = public_paths(&stored).collect();
    let mut changes = String::new();
    for name in crates {
        let actual = listing(&docs.join(name.replace('-', "_")).with_extension("json"));
        public.extend(public_paths(&actual));
        let (actual, path) = (with_public_paths(&actual, &public), listing_path(name));
        if std::env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(&path, &actual).unwrap();
        }
        let listed = fs::read_to_string(&path).unwrap();
        let [listed, actual] = [&listed, &actual].map(|text| text.lines().collect::<BTreeSet<_>>());
        for (sign, lines) in [('-', listed.difference(&actual)), ('+', actual.difference(&listed))]
        {
            lines.for_each(|line| writeln!(changes, "{sign} {line}").unwrap());
        }
    }
    assert!(
        changes.is_empty(),
        "the public API changed:\n{changes}\nA line with `-` may break a released program. \
         If none does, run this test with UPDATE_GOLDEN=1."
    );
}
