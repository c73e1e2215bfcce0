//! One load's view of the files. What it reads reaches the library only if the load succeeds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::catalog::Files;
use super::folder::{self, Folder};
use crate::base::diagnostic::Source;
use crate::base::names::{self, quote};
use crate::compile::{DocumentRef, File, Finder};
use crate::format::document::TreeFile;
use crate::{Diagnostic, Diagnostics, Limits, Text};

pub(super) type Resolver = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

pub(super) struct Search {
    known: Arc<Files>,
    /// `None` for a file that is gone.
    changes: BTreeMap<Text, Option<Arc<File>>>,
    folder: Option<Folder>,
    /// `None` if the disk may not be read.
    limits: Option<Limits>,
    /// The files that have been read in this load, and so are current.
    fresh: HashSet<Text>,
    has_scanned: bool,
    resolver: Option<Resolver>,
    /// By file, the index of each name in it. A project may hold thousands of trees.
    names: HashMap<Text, HashMap<String, usize>>,
}

impl Search {
    pub fn on_disk(known: Arc<Files>, folder: Option<&Path>, limits: Limits) -> Search {
        Search {
            limits: Some(limits),
            has_scanned: false,
            ..Search::in_memory(known, folder.map(Folder::new))
        }
    }

    pub fn in_memory(known: Arc<Files>, folder: Option<Folder>) -> Search {
        Search {
            known,
            changes: BTreeMap::new(),
            folder,
            limits: None,
            fresh: HashSet::new(),
            has_scanned: true,
            resolver: None,
            names: HashMap::new(),
        }
    }

    pub fn resolving(self, resolver: &Option<Resolver>) -> Search {
        Search { resolver: resolver.clone(), ..self }
    }

