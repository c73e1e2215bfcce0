//! A file's text, and places in it.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Diagnostic;
use crate::Limits;
use crate::base::disk;

const MARK: char = '\u{feff}';

/// A range of bytes in a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The span of something that came from no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// Marks a stub for a large literal. No other span ends before it starts.
    pub(crate) const STUB: Span = Span { start: 1, end: 0 };

    /// The bytes from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Span {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Span { start: narrow(start), end: narrow(end.max(start)) }
    }

    /// The offset of the first byte.
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The bytes as a range.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// This span, or `other` if this one is [`Span::NONE`].
    pub fn or(self, other: Span) -> Span {
        if self == Span::NONE { other } else { self }
    }
}

/// The decoded text of a file, and the name by which messages call it.
pub struct Source {
    name: String,
    text: String,
    encoding: &'static Encoding,
    has_mark: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Text that is already decoded. A byte-order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
        let mut text = text.into();
        let has_mark = text.starts_with(MARK);
        if has_mark {
            text.remove(0);
        }
        let line_starts = OnceLock::new();
        Arc::new(Source {
            name: disk::portable_name(name.into()),
            text,
            encoding: UTF_8,
            has_mark,
            line_starts,
        })
    }

    /// Decodes UTF-8 or UTF-16, with or without a byte-order mark.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Arc<Source>, Diagnostic> {
        let (text, encoding, is_malformed) = decode(&bytes);
        // UTF-32 passes for UTF-16 with a null after each character.
        let is_utf32 = encoding == UTF_16LE && text.starts_with('\0');
        let source = Arc::new(Source {
            name: disk::portable_name(name.into()),
            text: text.into_owned(),
            encoding,
            has_mark: Encoding::for_bom(&bytes).is_some(),
            line_starts: OnceLock::new(),
        });
        if !is_malformed && !is_utf32 {
            return Ok(source);
        }
        let start = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let expected = if encoding == UTF_8 { "UTF-8" } else { "UTF-8 or UTF-16" };
        Err(Diagnostic::error("bad-encoding", format!("the text is not valid {expected}"))
            .with_help("save the file as UTF-8")
            .at(&source, Span::new(start, source.text.ceil_char_boundary(start + 1))))
    }

    /// Encodes a new text for this file, with the encoding and the byte-order mark that it had.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = if self.has_mark { format!("{MARK}{text}") } else { text.into() };
        match self.encoding {
            encoding if encoding == UTF_8 => text.into_bytes(),
            encoding if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// Reads and decodes a file, unless it is larger than the limit.
    pub fn read(path: &Path, limits: &Limits) -> Result<Arc<Source>, Diagnostic> {
        Source::read_from(path.display().to_string(), disk::open(path), limits)
    }

    pub(crate) fn read_from(
        name: String,
        opened: std::io::Result<impl Read>,
        limits: &Limits,
    ) -> Result<Arc<Source>, Diagnostic> {
        let mut bytes = Vec::new();
        let most = (limits.file_bytes as u64).saturating_add(1);
        opened.and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(|error| {
            Diagnostic::error("unreadable-file", format!("cannot read the file: {error}"))
                .in_file(&name)
        })?;
        if bytes.len() > limits.file_bytes {
            return Err(too_large(&name, limits));
        }
        Source::decode(name, bytes)
    }

    /// The name by which messages call it, usually its path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that holds a byte: its number from 1, and its bytes without the line ending.
    pub(super) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| {
                bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            std::iter::once(0)
                .chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        (line, start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    pub(crate) fn check_size(&self, limits: &Limits) -> Result<(), Diagnostic> {
        if self.text.len() > limits.file_bytes {
            Err(too_large(&self.name, limits))
        } else {
            Ok(())
        }
    }
}

fn too_large(name: &str, limits: &Limits) -> Diagnostic {
    let message = format!("the file is larger than the limit of {} bytes", limits.file_bytes);
    Diagnostic::error("file-too-large", message)
        .with_help("split it into subtrees, or raise `Limits::file_bytes`")
        .in_file(name)
}

/// Returns the text, its encoding, and whether malformed bytes were replaced.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    // A byte-order mark overrides this. UTF-16 files without one have loaded since the first release.
    let unmarked = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    unmarked.decode(bytes)
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A spot in a file. `Display` gives `file:line:column`.
#[derive(Clone, Debug)]
pub struct Place {
    source: Arc<Source>,
    span: Span,
}

impl Place {
    /// A spot in `source`. A span that does not fit the text is pulled inside it.
    pub fn new(source: &Arc<Source>, span: Span) -> Place {
        let fit = |offset| source.text.floor_char_boundary(offset);
        Place { source: source.clone(), span: Span::new(fit(span.start()), fit(span.range().end)) }
    }

    /// The file.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The bytes in the file's text.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.span.start()).0
    }

    /// Both count from 1, and the column counts characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let (line, bytes) = self.source.line_at(self.span.start());
        (line, self.source.text[bytes.start..self.span.start()].chars().count() + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}
