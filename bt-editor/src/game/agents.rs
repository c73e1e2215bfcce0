//! The work of one call to `Editor::sync`.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bt_core::{Agent, AgentId, Host, Manager, NodeRef, Tree};

use super::crowd::{Net, Tripwire};
use super::{Census, GameLink, Listed, Roster, Watch};
use crate::folder::Folder;
use crate::lock::lock;
use crate::run::Trigger;

const LISTING_INTERVAL: Duration = Duration::from_millis(250);
const MAX_LISTED: usize = 100;

/// Receives the game's agents during [`Editor::sync`](crate::Editor::sync).
///
/// # Examples
///
/// ```
/// # use bt_core::{Agent, Manager};
/// # let folder = tempfile::tempdir()?;
/// # let mut library = bt_nodes::library();
/// # let tree = library.load_str(r#"{ "root": { "type": "Idle" } }"#)?;
/// # let editor = bt_editor::Editor::start(&folder, &library)?;
/// let mut boss = Agent::new(&tree);
/// let mut minions = Manager::new();
/// minions.add(Agent::new(&tree));
///
/// editor.sync(|agents| {
///     agents.offer("boss", &mut boss, &mut ());
///     agents.offer_manager(&mut minions, &mut ());
/// });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Agents<'e> {
    link: &'e mut GameLink,
    folder: &'e Folder,
    /// Set if this call goes through every agent, to list, count or reload it.
    round: Option<Round>,
    /// The agents that have hit a breakpoint since the last call.
    hits: HashMap<u64, Vec<Trigger>>,
    has_seen_watched: bool,
    /// The number of managers offered so far.
    managers: u64,
}

#[derive(Default)]
struct Round {
    roster: Roster,
    census: Census,
    /// The watched agent's tree, if the page wants to know how many agents are in each node.
    counted: Option<Tree>,
}

/// The data that can be read from an agent without waking it.
struct AgentView<'a, Active> {
    key: u64,
    name: &'a dyn Display,
    tree: &'a Tree,
    has_tracer: bool,
    tripwire: Option<&'a Tripwire>,
    active_nodes: Active,
}

impl GameLink {
    pub(crate) fn visit(&mut self, folder: &Folder, offer: impl FnOnce(&mut Agents)) {
        self.last_visit = Some(Instant::now());
        self.forget_silent_pages();
        let hits = self.net.as_ref().map(|net| std::mem::take(&mut *lock(&net.hits)));
        let has_new_net = self.update_net();
        let has_audience = !self.pages.is_empty() || self.reloads.has_any();
        let is_listing = self.reloads.has_news()
            || has_new_net
            || std::mem::take(&mut self.wants_census)
            || (has_audience
                && self.last_listing.is_none_or(|last| last.elapsed() >= LISTING_INTERVAL));
        if !is_listing && self.watch.is_none() && self.wanted.is_none() && self.ended.is_empty() {
            return;
        }
        let counts = self.pages.values().any(|page| page.wants_counts);
        let counted = self.watch.as_ref().filter(|_| counts).map(|watch| watch.tree.clone());
        let round = is_listing.then(|| Round { counted, ..Round::default() });
        let mut agents = Agents {
            link: self,
            folder,
            round,
            hits: HashMap::new(),
            has_seen_watched: false,
            managers: 0,
        };
        for (key, trigger) in hits.into_iter().flatten() {
            agents.hits.entry(key).or_default().push(trigger);
        }
        offer(&mut agents);
        let Agents { round, has_seen_watched, .. } = agents;

        // If a watch ended in this call, its agent may have been offered already. Release it in the
        // next.
        self.ended = self.replaced.take().into_iter().collect();
        if self.wanted.take().is_some() || (self.watch.is_some() && !has_seen_watched) {
            self.end_watch();
            self.notify("That agent is gone.".into());
        }
        if let Some(Round { roster, census, .. }) = round {
            (self.roster, self.census, self.last_listing) =
                (roster, Arc::new(census), Some(Instant::now()));
            self.rounds += 1;
            self.reloads.end_round();
        }
    }

    /// Updates the breakpoints that apply to any agent, and returns whether they changed.
    fn update_net(&mut self) -> bool {
        let triggers: Vec<_> = self
            .breakpoints()
            .filter(|one| one.is_for_any_agent)
            .map(|one| one.trigger.clone())
            .collect();
        let watch = self.watch.as_ref().filter(|_| !triggers.is_empty());
        let is_current = match (&self.net, watch) {
            (Some(net), Some(watch)) => net.tree.is_same(&watch.tree) && net.triggers == triggers,
            (net, watch) => net.is_none() && watch.is_none(),
        };
        if !is_current {
            let net = |watch: &Watch| Net {
                tree: watch.tree.clone(),
                number: watch.tree_number(),
                triggers,
                hits: Mutex::default(),
            };
            self.net = watch.map(net).map(Arc::new);
        }
        !is_current
    }
}

