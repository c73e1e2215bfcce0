//! Finds variables' names in a Log's message.

/// Receives a variable's name, and may return another for it.
pub(super) type Visit<'v> = &'v mut dyn FnMut(&str) -> Option<String>;

/// Visits each `{name}` in a message, and returns the message with the new names.
pub fn in_template(text: &str, visit: Visit) -> String {
    let mut pieces = text.split('{');
    let mut out = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let renamed = piece
            .split_once('}')
            .and_then(|(name, rest)| Some(format!("{}}}{rest}", visit(name)?)));
        out.extend(["{", renamed.as_deref().unwrap_or(piece)]);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_renames_only_what_is_in_braces() {
        assert_eq!(
            in_template("hp {hp} {{hp}} {hp", &mut |name| (name == "hp").then(|| "life".into())),
            "hp {life} {{life}} {hp"
        );
    }
}
