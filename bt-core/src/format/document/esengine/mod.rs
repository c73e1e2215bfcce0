//! Reads the files of the esengine editor, so that they run as on `@esengine/behavior-tree` 4.2.2.

pub(super) mod asset;
pub(super) mod editor;
mod node;
mod repair;

use super::linked::text_of;
use super::{Document, Format};
use crate::base::json::{Json, Reader};

/// Where esengine's behavior differs from the default here: the node type, the field, and the value
/// that matches esengine.
pub(crate) const HABITS: &[(&str, &str, bool)] = &[
    ("Parallel", "rerunFinished", true),
    ("ParallelSelector", "rerunFinished", true),
    ("BlackboardExists", "checkNull", false),
];

/// Returns a document with the file's metadata and no nodes.
fn document(file: &Json, format: Format, reader: &Reader) -> Document {
    let metadata = |key| text_of(file.get("metadata")?, key);
    let name = metadata("name");
    Document {
        name: name.map(String::from),
        aliases: name.map(asset_id).filter(|id| Some(id.as_str()) != name).into_iter().collect(),
        description: metadata("description").map(String::from),
        source: Some(reader.source().clone()),
        format,
        ..Document::default()
    }
}

/// Returns the id that esengine derives from a name. It works on UTF-16 code units.
fn asset_id(name: &str) -> String {
    let keep = |unit| u8::try_from(unit).ok().filter(|c| c.is_ascii_alphanumeric() || *c == b'-');
    name.encode_utf16().map(|unit| keep(unit).map_or('_', char::from)).collect()
}

fn list<'j>(file: &'j Json, key: &str, reader: &mut Reader) -> &'j [Json] {
    file.filled(key).and_then(|json| reader.list(json, &format!("`{key}`"))).unwrap_or_default()
}
