//! Reads the declaration of the globals.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Source;
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::format::document::{Declaration, TreeFile};
use crate::{Diagnostic, Diagnostics, Globals, Limits};

const VERSION: u64 = 1;

impl Globals {
    /// Loads a file that declares globals, in either form that a tree's `blackboard` can have.
    ///
    /// The format is at version 1, which an object may state as `$version`. `$version` and
    /// `$schema` are not variables.
    ///
    /// # Errors
    ///
    /// Returns diagnostics if the file cannot be read, is not valid JSON, has a newer version, or
    /// has an invalid declaration.
    pub fn load_file(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Globals::from_source(&Source::read(path.as_ref(), &Limits::default())?)
    }

    /// Parses a declaration of globals from memory. The format is that of [`Globals::load_file`].
    ///
    /// # Errors
    ///
    /// Returns diagnostics if the text is not valid JSON, has a newer version, or has an invalid
    /// declaration.
    ///
    /// # Examples
    ///
    /// ```
    /// use bt_core::Globals;
    /// use bt_core::diagnostic::Source;
    ///
    /// let globals = Globals::from_source(&Source::new("globals.json", r#"{ "alarm": false }"#))?;
    /// assert_eq!(globals.get("alarm"), Some(false));
    /// # Ok::<(), bt_core::Diagnostics>(())
    /// ```
    pub fn from_source(source: &Arc<Source>) -> Result<Self, Diagnostics> {
        let (limits, mut problems) = (Limits::default(), Diagnostics::new());
        let json = Json::parse(source, &limits, &mut problems);
        let globals =
            json.and_then(|json| read_file(json, &mut Reader::new(source, &limits, &mut problems)));
        globals.filter(|_| !problems.has_errors()).ok_or(problems)
    }

    /// Reads declarations that are part of a larger file. Problems are reported to `reader`.
    pub fn read(json: &Json, reader: &mut Reader) -> Self {
        Globals::of_checked(Declaration::read_all(json, reader))
    }
}

fn read_file(mut json: Json, reader: &mut Reader) -> Option<Globals> {
    if let Some(version) = json.get("$version") {
        let stated = JsonKind::Object(vec![Member::new("version", version.clone())]);
        reader.check_version(&stated.into(), VERSION)?;
    } else if is_tree(&json, reader) {
        let error =
            Diagnostic::error("wrong-type", "this file is a tree, not a declaration of globals");
        let help = "use a file that contains only what would be in a tree's `blackboard`";
        reader.report(json.span, error.with_help(help));
        return None;
    }
    if let JsonKind::Object(members) = &mut json.kind {
        members.retain(|member| !matches!(&*member.key, "$version" | "$schema"));
    }
    Some(Globals::read(&json, reader))
}

/// Detects a tree file, which would otherwise be read as declaring a variable called `root`.
fn is_tree(json: &Json, reader: &Reader) -> bool {
    let file = TreeFile::from_json(json, reader.source(), reader.limits());
    file.documents.iter().flat_map(|one| &one.root).any(|root| !root.type_name.is_empty())
}
