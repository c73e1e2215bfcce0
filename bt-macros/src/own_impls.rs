//! Finds the conversions that a program has written itself for an enum with data.
//!
//! In the first release `#[node_data]` wrote none for such an enum, so programs wrote their own, and a
//! second impl would stop them from compiling. No trait bound can ask whether an impl exists, so this reads
//! the enum's file.

use proc_macro2::Ident;

/// Returns whether the enum's file implements `Field`, `FromValue` or a conversion to `Value` for it.
pub fn exist(ident: &Ident) -> bool {
    let file = proc_macro::is_available().then(|| ident.span().unwrap().local_file()).flatten();
    let source = file.and_then(|file| std::fs::read_to_string(file).ok());
    source.is_some_and(|source| are_in(&source, &ident.to_string()))
}

/// It reads words, not tokens, since a doctest's file is not Rust.
fn are_in(source: &str, name: &str) -> bool {
    let code: Vec<_> = source.lines().filter_map(|line| line.split("//").next()).collect();
    code.join(" ").split(['{', '}', ';']).any(|header| {
        let words = header.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let words = words.filter(|word| !word.is_empty()).skip_while(|word| *word != "impl");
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
    use super::are_in;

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
            assert_eq!(are_in(source, "Order"), is_found, "{source}");
        }
    }
}
