//! Restoring a manager.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use super::page::{PAGE, Page};
use super::snapshot::{Member, Stored, Unseen};
use super::{AgentId, Manager, ManagerSnapshot};
use crate::base::names::{self, quote};
use crate::persist::guard::discard;
use crate::persist::migrate::{Matcher, Outline};
use crate::persist::snapshot::globals::Global;
use crate::schedule::timing::{Spread, Timing};
use crate::vm::Sleep;
use crate::{Agent, Change, Globals, SnapshotError, Tree};

impl Manager {
    /// Replaces all agents with those of a snapshot, under their saved ids, and restores their
    /// globals. No node is called.
    ///
    /// Returns a [`Change`] for everything that could not be restored exactly.
    ///
    /// Each agent's tree is looked up by name in `trees`, as in
    /// `restore(&snapshot, library.trees())`. If the manager already has an agent with the same id,
    /// that agent keeps its tracer and its own set of globals. Other agents that had their own set
    /// get a new one.
    ///
    /// A panic in the code of a node's state affects only that node or its agent, and is returned
    /// as a change.
    ///
    /// # Errors
    ///
    /// Returns an error, and changes nothing, if a tree is missing from `trees` or its name is
    /// ambiguous.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "blackboard": { "hp": 100 },
    ///     "root": { "type": "Idle" }
    /// }"#)?;
    /// let mut crowd = Manager::new();
    /// let guard = crowd.add(Agent::new(&tree));
    /// let saved = crowd.snapshot();
    ///
    /// let mut loaded = Manager::new();
    /// assert!(loaded.restore(&saved, [&tree])?.is_empty());
    /// assert_eq!(loaded.get(guard).unwrap().get("hp"), Some(100));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore<'t>(
        &mut self,
        snapshot: &ManagerSnapshot,
        trees: impl IntoIterator<Item = &'t Tree>,
    ) -> Result<Vec<(AgentId, Change)>, SnapshotError> {
        let stored = &snapshot.0;
        let trees = find_trees(stored, &trees.into_iter().collect::<Vec<_>>())?;
        let mut before = std::mem::take(self);
        *self = Manager {
            vacant: stored.vacant.clone(),
            timing: Timing {
                clock: stored.clock,
                frame: stored.frame,
                cap: stored.cap.map(|cap| cap.try_into().unwrap_or(usize::MAX)),
                despawns: None,
            },
            turn: stored.turn,
            spread: Spread(stored.spread.iter().copied().collect()),
            outbox: std::mem::take(&mut before.outbox),
            event_limit: before.event_limit,
            ..Manager::default()
        };
        let (mut sets, mut matcher) = (Sets::default(), Matcher::default());
        let mut changes = Vec::new();
        for (slot, saved) in stored.slots.iter().enumerate() {
            self.new_slot();
            self.pages[slot / PAGE].generations[slot % PAGE] = saved.generation;
            let Some(member) = &saved.member else { continue };
            let id = self.pages[slot / PAGE].id(slot % PAGE);
            let tree = trees[&member.agent.runs[0].tree];
            let mut old = before.take(id);
            let had = old.as_mut().and_then(|old| old.replace_own_globals(None));
            let (globals, mut own) = sets.restore(had, tree, member, stored);
            match member.agent.build(tree, &stored.trees, &mut matcher) {
                Ok(built) => {
                    let (agent, more) = match old.take() {
                        Some(mut agent) => {
                            agent.replace_own_globals(globals);
                            let more = member.agent.restore(built, &mut agent);
                            (agent, more)
                        }
                        None => member.agent.new_agent(built, globals),
                    };
                    own.extend(more);
                    let saved = &stored.globals[member.globals];
                    sets.are_exact &= !saved.decrement_counts(&mut own, agent.globals());
                    // A panic in the drop of an old state changes nothing in the new one.
                    let is_exact = own.iter().all(|one| matches!(one, Change::Panicked { .. }));
                    let unseen = stored.unseen.get(&id.slot);
                    self.insert_restored(slot, agent, member, unseen, is_exact && sets.are_exact);
                }
                Err(why) => {
                    let is_reusable = self.pages[slot / PAGE].retire_id(slot % PAGE);
                    self.vacant.extend(is_reusable.then_some(id.slot));
                    own.push(Change::Panicked {
                        reason: format!("the agent is lost, since {why}"),
                    });
                    own.extend(discard(old));
                }
            }
            changes.extend(own.into_iter().map(|change| (id, change)));
        }
        changes.extend(before.pages.into_iter().flat_map(Page::discard));
        Ok(changes)
    }

    /// Puts a restored agent in its slot. One that was not restored exactly may have work, so it is
    /// woken.
    fn insert_restored(
        &mut self,
        slot: usize,
        mut agent: Agent,
        member: &Member,
        unseen: Option<&Unseen>,
        is_exact: bool,
    ) {
        let (page, index, timing) = (&mut self.pages[slot / PAGE], slot % PAGE, self.timing);
        let sleep = member.sleep.filter(|_| agent.is_active());
        let has_changed = unseen.is_some_and(|unseen| unseen.has_changed);
        if sleep.is_some() && is_exact {
            for Global { name, value } in unseen.iter().flat_map(|unseen| &unseen.globals) {
                agent.import_stale_global(name, value.clone());
            }
            agent.import_changes(has_changed);
        }
        page.put(index, agent, timing);
        self.len += 1;
        let is_active = page.wakes[index] != super::wakes::NEVER;
        let pace = page.pace(index, timing.clock);
        (pace.period, pace.phase) = (member.period, member.phase);
        pace.next_frame = member.next_frame;
        pace.since = if is_active { member.since } else { timing.clock };
        if let Some((until, variables)) = sleep {
            page.put_to_sleep(index, Sleep { until: until.0, variables }, member.since);
            if is_exact {
                if has_changed {
                    page.check_if_asleep(index);
                }
                return;
            }
            page.wake(index, timing.clock);
        }
        page.reschedule(index, timing);
    }
}

