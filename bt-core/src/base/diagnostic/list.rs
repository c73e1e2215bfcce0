use std::collections::HashSet;
use std::fmt;

use super::{Diagnostic, Severity, Span};

/// A list of errors and warnings, such as those from loading a file.
///
/// Duplicates are dropped. The list stores up to 200 errors and 200 warnings, and only counts the
/// rest. `Display` prints each one with its source line.
///
/// # Examples
/// ```
/// use bt_core::prelude::*;
///
/// let mut library = Library::new(bt_nodes::registry());
/// let problems = library.load_str(r#"{ "root": { "type": "Wiat" } }"#).unwrap_err();
/// assert_eq!(problems.error_count(), 1);
///
/// let error = problems.iter().next().unwrap();
/// assert_eq!(error.code(), "unknown-node");
/// assert_eq!(error.help(), Some("did you mean `Wait`?"));
/// ```
#[derive(Clone, Default, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    errors: Count,
    warnings: Count,
}

#[derive(Clone, Copy, Default)]
struct Count {
    kept: usize,
    omitted: usize,
}

/// Errors and warnings have separate limits, so that many warnings cannot hide an error.
const MAX_PER_SEVERITY: usize = 200;

impl Diagnostics {
    /// Creates an empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a diagnostic, unless the list already has the same message at the same location.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Diagnostic, Diagnostics};
    ///
    /// let mut problems = Diagnostics::new();
    /// problems.push(Diagnostic::warning("too-slow", "the speed is 0"));
    /// problems.push(Diagnostic::warning("too-slow", "the speed is 0"));
    /// assert_eq!(problems.warning_count(), 1);
    /// assert!(!problems.has_errors());
    /// ```
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if self.kept.iter().any(|kept| identity(kept) == identity(&diagnostic)) {
            return;
        }
        if self.has_room_for(diagnostic.severity()) {
            self.kept.push(diagnostic);
        }
    }

    /// Like [`Diagnostics::push`], but calls `make` only if the list has room. For messages that
    /// are expensive to build.
    pub(crate) fn push_with(&mut self, severity: Severity, make: impl FnOnce() -> Diagnostic) {
        let count = self.count_of(severity);
        if count.kept < MAX_PER_SEVERITY {
            self.push(make().with_severity(severity));
        } else {
            count.omitted += 1;
        }
    }

    fn count_of(&mut self, severity: Severity) -> &mut Count {
        match severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        }
    }

    fn has_room_for(&mut self, severity: Severity) -> bool {
        let count = self.count_of(severity);
        let has_room = count.kept < MAX_PER_SEVERITY;
        *(if has_room { &mut count.kept } else { &mut count.omitted }) += 1;
        has_room
    }

    /// Adds all the diagnostics of another list.
    pub fn merge(&mut self, other: &Diagnostics) {
        self.errors.omitted += other.errors.omitted;
        self.warnings.omitted += other.warnings.omitted;
        other.iter().cloned().for_each(|diagnostic| self.push(diagnostic));
    }

    /// Sorts each file's diagnostics by location. Files stay in the order in which they first
    /// appear.
    pub fn sort(&mut self) {
        let mut seen = HashSet::new();
        let files = self.kept.iter().map(|diagnostic| diagnostic.file().map(String::from));
        let files: Vec<_> = files.filter(|file| seen.insert(file.clone())).collect();
        self.kept.sort_by_cached_key(|diagnostic| {
            let file = files.iter().position(|file| file.as_deref() == diagnostic.file());
            (file, diagnostic.place().map(|place| place.span().start()))
        });
    }

    /// Returns an iterator over the stored diagnostics.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.kept.iter()
    }

    /// Returns `true` if there are no errors and no warnings.
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Returns `true` if there is at least one error.
    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// Returns the number of errors, including [omitted](Self::omitted) ones.
    pub fn error_count(&self) -> usize {
        self.errors.kept + self.errors.omitted
    }

    /// Returns the number of warnings, including [omitted](Self::omitted) ones.
    pub fn warning_count(&self) -> usize {
        self.warnings.kept + self.warnings.omitted
    }

    /// Returns the number of diagnostics that were counted but not stored, because the list was
    /// full.
    pub fn omitted(&self) -> usize {
        self.errors.omitted + self.warnings.omitted
    }

    /// Formats all the diagnostics for display, with terminal colors if `color` is `true`.
    pub fn render(&self, color: bool) -> String {
        let mut parts: Vec<_> = self.iter().map(|diagnostic| diagnostic.render(color)).collect();
        if self.omitted() > 0 {
            parts.push(format!("... and {} more problems", self.omitted()));
        }
        parts.join("\n\n")
    }
}

/// Returns the key by which duplicates are found, such as those of a subtree that is included
/// twice. A tree built in code has no locations, so its node paths are used instead.
fn identity(diagnostic: &Diagnostic) -> (Option<Span>, Option<&str>, Option<&str>, &str) {
    let span = diagnostic.place().map(|place| place.span());
    (span, diagnostic.file(), diagnostic.node().filter(|_| span.is_none()), diagnostic.message())
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut list = Diagnostics::new();
        list.push(diagnostic);
        list
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Same as `Display`, since `unwrap` and `?` in `main` print the `Debug` form.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
