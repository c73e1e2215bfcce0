//! Problems in a file, with their places.

mod list;
mod render;
mod source;

use std::sync::Arc;

pub use list::Diagnostics;
pub(crate) use source::decode;
pub use source::{Place, Source, Span};

/// Whether a problem stops a file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file loads, and probably does not do what was meant.
    Warning,
    /// The file does not load.
    Error,
}

/// One problem: what is wrong, where, and how to mend it.
///
/// `Display` shows it with its source line. As serde data it has `severity`, `code`, `message`,
/// `file`, `line`, `column`, `help`, `node` and `includedFrom`.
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
    /// An error. `code` is a stable kebab-case name for its kind.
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

    /// A warning. `code` is a stable kebab-case name for its kind.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    /// Changes the severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Says how to mend it.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        self.with_optional_help(Some(help.into()))
    }

    /// Says how to mend it, if there is something to say.
    pub fn with_optional_help(mut self, help: Option<String>) -> Self {
        self.0.help = help.or(self.0.help);
        self
    }

    /// Points at a spot in a file. With [`Span::NONE`] it names the file alone.
    pub fn at(mut self, source: &Arc<Source>, span: Span) -> Self {
        self.0.place = (span != Span::NONE).then(|| Place::new(source, span));
        self.in_file(source.name())
    }

    /// Names the file, for a problem that has no spot in it.
    pub fn in_file(mut self, name: impl Into<String>) -> Self {
        self.0.file = Some(super::disk::portable_name(name.into()));
        self
    }

    /// Names the node, by its path from the root.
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

    /// Error or warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Whether it stops the file from loading.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// The stable name of this kind of problem, such as `unknown-node`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to mend it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The name of the file.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The spot in the file.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The path of the node from the root.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// The SubTree nodes that led to this file, innermost first.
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