impl Agents<'_> {
    /// Makes one agent available to the editor.
    ///
    /// `name` labels the agent in the page. It must be unique, and the same in every frame.
    ///
    /// `host` is passed to the nodes that a hot reload halts. Pass `&mut ()` if they do not need
    /// the game's world.
    pub fn offer(&mut self, name: impl Hash + Display, agent: &mut Agent, host: &mut dyn Host) {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let key = hasher.finish();
        let view = AgentView {
            key,
            name: &name,
            tree: agent.tree(),
            has_tracer: agent.has_tracer(),
            tripwire: agent.tracer(),
            active_nodes: || agent.active_nodes(),
        };
        if self.look_at(view) {
            self.serve(key, &name, agent, host);
        }
    }

    /// Makes all of a manager's agents available to the editor, labelled by their ids.
    ///
    /// If the game has several managers, offer them in the same order in every frame. `host` is
    /// used as in [`Agents::offer`].
    pub fn offer_manager(&mut self, manager: &mut Manager, host: &mut dyn Host) {
        // A key can be turned back into an id, so most frames do not iterate over all agents.
        self.managers += 1;
        let salt = self.managers.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut ids: Vec<_> = if self.round.is_some() {
            let concerned = manager.iter().filter(|agent| {
                self.look_at(AgentView {
                    key: agent.id().to_bits() ^ salt,
                    name: &Numbered(agent.id()),
                    tree: agent.tree(),
                    has_tracer: agent.has_tracer(),
                    tripwire: agent.tracer(),
                    active_nodes: || agent.active_nodes(),
                })
            });
            concerned.map(|agent| agent.id()).collect()
        } else {
            let keys = self.followed().chain(self.hits.keys().copied());
            keys.map(|key| AgentId::from_bits(key ^ salt)).collect()
        };
        ids.sort_by_key(|id| id.to_bits());
        ids.dedup();
        for id in ids {
            if let Some(mut agent) = manager.get_mut(id) {
                agent.update(|agent| self.serve(id.to_bits() ^ salt, &Numbered(id), agent, host));
            }
        }
    }

    /// Lists and counts an agent, and returns whether it needs to be updated.
    fn look_at<'n>(&mut self, agent: AgentView<impl FnOnce() -> Vec<NodeRef<'n>>>) -> bool {
        let AgentView { key, name, tree, .. } = agent;
        let is_followed = self.followed().any(|own| own == key) || self.hits.contains_key(&key);
        let Some(Round { roster, census, counted }) = &mut self.round else { return is_followed };
        let filter = &self.link.filter;
        let matches = || {
            filter.is_empty() || format!("{name} {}", tree.name()).to_lowercase().contains(filter)
        };
        let mut is_in_node = self.link.node_filter.is_none();
        if counted.as_ref().is_some_and(|counted| counted.is_same(tree)) {
            roster.counts.resize(tree.nodes().len(), 0);
            for node in (agent.active_nodes)().into_iter().filter(|node| node.tree().is_same(tree))
            {
                roster.counts[node.position()] += 1;
                is_in_node |= self.link.node_filter == Some(node.position());
            }
        }
        if !self.link.pages.is_empty() && (is_in_node || counted.is_none()) && matches() {
            roster.total += 1;
            if roster.agents.len() < MAX_LISTED {
                let tree = tree.name().rsplit(['/', '\\']).next().unwrap_or_default().into();
                roster.agents.push(Listed { id: key.to_string(), label: name.to_string(), tree });
            }
        }
        let newer = self.link.reloads.newer(tree, self.folder);
        census.count(newer.unwrap_or(tree));
        let is_outdated = newer.is_some();
        let net = self.link.net.as_ref().filter(|net| net.tree.is_same(tree));
        let has_wrong_tripwire = match (agent.tripwire, net) {
            (Some(wire), net) => net.is_none_or(|net| !Arc::ptr_eq(net, &wire.net)),
            (None, net) => net.is_some() && !agent.has_tracer,
        };
        is_followed || is_outdated || has_wrong_tripwire
    }

    /// Returns the agents that are watched, about to be watched or waiting to be released.
    fn followed(&self) -> impl Iterator<Item = u64> {
        let link = &*self.link;
        link.watch.iter().chain(&link.ended).map(|watch| watch.key).chain(link.wanted)
    }

    fn serve(&mut self, key: u64, name: &dyn Display, agent: &mut Agent, host: &mut dyn Host) {
        let link = &mut *self.link;
        link.ended.extract_if(.., |watch| watch.key == key).for_each(|watch| watch.release(agent));
        if self.round.is_some()
            && let Some(tree) = link.reloads.newer(agent.tree(), self.folder)
        {
            agent.reload(tree, host);
        }
        let notes = agent.tracer_mut::<Tripwire>().map(|wire| std::mem::take(&mut wire.notes));
        if notes.is_some() {
            agent.take_tracer();
        }
        let stops = |trigger: &Trigger| {
            let mut set = link.breakpoints().filter(|one| one.is_for_any_agent);
            set.any(|one| one.trigger == *trigger && one.holds_for_unwatched(agent))
        };
        let is_free = link.watch.as_ref().is_some_and(|watch| !watch.is_at_breakpoint());
        let hit = self
            .hits
            .remove(&key)
            .filter(|_| is_free)
            .and_then(|hits| hits.into_iter().find(stops));
        if let Some(hit) = hit {
            link.turn_to(key, name.to_string(), agent, hit, &notes.unwrap_or_default());
            self.has_seen_watched = false;
        } else if link.wanted.take_if(|wanted| *wanted == key).is_some() {
            match Watch::begin(key, name.to_string(), agent) {
                Ok(watch) => link.watch = Some(watch),
                Err(notice) => link.notify(notice),
            }
        }
        // If two agents have the same name, the first one is watched.
        if link.watch.as_ref().is_some_and(|watch| watch.key == key) && !self.has_seen_watched {
            self.has_seen_watched = true;
            link.attend(agent);
        }
        if let Some(net) =
            link.net.as_ref().filter(|net| net.tree.is_same(agent.tree()) && !agent.has_tracer())
        {
            agent.set_tracer(Tripwire::new(key, net.clone()));
        }
    }
}

struct Numbered(AgentId);

impl Display for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Agent {}", self.0)
    }
}

impl fmt::Debug for Agents<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agents").finish_non_exhaustive()
    }
}
