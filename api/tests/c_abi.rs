//! The C header is what the source exports, and each change to the ABI is a visible choice.

use std::fs;
use std::path::{Path, PathBuf};

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn generated_header() -> String {
    let config = cbindgen::Config::from_file(in_workspace("bt-c/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut header = Vec::new();
    builder.with_src(in_workspace("bt-c/src/lib.rs")).generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

/// One line for each declaration. A member is listed with its position, which fixes the layout.
fn listing(header: &str) -> String {
    let lines = header.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let (mut listing, mut statement, mut members) = (String::new(), String::new(), None);
    for line in lines.filter(|line| !line.contains("extern \"C\"") && !line.is_empty()) {
        if line.starts_with("#define") {
            listing += &format!("{line}\n");
        } else if let Some(opening) = line.strip_suffix(" {") {
            members = Some((opening.trim_start_matches("typedef ").to_string(), 0));
        } else if line.starts_with('}') {
            members = None;
        } else if !line.starts_with('#') {
            statement += line;
            if !line.ends_with(';') {
                statement.push(' ');
                continue;
            }
            if let Some((owner, position)) = &mut members {
                listing += &format!("{owner} [{position}] ");
                *position += 1;
            }
            listing += &format!("{}\n", std::mem::take(&mut statement));
        }
    }
    listing
}

fn assert_stored(path: &str, actual: &str, advice: &str) {
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(in_workspace(path), actual).unwrap();
    }
    let stored = fs::read_to_string(in_workspace(path)).unwrap();
    let only_in = |text: &str, other: &str| -> Vec<String> {
        text.lines().filter(|line| other.lines().all(|own| own != *line)).map(Into::into).collect()
    };
    let (gone, new) = (only_in(&stored, actual), only_in(actual, &stored));
    assert!(stored == actual, "{path} is out of date.\nGone: {gone:#?}\nNew: {new:#?}\n{advice}");
}

#[test]
fn the_header_is_fresh() {
    assert_stored("bt-c/include/bt.h", &generated_header(), "Run this with UPDATE_GOLDEN=1.");
}

#[test]
fn the_abi_is_the_one_listed() {
    let advice = "A line that is gone breaks released programs. If none is, use UPDATE_GOLDEN=1.";
    assert_stored("api/bt-c.txt", &listing(&generated_header()), advice);
}

#[test]
fn every_function_states_its_ownership_and_its_threads() {
    let header = generated_header();
    let (_, functions) = header.split_once("extern \"C\" {").unwrap();
    let functions: Vec<_> = functions.split("\n\n").filter(|part| part.ends_with(");")).collect();
    assert!(functions.len() > 40);
    for function in functions {
        assert!(
            function.contains("// Ownership: ") && function.contains("// Threads: "),
            "{function}"
        );
    }
}
