//! Snapshots as JSON text, and as files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::DeserializeOwned;
use serde_json::error::Category;

use crate::base::diagnostic::decode;
use crate::base::names::printable;

/// The error returned when a snapshot cannot be read, written or restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", printable(.0, 1000))]
pub struct SnapshotError(pub(crate) String);

/// Implements serde and the methods for files. The type wraps a `Body`.
macro_rules! stored_as_snapshot {
    ($snapshot:ident) => {
        impl serde::Serialize for $snapshot {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $crate::persist::snapshot::envelope::serialize(&self.0, to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $snapshot {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::persist::snapshot::envelope::deserialize(from).map($snapshot)
            }
        }

        impl $snapshot {
            /// Returns the snapshot as a single line of JSON.
            pub fn to_json(&self) -> String {
                serde_json::to_string(self).expect("a snapshot holds only what JSON can")
            }

            /// Parses a snapshot from JSON.
            ///
            /// # Errors
            ///
            /// Returns an error if the text is truncated or damaged, is not this kind of snapshot,
            /// or has a newer version.
            pub fn from_json(json: &str) -> Result<Self, $crate::SnapshotError> {
                $crate::persist::snapshot::file::parse(json)
            }

            /// Writes the snapshot to a file as JSON. The file is replaced atomically, so a crash
            /// leaves either the old or the new one.
            ///
            /// # Errors
            ///
            /// Returns an error if the file cannot be written.
            pub fn write_file(
                &self,
                path: impl AsRef<std::path::Path>,
            ) -> Result<(), $crate::SnapshotError> {
                $crate::persist::snapshot::file::write(path.as_ref(), &self.to_json())
            }

            /// Reads a snapshot from a JSON file.
            ///
            /// # Errors
            ///
            /// Returns an error if the file cannot be read, or for the reasons that
            /// [`Self::from_json`] does.
            pub fn read_file(
                path: impl AsRef<std::path::Path>,
            ) -> Result<Self, $crate::SnapshotError> {
                $crate::persist::snapshot::file::read(path.as_ref())
            }
        }
    };
}

pub(crate) use stored_as_snapshot;

pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, SnapshotError> {
    #[derive(serde::Deserialize)]
    struct Probe {
        format: Option<serde::de::IgnoredAny>,
    }

    let json = json.strip_prefix('\u{feff}').unwrap_or(json);
    serde_json::from_str(json).map_err(|error| {
        let has_format =
            serde_json::from_str(json).is_ok_and(|probe: Probe| probe.format.is_some());
        SnapshotError(match error.classify() {
            Category::Eof => format!("the snapshot is truncated: {error}"),
            Category::Io | Category::Syntax => format!("the snapshot is not JSON: {error}"),
            Category::Data if !has_format => "this is not a snapshot: it has no `format`".into(),
            Category::Data if error.to_string().contains("snapshot") => error.to_string(),
            Category::Data => format!("the snapshot is damaged: {error}"),
        })
    })
}

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, SnapshotError> {
    let in_file = |problem: String| SnapshotError(format!("{}: {problem}", path.display()));
    // Reading a device might never end.
    let json = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a file")),
        _ => fs::read(path),
    };
    let json = json.map_err(|error| in_file(format!("cannot read the snapshot: {error}")))?;
    parse(&decode(&json).0).map_err(|error| in_file(error.0))
}

pub(crate) fn write(path: &Path, json: &str) -> Result<(), SnapshotError> {
    // Write through a symbolic link, and do not replace it.
    replace(&path.canonicalize().unwrap_or_else(|_| path.into()), json).map_err(|error| {
        SnapshotError(format!("{}: cannot write the snapshot: {error}", path.display()))
    })
}

fn replace(path: &Path, json: &str) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let old = match fs::metadata(path) {
        // A platform without files has no process id either, and panics when asked for one.
        Err(error) if error.kind() == io::ErrorKind::Unsupported => return Err(error),
        found => found.ok(),
    };
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!(".snapshot-{}-{number}.tmp", std::process::id()));
    let write = |mut file: File| {
        writeln!(file, "{json}")?;
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.sync_all()
    };
    let written =
        write(File::create(&draft)?).and_then(|()| crate::base::disk::rename(&draft, path));
    written.inspect_err(|_| _ = fs::remove_file(&draft))
}
