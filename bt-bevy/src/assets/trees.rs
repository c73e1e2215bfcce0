//! Keeps a compiled tree for each asset.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bevy_asset::{
    AssetId, AssetLoadError, AssetLoadFailedEvent, AssetPath, AssetServer, Assets, Handle,
};
use bevy_ecs::prelude::*;
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use bt_core::document::TreeFile;
use bt_core::{Diagnostics, Library, Tree};

use super::folder::unreadable;
use super::globals::ProjectGlobals;
use super::link::Linker;
use super::{Content, Linked, TreeAsset, TreeLoader, subtrees};
use crate::BehaviorError;
use crate::error::show;
use crate::params::Requests;

type Id = AssetId<TreeAsset>;

/// The interval between searches for missing files.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// A resource that holds the [`Library`], and the tree compiled from each [`TreeAsset`].
///
/// Bevy's `LoadState` only says whether a file could be read. Use this to see whether it compiled.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// fn are_guards_ready(trees: Res<Trees>, guards: Query<&Behavior>) -> bool {
///     guards.iter().all(|guard| trees.get(guard.tree()).is_some())
/// }
/// ```
#[derive(Resource)]
pub struct Trees {
    library: Library,
    pub(crate) requests: Requests,
    /// Whether compiling is waiting for another kind of asset that trees use, such as a query.
    pub(crate) is_held: bool,
    /// Keeps the loader's weak handle alive.
    server: Arc<AssetServer>,
    linker: Arc<Linker>,
    globals: ProjectGlobals,
    entries: BTreeMap<Id, Entry>,
    /// The assets whose last load failed.
    unreadable: BTreeMap<Id, Diagnostics>,
    /// Counts changes to the assets and to the library. The other times here are on this clock.
    clock: u64,
    library_changed: u64,
    settled: u64,
}

struct Entry {
    content: Arc<Content>,
    label: Option<String>,
    key: String,
    changed: u64,
    compiled: u64,
    /// The last version that compiled.
    tree: Option<Tree>,
    problems: Option<Diagnostics>,
}

impl Trees {
    pub(crate) fn new(mut library: Library, server: AssetServer) -> (Trees, TreeLoader) {
        let (server, requests) = (Arc::new(server), Requests::default());
        library.insert_resource(requests.clone());
        let linker = Arc::new(Linker::new(Arc::downgrade(&server), *library.limits()));
        let loader = TreeLoader::new(linker.clone());
        let (globals, entries, unreadable) = Default::default();
        let (clock, library_changed, settled) = (1, 0, 1);
        (
            Trees {
                library,
                requests,
                is_held: false,
                server,
                linker,
                globals,
                entries,
                unreadable,
                clock,
                library_changed,
                settled,
            },
            loader,
        )
    }

    /// Returns the last version of an asset's tree that compiled, or `None` if none has.
    pub fn get(&self, asset: impl Into<Id>) -> Option<&Tree> {
        self.entries.get(&asset.into())?.tree.as_ref()
    }

    /// Returns the errors in the newest version of an asset, or `None` if it compiled or is still loading.
    pub fn problems(&self, asset: impl Into<Id>) -> Option<&Diagnostics> {
        let asset = asset.into();
        self.unreadable.get(&asset).or_else(|| self.entries.get(&asset)?.problems.as_ref())
    }

    /// Returns the library, which holds the node types and the globals.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Returns the library mutably. After each call, every tree is recompiled and its agents are reloaded.
    pub fn library_mut(&mut self) -> &mut Library {
        self.clock += 1;
        self.library_changed = self.clock;
        &mut self.library
    }

    /// Returns a number that changes whenever any tree may have changed. It is never 0.
    pub(crate) fn revision(&self) -> u64 {
        self.settled
    }

    /// Returns the variables that an asset's file and its subtrees' files declare.
    pub(crate) fn declared(&self, asset: Id) -> BTreeSet<&str> {
        let files = self.with_subtrees(asset).into_iter();
        let documents = files.flat_map(|entry| &entry.content.file.documents);
        documents.flat_map(|one| &one.blackboard).map(|declared| declared.name.as_str()).collect()
    }

