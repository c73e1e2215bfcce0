//! Finds variables' names inside text: in expressions, and in a Log's message.

use unicode_ident::{is_xid_continue, is_xid_start};

/// Receives a variable's name, and may return another for it.
pub(super) type Visit<'v> = &'v mut dyn FnMut(&str) -> Option<String>;

const KEYWORDS: &[&str] = &["and", "or", "not", "true", "false", "null"];

/// It only tells names from the rest, so that it also works on an expression that has errors.
pub(super) fn in_expression(mut rest: &str, visit: Visit) -> String {
    let mut out = String::new();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => string_length(rest, first),
            _ if is_xid_continue(first) => rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        let before = out.trim_end();
        let is_argument_of_var =
            || before.strip_suffix('(').is_some_and(|call| call.trim_end().ends_with("var"));
        let renamed = if matches!(first, '\'' | '"') && is_argument_of_var() {
            visit(&unquote(token)).map(|name| quote(&name))
        } else if is_name(token) && !before.ends_with('.') && !rest.trim_start().starts_with('(') {
            visit(token)
                .map(|name| if is_name(&name) { name } else { format!("var({})", quote(&name)) })
        } else {
            None
        };
        out.push_str(renamed.as_deref().unwrap_or(token));
    }
    out
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| is_xid_start(c) || c == '_')
        && text.chars().all(is_xid_continue)
        && !KEYWORDS.contains(&text)
}

fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let closes = |c| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    text[1..].find(closes).map_or(text.len(), |at| at + 2)
}

fn unquote(token: &str) -> String {
    let inside = token[1..].strip_suffix(&token[..1]).unwrap_or(&token[1..]);
    inside.split("\\\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join("\\")
}

fn quote(name: &str) -> String {
    format!("'{}'", name.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// Each `{name}`.
pub(super) fn in_template(text: &str, visit: Visit) -> String {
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

    fn renamed(find: fn(&str, Visit) -> String, text: &str, from: &str, to: &str) -> String {
        find(text, &mut |name| (name == from).then(|| to.into()))
    }

    #[test]
    fn members_functions_text_and_longer_names_are_not_the_variable() {
        let text = "min(min, a.min) + minimum + len('min') + var( \"min\")";
        let expected = "min(low, a.min) + minimum + len('min') + var( 'low')";
        assert_eq!(renamed(in_expression, text, "min", "low"), expected);
        assert_eq!(renamed(in_expression, "1e3 + e3 + 'open", "e3", "é"), "1e3 + é + 'open");
    }

    #[test]
    fn a_name_that_is_no_word_goes_through_var() {
        assert_eq!(renamed(in_expression, "hp.x > 1", "hp", "it's low"), r"var('it\'s low').x > 1");
        assert_eq!(renamed(in_expression, "hp", "hp", "not"), "var('not')");
        assert_eq!(renamed(in_expression, r"var('it\'s')", "it's", "hp"), "var('hp')");
    }

    #[test]
    fn a_message_renames_only_what_is_in_braces() {
        assert_eq!(
            renamed(in_template, "hp {hp} {{hp}} {hp", "hp", "life"),
            "hp {life} {{life}} {hp"
        );
    }
}