    pub fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }

    pub fn changes(&self) -> &BTreeMap<Text, Option<Arc<File>>> {
        &self.changes
    }

    pub fn into_changes(self) -> BTreeMap<Text, Option<Arc<File>>> {
        self.changes
    }

    pub fn add(&mut self, file: File) -> Arc<File> {
        let file = Arc::new(file);
        self.changes.insert(file.key.clone(), Some(file.clone()));
        file
    }

    fn get(&self, key: &str) -> Option<&Arc<File>> {
        self.changes.get(key).map_or_else(|| self.known.get(key), Option::as_ref)
    }

    fn files(&self) -> impl Iterator<Item = &Arc<File>> + Clone {
        let unchanged = self.known.values().filter(|file| !self.changes.contains_key(&file.key));
        unchanged.chain(self.changes.values().flatten())
    }

    /// A file as it is on the disk now.
    pub fn read(&mut self, path: &Path) -> Result<Arc<File>, Diagnostic> {
        let (real, limits) = (folder::real_path(path), self.limits.unwrap_or_default());
        let key = Text::from(&*real.to_string_lossy());
        let known = self.get(&key).cloned();
        if let Some(known) = known.clone().filter(|_| !self.fresh.insert(key.clone())) {
            return Ok(known);
        }
        self.fresh.insert(key.clone());
        let source = Source::read(path, &limits)
            .inspect_err(|_| _ = self.changes.insert(key.clone(), None))?;
        Ok(known.filter(|known| known.source.text() == source.text()).unwrap_or_else(|| {
            self.add(File {
                key,
                path: Some(real),
                content: TreeFile::read(&source, &limits),
                source,
            })
        }))
    }

    /// A file as it is now: on the disk, or under its name in the library.
    pub fn read_again(&mut self, file: &Arc<File>) -> Result<Arc<File>, Diagnostic> {
        let Some(real) = &file.path else { return Ok(self.get(&file.key).unwrap_or(file).clone()) };
        let shown = Path::new(file.source.name());
        self.read(if folder::real_path(shown) == *real { shown } else { real })
    }

    /// The tree files at a path: itself, or those in it.
    pub fn read_all(&mut self, path: &Path, problems: &mut Diagnostics) -> Vec<Arc<File>> {
        if !path.is_dir() {
            return self.read(path).map_err(|error| problems.push(error)).into_iter().collect();
        }
        let mut files = Vec::new();
        for path in folder::candidates(path, |problem| problems.push(problem)) {
            match self.read(&path) {
                Ok(file) if folder::has_tree_ending(&path) || !is_other_json(&file.content) => {
                    files.push(file)
                }
                Ok(other) => _ = self.changes.insert(other.key.clone(), None),
                Err(error) => problems.push(error),
            }
        }
        files
    }

    fn is_in_folder(&self, file: &File) -> bool {
        file.path
            .as_ref()
            .zip(self.folder.as_ref())
            .is_some_and(|(path, folder)| path.starts_with(&folder.real))
    }

    /// Reads the whole folder once. A file that cannot be read matters only to a tree that names it.
    fn scan(&mut self) {
        if let Some(folder) =
            self.folder.clone().filter(|_| !std::mem::replace(&mut self.has_scanned, true))
        {
            for path in folder::candidates(&folder.shown, |_| {}) {
                if folder::real_path(&path).starts_with(&folder.real)
                    && let Ok(file) = self.read(&path)
                    && is_other_json(&file.content)
                {
                    self.changes.insert(file.key.clone(), None);
                }
            }
        }
    }

    fn by_path(&mut self, id: &str, ending: &str) -> Result<Option<DocumentRef>, Diagnostic> {
        let Some(folder) = self.folder.clone() else { return Ok(None) };
        let relative = Folder::relative(&format!("{id}{ending}"))?;
        let (path, shown) = (folder.real.join(&relative), folder.shown.join(&relative));
        let file = match self.limits {
            None => self.get(&path.to_string_lossy()).cloned(),
            Some(_) if !path.is_file() => None,
            Some(_) if !folder::real_path(&path).starts_with(&folder.real) => {
                return Err(folder::leaves_folder(id));
            }
            Some(_) => Some(self.read(&shown).map_err(|error| cannot_use(id, &error))?),
        };
        file.map(|file| selected(file, id)).transpose()
    }

    /// The trees of this name among the files for which `is_wanted` holds. Two are an error.
    fn by_name(
        &mut self,
        id: &str,
        is_wanted: fn(&Search, &File) -> bool,
    ) -> Result<Option<DocumentRef>, Diagnostic> {
        let called = |search: &Search| -> Vec<_> {
            search
                .files()
                .filter(|file| is_wanted(search, file))
                .filter_map(|file| in_file(file, id))
                .collect()
        };
        if self.limits.is_some() {
            for stale in called(self)
                .iter()
                .filter(|found| !self.fresh.contains(&found.file.key))
                .cloned()
                .collect::<Vec<_>>()
            {
                _ = self.read_again(&stale.file);
            }
        }
        match &called(self)[..] {
            [first, second, ..] => {
                let message = format!(
                    "{} is the name of a tree in both {} and {}",
                    quote(id),
                    first.source().name(),
                    second.source().name()
                );
                Err(Diagnostic::error("ambiguous-tree", message)
                    .with_help("rename one, or give its file's path in place of its name"))
            }
            found => Ok(found.first().cloned()),
        }
    }

    fn in_own_file(&mut self, file: &Arc<File>, id: &str) -> Option<DocumentRef> {
        let by_name = self.names.entry(file.key.clone()).or_insert_with(|| {
            let documents = file.content.documents.iter().enumerate().rev();
            let names = documents.flat_map(|(index, tree)| {
                tree.name
                    .iter()
                    .chain(&tree.aliases)
                    .map(move |name| (names::normalize(name).into(), index))
            });
            names.collect()
        });
        let index = *by_name.get(&*names::normalize(id))?;
        // Another version of the file may have been indexed under this key.
        let is_current = file.content.documents.get(index).is_some_and(|tree| tree.is_called(id));
        if is_current { Some(DocumentRef { file: file.clone(), index }) } else { in_file(file, id) }
    }

    fn unknown(&self, id: &str) -> Diagnostic {
        let folder = self.folder.as_ref();
        let paths = self
            .files()
            .filter_map(|file| file.path.as_ref()?.strip_prefix(&folder?.real).ok()?.to_str());
        let added = self.files().filter(|file| file.path.is_none()).map(|file| &*file.key);
        let named = self
            .files()
            .flat_map(|file| &file.content.documents)
            .filter_map(|document| document.name.as_deref());
        let unread = self.files().filter(|file| file.content.documents.is_empty());
        let broken = unread
            .flat_map(|file| &file.content.diagnostics)
            .find(|problem| problem.code() == "syntax");
        let help = match names::nearest(id, named.chain(added).chain(paths)) {
            Some(near) => format!("did you mean {}?", quote(near)),
            None if let Some(place) = broken.and_then(Diagnostic::place) => {
                format!("it may be in a file that cannot be read: there is a syntax error at {place}")
            }
            None if id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-') => {
                "this is an asset GUID: give the tree's path instead, or have the game map it with `Library::set_resolver`".into()
            }
            None => "give a tree's `name`, or its file's path under the library's folder".into(),
        };
        Diagnostic::error("unknown-tree", format!("there is no tree {}", quote(id))).with_help(help)
    }
}

