//! A file's text, and locations in it.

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
    /// The span of something that did not come from a file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// Marks a stub for a large literal. No other span ends before it starts.
    pub(crate) const STUB: Span = Span { start: 1, end: 0 };

    /// Creates a span from byte `start` up to, but not including, byte `end`.
    pub fn new(start: usize, end: usize) -> Span {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Span { start: narrow(start), end: narrow(end.max(start)) }
    }

    /// Returns the offset of the first byte.
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// Returns the span as a range of bytes.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns this span, or `other` if this one is [`Span::NONE`].
    pub fn or(self, other: Span) -> Span {
        if self == Span::NONE { other } else { self }
    }
}

/// The decoded text of a file, with the name that diagnostics use for it.
///
/// # Examples
/// ```
/// use bt_core::diagnostic::Source;
///
/// let utf_16 = vec![0xff, 0xfe, b'{', 0, b'}', 0];
/// let source = Source::decode("empty.json", utf_16.clone())?;
/// assert_eq!(source.text(), "{}");
/// assert_eq!(source.encode("{}"), utf_16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Source {
    name: String,
    text: String,
    encoding: &'static Encoding,
    has_mark: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Creates a source from text that is already decoded. Removes a leading byte-order mark.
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
    ///
    /// # Errors
    /// Returns `bad-encoding` if the bytes are neither.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Arc<Source>, Diagnostic> {
        let (text, encoding, is_malformed) = decode(&bytes);
        // UTF-32 decodes as UTF-16 with a null after each character.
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

    /// Encodes `text` with the same encoding and byte-order mark as this file, for saving an edit.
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

    /// Reads and decodes a file from disk.
    ///
    /// # Errors
    /// Returns `unreadable-file` if the file cannot be read, `file-too-large` if it exceeds
    /// [`Limits::file_bytes`], or `bad-encoding` if it is not UTF-8 or UTF-16.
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

    /// Returns the name that diagnostics use for the file, usually its path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the line that contains a byte: its number from 1, and its range without the line
    /// ending.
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

/// A location in a file. `Display` prints `file:line:column`.
#[derive(Clone, Debug)]
pub struct Place {
    source: Arc<Source>,
    span: Span,
}

impl Place {
    /// Creates a location in `source`. The span is clamped to the text.
    pub fn new(source: &Arc<Source>, span: Span) -> Place {
        let fit = |offset| source.text.floor_char_boundary(offset);
        Place { source: source.clone(), span: Span::new(fit(span.start()), fit(span.range().end)) }
    }

    /// Returns the file.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// Returns the range of bytes in the file's text.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Returns the line number, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.span.start()).0
    }

    /// Returns the line and the column, both counted from 1. The column counts characters, not
    /// bytes.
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