/// The sets of globals that have been restored so far.
struct Sets {
    /// Keyed by the index of the saved set, and the address of the tree's set that it replaces.
    own: HashMap<(usize, usize), Globals>,
    restored: HashSet<usize>,
    are_exact: bool,
}

impl Default for Sets {
    fn default() -> Self {
        Sets { own: HashMap::new(), restored: HashSet::new(), are_exact: true }
    }
}

impl Sets {
    /// Restores a member's set of globals, unless that has been done. Returns the set if it is not
    /// the tree's. `had` is the own set of the agent that the member replaces.
    fn restore(
        &mut self,
        had: Option<Globals>,
        tree: &Tree,
        member: &Member,
        stored: &Stored,
    ) -> (Option<Globals>, Vec<Change>) {
        let of_tree = &tree.table().globals;
        let own = member.has_own_globals.then(|| {
            let is_free = |had: &Globals| {
                had.can_replace(of_tree)
                    && !had.is_same_set(of_tree)
                    && !self.restored.contains(&had.address())
            };
            let own = self.own.entry((member.globals, of_tree.address()));
            own.or_insert_with(|| had.filter(is_free).unwrap_or_else(|| of_tree.fresh())).clone()
        });
        let set = own.as_ref().unwrap_or(of_tree);
        if !self.restored.insert(set.address()) {
            return (own, Vec::new());
        }
        let changes = set.restore(&stored.globals[member.globals]);
        self.are_exact &= changes.is_empty();
        (own, changes)
    }
}

/// Finds the tree for each outline that an agent runs.
fn find_trees<'t>(
    stored: &Stored,
    trees: &[&'t Tree],
) -> Result<HashMap<usize, &'t Tree>, SnapshotError> {
    let mut found = HashMap::new();
    for outline in stored.members().map(|member| member.agent.runs[0].tree) {
        if let Entry::Vacant(entry) = found.entry(outline) {
            entry.insert(find_tree(&stored.trees[outline], trees)?);
        }
    }
    Ok(found)
}

/// Finds a tree by name, or else by file name. A tree without a `name` is named by its path, which
/// may differ between machines.
fn find_tree<'t>(outline: &Outline, trees: &[&'t Tree]) -> Result<&'t Tree, SnapshotError> {
    let has_name = |tree: &Tree| tree.name() == &*outline.name;
    let has_file_name = |tree: &Tree| {
        tree.name().rsplit(['/', '\\']).next() == outline.name.rsplit(['/', '\\']).next()
    };
    let name = quote(&outline.name);
    for is_called in [&has_name as &dyn Fn(&Tree) -> bool, &has_file_name] {
        let called: Vec<_> = trees.iter().copied().filter(|tree| is_called(tree)).collect();
        let unchanged = called.iter().find(|tree| tree.fingerprint() == outline.fingerprint);
        match (unchanged, &called[..]) {
            (Some(tree), _) | (None, [tree]) => return Ok(tree),
            (None, []) => {}
            (None, _) => {
                return Err(SnapshotError(format!(
                    "the snapshot needs the tree {name}, and several trees have that name: give each a unique `name`"
                )));
            }
        }
    }
    let help = names::suggest(&outline.name, trees.iter().map(|tree| tree.name()));
    let help = help.map(|help| format!(": {help}")).unwrap_or_default();
    Err(SnapshotError(format!(
        "the snapshot needs the tree {name}, which is not among those given{help}"
    )))
}
