//! The tree files of the folder, as they are on disk.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use bt_core::diagnostic::Source;
use bt_core::document::{Format, TreeFile};
use bt_core::json::{Json, JsonKind, Member};
use bt_core::names::quote;
use bt_core::project::Project;
use bt_core::{Diagnostics, Library, Limits, Registry};
use serde::Serialize;

use crate::assets::Assets;
use crate::digest::digest;
use crate::folder::Folder;
use crate::globals;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::spelling;
use crate::syntax::FileSyntax;

pub(crate) const NATIVE_ENDING: &str = ".bt.json";
pub(crate) const SCENARIO_ENDING: &str = ".scenario.json";

pub(crate) fn ends_with(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(ending)
}

/// One tree of a file.
#[derive(Clone, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    pub path: String,
    pub index: usize,
    name: Option<String>,
    /// Every name that a SubTree can use for the tree.
    pub aliases: Vec<String>,
    version: String,
    pub imported: bool,
    is_globals: bool,
}

pub(crate) struct Catalog {
    pub folder: Folder,
    pub assets: Assets,
    /// The name of the file that declares the globals.
    pub globals: Option<String>,
    /// Whether the library's subtree folder was set directly, and not by a project file.
    has_own_folder: bool,
    /// The project file as it was at the start, when the library was set up from it.
    project_stamp: Option<(PathBuf, String)>,
    limits: Limits,
    /// The page lists the folder often, so a file is read again only once it has changed.
    listed: Mutex<HashMap<String, (Stamp, Vec<Entry>)>>,
}

type Stamp = Option<(SystemTime, u64)>;

/// A tree file that has been read.
pub(crate) struct Stored {
    pub version: String,
    /// `Err` if the file is not valid text.
    pub source: Result<Arc<Source>, Diagnostics>,
    pub content: TreeFile,
    is_globals: bool,
}

