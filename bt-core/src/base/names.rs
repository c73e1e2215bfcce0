//! Loose matching of names, and "did you mean" suggestions.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Returns `name` in Unicode NFC, the form in which variable names are compared.
pub fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}

/// Returns `name` in lowercase, without whitespace, `_` and `-`. Names that fold to the same string
/// match.
///
/// # Examples
/// ```
/// assert_eq!(bt_core::names::fold("Max_Attempts"), "maxattempts");
/// ```
pub fn fold(name: &str) -> String {
    let is_separator = |c: &char| c.is_whitespace() || matches!(c, '_' | '-');
    normalize(name).chars().filter(|c| !is_separator(c)).flat_map(char::to_lowercase).collect()
}

/// Returns the value of the candidate that matches `name`.
///
/// An exact match wins. Otherwise names are compared after [`fold`], and an ambiguous match returns
/// `None`.
///
/// # Examples
/// ```
/// let fields = [("maxAttempts", 0), ("sameTick", 1)];
/// assert_eq!(bt_core::names::find("same tick", fields), Some(1));
/// ```
pub fn find<'a, T: PartialEq>(
    name: &str,
    candidates: impl IntoIterator<Item = (&'a str, T), IntoIter: Clone>,
) -> Option<T> {
    let candidates = candidates.into_iter();
    if let Some((_, exact)) = candidates.clone().find(|(candidate, _)| *candidate == name) {
        return Some(exact);
    }
    let folded = fold(name);
    let mut alike = candidates.filter(|(candidate, _)| fold(candidate) == folded);
    let (_, first) = alike.next()?;
    alike.all(|(_, other)| other == first).then_some(first)
}

/// Returns the candidate that `name` is most likely a misspelling of, or `None` if none is close.
///
/// # Examples
/// ```
/// assert_eq!(bt_core::names::nearest("Sequnce", ["Selector", "Sequence"]), Some("Sequence"));
/// ```
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody types a name this long.
    const MAX_LENGTH: usize = 200;
    if name.len() > MAX_LENGTH {
        return None;
    }
    let folded = fold(name);
    let length = folded.chars().count();
    let distance_to = |candidate: &str| {
        let candidate = fold(candidate);
        let distance = strsim::osa_distance(&folded, &candidate);
        let shorter = length.min(candidate.chars().count());
        let overlaps = shorter >= 4 && (candidate.contains(&folded) || folded.contains(&candidate));
        ((distance <= (length / 3).max(1) && distance < length) || overlaps).then_some(distance)
    };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= MAX_LENGTH)
        .filter_map(|candidate| Some((distance_to(candidate)?, candidate)))
        .min()
        .map(|(_, candidate)| candidate)
}

/// Returns a candidate that differs from `name` by a single typo. `hp1` is not a typo for `hp2`.
pub(crate) fn nearest_slip<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    slip_among(name, candidates, 4)
}

/// Like [`nearest_typo`], but also for shorter names, such as `hpp` for `hp`. Use it when `name` is
/// already suspect.
pub(crate) fn nearest_short_slip<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    slip_among(name, candidates, 3)
}

fn slip_among<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    least_length: usize,
) -> Option<&'a str> {
    let letters = |name: &str| fold(name).replace(|c: char| c.is_ascii_digit(), "");
    let folded = fold(name);
    let is_slip = |candidate: &&str| {
        let other = fold(candidate);
        let is_long_enough = folded.chars().count().max(other.chars().count()) >= least_length;
        other == folded
            || (is_long_enough
                && strsim::osa_distance(&folded, &other) == 1
                && letters(name) != letters(candidate))
    };
    let is_comparable =
        |candidate: &&str| name.len() <= 200 && candidate.len().abs_diff(name.len()) <= 4;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name)
        .filter(is_comparable)
        .find(is_slip)
}

/// Returns a help line for an unknown name: "did you mean" if a candidate is close, or else a list
/// of the candidates if there are at most 12.
pub fn suggest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Option<String> {
    const MAX_LISTED: usize = 12;
    let candidates = candidates.into_iter();
    if let Some(near) = nearest(name, candidates.clone()) {
        return Some(format!("did you mean {}?", quote(near)));
    }
    let listed: Vec<_> = candidates.take(MAX_LISTED + 1).map(quote).collect();
    (1..=MAX_LISTED).contains(&listed.len()).then(|| format!("choose from {}", listed.join(", ")))
}

/// Formats a user's text for a message: in backticks, on one line, and truncated to 80 characters.
pub fn quote(text: &str) -> String {
    format!("`{}`", printable(text, 80))
}

/// Returns `text` truncated to `width` characters, with control characters escaped so that it is
/// safe to print.
pub fn printable(text: &str, width: usize) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == width {
            shown.push('…');
            break;
        }
        let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders_text {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_spelling_matches_only_where_one_can_be_meant() {
        let names = [("maxAttempts", 0), ("ab", 1), ("aB", 2)];
        assert_eq!(find(" max_attempts", names), Some(0));
        assert_eq!(find("aB", names), Some(2));
        assert_eq!(find("AB", names), None);
    }

    #[test]
    fn only_close_names_are_suggested() {
        assert_eq!(nearest("Sequnce", ["Selector", "Sequence"]), Some("Sequence"));
        assert_eq!(nearest("x", ["y", "Sequence"]), None);
    }

    #[test]
    fn quoted_text_carries_no_escape_codes() {
        assert_eq!(quote("a\u{1b}[2J\nb"), "`a\\u{1b}[2J\\nb`");
    }
}
