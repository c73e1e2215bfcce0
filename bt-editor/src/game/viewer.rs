//! The server's side of watching one agent: it turns the game's ticks into frames for the page.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Instant;

use bt_core::Library;
use bt_core::trace::{NodeId, Trace};
use serde::{Deserialize, Serialize};

use super::watch::{MOST_TICKS, Ticks};
use super::{Desk, Roster};
use crate::folder::Folder;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::run::{Breakpoint, Frame, Present, Program, Reel, Trigger, Wanted};

/// As many as the page's timeline keeps.
const MAX_SAVED_TICKS: usize = 1800;

#[derive(Default)]
pub(crate) struct Viewer {
    serial: u64,
    reel: Reel,
    frames: VecDeque<Frame>,
    /// The number of the frame that comes next.
    next: usize,
    /// The last ticks, to save as a file.
    trace: Trace,
    /// The last breakpoints that were compiled, since a page sends them with every poll.
    compiled: (Vec<Wanted>, Vec<Breakpoint>),
}

/// What a page has so far, and what it wants.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Poll {
    page: String,
    watch: u64,
    next: usize,
    /// How many of the program's nodes it knows.
    nodes: usize,
    filter: String,
    breakpoints: Vec<Wanted>,
    wants_counts: bool,
    /// Lists only the agents that are in this node. It needs the counts.
    in_node: Option<usize>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct News {
    #[serde(flatten)]
    roster: Roster,
    /// The number of the node that the first of the roster's counts is for.
    counts_from: Option<usize>,
    agent: Option<String>,
    label: String,
    watch: u64,
    next: usize,
    program: Option<Program>,
    frames: Vec<Frame>,
    is_paused: bool,
    /// Set while it is paused.
    present: Option<Present>,
    /// Each forced node, and whether it succeeds.
    forced: Vec<(usize, bool)>,
    stopped_at: Option<Trigger<usize>>,
    notices: Vec<String>,
}

impl Viewer {
    pub fn poll(
        &mut self,
        poll: Poll,
        desk: &Mutex<Desk>,
        library: &Library,
        folder: &Folder,
    ) -> Answer<News> {
        let is_known = poll.watch == self.serial;
        if is_known && self.compiled.0 != poll.breakpoints {
            let compiled = Breakpoint::compile_all(&poll.breakpoints, &self.reel.program);
            self.compiled = (poll.breakpoints, compiled);
        }
        let (mut news, mut ticks, mut stopped_at) = (News::default(), Ticks::default(), None);
        let (mut paused, mut forced) = Default::default();
        {
            let desk = &mut *lock(desk);
            desk.filter = poll.filter.to_lowercase();
            desk.node_filter =
                poll.in_node.and_then(|node| Some(self.reel.program.id_of(node)?.1 as usize));
            (news.roster, news.notices) = (desk.roster.clone(), std::mem::take(&mut desk.notices));
            let page = desk.pages.entry(poll.page).or_default();
            (page.last_poll, page.wants_counts) = (Some(Instant::now()), poll.wants_counts);
            if let Some(watch) = &mut desk.watch {
                if is_known && self.serial == watch.serial {
                    page.breakpoints.clone_from(&self.compiled.1);
                }
                ticks = watch.take_news();
                (news.watch, news.agent, news.label) =
                    (watch.serial, Some(watch.key.to_string()), watch.label.clone());
                (stopped_at, paused, forced) =
                    (watch.stopped_at.clone(), watch.paused.clone(), watch.forced.clone());
            }
        }
        if self.serial != news.watch {
            *self = Viewer { serial: news.watch, ..Viewer::default() };
        }
        self.take_in(ticks, library, folder)?;

        let (program, is_known) = (&self.reel.program, poll.watch == self.serial);
        let unseen = if is_known { self.next.saturating_sub(poll.next) } else { usize::MAX };
        Ok(News {
            next: self.next,
            program: (!is_known || poll.nodes != program.nodes.len()).then(|| program.clone()),
            frames: self
                .frames
                .range(self.frames.len().saturating_sub(unseen)..)
                .cloned()
                .collect(),
            is_paused: paused.is_some(),
            present: paused.map(|(now, sample)| sample.present(&now, program)),
            forced: forced
                .into_iter()
                .filter_map(|(node, succeeds)| Some((program.number_of(node)?, succeeds)))
                .collect(),
            stopped_at: stopped_at.and_then(|trigger| trigger.numbered(program)),
            counts_from: program.number_of(NodeId(self.reel.moment.tree, 0)),
            ..news
        })
    }

    fn take_in(
        &mut self,
        Ticks { trace, samples }: Ticks,
        library: &Library,
        folder: &Folder,
    ) -> Answer<()> {
        self.reel.learn(&trace.trees, library, folder)?;
        // After a gap, the earlier ticks no longer lead up to these.
        if self.trace.ticks.is_empty() || self.reel.moment != trace.start {
            self.trace.ticks.clear();
            self.trace.start = trace.start.clone();
        }
        self.reel.moment = trace.start;
        for (tick, sample) in trace.ticks.iter().zip(samples) {
            self.frames.push_back(self.reel.advance(tick, &sample));
        }
        self.frames.drain(..self.frames.len().saturating_sub(MOST_TICKS));
        self.next += trace.ticks.len();

        let kept = &mut self.trace;
        kept.trees.extend(trace.trees);
        kept.ticks.extend(trace.ticks);
        let excess = kept.ticks.len().saturating_sub(MAX_SAVED_TICKS);
        kept.ticks.drain(..excess).for_each(|dropped| kept.start.advance(&dropped));
        Ok(())
    }

    pub fn ids_of(&self, nodes: &[usize]) -> Vec<NodeId> {
        nodes.iter().filter_map(|node| self.reel.program.id_of(*node)).collect()
    }

    /// Returns the text of a trace file with the last ticks.
    pub fn trace_file(&self) -> Answer<String> {
        let mut file = Vec::new();
        self.trace.write(&mut file).map_err(|error| Refusal::new(error.to_string()))?;
        Ok(String::from_utf8_lossy(&file).into())
    }
}
