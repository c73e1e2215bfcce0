//! What stands between the parts of a list or an object: a comma, space and comments.

use std::collections::HashMap;

pub(super) struct Gap<'t> {
    whole: &'t str,
    has_comma: bool,
    /// Comments on the line of the part before.
    tail: String,
    /// What leads up to the part after.
    lead: String,
}

/// Splits JSON text into comments, strings and single characters.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = if rest.starts_with("//") {
            rest.find(['\r', '\n'])
        } else if let Some(inside) = rest.strip_prefix("/*") {
            inside.find("*/").map(|at| at + 4)
        } else if let Some(inside) = rest.strip_prefix('"') {
            let mut is_escaped = false;
            let closes = |byte| {
                let closes = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                closes
            };
            inside.bytes().position(closes).map(|at| at + 2)
        } else {
            Some(rest.chars().next()?.len_utf8())
        };
        let piece;
        (piece, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(piece)
    })
}

/// The comments of `old` that `new` lacks.
pub(crate) fn lost_comments(old: &str, new: &str) -> Vec<String> {
    let comments =
        |text| pieces(text).filter(|piece| piece.starts_with("//") || piece.starts_with("/*"));
    let words = |comment: &str| comment.split_whitespace().collect::<String>();
    let mut kept = HashMap::<_, isize>::new();
    comments(new).for_each(|comment| *kept.entry(words(comment)).or_default() += 1);
    let is_lost = |comment: &&str| {
        let left = kept.entry(words(comment)).or_default();
        *left -= 1;
        *left < 0
    };
    comments(old).filter(is_lost).map(String::from).collect()
}

impl<'t> Gap<'t> {
    pub fn new(whole: &'t str) -> Gap<'t> {
        let trivia: Vec<_> = pieces(whole).filter(|piece| *piece != ",").collect();
        let line_end = trivia.iter().position(|piece| matches!(*piece, "\r" | "\n")).unwrap_or(0);
        Gap {
            whole,
            has_comma: pieces(whole).any(|piece| piece == ","),
            tail: trivia[..line_end].concat().trim_end().into(),
            lead: trivia[line_end..].concat(),
        }
    }

    /// The space of its lead, without comments or blank lines.
    fn spacing(&self, newline: &str) -> String {
        let (start, line) =
            self.lead.rsplit_once('\n').map_or(("", &*self.lead), |(_, line)| (newline, line));
        [start, super::indent_of(line)].concat()
    }
}

/// The gap to write before a part. `after` is the old gap that followed the part just written, and
/// `before` is the old gap that led to this one; a new part has none.
pub(super) fn between(
    gaps: &[Gap],
    after: Option<usize>,
    before: Option<usize>,
    is_first: bool,
    newline: &str,
) -> String {
    if let Some(at) = before.filter(|_| after == before) {
        return gaps[at].whole.into();
    }
    let usual = match gaps[if is_first { 0 } else { gaps.len() - 2 }].spacing(newline) {
        none if none.is_empty() && !is_first && gaps.len() == 2 => " ".into(),
        spacing => spacing,
    };
    let own = before
        .map(|at| &*gaps[at].lead)
        .filter(|lead| lead.contains('/') || (!is_first && lead.contains('\n')));
    join(!is_first, after.map(|at| &gaps[at]), own.unwrap_or(&usual), newline)
}

/// The gap to write before the closing bracket.
pub(super) fn closing(gaps: &[Gap], after: Option<usize>, newline: &str) -> String {
    let last = &gaps[gaps.len() - 1];
    if after == Some(gaps.len() - 1) {
        return last.whole.into();
    }
    join(last.has_comma, after.map(|at| &gaps[at]), &last.lead, newline)
}

fn join(has_comma: bool, after: Option<&Gap>, lead: &str, newline: &str) -> String {
    let tail = after.map_or("", |gap| &gap.tail);
    let would_swallow = tail.contains("//") && !lead.starts_with(['\r', '\n']);
    [if has_comma { "," } else { "" }, tail, if would_swallow { newline } else { "" }, lead]
        .concat()
}
