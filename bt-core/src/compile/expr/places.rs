//! Maps offsets in a JSON string to offsets in its file, where escapes make them differ.

use super::Spot;
use crate::base::diagnostic::{Source, Span};

pub(crate) struct Places {
    whole: Span,
    /// The file offset of each byte of the text, and of its end. Empty if the file does not contain
    /// the text.
    offsets: Vec<u32>,
}

impl Places {
    /// For the `text` that was read from the string at `whole`.
    pub fn new(text: &str, whole: Span, source: &Source) -> Places {
        Places { whole, offsets: offsets(text, whole, source).unwrap_or_default() }
    }

    pub fn span(&self, spot: Spot) -> Span {
        match (self.offsets.get(spot.start), self.offsets.get(spot.end)) {
            (Some(start), Some(end)) if start < end => Span::new(*start as usize, *end as usize),
            _ => self.whole,
        }
    }
}

fn offsets(text: &str, whole: Span, source: &Source) -> Option<Vec<u32>> {
    let mut rest = source.text().get(whole.range())?.strip_prefix('"')?;
    let offset_of = |rest: &str| (whole.range().end - rest.len()) as u32;
    let mut offsets = Vec::with_capacity(text.len() + 1);
    for character in text.chars() {
        offsets.extend(std::iter::repeat_n(offset_of(rest), character.len_utf8()));
        rest = match rest.as_bytes() {
            [b'\\', b'u', ..] => rest.get(r"\u0000".len() * character.len_utf16()..)?,
            [b'\\', ..] => rest.get(2..)?,
            _ => rest.strip_prefix(character)?,
        };
    }
    offsets.push(offset_of(rest));
    (rest == "\"").then_some(offsets)
}