    /// Adds new and changed assets to the library, and removes those that were unloaded.
    fn follow(&mut self, assets: &Assets<TreeAsset>, linked: &Assets<Linked>) {
        for (id, asset) in assets.iter() {
            let Some(content) = asset.content(linked) else { continue };
            let known = self.entries.get(&id);
            if known.is_some_and(|known| Arc::ptr_eq(&known.content, content)) {
                continue;
            }
            self.clock += 1;
            let key = content.key.clone().unwrap_or_else(|| id.to_string());
            self.library.add(&key, content.file.clone());
            content.project.iter().for_each(|project| self.globals.add(project, &mut self.library));
            self.unreadable.remove(&id);
            let tree = self.entries.remove(&id).and_then(|old| old.tree);
            let (content, label, changed) = (content.clone(), asset.label.clone(), self.clock);
            self.entries.insert(
                id,
                Entry { content, label, key, changed, compiled: 0, tree, problems: None },
            );
        }
        let gone: Vec<_> = self.entries.extract_if(.., |id, _| !assets.contains(*id)).collect();
        for (_, Entry { key, .. }) in gone {
            self.clock += 1;
            if self.entries.values().all(|entry| entry.key != key) {
                self.library.remove(&key);
            }
        }
        self.unreadable.retain(|id, _| self.server.is_managed(*id));
    }

    /// Returns the problems if they are new. Bevy tries a failing reload twice.
    fn note_failure(&mut self, failure: &AssetLoadFailedEvent<TreeAsset>) -> Option<Diagnostics> {
        let own = match &failure.error {
            AssetLoadError::AssetLoaderError(cause) => cause.error().downcast_ref().cloned(),
            _ => None,
        };
        let problems: Diagnostics = own
            .unwrap_or_else(|| unreadable(&failure.error).in_file(failure.path.to_string()).into());
        let key = subtrees::key(&failure.path);
        if self.entries.values().all(|entry| entry.key != key) {
            // A tree that uses this file as a subtree then reports the same cause.
            let mut file = TreeFile::default();
            file.diagnostics = problems.clone();
            self.library.add(&key, file);
        }
        self.clock += 1;
        let before = self.unreadable.insert(failure.id, problems.clone());
        before.is_none_or(|before| before.to_string() != problems.to_string()).then_some(problems)
    }

    /// Returns an asset and those of its subtrees, at any depth, that have loaded.
    fn with_subtrees(&self, id: Id) -> Vec<&Entry> {
        let (mut reached, mut seen, mut to_visit) = (Vec::new(), BTreeSet::from([id]), vec![id]);
        while let Some(id) = to_visit.pop() {
            if let Some(entry) = self.entries.get(&id) {
                let next = entry.content.subtrees.iter().map(Handle::id);
                to_visit.extend(next.filter(|id| seen.insert(*id)));
                reached.push(entry);
            }
        }
        reached
    }

    /// Returns each subtree's file, with the readable files that use it.
    fn users_of_subtrees(&self) -> HashMap<AssetPath<'static>, Vec<AssetPath<'static>>> {
        let file_of = |id: Id| Some(self.server.get_path(id)?.without_label().into_owned());
        let mut users = HashMap::<_, Vec<_>>::new();
        for (id, entry) in self.entries.iter().filter(|(id, _)| !self.unreadable.contains_key(id)) {
            for subtree in entry.content.subtrees.iter().filter_map(|one| file_of(one.id())) {
                users.entry(subtree).or_default().extend(file_of(*id));
            }
        }
        users
    }

    /// Returns the assets whose dependencies have all loaded, and whose compiled tree is out of date.
    fn due(&self) -> Vec<Id> {
        let mut ready = BTreeSet::from_iter(self.entries.keys().chain(self.unreadable.keys()));
        let mut count = 0;
        while std::mem::replace(&mut count, ready.len()) != count {
            for (id, Entry { content, .. }) in &self.entries {
                let mut needed = content.subtrees.iter().chain(&content.candidates);
                if ready.contains(id) && !needed.all(|other| ready.contains(&other.id())) {
                    ready.remove(id);
                }
            }
        }
        let is_due = |(id, entry): &(&Id, &Entry)| {
            let is_newer = |used: &Entry| {
                used.changed.max(self.library_changed) > entry.compiled
                    || used.content.has_loose_ends
            };
            ready.contains(id) && self.with_subtrees(**id).into_iter().any(is_newer)
        };
        self.entries.iter().filter(is_due).map(|(id, _)| *id).collect()
    }

