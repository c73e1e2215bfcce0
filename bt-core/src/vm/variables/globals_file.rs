//! Reads the declaration of the globals.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Source;
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::format::document::{Declaration, TreeFile};
use crate::{Diagnostic, Diagnostics, Globals, Limits};

const VERSION: u64 = 1;

impl Globals {
    /// Reads a file that declares them, in either form of a tree's `blackboard`.
    ///
    /// The format has version 1, which an object may state as `$version`. Neither that nor `$schema`
    /// is a variable.
    pub fn load_file(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Globals::from_source(&Source::read(path.as_ref(), &Limits::default())?)
    }

    /// Parses the text of such a file, for one that is not on the disk.
    ///
    /// # Errors
    /// Returns the problems in the text.
    pub fn from_source(source: &Arc<Source>) -> Result<Self, Diagnostics> {
        let (limits, mut problems) = (Limits::default(), Diagnostics::new());
        let json = Json::parse(source, &limits, &mut problems);
        let globals =
            json.and_then(|json| read_file(json, &mut Reader::new(source, &limits, &mut problems)));
        globals.filter(|_| !problems.has_errors()).ok_or(problems)
    }

    /// Reads a declaration that is part of a larger file.
    pub fn read(json: &Json, reader: &mut Reader) -> Self {
        Globals::of_checked(Declaration::read_all(json, reader))
    }
}

fn read_file(mut json: Json, reader: &mut Reader) -> Option<Globals> {
    if let Some(version) = json.get("$version") {
        let stated = JsonKind::Object(vec![Member::new("version", version.clone())]);
        reader.check_version(&stated.into(), VERSION)?;
    } else if is_tree(&json, reader) {
        let error = Diagnostic::error("wrong-type", "this is a tree, and declares no globals");
        let help = "give a file that holds only what a tree's `blackboard` does";
        reader.report(json.span, error.with_help(help));
        return None;
    }
    if let JsonKind::Object(members) = &mut json.kind {
        members.retain(|member| !matches!(&*member.key, "$version" | "$schema"));
    }
    Some(Globals::read(&json, reader))
}

/// A tree would pass for the short form of a variable called `root`.
fn is_tree(json: &Json, reader: &Reader) -> bool {
    let file = TreeFile::from_json(json, reader.source(), reader.limits());
    file.documents.iter().flat_map(|one| &one.root).any(|root| !root.type_name.is_empty())
}
