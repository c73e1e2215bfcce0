//! Finds the conversions that a program has written itself for an enum with data.
//!
//! In the first release `#[node_data]` wrote none for such an enum, so programs wrote their own, and a
//! second impl would stop them from compiling. No trait bound can ask whether an impl exists, so this reads
//! the crate's source.

use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::Ident;

/// Returns whether the program implements `Field`, `FromValue` or a conversion to `Value` for the enum.
pub fn exist(ident: &Ident) -> bool {
    let file = proc_macro::is_available().then(|| ident.span().unwrap().local_file()).flatten();
    let Some(file) = file else { return false };
    let name = &ident.to_string();
    let code = |file: &Path| {
        let source = fs::read_to_string(file).ok().filter(|source| source.contains(name));
        without_comments(&source.unwrap_or_default())
    };
    let others = top_folder(&file).into_iter().flat_map(rust_files).map(|other| code(&other));
    are_in(&code(&file), name)
        || others.filter(|code| !declares(code, name)).any(|code| are_in(&code, name))
}

/// Returns the package's folder that holds the file, such as `src`.
fn top_folder(file: &Path) -> Option<PathBuf> {
    let package = fs::canonicalize(env::var_os("CARGO_MANIFEST_DIR")?).ok()?;
    let file = fs::canonicalize(file).ok()?;
    file.ancestors().find(|folder| folder.parent() == Some(&package)).map(PathBuf::from)
}

fn rust_files(folder: PathBuf) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(rust_files(path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

fn without_comments(source: &str) -> String {
    Vec::from_iter(source.lines().filter_map(|line| line.split("//").next())).join(" ")
}

/// The search is by words, not tokens, since a doctest's file is not Rust.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let parts = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    parts.filter(|word| !word.is_empty())
}

/// A file that declares a type of the same name has impls for that type.
fn declares(code: &str, name: &str) -> bool {
    let mut pairs = words(code).zip(words(code).skip(1));
    pairs.any(|(keyword, word)| matches!(keyword, "enum" | "struct") && word == name)
}

fn are_in(code: &str, name: &str) -> bool {
    code.split(['{', '}', ';']).any(|header| {
        let words = words(header).skip_while(|word| *word != "impl");
        let words: Vec<_> = words.take_while(|word| *word != "where").collect();
        let Some(at) = words.iter().position(|word| *word == "for") else { return false };
        let (of_trait, of_type) = (&words[..at], &words[at + 1..]);
        match of_trait {
            [.., "Field" | "FromValue"] => of_type.last() == Some(&name),
            [.., last] if *last == name => of_trait.contains(&"From") && is_our_value(of_type),
            _ => {
                let argument = of_trait.split(|word| *word == "Into").nth(1);
                argument.is_some_and(is_our_value) && of_type.last() == Some(&name)
            }
        }
    })
}

/// Other crates, such as serde_json, have a `Value` too.
fn is_our_value(path: &[&str]) -> bool {
    match path {
        [.., module, "Value"] => {
            module.starts_with("bt") || ["prelude", "crate", "super", "self"].contains(module)
        }
        _ => path == ["Value"],
    }
}

#[cfg(test)]
mod tests {
    use super::{are_in, without_comments};

    #[test]
    fn only_a_conversion_of_that_enum_counts() {
        for (source, is_found) in [
            ("impl FromValue for Order {", true),
            ("}\r\n#[cfg(unix)]\r\nimpl bt_core::Field\r\n    for self::Order\r\n{", true),
            ("impl From<Order> for bt_core::Value {", true),
            ("impl Into<Value> for Order where Order: Sized {", true),
            ("impl FromValue for Orders {", false),
            ("impl From<Order> for String {", false),
            ("impl From<Order> for serde_json::Value {", false),
            ("impl Into<toml::Value> for Order {", false),
            ("impl From<Value> for Order {", false),
            ("impl Display for Order {", false),
            ("impl Order { fn all() { for Order", false),
            ("// impl FromValue for Order {", false),
        ] {
            assert_eq!(are_in(&without_comments(source), "Order"), is_found, "{source}");
        }
    }
}