/// Returns a hash of a listing, which changes when any file does.
pub(crate) fn revision_of(entries: &[Entry]) -> String {
    let mut hasher = DefaultHasher::new();
    entries.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Catalog {
    pub fn new(folder: Folder, library: &Library) -> Catalog {
        let (globals, assets) =
            (globals::find_file(&folder, library), Assets::of(library, &folder));
        let has_own_folder =
            library.folder().is_some_and(|own| !own.join(Project::FILE_NAME).exists());
        Catalog {
            has_own_folder,
            project_stamp: project_stamp(&folder, library.limits()),
            folder,
            assets,
            globals,
            limits: *library.limits(),
            listed: Mutex::default(),
        }
    }

    /// Returns whether the project file was changed, created or deleted since the start.
    pub fn is_project_outdated(&self) -> bool {
        project_stamp(&self.folder, &self.limits) != self.project_stamp
    }

    /// Returns the folder of the project that a file is in.
    pub fn project_folder(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.root().join(name);
        let is_marked = |folder: &&Path| folder.join(Project::FILE_NAME).is_file();
        path.ancestors().skip(1).find(is_marked).filter(|_| !self.has_own_folder).map(PathBuf::from)
    }

    /// Returns the folder in which a file's subtrees are found.
    pub fn library_folder(&self, name: &str) -> PathBuf {
        self.project_folder(name).unwrap_or_else(|| self.folder.root().into())
    }

    /// Returns whether neither a project nor the library sets the folder of a file's subtrees.
    pub fn is_loose(&self, name: &str) -> bool {
        !self.has_own_folder && self.project_folder(name).is_none()
    }

    pub fn is_globals(&self, name: &str) -> bool {
        self.globals.as_deref() == Some(name)
    }

    /// Returns the text of the globals' file, if there is one and it is valid JSON.
    pub fn globals_source(&self) -> Option<Arc<Source>> {
        let source = self.read(self.globals.as_ref()?).ok()?.source.ok()?;
        parse(&source, &self.limits).is_ok().then_some(source)
    }

    /// Returns a tree's entry from the last listing.
    pub fn entry(&self, name: &str, index: usize) -> Option<Entry> {
        lock(&self.listed).get(name)?.1.get(index).cloned()
    }

    pub fn list(&self) -> Vec<Entry> {
        let mut listed = lock(&self.listed);
        let mut before = std::mem::take(&mut *listed);
        let mut all = Vec::new();
        for name in self.folder.names().into_iter().filter(|name| may_hold_trees(Path::new(name))) {
            let metadata = self.folder.root().join(&name).metadata().ok();
            let stamp = metadata.and_then(|file| Some((file.modified().ok()?, file.len())));
            let entries = match before.remove(&name) {
                Some((known, entries)) if stamp.is_some() && known == stamp => entries,
                _ => self.read(&name).map(|stored| stored.entries(&name)).unwrap_or_default(),
            };
            all.extend(entries.iter().cloned());
            listed.insert(name, (stamp, entries));
        }
        all
    }

    /// Reads a tree file. Fails for any other file, even behind a link.
    pub fn read(&self, name: &str) -> Answer<Stored> {
        let path = self.folder.resolve(name)?;
        let not_a_tree = || Refusal::forbidden(format!("{} is not a tree file.", quote(name)));
        if !may_hold_trees(&path) {
            return Err(not_a_tree());
        }
        let bytes = self.bytes(&path, name)?;
        let version = digest(&bytes);
        let source = Source::decode(name, bytes).map_err(Diagnostics::from);
        if self.is_globals(name) {
            return Ok(Stored { version, source, content: TreeFile::default(), is_globals: true });
        }
        let content =
            source.as_ref().map(|source| TreeFile::read(source, &self.limits)).unwrap_or_default();
        let has_nodes = content
            .documents
            .iter()
            .filter_map(|document| document.root.as_ref())
            .any(|root| !root.type_name.is_empty());
        let is_emptied = !content.documents.is_empty() && !content.diagnostics.has_errors();
        if !has_tree_ending(&path) && !has_nodes && !is_emptied {
            return Err(not_a_tree());
        }
        Ok(Stored { version, source, content, is_globals: false })
    }

    /// Parses the text of the file `name`. Fails if the page could not save it without loss.
    pub fn parse_editable(&self, name: &str, source: &Arc<Source>) -> Result<Json, Diagnostics> {
        let json = parse(source, &self.limits)?;
        if !self.is_globals(name) {
            let file = TreeFile::from_json(&json, source, &self.limits);
            if file.documents.is_empty() {
                return Err(file.diagnostics);
            }
        }
        Ok(json)
    }

    /// Returns a file's JSON in the standard spelling. Globals are wrapped as a tree's
    /// `blackboard`.
    pub fn standard_tree(
        &self,
        name: &str,
        source: &Arc<Source>,
        registry: &Registry,
    ) -> Result<Json, Diagnostics> {
        let mut json = self.parse_editable(name, source)?;
        if self.is_globals(name) {
            json = JsonKind::Object(vec![Member::new("blackboard", json)]).into();
        }
        spelling::standardize(&mut json, registry);
        Ok(json)
    }

    pub fn syntax(
        &self,
        name: &str,
        source: &Arc<Source>,
        registry: &Registry,
    ) -> Result<FileSyntax, Diagnostics> {
        let tree = self.standard_tree(name, source, registry)?;
        let globals = tree.get("blackboard").filter(|_| self.is_globals(name));
        Ok(FileSyntax::new(source.text(), globals.unwrap_or(&tree)))
    }

    pub fn bytes(&self, path: &Path, name: &str) -> Answer<Vec<u8>> {
        let unreadable = |why: String| Refusal::new(format!("Cannot read {}: {why}.", quote(name)));
        if path.metadata().is_ok_and(|file| file.len() > self.limits.file_bytes as u64) {
            return Err(unreadable(format!(
                "it is larger than the limit of {} bytes",
                self.limits.file_bytes
            )));
        }
        std::fs::read(path).map_err(|error| unreadable(error.to_string()))
    }
}

/// Returns the path of the folder's project file, and a digest of its text.
fn project_stamp(folder: &Folder, limits: &Limits) -> Option<(PathBuf, String)> {
    let mut paths = folder.root().ancestors().map(|above| above.join(Project::FILE_NAME));
    let path = paths.find(|path| path.is_file())?;
    let text = Source::read(&path, limits).map(|source| digest(source.text().as_bytes()));
    Some((path, text.unwrap_or_default()))
}

/// Parses JSON. A duplicate key is an error, because one of its values would be lost.
pub(crate) fn parse(source: &Arc<Source>, limits: &Limits) -> Result<Json, Diagnostics> {
    let mut problems = Diagnostics::new();
    Json::parse(source, limits, &mut problems).filter(|_| !problems.has_errors()).ok_or(problems)
}

/// Returns the names that a SubTree can use for a file: its path, with and without the ending.
pub(crate) fn names_of_file(path: &str) -> impl Iterator<Item = String> {
    let endings = ["", ".json"].iter().chain(TreeFile::ENDINGS);
    endings.filter_map(|ending| path.strip_suffix(ending)).map(String::from)
}

pub(crate) fn has_tree_ending(path: &Path) -> bool {
    TreeFile::ENDINGS.iter().any(|ending| ends_with(path, ending))
}

pub(crate) fn may_hold_trees(path: &Path) -> bool {
    has_tree_ending(path) || (ends_with(path, ".json") && !ends_with(path, SCENARIO_ENDING))
}

impl Stored {
    pub fn is_imported(&self) -> bool {
        self.content.documents.iter().any(|document| document.format != Format::Native)
    }

    pub fn has_conflict_markers(&self) -> bool {
        let mut lines = self.source.iter().flat_map(|source| source.text().lines());
        lines.any(|line| line.starts_with("<<<<<<<"))
    }

    /// Returns the text that the page edits. An imported tree is converted to the native format,
    /// and the diagnostics list what was lost.
    pub fn editable(
        &self,
        index: usize,
        library: &Library,
    ) -> Result<(Arc<Source>, Diagnostics), Diagnostics> {
        let source = self.source.clone()?;
        let Some(document) = self.content.documents.get(index).filter(|_| self.is_imported())
        else {
            return Ok((source, Diagnostics::new()));
        };
        // Converted alone, a project's tree keeps its SubTree nodes.
        let mut alone = TreeFile::from(document.clone());
        alone.diagnostics = self.content.diagnostics.clone();
        alone.left_out = self.content.left_out.clone();
        let (native, losses) = alone.to_native(0, library)?;
        Ok((Source::new(source.name(), format!("{:#}\n", native.to_json())), losses))
    }

    /// Returns an entry for each tree. An unreadable file gets one too, so that the page can show
    /// its error.
    pub fn entries(&self, path: &str) -> Vec<Entry> {
        let imported = self.is_imported();
        let entry = |index: usize| {
            let document = self.content.documents.get(index);
            let mut aliases: Vec<_> = document
                .iter()
                .flat_map(|one| one.name.iter().chain(&one.aliases))
                .cloned()
                .collect();
            if index == self.content.selected && !self.is_globals {
                aliases.extend(names_of_file(path));
            }
            let name = document.and_then(|document| document.name.clone());
            Entry {
                path: path.into(),
                index,
                name,
                aliases,
                version: self.version.clone(),
                imported,
                is_globals: self.is_globals,
            }
        };
        (0..self.content.documents.len().max(1)).map(entry).collect()
    }
}
