//! One visit of the game to the desk.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bt_core::{Agent, AgentId, Host, Manager, NodeRef, Tree};

use super::crowd::{Net, Tripwire};
use super::{Census, Desk, Listed, Roster, Watch};
use crate::folder::Folder;
use crate::lock::lock;
use crate::run::Trigger;

const LISTING_INTERVAL: Duration = Duration::from_millis(250);
const MOST_LISTED: usize = 100;

/// Takes the game's agents during [`Editor::sync`](crate::Editor::sync).
pub struct Agents<'e> {
    desk: &'e mut Desk,
    folder: &'e Folder,
    /// Set while this visit looks at every agent, to list, count or reload it.
    round: Option<Round>,
    /// The agents that have tripped a wire since the last visit.
    hits: HashMap<u64, Vec<Trigger>>,
    has_seen_watched: bool,
    /// How many have been offered so far.
    managers: u64,
}

#[derive(Default)]
struct Round {
    roster: Roster,
    census: Census,
    /// The watched agent's tree, if the page wants to know how many agents are in each node.
    counted: Option<Tree>,
}

/// What a visit needs to see of an agent without waking it.
struct Glance<'a, Active> {
    key: u64,
    name: &'a dyn Display,
    tree: &'a Tree,
    has_tracer: bool,
    tripwire: Option<&'a Tripwire>,
    active_nodes: Active,
}

impl Desk {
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
            desk: self,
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

        // A watch that ended in this visit may have been offered already, and is freed in the next.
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

    /// Returns whether the agents' tripwires have to change.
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
    /// Offers one agent. `name` tells it from the others, in every frame, and labels it in the page.
    ///
    /// `host` hears of the nodes that a hot reload halts. `&mut ()` will do if they need no world.
    pub fn offer(&mut self, name: impl Hash + Display, agent: &mut Agent, host: &mut dyn Host) {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let key = hasher.finish();
        let glance = Glance {
            key,
            name: &name,
            tree: agent.tree(),
            has_tracer: agent.has_tracer(),
            tripwire: agent.tracer(),
            active_nodes: || agent.active_nodes(),
        };
        if self.look_at(glance) {
            self.serve(key, &name, agent, host);
        }
    }

    /// Offers all of a manager's agents, which the page labels by their ids. A game with several
    /// managers offers them in the same order in every frame.
    pub fn offer_manager(&mut self, manager: &mut Manager, host: &mut dyn Host) {
        // A key gives back its id, so that most frames need not go through the crowd.
        self.managers += 1;
        let salt = self.managers.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut ids: Vec<_> = if self.round.is_some() {
            let concerned = manager.iter().filter(|agent| {
                self.look_at(Glance {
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

    /// Lists and counts an agent, and says whether there is anything to do to it.
    fn look_at<'n>(&mut self, agent: Glance<impl FnOnce() -> Vec<NodeRef<'n>>>) -> bool {
        let Glance { key, name, tree, .. } = agent;
        let is_followed = self.followed().any(|own| own == key) || self.hits.contains_key(&key);
        let Some(Round { roster, census, counted }) = &mut self.round else { return is_followed };
        let filter = &self.desk.filter;
        let matches = || {
            filter.is_empty() || format!("{name} {}", tree.name()).to_lowercase().contains(filter)
        };
        let mut is_in_node = self.desk.node_filter.is_none();
        if counted.as_ref().is_some_and(|counted| counted.is_same(tree)) {
            roster.counts.resize(tree.nodes().len(), 0);
            for node in (agent.active_nodes)().into_iter().filter(|node| node.tree().is_same(tree))
            {
                roster.counts[node.position()] += 1;
                is_in_node |= self.desk.node_filter == Some(node.position());
            }
        }
        if !self.desk.pages.is_empty() && (is_in_node || counted.is_none()) && matches() {
            roster.total += 1;
            if roster.agents.len() < MOST_LISTED {
                let tree = tree.name().rsplit(['/', '\\']).next().unwrap_or_default().into();
                roster.agents.push(Listed { id: key.to_string(), label: name.to_string(), tree });
            }
        }
        let newer = self.desk.reloads.newer(tree, self.folder);
        census.count(newer.unwrap_or(tree));
        let is_outdated = newer.is_some();
        let net = self.desk.net.as_ref().filter(|net| net.tree.is_same(tree));
        let has_wrong_tripwire = match (agent.tripwire, net) {
            (Some(wire), net) => net.is_none_or(|net| !Arc::ptr_eq(net, &wire.net)),
            (None, net) => net.is_some() && !agent.has_tracer,
        };
        is_followed || is_outdated || has_wrong_tripwire
    }

    /// The agents that are watched, about to be, or just were.
    fn followed(&self) -> impl Iterator<Item = u64> {
        let desk = &*self.desk;
        desk.watch.iter().chain(&desk.ended).map(|watch| watch.key).chain(desk.wanted)
    }

    fn serve(&mut self, key: u64, name: &dyn Display, agent: &mut Agent, host: &mut dyn Host) {
        let desk = &mut *self.desk;
        desk.ended.extract_if(.., |watch| watch.key == key).for_each(|watch| watch.release(agent));
        if self.round.is_some()
            && let Some(tree) = desk.reloads.newer(agent.tree(), self.folder)
        {
            agent.reload(tree, host);
        }
        let notes = agent.tracer_mut::<Tripwire>().map(|wire| std::mem::take(&mut wire.notes));
        if notes.is_some() {
            agent.take_tracer();
        }
        let stops = |trigger: &Trigger| {
            let mut set = desk.breakpoints().filter(|one| one.is_for_any_agent);
            set.any(|one| one.trigger == *trigger && one.holds_for_unwatched(agent))
        };
        let is_free = desk.watch.as_ref().is_some_and(|watch| !watch.is_at_breakpoint());
        let hit = self
            .hits
            .remove(&key)
            .filter(|_| is_free)
            .and_then(|hits| hits.into_iter().find(stops));
        if let Some(hit) = hit {
            desk.turn_to(key, name.to_string(), agent, hit, &notes.unwrap_or_default());
            self.has_seen_watched = false;
        } else if desk.wanted.take_if(|wanted| *wanted == key).is_some() {
            match Watch::begin(key, name.to_string(), agent) {
                Ok(watch) => desk.watch = Some(watch),
                Err(notice) => desk.notify(notice),
            }
        }
        // Of two agents with one name, the first is meant.
        if desk.watch.as_ref().is_some_and(|watch| watch.key == key) && !self.has_seen_watched {
            self.has_seen_watched = true;
            desk.attend(agent);
        }
        if let Some(net) =
            desk.net.as_ref().filter(|net| net.tree.is_same(agent.tree()) && !agent.has_tracer())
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
