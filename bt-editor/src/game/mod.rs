//! The link to a running game.
//!
//! The game and the server meet at the [`Desk`]. The game visits it once a frame. The server holds
//! it only to swap a few values, and never while it talks to a page, so no page can stall the game.

mod agents;
mod reloads;
mod viewer;
mod watch;

use std::time::Instant;

pub use agents::Agents;
use bt_core::trace::NodeId;
use reloads::Reloads;
pub(crate) use reloads::{Origin, recompile};
use serde::Serialize;
pub(crate) use viewer::Viewer;
pub(crate) use watch::Order;
use watch::Watch;

use crate::backups::LEASE;
use crate::refusal::{Answer, Refusal};

const MOST_WAITING: usize = 256;

#[derive(Default)]
pub(crate) struct Desk {
    /// Whether a game has ever called `sync`.
    pub has_game: bool,
    pub reloads: Reloads,
    last_poll: Option<Instant>,
    last_listing: Option<Instant>,
    filter: String,
    roster: Roster,
    /// The agent that the page has picked, until the game has seen it.
    wanted: Option<u64>,
    watch: Option<Watch>,
    /// Watches that have ended, whose agents are still to be set free.
    ended: Vec<Watch>,
    orders: Vec<Order>,
    breakpoints: Vec<NodeId>,
    notices: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
struct Roster {
    agents: Vec<Listed>,
    /// How many match the filter, listed or not.
    total: usize,
}

#[derive(Clone, Serialize)]
struct Listed {
    /// As text, since a page's numbers have only 53 bits.
    id: String,
    label: String,
    tree: String,
}

impl Desk {
    pub fn pick(&mut self, agent: u64) {
        if self.watch.as_ref().is_none_or(|watch| watch.key != agent) {
            self.end_watch();
            self.wanted = Some(agent);
        }
    }

    pub fn order(&mut self, order: Order) -> Answer<()> {
        if self.watch.is_none() {
            return Err(Refusal::new("Pick an agent first."));
        } else if self.orders.len() >= MOST_WAITING {
            return Err(Refusal::new(
                "The game is not taking orders: it has stopped calling `Editor::sync`.",
            ));
        }
        self.orders.push(order);
        Ok(())
    }

    /// The page has gone. An agent that it paused goes on.
    pub fn leave(&mut self) {
        self.end_watch();
        (self.last_poll, self.wanted, self.roster) = (None, None, Roster::default());
        self.notices.clear();
    }

    fn end_watch(&mut self) {
        self.ended.extend(self.watch.take());
        self.ended.drain(..self.ended.len().saturating_sub(MOST_WAITING));
        self.orders.clear();
        self.breakpoints.clear();
    }

    fn notify(&mut self, notice: String) {
        if self.notices.len() < MOST_WAITING {
            self.notices.push(notice);
        }
    }
}
