//! Finds the files of a tree's subtrees, and starts loading them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use bevy_asset::io::{AssetReaderError, AssetSourceId, ErasedAssetReader};
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::names::quote;
use bt_core::project::TreeLocation;
use bt_core::{Diagnostic, Limits};

use super::folder::unreadable;
use super::lookup::{Found, Miss, Needs};
use super::scan::{Scan, Scanner};
use super::{Content, Lack, subtrees};

pub(super) struct Linker {
    /// Only a server can list a folder. It owns the loader, so a strong handle would leak both.
    server: Weak<AssetServer>,
    pub limits: Limits,
    /// Orders requests and scans.
    clock: AtomicU64,
    scans: async_lock::Mutex<HashMap<AssetSourceId<'static>, Scan>>,
}

/// A file that has been read.
pub(super) struct Request {
    pub path: AssetPath<'static>,
    pub bytes: Vec<u8>,
    pub text: Arc<Source>,
    pub file: TreeFile,
    /// From [`Linker::now`].
    pub time: u64,
}

impl Linker {
    pub fn new(server: Weak<AssetServer>, limits: Limits) -> Linker {
        Linker { server, limits, clock: AtomicU64::new(1), scans: Default::default() }
    }

    /// Returns a time that is later than every earlier result.
    pub fn now(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed)
    }

    pub fn server(&self) -> Result<Arc<AssetServer>, Diagnostic> {
        self.server.upgrade().ok_or_else(|| unreadable("the app has exited"))
    }

    /// Rewrites each SubTree's id to the full path of its file, and starts loading those files.
    pub async fn link(&self, request: Request) -> Result<Content, Diagnostic> {
        let Request { path, bytes, text, mut file, time } = request;
        let in_source = |found: &PathBuf| {
            AssetPath::from(found.clone()).with_source(path.source().clone_owned())
        };
        let calls = subtrees::calls(&mut file);
        let ids = calls.fixed.iter().map(|(id, _)| (*id).clone()).collect();
        let needs = Needs { path: path.path().into(), ids, has_bound: calls.has_bound };
        let found = self.find(&path, &needs, time, Some(&bytes)).await?;

        let (mut used, mut refusals) = (BTreeSet::new(), bt_core::Diagnostics::new());
        let is_alias = |id: &String| {
            found.candidates.iter().any(|one| subtrees::aliases(&in_source(one)).contains(id))
        };
        for (id, span) in calls.fixed {
            match &found.subtrees[id] {
                Ok(TreeLocation { path: Some(only), is_name, .. }) => {
                    let asset = in_source(only);
                    *id = if *is_name {
                        subtrees::full_name(&asset, id)
                    } else {
                        subtrees::key(&asset)
                    };
                    used.insert(only);
                }
                // The library would match the end of a path, as for a dynamic subtree, but `bt check` rejects that.
                Err(Miss { error: Some(error), .. }) if found.project.is_some() && is_alias(id) => {
                    // An error inside that file has its own place, where the library reports it.
                    let error = match error.place() {
                        Some(_) => {
                            let message = format!("the tree {} could not be read", quote(id));
                            Diagnostic::error("unknown-tree", message)
                        }
                        None => error.clone(),
                    };
                    refusals.push(error.at(&text, span));
                }
                // The library reports a missing or ambiguous tree.
                _ => {}
            }
        }
        file.diagnostics.merge(&refusals);
        subtrees::add_aliases(&mut file, &path);
        let project = match &found.project {
            Some((folder, Ok(globals))) => {
                Some((subtrees::key(&in_source(folder)), globals.clone()))
            }
            Some((_, Err(problems))) => {
                file.diagnostics.merge(problems);
                None
            }
            None => None,
        };

        let server = self.server()?;
        let load = |paths: Vec<&PathBuf>| {
            let others = paths.into_iter().filter(|other| *other != path.path());
            others.map(|other| server.load(in_source(other))).collect()
        };
        let lacks = found.lacks();
        Ok(Content {
            file,
            key: Some(subtrees::key(&path)),
            subtrees: load(used.into_iter().collect()),
            candidates: load(found.candidates.iter().collect()),
            has_loose_ends: found.subtrees.values().any(Result::is_err),
            project,
            lack: (!lacks.is_empty()).then(|| Arc::new(Lack { path: path.clone(), needs, lacks })),
        })
    }

    /// Reloads each of these files whose list of missing files has changed.
    pub async fn retry(&self, files: Vec<Arc<Lack>>) {
        let time = self.now();
        for Lack { path, needs, lacks } in files.iter().map(|file| &**file) {
            if self.find(path, needs, time, None).await.is_ok_and(|now| now.lacks() != *lacks)
                && let Ok(server) = self.server()
            {
                server.reload(path);
            }
        }
    }

    /// Reloads each file that uses a subtree whose file has been moved or deleted.
    pub async fn follow_moves(&self, users: HashMap<AssetPath<'static>, Vec<AssetPath<'static>>>) {
        let Ok(server) = self.server() else { return };
        let mut stale = HashSet::new();
        for (subtree, users) in &users {
            if let Ok(reader) = reader_of(&server, subtree)
                && let Err(AssetReaderError::NotFound(_)) = reader.read(subtree.path()).await
            {
                stale.extend(users);
            }
        }
        stale.into_iter().for_each(|user| server.reload(user));
    }

    /// Searches a scan that began after `time`. If the file's `bytes` are given, an older scan may be reused.
    async fn find(
        &self,
        path: &AssetPath<'_>,
        needs: &Needs,
        time: u64,
        bytes: Option<&[u8]>,
    ) -> Result<Found, Diagnostic> {
        let server = self.server()?;
        let reader = reader_of(&server, path)?;
        let mut scans = self.scans.lock().await;
        let scan = scans.entry(path.source().clone_owned()).or_default();
        let mut scanner = Scanner { scan, reader, limits: self.limits };
        if scanner.scan.began < time {
            if bytes.is_some_and(|bytes| scanner.scan.may_reuse(&needs.path, bytes)) {
                let found = scanner.find_all(needs).await;
                if still_holds(&found, &mut scanner).await {
                    return Ok(found);
                }
            }
            scanner.scan.restart(self.now());
        }
        scanner.scan.add_user(&needs.path);
        Ok(scanner.find_all(needs).await)
    }
}

fn reader_of<'s>(
    server: &'s AssetServer,
    path: &AssetPath,
) -> Result<&'s dyn ErasedAssetReader, Diagnostic> {
    let source = server.get_source(path.source().clone_owned()).map_err(unreadable)?;
    match server.mode() {
        AssetServerMode::Unprocessed => Ok(source.reader()),
        AssetServerMode::Processed => source.processed_reader().map_err(unreadable),
    }
}

/// Returns whether an old scan had every subtree, and their files are unchanged.
async fn still_holds(found: &Found, scanner: &mut Scanner<'_>) -> bool {
    for location in found.subtrees.values().flatten() {
        if let Some(path) = &location.path
            && !scanner.is_current(path).await
        {
            return false;
        }
    }
    found.lacks().is_empty()
}
