//! Writes a rename's files so that an interruption is noticed, and can be finished or undone.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use bt_core::diagnostic::Source;
use bt_core::names::quote;
use bt_core::project::{Files, Project};
use bt_core::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};

use super::FileEdit;

const FILE_NAME: &str = ".bt-rename.json";
const VERSION: u64 = 1;
/// One name is enough, since the journal's lock allows only one writer.
const DRAFT_NAME: &str = ".bt-rename.tmp";

/// Writes a rename to disk, so that either all its files change or none do.
///
/// A journal file is written before any file changes, and removed after the last one has. If the
/// process is interrupted, `bt rename --finish` or `bt rename --undo` recovers from it.
///
/// # Examples
///
/// ```no_run
/// use bt_nodes::usage::{Journal, Usage};
///
/// let usage = Usage::read(&bt_nodes::library(), "ai".as_ref(), None)?;
/// let rename = usage.rename_variable("hp", "health", None)?;
/// Journal::write("ai".as_ref(), &rename.files)?;
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
}

/// The content of the journal file.
#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u64,
    files: T,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Relative to the journal's folder, unless the file is outside it.
    path: PathBuf,
    before: String,
    after: String,
}

impl Journal {
    /// Writes every file of a rename in `folder`, each in its own encoding.
    ///
    /// The journal goes in the project's folder, if there is a project.
    ///
    /// # Errors
    ///
    /// Fails if an earlier rename is unfinished, or a file cannot be written or has changed since
    /// it was read. The files are then put back as they were. If that fails too, the error is
    /// `unfinished-rename`.
    pub fn write(folder: &Path, files: &[FileEdit]) -> Result<(), Diagnostics> {
        let disk = Files::default();
        let project = Project::find(folder, &disk)?;
        let journal =
            Journal { folder: disk.canonicalize(project.as_ref().map_or(folder, Project::folder)) };
        Journal::check(&journal.folder)?;
        let entries = files.iter().map(|edit| {
            journal.entry(edit).map_err(|error| unwritable(edit.before.name().as_ref(), &error))
        });
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let _lock =
            journal.create(&entries).map_err(|error| unwritable(&journal.path(), &error))?;
        let outcome = match journal.apply(&entries, false) {
            Ok(skipped) => skipped.iter().next().map_or(Ok(()), |edited| {
                let error = Diagnostic::error("cannot-rename", edited.message());
                Err(error.in_file(edited.file().unwrap_or_default()).into())
            }),
            Err(error) => Err(error.into()),
        };
        if outcome.is_err() {
            journal.apply(&entries, true).map_err(|_| journal.unfinished())?;
        }
        journal.remove()?;
        outcome
    }

    /// Returns the journal of an unfinished rename, at `path` or in a folder above it.
    #[doc(hidden)]
    pub fn find(path: &Path) -> Option<Journal> {
        let existing = path.ancestors().find(|one| one.exists()).unwrap_or(Path::new("."));
        let real = Files::default().canonicalize(existing);
        let folder = real.ancestors().find(|folder| folder.join(FILE_NAME).is_file())?;
        Some(Journal { folder: folder.into() })
    }

    /// Returns an error that says what to do, if there is an unfinished rename at `path` or above
    /// it.
    #[doc(hidden)]
    pub fn check(path: &Path) -> Result<(), Diagnostic> {
        Journal::find(path).map_or(Ok(()), |journal| Err(journal.unfinished()))
    }

    /// Changes the remaining files. A file that has been edited or removed since is skipped, with a
    /// warning.
    #[doc(hidden)]
    pub fn finish(self) -> Result<Diagnostics, Diagnostic> {
        self.resume(false)
    }

    /// Restores the files that were changed. A file that has been edited or removed since is
    /// skipped, with a warning.
    #[doc(hidden)]
    pub fn undo(self) -> Result<Diagnostics, Diagnostic> {
        self.resume(true)
    }

    fn resume(&self, undoes: bool) -> Result<Diagnostics, Diagnostic> {
        let (_lock, entries) = self.open().map_err(|error| {
            let help = "to give the rename up, remove this file and check the names by hand";
            Diagnostic::error("unfinished-rename", format!("cannot resume the rename: {error}"))
                .with_optional_help((error.kind() == ErrorKind::InvalidData).then(|| help.into()))
                .in_file(self.path().display().to_string())
        })?;
        let skipped = self.apply(entries.as_deref().unwrap_or_default(), undoes)?;
        self.remove()?;
        if entries.is_none() && !undoes {
            let message = "the rename was interrupted before it changed any file";
            return Err(Diagnostic::error("cannot-rename", message).with_help("run it again"));
        }
        Ok(skipped)
    }

