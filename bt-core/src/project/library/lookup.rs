//! Resolves a SubTree's id to a tree. The command, the editor and every engine use these rules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Library;
use super::folder::{self, Folder};
use super::index::{Hint, Origin};
use super::search::Search;
use crate::Diagnostic;
use crate::base::diagnostic::Source;
use crate::base::names::{self, normalize, quote};
use crate::compile::{DocumentRef, File, Finder};
use crate::format::document::TreeFile;
use crate::project::files::parent;

pub(super) type Resolver = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The location of a subtree, as returned by [`Library::find_tree`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeLocation {
    /// The canonical path of its file, or `None` for a tree that was added from memory.
    pub path: Option<PathBuf>,
    /// The tree's index in its file.
    pub index: usize,
    /// Whether the id matched the tree's name rather than a path.
    pub is_name: bool,
}

impl Library {
    /// Finds the tree that a SubTree node in the file `from` refers to as `id`, without loading it.
    ///
    /// `from` is not read and need not exist, so a tree of that name in `from` itself, which would
    /// take priority, is not considered. If `id` is a path, the file is found even if it has
    /// errors.
    ///
    /// # Errors
    /// Returns `unknown-tree` if nothing matches, `ambiguous-tree` if two files have a tree of that
    /// name, `path-leaves-folder` if the path leads outside the library's folder, or the error from
    /// a matching file that cannot be read.
    pub fn find_tree(&self, id: &str, from: impl AsRef<Path>) -> Result<TreeLocation, Diagnostic> {
        let (from, mut search) = (from.as_ref(), self.search_from(from.as_ref()));
        let real = self.files.canonicalize(parent(from)).join(from.file_name().unwrap_or_default());
        let key = folder::key_of(&real);
        let from = Arc::new(File::new(key, Some(real), Source::new("", ""), TreeFile::default()));
        let Found { file, named } = search.look_up(id, &from)?;
        let index = named.unwrap_or(file.content.selected);
        Ok(TreeLocation { path: file.path.clone(), index, is_name: named.is_some() })
    }

    /// Suggests the tree file that a `missing` path in the file `from` most likely refers to, for
    /// example after a move or a typo. Searches the same folder as [`Library::find_tree`], and
    /// returns a canonical path.
    pub fn suggest_file(&self, missing: &Path, from: &Path) -> Option<PathBuf> {
        let (name, mut search) = (missing.file_name()?.to_str()?, self.search_from(from));
        search.scan();
        let hints = search.layers().flat_map(|layer| layer.hints().near(name));
        let by_stem: BTreeMap<_, _> = hints
            .filter_map(|hint| match hint {
                Hint::Path(file) => {
                    Some((folder::stem(&file.key), search.get(&file.key)?.path.as_ref()?))
                }
                Hint::Name(_) => None,
            })
            .collect();
        let near = names::nearest(&folder::stem(name), by_stem.keys().map(String::as_str))?;
        Some(by_stem[near].clone())
    }
}

struct Found {
    file: Arc<File>,
    /// The index of the tree that has the id as its name. A path means the selected tree.
    named: Option<usize>,
}

/// The result of one rule. `None` lets the next rule try.
type Step = Option<Result<Found, Diagnostic>>;

impl Finder for Search {
    fn find(&mut self, id: &str, from: &DocumentRef) -> Result<DocumentRef, Diagnostic> {
        let Found { file, named } = self.look_up(id, &from.file)?;
        let TreeFile { selected, documents, diagnostics, .. } = &file.content;
        let index = named.unwrap_or(*selected);
        if index < documents.len() {
            return Ok(DocumentRef { file, index });
        }
        let holds_none = Diagnostic::error("unknown-tree", "the file has no tree");
        let cause = diagnostics.iter().find(|problem| problem.is_error());
        Err(cannot_use(id, cause.unwrap_or(&holds_none)))
    }

    fn load_candidates(&mut self) {
        self.scan();
    }

    /// Loading a whole folder follows its symbolic links too, and so finds their trees by name.
    fn warning_of(&self, found: &DocumentRef) -> Option<Diagnostic> {
        let (folder, (files, _)) = self.folder.as_ref().zip(self.files.as_ref())?;
        found.file.path.as_ref().filter(|real| !real.starts_with(&folder.real))?;
        let shown = Path::new(found.file.source.name());
        files.canonicalize(parent(shown)).starts_with(&folder.real).then(|| {
            let error = folder::link_leaves_folder(shown);
            let message = format!(
                "{}, so this SubTree fails to load unless the whole folder is loaded",
                error.message()
            );
            Diagnostic::warning(error.code(), message)
                .with_optional_help(error.help().map(String::from))
        })
    }
}

impl Search {
    fn look_up(&mut self, id: &str, from: &Arc<File>) -> Result<Found, Diagnostic> {
        let resolved = self.resolver.as_ref().and_then(|resolve| resolve(id));
        let id = resolved.as_deref().unwrap_or(id);
        self.by_any_rule(id, from)
            .or_else(|| self.scan_after_miss().then(|| self.by_any_rule(id, from))?)
            .unwrap_or_else(|| Err(self.unknown(id)))
    }

    fn by_any_rule(&mut self, id: &str, from: &Arc<File>) -> Step {
        let added = self.get(id).filter(|file| file.path.is_none()).cloned();
        named_in(from, id)
            .or(added.map(|file| Found { file, named: None }))
            .map(Ok)
            .or_else(|| self.by_name(id, Origin::Added, ""))
            .or_else(|| self.in_folder(id, from))
            .or_else(|| self.by_name(id, Origin::Read, ""))
    }

    fn in_folder(&mut self, id: &str, from: &File) -> Step {
        let folder = self.folder.clone()?;
        let from_top = match folder::join(Path::new(""), id) {
            Some(_) => self.under(&folder, Path::new(""), id),
            None => Some(Err(folder::leaves_folder(id))),
        };
        let is_settled = from_top.as_ref().is_some_and(|found| {
            !found
                .as_ref()
                .is_err_and(|error| matches!(error.code(), "ambiguous-tree" | "path-leaves-folder"))
        });
        if is_settled || !folder.is_project {
            return from_top;
        }
        self.nearby(&folder, id, from).or(from_top)
    }

    /// In a project, an id can also be an asset path: relative to the current file, or absolute.
    fn nearby(&mut self, folder: &Folder, id: &str, from: &File) -> Step {
        let Some(from_root) = id.strip_prefix('/') else {
            let own = parent(from.path.as_ref()?).strip_prefix(&folder.real).ok()?;
            return own.ancestors().find_map(|start| self.under(folder, start, id));
        };
        // The root of the assets is the project's folder or one above it.
        let mut roots =
            folder.real.ancestors().filter(|root| !root.has_root() || root.parent().is_some());
        roots.find_map(|root| {
            let path = root.join(folder::join(Path::new(""), from_root)?);
            let inside = path.strip_prefix(&folder.real).ok()?.to_str()?;
            let mut paths =
                [""].into_iter().chain(endings()).map(|ending| format!("{inside}{ending}"));
            paths.find_map(|path| self.by_path(folder, Path::new(""), &path, id))
        })
    }

    /// Resolves `id` under `start`: as a path, then as a name, then as a path without its
    /// extension.
    fn under(&mut self, folder: &Folder, start: &Path, id: &str) -> Step {
        let prefix = folder::key_of(&folder.real.join(start).join(""));
        let by_name = |search: &mut Search| search.by_name(id, Origin::Read, &prefix);
        self.by_path(folder, start, id, id)
            // A project is always scanned in full, so that the load order cannot hide a duplicate
            // name.
            .or_else(|| if folder.is_project { None } else { by_name(self) })
            .or_else(|| {
                self.scan();
                by_name(self)
            })
            .or_else(|| {
                endings()
                    .find_map(|ending| self.by_path(folder, start, &format!("{id}{ending}"), id))
            })
    }

    fn by_path(&mut self, folder: &Folder, start: &Path, path: &str, id: &str) -> Step {
        let relative = folder::join(start, path)?;
        let path = folder.real.join(&relative);
        let file = match &self.files {
            None => Ok(self.get(&folder::key_of(&path))?.clone()),
            Some((files, _)) if !files.is_file(&path) => return None,
            Some((files, _)) if let Some(link) = folder.link_out(&relative, files) => {
                Err(folder::link_leaves_folder(&link))
            }
            Some(_) => {
                self.read(&folder.shown.join(&relative)).map_err(|error| cannot_use(id, &error))
            }
        };
        Some(file.map(|file| Found { file, named: None }))
    }

    /// Finds the tree of this name among the files whose keys begin with `prefix`. Two are an error.
    fn by_name(&mut self, id: &str, origin: Origin, prefix: &str) -> Step {
        let name = normalize(id);
        loop {
            let is_visible =
                |file: &&Arc<File>| self.get(&file.key).is_some_and(|now| Arc::ptr_eq(now, file));
            let (first, second) = {
                let all = self.layers().flat_map(|layer| layer.named(&name, origin, prefix));
                let mut files = all.filter(is_visible);
                let first = files.next()?.clone();
                let second = files.find(|file| file.key != first.key).cloned();
                (first, second)
            };
            if let Some(stale) =
                [&first].into_iter().chain(&second).find(|file| !self.is_fresh(file))
            {
                _ = self.read_again(stale);
                continue;
            }
            let Some(second) = second else { return named_in(&first, id).map(Ok) };
            let mut files = [first.source.name(), second.source.name()];
            files.sort_unstable();
            let message = format!(
                "{} is the name of a tree in both {} and {}",
                quote(id),
                files[0],
                files[1]
            );
            return Some(Err(Diagnostic::error("ambiguous-tree", message)
                .with_help("rename one of them, or use the file's path instead of the name")));
        }
    }

    /// Returns the error of an unreadable file that has the same name as the tree.
    fn fault_of_namesake(&self, id: &str) -> Option<Diagnostic> {
        let stem = (!id.contains(['/', '\\'])).then(|| folder::stem(id))?;
        let broken = self.layers().find_map(|layer| {
            let now = &self.get(&layer.hints().broken.get(&stem)?.key)?.content;
            now.diagnostics.iter().find(|one| one.is_error() && now.documents.is_empty())
        });
        Some(cannot_use(id, broken.or(self.left_out().get(&stem))?))
    }

    fn unknown(&self, id: &str) -> Diagnostic {
        if let Some(fault) = self.fault_of_namesake(id) {
            return fault;
        }
        let hints = self.layers().flat_map(|layer| layer.hints().near(id));
        let mut spellings: Vec<_> = hints
            .filter_map(|hint| match hint {
                Hint::Name(name) => Some(&**name),
                Hint::Path(file) => {
                    let path = self.get(&file.key)?.path.as_ref()?;
                    path.strip_prefix(&self.folder.as_ref()?.real).ok()?.to_str()
                }
            })
            .collect();
        spellings.sort_unstable();
        spellings.dedup();
        let broken = self.layers().find_map(|layer| layer.hints().syntax_error.as_ref());
        let unread = broken
            .map(|place| format!("there is a syntax error at {place}"))
            .or_else(|| self.left_out().values().next().map(with_file));
        let unread = unread.map(|why| format!("may be in a file that cannot be read: {why}"));
        let help = match names::nearest(id, spellings.into_iter().filter(|other| *other != id)) {
            Some(near) if let Some(unread) = &unread => {
                format!("did you mean {}? Or it {unread}", quote(near))
            }
            Some(near) => format!("did you mean {}?", quote(near)),
            None if let Some(unread) = &unread => format!("it {unread}"),
            None if id.len() == 36 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-') => {
                "this is an asset GUID: use the tree's path instead, or have the game map it with `Library::set_resolver`".into()
            }
            None => "use a tree's `name`, or its file's path relative to the library's folder".into(),
        };
        Diagnostic::error("unknown-tree", format!("there is no tree {}", quote(id))).with_help(help)
    }
}

fn endings() -> impl Iterator<Item = &'static str> {
    TreeFile::ENDINGS.iter().copied().chain([".json"])
}

fn named_in(file: &Arc<File>, id: &str) -> Option<Found> {
    Some(Found { named: Some(*file.names.get(&*normalize(id))?), file: file.clone() })
}

fn cannot_use(id: &str, cause: &Diagnostic) -> Diagnostic {
    if cause.place().is_some() {
        return cause.clone();
    }
    let message = format!("the tree {} cannot be read: {}", quote(id), with_file(cause));
    Diagnostic::error(cause.code(), message).with_optional_help(cause.help().map(String::from))
}

fn with_file(problem: &Diagnostic) -> String {
    let file = problem.file().map(|file| format!("{}: ", names::printable(file, 200)));
    file.unwrap_or_default() + problem.message()
}
