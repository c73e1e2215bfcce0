//! The link to a running game.
//!
//! The game and the server share one [`GameLink`]. The game locks it once per frame. The server
//! locks it only to swap a few values, and never while it talks to a page, so no page can stall the
//! game.

mod agents;
mod census;
mod crowd;
mod notes;
mod reloads;
mod viewer;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

pub use agents::Agents;
use bt_core::Agent;
pub(crate) use census::{Census, Usage};
use crowd::Net;
use notes::Notes;
use reloads::Reloads;
pub(crate) use reloads::{Origin, recompile};
use serde::Serialize;
pub(crate) use viewer::Viewer;
pub(crate) use watch::Order;
use watch::Watch;

use crate::backups::LEASE;
use crate::refusal::{Answer, Refusal};
use crate::run::{Breakpoint, Trigger};

const MAX_WAITING: usize = 256;

#[derive(Default)]
pub(crate) struct GameLink {
    /// When the game last called `sync`, if it ever has.
    pub last_visit: Option<Instant>,
    pub reloads: Reloads,
    /// The result of the last pass over all agents, and the number of such rounds so far.
    pub census: Arc<Census>,
    pub rounds: u64,
    pub wants_census: bool,
    /// The pages that are debugging. They all watch the same agent.
    pages: HashMap<String, Page>,
    last_listing: Option<Instant>,
    filter: String,
    /// A position in the watched agent's tree.
    node_filter: Option<usize>,
    roster: Roster,
    /// The agent that the page has picked, until the game has seen it.
    wanted: Option<u64>,
    watch: Option<Watch>,
    /// Watches that have ended, whose agents have not been released yet.
    ended: Vec<Watch>,
    orders: Vec<Order>,
    /// The watch that this `sync` replaced, because another agent hit a breakpoint.
    replaced: Option<Watch>,
    net: Option<Arc<Net>>,
    notices: Vec<String>,
}

#[derive(Default)]
struct Page {
    last_poll: Option<Instant>,
    breakpoints: Vec<Breakpoint>,
    wants_counts: bool,
}

#[derive(Clone, Default, Serialize)]
struct Roster {
    agents: Vec<Listed>,
    /// How many match the filter, listed or not.
    total: usize,
    /// How many agents are in each node of the watched agent's tree.
    counts: Vec<usize>,
}

#[derive(Clone, Serialize)]
struct Listed {
    /// A string, because JavaScript numbers have only 53 bits.
    id: String,
    label: String,
    tree: String,
}

impl GameLink {
    pub fn pick(&mut self, agent: u64) {
        if self.watch.as_ref().is_none_or(|watch| watch.key != agent) {
            self.end_watch();
            self.wanted = Some(agent);
        }
    }

    pub fn order(&mut self, order: Order) -> Answer<()> {
        if self.watch.is_none() {
            return Err(Refusal::new("Pick an agent first."));
        } else if self.orders.len() >= MAX_WAITING {
            return Err(Refusal::new(
                "The game is not responding: it has stopped calling `Editor::sync`.",
            ));
        }
        self.orders.push(order);
        Ok(())
    }

    pub fn has_game(&self) -> bool {
        self.last_visit.is_some()
    }

    pub fn is_at_breakpoint(&self) -> bool {
        self.watch.as_ref().is_some_and(Watch::is_at_breakpoint)
    }

    /// Removes a page. When the last one leaves, a paused agent resumes.
    pub fn leave(&mut self, page: &str) {
        if self.pages.remove(page).is_some() && self.pages.is_empty() {
            self.end_watch();
            (self.wanted, self.roster) = (None, Roster::default());
            self.notices.clear();
        }
    }

    fn forget_silent_pages(&mut self) {
        let is_silent = |page: &Page| page.last_poll.is_none_or(|poll| poll.elapsed() > LEASE);
        while let Some(id) =
            self.pages.iter().find(|(_, page)| is_silent(page)).map(|(id, _)| id.clone())
        {
            self.leave(&id);
        }
    }

    fn breakpoints(&self) -> impl Iterator<Item = &Breakpoint> {
        self.pages.values().flat_map(|page| &page.breakpoints)
    }

    /// Collects the watched agent's ticks, and carries out the orders for it.
    fn attend(&mut self, agent: &mut Agent) {
        let breakpoints: Vec<_> = self.breakpoints().cloned().collect();
        let orders = std::mem::take(&mut self.orders);
        let notices = self.watch.as_mut().map(|watch| watch.attend(agent, &breakpoints, orders));
        notices.into_iter().flatten().for_each(|notice| self.notify(notice));
    }

    /// Watches and pauses an agent of the same tree that has hit a breakpoint.
    fn turn_to(&mut self, key: u64, label: String, agent: &mut Agent, hit: Trigger, notes: &Notes) {
        let Ok(mut watch) = Watch::begin(key, label, agent) else { return };
        watch.recall(notes);
        watch.stop_at(hit.in_tree(watch.tree_number()), agent);
        self.replaced = self.watch.replace(watch);
        self.orders.clear();
    }

    fn end_watch(&mut self) {
        self.ended.extend(self.watch.take());
        self.ended.drain(..self.ended.len().saturating_sub(MAX_WAITING));
        self.orders.clear();
        self.pages.values_mut().for_each(|page| page.breakpoints.clear());
    }

    fn notify(&mut self, notice: String) {
        if self.notices.len() < MAX_WAITING {
            self.notices.push(notice);
        }
    }
}
