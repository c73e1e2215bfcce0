//! Finds and replaces the variables' names in an expression's text.

use super::lex::{Token, tokens};

const KEYWORDS: &[&str] = &["and", "or", "not", "true", "false", "null"];

/// Renames the variables in an expression, and returns the new text.
///
/// Calls `visit` with each variable's name. It returns the new name, or `None` to keep the old one.
/// This also works on an expression that has errors.
///
/// # Examples
///
/// ```
/// let renamed = bt_core::rename_in_expression("min(hp, max.hp)", |name| {
///     (name == "hp").then(|| "hit points".into())
/// });
/// assert_eq!(renamed, "min(var('hit points'), max.hp)");
/// ```
pub fn rename_in_expression(text: &str, mut visit: impl FnMut(&str) -> Option<String>) -> String {
    let tokens: Vec<_> = tokens(text).flatten().collect();
    let (mut renamed, mut copied) = (String::new(), 0);
    for (at, (token, spot)) in tokens.iter().enumerate() {
        let is = |offset: isize, wanted: Token| {
            let neighbour = at.checked_add_signed(offset).and_then(|at| tokens.get(at));
            neighbour.is_some_and(|(token, _)| *token == wanted)
        };
        let new = match token {
            Token::Literal(value) if is(-2, Token::Word("var")) && is(-1, Token::Symbol("(")) => {
                value.as_str().and_then(&mut visit).map(|name| quote(&name))
            }
            Token::Word(word)
                if is_name(word) && !is(-1, Token::Symbol(".")) && !is(1, Token::Symbol("(")) =>
            {
                visit(word)
                    .map(|new| if is_name(&new) { new } else { format!("var({})", quote(&new)) })
            }
            _ => None,
        };
        if let Some(new) = new {
            renamed.extend([&text[copied..spot.start], &new]);
            copied = spot.end;
        }
    }
    renamed + &text[copied..]
}

fn is_name(text: &str) -> bool {
    matches!(tokens(text).next(), Some(Ok((Token::Word(word), _))) if word == text)
        && !KEYWORDS.contains(&text)
}

fn quote(name: &str) -> String {
    format!("'{}'", name.replace('\\', "\\\\").replace('\'', "\\'"))
}

#[cfg(test)]
mod tests {
    fn renamed(text: &str, from: &str, to: &str) -> String {
        super::rename_in_expression(text, |name| (name == from).then(|| to.into()))
    }

    #[test]
    fn members_functions_text_and_longer_names_are_not_the_variable() {
        let text = "min(min, a.min) + minimum + len('min') + var( \"min\")";
        let expected = "min(low, a.min) + minimum + len('min') + var( 'low')";
        assert_eq!(renamed(text, "min", "low"), expected);
    }

    #[test]
    fn errors_are_passed_over() {
        assert_eq!(renamed("1e3 + e3 + 'open e3", "e3", "é"), "1e3 + é + 'open e3");
        assert_eq!(renamed(r"a = 5a § 'x\q a' + a", "a", "b"), r"b = 5a § 'x\q a' + b");
    }

    #[test]
    fn a_name_that_is_no_word_goes_through_var() {
        assert_eq!(renamed("hp.x > 1", "hp", "it's low"), r"var('it\'s low').x > 1");
        assert_eq!(renamed("hp", "hp", "not"), "var('not')");
        assert_eq!(renamed(r"var('it\'s\n')", "it's\n", "hp"), "var('hp')");
    }
}
