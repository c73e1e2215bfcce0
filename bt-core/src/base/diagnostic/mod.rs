//! Errors and warnings, with their locations in files.

mod list;
mod render;
mod source;

use std::sync::Arc;

pub use list::Diagnostics;
pub(crate) use source::decode;
pub use source::{Place, Source, Span};

/// Whether a diagnostic is an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file loads, but probably does not do what its author meant.
    Warning,
    /// The file does not load.
    Error,
}

/// An error or a warning: what is wrong, where, and how to fix it.
///
/// `Display` prints it with its source line. It serializes with the fields `severity`, `code`,
/// `message`, `file`, `line`, `column`, `help`, `node` and `includedFrom`.
///
/// # Examples
/// ```
/// use bt_core::Diagnostic;
/// use bt_core::diagnostic::{Source, Span};
///
/// let source = Source::new("guard.json", r#"{ "speed": -1 }"#);
/// let error = Diagnostic::error("out-of-range", "`speed` must be at least 0")
///     .with_help("remove the minus sign")
///     .at(&source, Span::new(11, 13));
/// assert!(error.to_string().contains("guard.json:1:12"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    code: &'static str,
    message: String,
    help: Option<String>,
    file: Option<String>,
    place: Option<Place>,
    node: Option<String>,
    included_from: Vec<Place>,
}

impl Diagnostic {
    /// Creates an error. `code` is a stable kebab-case name for this kind of problem.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Diagnostic(Box::new(Details {
            severity: Severity::Error,
            code,
            message: message.into(),
            help: None,
            file: None,
            place: None,
            node: None,
            included_from: Vec::new(),
        }))
    }

    /// Creates a warning. `code` is a stable kebab-case name for this kind of problem.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    /// Sets the severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Sets the help line, which says how to fix the problem.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        self.with_optional_help(Some(help.into()))
    }

    /// Sets the help line if `help` is `Some`, and otherwise keeps the current one.
    pub fn with_optional_help(mut self, help: Option<String>) -> Self {
        self.0.help = help.or(self.0.help);
        self
    }

    /// Sets the file and the location in it. With [`Span::NONE`], sets only the file.
    pub fn at(mut self, source: &Arc<Source>, span: Span) -> Self {
        self.0.place = (span != Span::NONE).then(|| Place::new(source, span));
        self.in_file(source.name())
    }

    /// Sets the file name, for a problem that has no location in the file.
    pub fn in_file(mut self, name: impl Into<String>) -> Self {
        self.0.file = Some(super::disk::portable_name(name.into()));
        self
    }

    /// Sets the node's path from the root.
    pub(crate) fn in_node(mut self, path: impl Into<String>) -> Self {
        self.0.node = Some(path.into());
        self
    }

    pub(crate) fn placed(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn included_through(mut self, chain: Vec<Place>) -> Self {
        self.0.included_from = chain;
        self
    }

    /// Returns the severity.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Returns `true` for an error, and `false` for a warning.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// Returns the stable name of this kind of problem, such as `unknown-node`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// Returns the message, which says what is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Returns the help line, which says how to fix the problem.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Returns the name of the file.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// Returns the location in the file.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// Returns the path of the node from the root.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// Returns the SubTree nodes that led to this file, innermost first.
    pub fn included_from(&self) -> &[Place] {
        &self.0.included_from
    }
}

impl serde::Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let (line, column) = self.place().map(Place::line_and_column).unzip();
        let chain: Vec<_> = self.included_from().iter().map(Place::to_string).collect();
        let mut fields = serializer.serialize_struct("Diagnostic", 9)?;
        fields.serialize_field("severity", &self.severity())?;
        fields.serialize_field("code", self.code())?;
        fields.serialize_field("message", self.message())?;
        fields.serialize_field("file", &self.file())?;
        fields.serialize_field("line", &line)?;
        fields.serialize_field("column", &column)?;
        fields.serialize_field("help", &self.help())?;
        fields.serialize_field("node", &self.node())?;
        fields.serialize_field("includedFrom", &chain)?;
        fields.end()
    }
}
