//! Restoring a manager.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};

use super::page::PAGE;
use super::snapshot::{Member, Stored};
use super::{AgentId, Manager, ManagerSnapshot};
use crate::base::names::{self, quote};
use crate::persist::migrate::{Matcher, Outline};
use crate::schedule::timing::{Spread, Timing};
use crate::vm::Sleep;
use crate::{Agent, Change, Globals, SnapshotError, Tree};

impl Manager {
    /// Replaces its agents by a snapshot's, under the ids that they had, and restores their globals.
    /// Gives each way in which that could not be done exactly. No node is called.
    ///
    /// Each agent's tree is found among `trees` by name, as in `restore(&snapshot, library.trees())`.
    /// If one is missing, that is an error and nothing changes. An agent that the manager has under
    /// the same id keeps its tracer and its own set of globals; other such sets are made anew.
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
            let mut agent = before.take(id).unwrap_or_else(|| Agent::new(tree));
            let mut own = sets.give(&mut agent, tree, member, stored);
            own.extend(member.agent.restore(&mut agent, tree, &stored.trees, &mut matcher));
            self.seat(slot, agent, member, own.is_empty() && sets.are_exact);
            changes.extend(own.into_iter().map(|change| (id, change)));
        }
        Ok(changes)
    }

    /// An agent that is not exactly as it was may have work, and so is woken.
    fn seat(&mut self, slot: usize, mut agent: Agent, member: &Member, is_exact: bool) {
        let (page, index, timing) = (&mut self.pages[slot / PAGE], slot % PAGE, self.timing);
        let sleep = member.sleep.filter(|_| agent.is_active());
        if sleep.is_some() && is_exact {
            // The next write must not wake it.
            agent.forget_changes();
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
                return;
            }
            page.wake(index, timing.clock);
        }
        page.reschedule(index, timing);
    }
}

/// The sets of globals that have been restored so far.
struct Sets {
    /// By a saved set, and by the tree's set that it was given in place of.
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
    fn give(
        &mut self,
        agent: &mut Agent,
        tree: &Tree,
        member: &Member,
        stored: &Stored,
    ) -> Vec<Change> {
        let of_tree = &tree.table().globals;
        let had = agent.replace_own_globals(None);
        let mut set = of_tree;
        if member.has_own_globals {
            let is_free = |had: &Globals| {
                had.can_replace(of_tree)
                    && !had.is_same_set(of_tree)
                    && !self.restored.contains(&had.address())
            };
            let own = self.own.entry((member.globals, of_tree.address()));
            set = own.or_insert_with(|| had.filter(is_free).unwrap_or_else(|| of_tree.fresh()));
            agent.replace_own_globals(Some(set.clone()));
        }
        if !self.restored.insert(set.address()) {
            return Vec::new();
        }
        let changes = set.restore(&stored.globals[member.globals]);
        self.are_exact &= changes.is_empty();
        changes
    }
}

/// The tree for each outline that an agent runs.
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

/// A tree without a `name` is called by its path, which may differ from one machine to the next.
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
                    "the snapshot needs the tree {name}, and several are called so: give each a `name` of its own"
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