    fn entry(&self, edit: &FileEdit) -> io::Result<Entry> {
        let path = Files::default().canonicalize(&edit.path);
        if fs::metadata(&path)?.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        if read(&path).is_none_or(|now| now.text() != edit.before.text()) {
            return Err(io::Error::other("it has changed since it was read"));
        }
        let path = path.strip_prefix(&self.folder).unwrap_or(&path).into();
        Ok(Entry { path, before: edit.before.text().into(), after: edit.text.clone() })
    }

    fn create(&self, entries: &[Entry]) -> io::Result<File> {
        let json = serde_json::to_vec(&Stored { version: VERSION, files: entries })?;
        let mut file = File::create_new(self.path())?;
        let written =
            lock(&file).and_then(|()| file.write_all(&json)).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = self.remove())?;
        Ok(file)
    }

    /// Returns no entries if the journal is incomplete. No file had changed by then.
    fn open(&self) -> io::Result<(File, Option<Vec<Entry>>)> {
        let (mut file, mut json) =
            (File::options().read(true).write(true).open(self.path())?, Vec::new());
        lock(&file)?;
        file.read_to_end(&mut json)?;
        // The version is read alone first, since a newer journal may have other keys.
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        match serde_json::from_slice(&json) {
            Err(error) if error.is_eof() => Ok((file, None)),
            Err(error) => Err(error.into()),
            Ok(Header { version: VERSION }) => {
                Ok((file, Some(serde_json::from_slice::<Stored<_>>(&json)?.files)))
            }
            Ok(Header { version }) => Err(io::Error::other(format!(
                "its journal has version {version}, and this release reads version {VERSION}"
            ))),
        }
    }

    /// Returns a warning for each file that has neither its old text nor its new.
    fn apply(&self, entries: &[Entry], undoes: bool) -> Result<Diagnostics, Diagnostic> {
        let mut skipped = Diagnostics::new();
        for Entry { path, before, after } in entries {
            let (path, (from, to)) =
                (self.folder.join(path), if undoes { (after, before) } else { (before, after) });
            // An interruption may have left one.
            _ = fs::remove_file(path.with_file_name(DRAFT_NAME));
            match read(&path) {
                Some(now) if now.text() == to => {}
                Some(now) if now.text() == from => {
                    replace(&path, &now.encode(to)).map_err(|error| unwritable(&path, &error))?;
                }
                _ => skipped.push(
                    Diagnostic::warning(
                        "not-renamed",
                        "this file has changed since the rename began",
                    )
                    .with_help("it is left as it is: check its names by hand")
                    .in_file(path.display().to_string()),
                ),
            }
        }
        Ok(skipped)
    }

    fn remove(&self) -> Result<(), Diagnostic> {
        fs::remove_file(self.path()).map_err(|error| unwritable(&self.path(), &error))
    }

    fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    fn unfinished(&self) -> Diagnostic {
        let message = "a rename has not finished, so only some files may have the new name";
        let help = format!(
            "run `bt rename --finish` in {}, or `bt rename --undo` to revert it",
            quote(&self.folder.to_string_lossy())
        );
        Diagnostic::error("unfinished-rename", message)
            .with_help(help)
            .in_file(self.path().display().to_string())
    }
}

fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("it is still running")),
        // A network drive may have no locks.
        _ => Ok(()),
    }
}

fn read(path: &Path) -> Option<std::sync::Arc<Source>> {
    Source::decode("", fs::read(path.is_file().then_some(path)?).ok()?).ok()
}

