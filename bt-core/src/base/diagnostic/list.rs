use std::collections::HashSet;
use std::fmt;

use super::{Diagnostic, Severity, Span};

/// The problems found in one pass. It keeps a few hundred, each once, and counts the rest.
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

/// Errors and warnings are capped apart, so that a flood of warnings hides no error.
const MAX_OF_A_SEVERITY: usize = 200;

impl Diagnostics {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a problem, unless the same one at the same spot is there already.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if self.kept.iter().any(|kept| identity(kept) == identity(&diagnostic)) {
            return;
        }
        if self.has_room_for(diagnostic.severity()) {
            self.kept.push(diagnostic);
        }
    }

    /// [`Diagnostics::push`] for a problem that is costly to word: `make` runs only if there is room.
    pub(crate) fn push_with(&mut self, severity: Severity, make: impl FnOnce() -> Diagnostic) {
        let count = self.count_of(severity);
        if count.kept < MAX_OF_A_SEVERITY {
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
        let has_room = count.kept < MAX_OF_A_SEVERITY;
        *(if has_room { &mut count.kept } else { &mut count.omitted }) += 1;
        has_room
    }

    /// Adds all the problems of another list.
    pub fn merge(&mut self, other: &Diagnostics) {
        self.errors.omitted += other.errors.omitted;
        self.warnings.omitted += other.warnings.omitted;
        other.iter().cloned().for_each(|diagnostic| self.push(diagnostic));
    }

    /// Puts each file's problems in the order of their spots. Files stay in the order first met.
    pub fn sort(&mut self) {
        let mut seen = HashSet::new();
        let files = self.kept.iter().map(|diagnostic| diagnostic.file().map(String::from));
        let files: Vec<_> = files.filter(|file| seen.insert(file.clone())).collect();
        self.kept.sort_by_cached_key(|diagnostic| {
            let file = files.iter().position(|file| file.as_deref() == diagnostic.file());
            (file, diagnostic.place().map(|place| place.span().start()))
        });
    }

    /// The problems that were kept.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.kept.iter()
    }

    /// Whether there is no problem at all.
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether any problem is an error.
    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// How many errors there are, kept or not.
    pub fn error_count(&self) -> usize {
        self.errors.kept + self.errors.omitted
    }

    /// How many warnings there are, kept or not.
    pub fn warning_count(&self) -> usize {
        self.warnings.kept + self.warnings.omitted
    }

    /// How many problems were counted and not kept.
    pub fn omitted(&self) -> usize {
        self.errors.omitted + self.warnings.omitted
    }

    /// All the problems as a person reads them, with terminal colours if `color`.
    pub fn render(&self, color: bool) -> String {
        let mut parts: Vec<_> = self.iter().map(|diagnostic| diagnostic.render(color)).collect();
        if self.omitted() > 0 {
            parts.push(format!("... and {} more problems", self.omitted()));
        }
        parts.join("\n\n")
    }
}

/// A subtree that is included twice has each of its problems once. A tree built in code has no
/// spots, so there the node tells problems apart.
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

/// The same as `Display`, since `unwrap` and `?` in `main` show this form to a person.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
