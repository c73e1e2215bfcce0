//! Writes a changed JSON value into the text that the old one came from. What did not change keeps
//! its spelling, layout and comments, so that a save makes a small diff.

mod gap;
mod pairing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

use bt_core::json::{Json, JsonKind};
use gap::Gap;
pub(crate) use gap::lost_comments;
pub(crate) use pairing::is_same;
use pairing::{Part, fingerprint, parts, wraps};

const LINE_WIDTH: usize = 100;

/// `old` has its spans in `text`.
pub(crate) fn rewrite(text: &str, old: &Json, new: &Json) -> String {
    let indents = text.lines().map(indent_of).filter(|indent| !indent.is_empty());
    let mut patcher = Patcher {
        text,
        out: text[..old.span.start()].into(),
        step: indents
            .filter(|indent| *indent != " ")
            .min_by_key(|indent| indent.len())
            .unwrap_or("  "),
        newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        nodes: HashMap::new(),
    };
    patcher.index(old);
    patcher.write(new, Some(old));
    patcher.out + &text[old.span.range().end..]
}

struct Patcher<'a> {
    text: &'a str,
    out: String,
    /// One level of the file's indentation.
    step: &'a str,
    newline: &'static str,
    /// The old nodes by content, so that one that moves takes its text along.
    nodes: HashMap<u64, &'a Json>,
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The last line of `text`, or as much of its start as says how it is indented.
fn last_line(text: &str) -> &str {
    // Bounded, so that a file on one line does not take quadratic time.
    let near = text.floor_char_boundary(text.len().saturating_sub(4096));
    text[near..].rfind('\n').map_or(text, |at| &text[near + at + 1..])
}

impl<'a> Patcher<'a> {
    fn index(&mut self, old: &'a Json) {
        if old.get("type").is_some() {
            self.nodes.entry(fingerprint(old)).or_insert(old);
        }
        parts(old).into_iter().for_each(|part| self.index(part.value));
    }

    fn write(&mut self, new: &Json, old: Option<&'a Json>) {
        let old = old.filter(|old| !wraps(new, old));
        let moved = || new.get("type").and_then(|_| self.nodes.get(&fingerprint(new)).copied());
        match old.or_else(moved) {
            Some(old) if is_same(old, new) => {
                let shift = self.shift_for(old);
                self.copy(&self.text[old.span.range()], &shift);
            }
            Some(old) if pairing::are_alike(old, new) => self.patch(new, old),
            _ => self.write_anew(new),
        }
    }

    /// The indentation that `old` had, and the one that it gets if it is written now.
    fn shift_for(&self, old: &Json) -> (&'a str, String) {
        (
            indent_of(last_line(&self.text[..old.span.start()])),
            indent_of(last_line(&self.out)).into(),
        )
    }

    fn copy(&mut self, text: &str, (from, to): &(&str, String)) {
        for (index, line) in
            text.split_inclusive('\n').chain(text.ends_with('\n').then_some("")).enumerate()
        {
            match line.strip_prefix(from).filter(|_| index > 0 && !matches!(line, "\n" | "\r\n")) {
                Some(rest) => self.out.extend([to, rest]),
                None => self.out.push_str(line),
            }
        }
    }

    /// Both are lists, or both are objects, and neither is empty.
    fn patch(&mut self, new: &Json, old: &'a Json) {
        let (text, shift) = (self.text, self.shift_for(old));
        let Range { start, end } = old.span.range();
        let old_parts = parts(old);
        let ends = std::iter::once(start + 1)
            .chain(old_parts.iter().map(|part| part.value.span.range().end));
        let starts = old_parts.iter().map(Part::start).chain([end - 1]);
        // Gap `i` stands before part `i`, and the last one before the closing bracket.
        let gaps: Vec<_> = ends.zip(starts).map(|(from, to)| Gap::new(&text[from..to])).collect();

        self.out.push_str(&text[start..=start]);
        let mut after = Some(0);
        for (index, (part, paired)) in pairing::pair(&old_parts, parts(new)).into_iter().enumerate()
        {
            let gap = gap::between(&gaps, after, paired, index == 0, self.newline);
            self.copy(&gap, &shift);
            let old_part = paired.map(|at| old_parts[at]);
            match (part.key(), old_part) {
                (Some(key), Some(old)) if old.key() == Some(key) => {
                    self.copy(&text[old.start()..old.value.span.start()], &shift);
                }
                _ => self.write_key(part),
            }
            self.write(part.value, old_part.map(|part| part.value));
            after = paired.map(|at| at + 1);
        }
        self.copy(&gap::closing(&gaps, after, self.newline), &shift);
        self.out.push_str(&text[end - 1..end]);
    }

    fn write_key(&mut self, part: Part) {
        if let Some(key) = part.key() {
            self.out.push_str(&format!("{}: ", Json::from(key)));
        }
    }

    /// Lays it out as `bt convert` does, in the file's own indentation.
    fn write_anew(&mut self, new: &Json) {
        let new_parts = parts(new);
        if !has_list_of_objects(new) {
            let line = new.to_string();
            if new_parts.is_empty() || last_line(&self.out).len() + line.len() <= LINE_WIDTH {
                return self.out.push_str(&line);
            }
        }
        let indent = indent_of(last_line(&self.out)).to_string();
        let (open, close) = if new.as_list().is_some() { ("[", "]") } else { ("{", "}") };
        for (index, part) in new_parts.into_iter().enumerate() {
            self.out.extend([
                if index == 0 { open } else { "," },
                self.newline,
                &indent,
                self.step,
            ]);
            self.write_key(part);
            self.write(part.value, None);
        }
        self.out.extend([self.newline, &indent, close]);
    }
}

fn has_list_of_objects(json: &Json) -> bool {
    match &json.kind {
        JsonKind::List(items) => items.iter().any(|item| item.as_object().is_some()),
        JsonKind::Object(members) => {
            members.iter().any(|member| has_list_of_objects(&member.value))
        }
        _ => false,
    }
}
