//! Splits an expression's text into tokens.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::{Problem, Spot};
use crate::base::names::quote;
use crate::{Diagnostic, Value};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'t> {
    /// A number or a string.
    Literal(Value),
    /// A name or a keyword.
    Word(&'t str),
    Symbol(&'static str),
    End,
}

/// Each symbol comes before its own prefixes.
const SYMBOLS: &[&str] = &[
    "??", "||", "&&", "==", "!=", "<=", ">=", "<", ">", "?", ":", "+", "-", "*", "/", "%", "!",
    ".", ",", "(", ")", "[", "]",
];

/// Operators from other languages, and their equivalents. Checked before the symbols.
const TYPOS: &[(&str, &str)] =
    &[("===", "=="), ("!==", "!="), ("<>", "!="), ("=>", ">="), ("=<", "<=")];

/// Returns the tokens. The last is [`Token::End`].
pub(super) fn lex(text: &str) -> Result<Vec<(Token<'_>, Spot)>, Problem> {
    tokens(text).chain([Ok((Token::End, text.len()..text.len()))]).collect()
}

/// Returns each token or error, and continues after an error.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Result<(Token<'_>, Spot), Problem>> {
    let mut rest = text.trim_start();
    std::iter::from_fn(move || {
        let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
        let (length, token) = token(rest, first);
        rest = rest[length..].trim_start();
        Some(match token {
            Ok(token) => Ok((token, start..start + length)),
            Err((spot, error)) => Err((start + spot.start..start + spot.end, error)),
        })
    })
}

pub(super) fn syntax_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("expression-syntax", message)
}

/// Returns the length and the token at the start of `rest`.
fn token(rest: &str, first: char) -> (usize, Result<Token<'_>, Problem>) {
    if first == '\'' || first == '"' {
        return string(rest, first);
    }
    match unquoted(rest, first) {
        Ok((token, length)) => (length, Ok(token)),
        Err(problem) => (problem.0.end, Err(problem)),
    }
}

fn unquoted(rest: &str, first: char) -> Result<(Token<'_>, usize), Problem> {
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        return number(rest);
    }
    if is_xid_start(first) || first == '_' {
        let length = length_while(rest, is_xid_continue);
        return Ok((Token::Word(&rest[..length]), length));
    }
    if let Some((typo, meant)) = TYPOS.iter().find(|(typo, _)| rest.starts_with(typo)) {
        let error = syntax_error(format!("`{typo}` is not an operator"));
        return Err((0..typo.len(), error.with_help(format!("did you mean `{meant}`?"))));
    }
    let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
    symbol.map(|symbol| (Token::Symbol(symbol), symbol.len())).ok_or_else(|| stray(first))
}

fn stray(character: char) -> Problem {
    let help = match character {
        '=' => "did you mean `==`? An expression cannot assign to a variable",
        '&' => "did you mean `&&`?",
        '|' => "did you mean `||`?",
        '^' => "there is no power operator: multiply, or use `sqrt`",
        '‘' | '’' | '“' | '”' | '`' => "text goes in straight quotes, as in 'idle'",
        '{' | '}' => "write a variable's name without braces",
        _ => "for a variable with this in its name, write var('its name')",
    };
    let shown = quote(&character.to_string());
    let error = syntax_error(format!("{shown} has no meaning in an expression"));
    (0..character.len_utf8(), error.with_help(help))
}

fn length_while(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn number(rest: &str) -> Result<(Token<'_>, usize), Problem> {
    // Letters are included, so that `5m` is one invalid number and `1or x` is not read as `1 or x`.
    let run = |text| length_while(text, |c| c == '.' || is_xid_continue(c));
    let mut length = run(rest);
    if rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['+', '-']) {
        length += 1 + run(&rest[length + 1..]);
    }
    let (problem, help) = match rest[..length].parse::<f64>() {
        Ok(number) if number.is_finite() => return Ok((Token::Literal(number.into()), length)),
        Ok(_) => ("is too large", "numbers go up to about 1.8e308"),
        Err(_) => ("is not a number", "write a number as in 12, 0.5 or 1e3, without a unit"),
    };
    Err((0..length, syntax_error(format!("{} {problem}", quote(&rest[..length]))).with_help(help)))
}

fn string(rest: &str, closer: char) -> (usize, Result<Token<'_>, Problem>) {
    let mut problem = None;
    let (mut text, mut characters) = (String::new(), rest.char_indices().skip(1));
    while let Some((at, character)) = characters.next() {
        text.push(match character {
            _ if character == closer => {
                return (at + 1, problem.map_or(Ok(Token::Literal(text.into())), Err));
            }
            '\\' => match characters.next() {
                Some((_, 'n')) => '\n',
                Some((_, 't')) => '\t',
                Some((_, plain @ ('\\' | '\'' | '"'))) => plain,
                Some((next, other)) => {
                    let spot = at..next + other.len_utf8();
                    let shown = quote(&rest[spot.clone()]);
                    let error = syntax_error(format!("{shown} is not an escape sequence"));
                    problem.get_or_insert((
                        spot,
                        error.with_help(r#"the escapes are \\ \' \" \n and \t"#),
                    ));
                    other
                }
                None => break,
            },
            _ => character,
        });
    }
    let error = syntax_error("this text is never closed");
    let unclosed = (0..rest.len(), error.with_help(format!("end it with {closer}")));
    (rest.len(), Err(problem.unwrap_or(unclosed)))
}