impl Finder for Search {
    fn find(&mut self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        type Step = fn(&mut Search, &str) -> Result<Option<DocumentRef>, Diagnostic>;
        let steps: [Step; 7] = [
            |search, id| {
                search
                    .get(id)
                    .filter(|file| file.path.is_none())
                    .cloned()
                    .map(|file| selected(file, id))
                    .transpose()
            },
            |search, id| search.by_name(id, |_, file| file.path.is_none()),
            |search, id| search.by_path(id, ""),
            |search, id| search.by_name(id, Search::is_in_folder),
            |search, id| {
                search.scan();
                search.by_name(id, Search::is_in_folder)
            },
            |search, id| {
                TreeFile::ENDINGS
                    .iter()
                    .chain(&[".json"])
                    .find_map(|ending| search.by_path(id, ending).transpose())
                    .transpose()
            },
            |search, id| search.by_name(id, |_, _| true),
        ];
        let resolved = self.resolver.as_ref().and_then(|resolve| resolve(id));
        let id = resolved.as_deref().unwrap_or(id);
        let found = self
            .in_own_file(&from.file, id)
            .map(Ok)
            .or_else(|| steps.iter().find_map(|step| step(self, id).transpose()));
        found.unwrap_or_else(|| Err(self.unknown(id)))
    }

    fn load_candidates(&mut self) {
        self.scan();
    }
}

fn in_file(file: &Arc<File>, id: &str) -> Option<DocumentRef> {
    let index = file.content.documents.iter().position(|document| document.is_called(id))?;
    Some(DocumentRef { file: file.clone(), index })
}

fn selected(file: Arc<File>, id: &str) -> Result<DocumentRef, Diagnostic> {
    let TreeFile { selected, documents, diagnostics, .. } = &file.content;
    if *selected < documents.len() {
        return Ok(DocumentRef { index: *selected, file });
    }
    let holds_none = Diagnostic::error("unknown-tree", "the file holds no tree");
    Err(cannot_use(
        id,
        diagnostics.iter().find(|problem| problem.is_error()).unwrap_or(&holds_none),
    ))
}

fn cannot_use(id: &str, cause: &Diagnostic) -> Diagnostic {
    if cause.place().is_some() {
        return cause.clone();
    }
    let message = format!("the tree {} cannot be read: {}", quote(id), cause.message());
    Diagnostic::error(cause.code(), message).with_optional_help(cause.help().map(String::from))
}

/// Whether a file is good JSON of some other kind: a manifest, say, or a package's.
fn is_other_json(content: &TreeFile) -> bool {
    let is_shape = |problem: &Diagnostic| {
        matches!(problem.code(), "unknown-field" | "missing-field" | "wrong-type" | "not-a-tree")
    };
    content.documents.iter().all(|document| document.root.is_none())
        && content.diagnostics.has_errors()
        && content.diagnostics.iter().all(is_shape)
}
