//! The server's side of watching one agent: it turns the game's ticks into frames for the page.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Instant;

use bt_core::Library;
use bt_core::trace::{NodeId, Trace};
use serde::{Deserialize, Serialize};

use super::watch::{MAX_TICKS, Ticks};
use super::{GameLink, Roster};
use crate::folder::Folder;
use crate::lock::lock;
use crate::refusal::{Answer, Refusal};
use crate::run::{Breakpoint, BreakpointSpec, Frame, Playback, Present, Program, Trigger};

#[derive(Default)]
pub(crate) struct Viewer {
    serial: u64,
    playback: Playback,
    frames: VecDeque<LiveFrame>,
    /// The number of the frame that comes next.
    next: usize,
    /// The serial number of the last frame.
    last_serial: usize,
    /// The last breakpoints that were compiled, since a page sends them with every poll.
    compiled: (Vec<BreakpointSpec>, Vec<Breakpoint>),
}

/// A frame with its lines of a trace file. The page keeps them, since it outlives the game.
#[derive(Clone, Serialize)]
struct LiveFrame {
    #[serde(flatten)]
    frame: Frame,
    /// The previous frame's serial number plus one, unless ticks are missing between them.
    serial: usize,
    /// The state before the tick, and the tick itself.
    lines: [String; 2],
}

/// What a page has so far, and what it wants.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Poll {
    page: String,
    watch: u64,
    next: usize,
    /// The number of the program's nodes that the page already has.
    nodes: usize,
    filter: String,
    breakpoints: Vec<BreakpointSpec>,
    wants_counts: bool,
    /// Lists only the agents that are in this node. Requires `wants_counts`.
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
    /// Sent with the program: the lines of a trace file that precede the frames.
    trace_head: Option<Vec<String>>,
    frames: Vec<LiveFrame>,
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
        link: &Mutex<GameLink>,
        library: &Library,
        folder: &Folder,
    ) -> Answer<News> {
        let is_known = poll.watch == self.serial;
        if is_known && self.compiled.0 != poll.breakpoints {
            let compiled = Breakpoint::compile_all(&poll.breakpoints, &self.playback.program);
            self.compiled = (poll.breakpoints, compiled);
        }
        let (mut news, mut ticks, mut stopped_at) = (News::default(), Ticks::default(), None);
        let (mut paused, mut forced) = Default::default();
        {
            let link = &mut *lock(link);
            link.filter = poll.filter.to_lowercase();
            link.node_filter =
                poll.in_node.and_then(|node| Some(self.playback.program.id_of(node)?.1 as usize));
            (news.roster, news.notices) = (link.roster.clone(), std::mem::take(&mut link.notices));
            let page = link.pages.entry(poll.page).or_default();
            (page.last_poll, page.wants_counts) = (Some(Instant::now()), poll.wants_counts);
            if let Some(watch) = &mut link.watch {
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

        let (program, is_known) = (&self.playback.program, poll.watch == self.serial);
        let unseen = if is_known { self.next.saturating_sub(poll.next) } else { usize::MAX };
        let has_grown = !is_known || poll.nodes != program.nodes.len();
        let mut trace_head = has_grown.then(|| lines_of(&self.playback.trace)).transpose()?;
        trace_head.as_mut().map(Vec::pop);
        Ok(News {
            trace_head,
            next: self.next,
            program: has_grown.then(|| program.clone()),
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
            counts_from: program.number_of(NodeId(self.playback.moment.tree, 0)),
            ..news
        })
    }

    fn take_in(
        &mut self,
        Ticks { trace, samples }: Ticks,
        library: &Library,
        folder: &Folder,
    ) -> Answer<()> {
        self.playback.learn(&trace.trees, library, folder)?;
        self.last_serial +=
            usize::from(!trace.ticks.is_empty() && self.playback.moment != trace.start);
        self.playback.moment = trace.start;
        self.next += trace.ticks.len();
        for (tick, sample) in trace.ticks.into_iter().zip(samples) {
            let mut alone = Trace::default();
            alone.start = self.playback.moment.clone();
            let frame = self.playback.advance(&tick, &sample);
            alone.ticks.push_back(tick);
            let lines = lines_of(&alone)?.split_off(1).try_into().unwrap_or_default();
            self.last_serial += 1;
            self.frames.push_back(LiveFrame { frame, serial: self.last_serial, lines });
        }
        self.frames.drain(..self.frames.len().saturating_sub(MAX_TICKS));
        Ok(())
    }

    pub fn ids_of(&self, nodes: &[usize]) -> Vec<NodeId> {
        nodes.iter().filter_map(|node| self.playback.program.id_of(*node)).collect()
    }
}

/// Returns the lines of a trace's file: the header, each tree, the start and each tick.
fn lines_of(trace: &Trace) -> Answer<Vec<String>> {
    let mut file = Vec::new();
    trace.write(&mut file).map_err(|error| Refusal::new(error.to_string()))?;
    Ok(String::from_utf8_lossy(&file).split_inclusive('\n').map(String::from).collect())
}