/// Replaces a file in one step.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_file_name(DRAFT_NAME);
    let write = |mut file: File| {
        file.set_permissions(fs::metadata(path)?.permissions())?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    let replaced =
        write(File::create_new(&draft)?).and_then(|()| bt_core::rename_file(&draft, path));
    replaced.inspect_err(|_| _ = fs::remove_file(&draft))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write the file: {error}"))
        .in_file(path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["a.bt.json", "b.bt.json", "deep/c.bt.json"];

    fn edits(folder: &Path) -> Vec<FileEdit> {
        fs::create_dir(folder.join("deep")).unwrap();
        Vec::from(NAMES.map(|name| {
            fs::write(folder.join(name), "old").unwrap();
            FileEdit::new(folder.join(name), Source::new(name, "old"), "new".into())
        }))
    }

    /// Leaves a folder as a kill does after `done` files, in the middle of the next.
    fn interrupted(done: usize) -> (tempfile::TempDir, Journal) {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal { folder: Files::default().canonicalize(folder.path()) };
        let edits = edits(folder.path());
        let entries: Vec<_> = edits.iter().map(|edit| journal.entry(edit).unwrap()).collect();
        journal.create(&entries).unwrap();
        journal.apply(&entries[..done], false).unwrap();
        edits
            .get(done)
            .inspect(|next| fs::write(next.path.with_file_name(DRAFT_NAME), "n").unwrap());
        (folder, journal)
    }

    fn texts(folder: &Path) -> [String; 3] {
        let count = |folder: &Path| fs::read_dir(folder).unwrap().count();
        assert_eq!((count(folder), count(&folder.join("deep"))), (3, 1), "something is left over");
        NAMES.map(|name| fs::read_to_string(folder.join(name)).unwrap())
    }

    #[test]
    fn a_rename_that_stopped_at_any_file_can_be_finished_or_undone() {
        for done in 0..=NAMES.len() {
            for (undoes, text) in [(false, "new"), (true, "old")] {
                let (folder, _) = interrupted(done);
                let found = Journal::find(&folder.path().join(NAMES[2])).unwrap();
                assert!(found.resume(undoes).unwrap().is_empty());
                assert_eq!(texts(folder.path()), [text; 3]);
            }
        }
    }

    #[test]
    fn a_file_that_was_edited_meanwhile_is_kept_and_named() {
        let (folder, journal) = interrupted(1);
        fs::write(folder.path().join(NAMES[1]), "mine").unwrap();
        assert!(journal.finish().unwrap().to_string().contains(NAMES[1]));
        assert_eq!(texts(folder.path()), ["new", "mine", "new"]);
    }

    #[test]
    fn a_file_that_is_open_for_a_moment_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let edits = edits(folder.path());
        let reader = File::open(&edits[0].path).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(200));
                drop(reader);
            });
            Journal::write(folder.path(), &edits).unwrap();
        });
        assert_eq!(texts(folder.path()), ["new"; 3]);
    }

    #[test]
    fn a_rename_that_still_runs_is_not_taken_up() {
        let (_folder, journal) = interrupted(1);
        let _running = journal.open().unwrap();
        assert!(journal.resume(false).unwrap_err().message().contains("still running"));
    }

    #[test]
    fn a_truncated_journal_is_dropped_and_a_newer_one_is_kept() {
        let (folder, journal) = interrupted(0);
        let whole = fs::read(journal.path()).unwrap();
        fs::write(journal.path(), r#"{ "version": 2, "steps": [] }"#).unwrap();
        assert!(journal.resume(false).unwrap_err().message().contains("has version 2"));
        assert!(journal.path().exists());
        fs::write(journal.path(), "<<<<<<<").unwrap();
        assert!(journal.resume(false).unwrap_err().help().unwrap().contains("remove this file"));
        for end in 0..whole.len() {
            fs::write(journal.path(), &whole[..end]).unwrap();
            assert!(journal.resume(true).unwrap().is_empty() && !journal.path().exists());
            fs::write(journal.path(), &whole[..end]).unwrap();
            assert_eq!(journal.resume(false).unwrap_err().help(), Some("run it again"));
            assert!(!journal.path().exists());
        }
        assert_eq!(fs::read_to_string(folder.path().join(NAMES[0])).unwrap(), "old");
    }

    #[test]
    fn a_file_that_cannot_be_replaced_puts_the_others_back() {
        let folder = tempfile::tempdir().unwrap();
        let (edits, obstacle) = (edits(folder.path()), folder.path().join("deep").join(DRAFT_NAME));
        fs::create_dir(&obstacle).unwrap();
        assert!(
            Journal::write(folder.path(), &edits).unwrap_err().to_string().contains("c.bt.json")
        );
        fs::remove_dir(obstacle).unwrap();
        assert_eq!(texts(folder.path()), ["old"; 3]);
    }
}
