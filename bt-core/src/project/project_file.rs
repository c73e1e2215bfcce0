//! The project file, `bt.project.json`.

use std::path::{Path, PathBuf};

use super::Files;
use super::files::parent;
use crate::base::json::{Json, Reader, object};
use crate::{Diagnostic, Diagnostics, Limits};

const VERSION: u64 = 1;
const KEYS: &[&str] = &["$schema", "version", "globals", "nodes"];

/// The contents of a `bt.project.json` file, which marks the folder that contains a game's trees.
///
/// ```json
/// { "version": 1, "globals": "globals.json", "nodes": ["game.manifest.json"] }
/// ```
///
/// To load a project's trees, see [`Library::open_project`](crate::Library::open_project).
///
/// # Examples
/// ```
/// use std::path::Path;
/// use bt_core::project::{Files, MemoryFiles, Project};
///
/// let files = MemoryFiles::new().with("ai/bt.project.json", r#"{ "globals": "globals.json" }"#);
/// let project = Project::find("ai/guard.bt.json", &Files::new(files))?.unwrap();
/// assert_eq!(project.folder(), Path::new("ai"));
/// assert_eq!(project.globals(), Some(Path::new("ai/globals.json")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    folder: PathBuf,
    globals: Option<PathBuf>,
    nodes: Vec<PathBuf>,
}

impl Project {
    /// The name of a project file.
    pub const FILE_NAME: &str = "bt.project.json";

    /// Finds and reads the nearest project file in or above `path`, which may be a folder or a
    /// file. Returns `None` if there is none.
    ///
    /// # Errors
    /// Returns the problems in the project file if it cannot be read or is invalid.
    pub fn find(path: impl AsRef<Path>, files: &Files) -> Result<Option<Project>, Diagnostics> {
        let path = path.as_ref();
        let start = if files.is_folder(path) { path } else { parent(path) };
        Project::folder_above(start, files).map(|folder| Project::read(folder, files)).transpose()
    }

    /// Returns the folder that contains the project file.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the path of the file that declares the globals.
    pub fn globals(&self) -> Option<&Path> {
        self.globals.as_deref()
    }

    /// Returns the paths of the manifests of the game's nodes.
    pub fn nodes(&self) -> &[PathBuf] {
        &self.nodes
    }

    /// Returns the JSON Schema of project files. Print it with `{:#}`.
    pub fn json_schema() -> Json {
        let text = |description: &str| object! { "description": description, "type": "string" };
        Json::from(object! {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Behavior tree project",
            "description": "Marks the folder that contains a game's trees. Paths are relative to this file.",
            "allowComments": true,
            "allowTrailingCommas": true,
            "type": "object",
            "properties": object! {
                "$schema": text("Where an editor finds this schema."),
                "version": object! {
                    "description": "The version of the file format.",
                    "enum": vec![VERSION as i64],
                },
                "globals": text("The file that declares the globals."),
                "nodes": object! {
                    "description": "The manifests of the game's nodes.",
                    "type": "array",
                    "items": object! { "type": "string" },
                },
            },
            "additionalProperties": false,
        })
    }

    /// Returns the nearest folder with a project file, keeping the spelling of `start` where
    /// possible.
    pub(super) fn folder_above(start: &Path, files: &Files) -> Option<PathBuf> {
        let (real, mut shown) = (files.canonicalize(start), start.to_path_buf());
        for folder in real.ancestors() {
            if files.is_file(&folder.join(Project::FILE_NAME)) {
                return Some(if files.canonicalize(&shown) == folder {
                    shown
                } else {
                    folder.into()
                });
            }
            if shown.file_name().is_some() {
                shown.pop();
            } else {
                shown.push("..");
            }
        }
        None
    }

    pub(super) fn missing(path: &Path) -> Diagnostic {
        let message = format!("there is no {} here or in a folder above", Project::FILE_NAME);
        Diagnostic::error("no-project", message)
            .with_help("create one with `bt init`")
            .in_file(path.display().to_string())
    }

    fn read(folder: PathBuf, files: &Files) -> Result<Project, Diagnostics> {
        let (limits, mut problems) = (Limits::default(), Diagnostics::new());
        let source = files.read(&folder.join(Project::FILE_NAME), &limits)?;
        let mut project = Project { folder, globals: None, nodes: Vec::new() };
        if let Some(json) = Json::parse(&source, &limits, &mut problems) {
            project.read_keys(&json, &mut Reader::new(&source, &limits, &mut problems));
        }
        if problems.has_errors() { Err(problems) } else { Ok(project) }
    }

    fn read_keys(&mut self, json: &Json, reader: &mut Reader) -> Option<()> {
        reader.check_version(json, VERSION)?;
        let members = reader.members(json, "a project file", KEYS)?;
        let mut path = |json: &Json, what: &str| {
            Some(self.folder.join(reader.text(json, what)?.trim().replace('\\', "/")))
        };
        self.globals = members.get("globals").and_then(|json| path(json, "`globals`"));
        let nodes =
            members.get("nodes").map(|json| json.as_list().unwrap_or(std::slice::from_ref(json)));
        let nodes = nodes.unwrap_or_default().iter().filter(|json| !json.is_blank());
        self.nodes = nodes.filter_map(|json| path(json, "each of `nodes`")).collect();
        Some(())
    }
}