    /// Compiles an asset, and returns its problems if they are new.
    fn compile(&mut self, id: Id) -> Option<Diagnostics> {
        let entry = self.entries.get_mut(&id)?;
        entry.compiled = self.clock;
        let before = entry.problems.take().map(|problems| problems.to_string());
        let own = self.library.globals().clone();
        let globals = self.globals.of(entry.content.project.as_ref(), &self.library).clone();
        match self.library.set_globals(globals).load_added(&entry.key, entry.label.as_deref()) {
            Ok(tree) => entry.tree = Some(tree),
            Err(problems) => {
                #[cfg(feature = "ai")]
                let problems = crate::ai::suggest_plugin(problems);
                entry.problems = Some(problems);
            }
        }
        self.library.set_globals(own);
        entry.problems.clone().filter(|problems| Some(problems.to_string()) != before)
    }

    /// Logs the warnings of the trees just compiled. A subtree's warnings are logged only through its
    /// parent, since the parent may supply its variables.
    fn warn(&self, compiled: &[Id]) {
        let contents = self.entries.values().map(|entry| &entry.content);
        let included: BTreeSet<_> = contents
            .flat_map(|content| content.subtrees.iter().chain(&content.candidates).map(Handle::id))
            .collect();
        for id in compiled.iter().filter(|id| !included.contains(id)) {
            if let (Some(tree), None) = (self.get(*id), self.problems(*id))
                && !tree.warnings().is_empty()
            {
                show(log::Level::Warn, tree.warnings());
            }
        }
    }
}

impl fmt::Debug for Trees {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let assets: Vec<_> = self.entries.values().map(|entry| &entry.key).collect();
        f.debug_struct("Trees").field("assets", &assets).finish_non_exhaustive()
    }
}

/// Reads the assets directly, since their events arrive a frame late.
pub(crate) fn compile_trees(
    mut trees: ResMut<Trees>,
    assets: Res<Assets<TreeAsset>>,
    linked: Res<Assets<Linked>>,
    mut failures: MessageReader<AssetLoadFailedEvent<TreeAsset>>,
    mut errors: MessageWriter<BehaviorError>,
) {
    let mut report = |asset, problems| {
        let error = BehaviorError::Load { asset, problems };
        show(log::Level::Error, &error);
        errors.write(error);
    };
    let quiet = trees.bypass_change_detection();
    quiet.follow(&assets, &linked);
    for failure in failures.read() {
        if let Some(problems) = quiet.note_failure(failure) {
            report(failure.id, problems);
        }
    }
    if trees.settled == trees.clock || trees.is_held {
        return;
    }
    let due = trees.due();
    for id in &due {
        if let Some(problems) = trees.compile(*id) {
            report(*id, problems);
        }
    }
    trees.warn(&due);
    trees.settled = trees.clock;
}

/// Searches again for subtrees that were missing or have moved. Bevy's watcher reports neither.
pub(crate) fn retry_missing(
    trees: Res<Trees>,
    time: Option<Res<Time<Real>>>,
    mut search: Local<Option<Task<()>>>,
    mut paused: Local<Duration>,
) {
    if search.as_ref().is_some_and(|task| !task.is_finished()) {
        return;
    }
    *paused += time.map_or(Duration::ZERO, |time| time.delta());
    if *paused < RETRY_PAUSE {
        return;
    }
    *paused = Duration::ZERO;
    if !trees.server.watching_for_changes() {
        return;
    }
    let failed = trees.entries.values().filter(|entry| entry.problems.is_some());
    let lacking: Vec<_> = failed.filter_map(|entry| entry.content.lack.clone()).collect();
    let (linker, users) = (trees.linker.clone(), trees.users_of_subtrees());
    *search = Some(IoTaskPool::get().spawn(async move {
        linker.retry(lacking).await;
        linker.follow_moves(users).await;
    }));
}
