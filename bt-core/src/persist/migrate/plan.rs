//! Decides which running nodes go on, which start again, and which are halted.
//!
//! A node goes on only under the same nodes with work of their own that it ran under. Those that
//! only lead to a child, as a Sequence does, may come and go above it.

use std::collections::{HashMap, HashSet};

use super::matching::Matched;
use super::{Change, Matching, Past, PastNode, Run, States};
use crate::format::meta::NodeKind;
use crate::persist::guard::guarded;
use crate::vm::AnyState;
use crate::vm::transfer::Halt;
use crate::vm::tree::NodeInfo;
use crate::{ChildMoves, Tree};

#[derive(Default)]
pub(crate) struct Plan {
    /// Parents before children.
    pub steps: Vec<Step>,
    /// Left to right.
    pub halts: Vec<Halt>,
    pub changes: Vec<Change>,
}

pub(crate) struct Step {
    pub node: PastNode,
    pub starts_again: bool,
}

impl Plan {
    /// Also brings each composite's state in line with its children.
    pub fn new(past: Past, matching: &Matching, states: &mut States) -> Plan {
        let running_picks = past.runs.iter().enumerate().filter_map(|(index, run)| {
            let picked = run.picked.as_ref().filter(|picked| picked.is_running)?;
            Some(((picked.run, picked.node), index))
        });
        let mut planner = Planner {
            past,
            matching,
            running_picks: running_picks.collect(),
            through: Vec::new(),
            plan: Plan::default(),
        };
        planner.report_trees();
        states.follow_children(past, matching);
        planner.report_lost(states);
        if !planner.migrate_run(0, states) {
            planner.plan.halts.push(Halt { through: Vec::new(), top: 0 });
        }
        planner.plan
    }

    /// Has it fit the runs as they are after its halts, in which a clean-up can pick a tree.
    pub fn renumber(&mut self, before: Past, after: Past) {
        let picked = |run: &Run| run.picked.clone().map(|one| (one.run, one.node, one.name));
        let by_pick: HashMap<_, _> = after.runs.iter().map(picked).zip(0..).collect();
        let mut new: Vec<Option<usize>> = vec![Some(0)];
        for (outer, node, name) in before.runs.iter().filter_map(picked) {
            new.push(new[outer].and_then(|outer| by_pick.get(&Some((outer, node, name))).copied()));
        }
        self.steps.retain_mut(|step| new[step.node.0].map(|run| step.node.0 = run).is_some());
    }
}

impl States {
    /// Sets aside each state that is not of its node's type, or cannot follow its node's children.
    pub fn follow_children(&mut self, past: Past, matching: &Matching) {
        let is_unfit = |&(run, node): &PastNode, state: &mut Box<dyn AnyState>| {
            let Some(matched) = &matching.0[run] else { return true };
            let Some(image) = matched.image(node) else { return true };
            let reason = match guarded(|| unfit(past, run, node, matched, image, &mut **state)) {
                Ok(None) => return false,
                Ok(Some(reason)) => reason.into(),
                Err(message) => format!("its `follow_children` panicked: {message}"),
            };
            self.spoiled.insert((run, node), reason);
            true
        };
        self.unfit.extend(self.fit.extract_if(.., is_unfit));
    }
}

fn unfit(
    past: Past,
    run: usize,
    node: u32,
    matched: &Matched,
    image: u32,
    state: &mut dyn AnyState,
) -> Option<&'static str> {
    let tree = &matched.tree;
    if !tree.fits_state(image, state) {
        return Some("its state is of another type now");
    }
    if tree.node_infos()[image as usize].meta.kind != NodeKind::Composite {
        return None;
    }
    let index_of = |child: u32| tree.node_infos()[child as usize].child_index as usize;
    let children = follow(past, run, node, matched, image);
    let moves = ChildMoves {
        new_indexes: children.into_iter().map(|(_, new)| new.map(index_of)).collect(),
        child_count: NodeInfo::children_of(tree.node_infos(), image).count(),
    };
    // It is called even if nothing has moved, so that it drops what a damaged snapshot says of
    // children that are not there.
    let follows = tree.follow_children(image, state, &moves) || moves.is_unchanged();
    (!follows).then_some("its children have changed")
}

/// Each old child of a node, with the child of its image that stands for it.
fn follow(
    past: Past,
    run: usize,
    node: u32,
    matched: &Matched,
    image: u32,
) -> Vec<(u32, Option<u32>)> {
    if matched.is_unchanged {
        return past.outline(run).children(node).map(|child| (child, Some(child))).collect();
    }
    let (tree, mut taken) = (&matched.tree, HashSet::new());
    let child_over = |old: u32| {
        let top = branch_top(tree, matched.image(old)?);
        (tree.node_infos()[top as usize].parent == Some(image)).then_some(top)
    };
    let children = past.outline(run).children(node).map(|child| {
        let new = child_over(child).or_else(|| child_over(first_active(past, run, child)?));
        (child, new.filter(|new| taken.insert(*new)))
    });
    children.collect()
}

/// The highest node that only leads to this one, or else this one.
fn branch_top(tree: &Tree, node: u32) -> u32 {
    let above = NodeInfo::ancestors_of(tree.node_infos(), node);
    above.take_while(|above| tree.only_leads(*above)).last().unwrap_or(node)
}

/// The highest node of a branch that runs with work of its own, or waits to start.
fn first_active(past: Past, run: usize, top: u32) -> Option<u32> {
    let branch = top..past.outline(run).nodes[top as usize].end;
    let sets = [&past.runs[run].running, &past.runs[run].waiting];
    sets.into_iter().filter_map(|nodes| nodes.range(branch.clone()).next().copied()).min()
}

struct Planner<'p> {
    past: Past<'p>,
    matching: &'p Matching,
    /// For each dynamic subtree that runs, the run of its tree.
    running_picks: HashMap<PastNode, usize>,
    through: Vec<u32>,
    plan: Plan,
}

impl Planner<'_> {
    fn report_trees(&mut self) {
        for matched in self.matching.0.iter().flatten().filter(|matched| !matched.is_unchanged) {
            let change = Change::TreeChanged { tree: matched.tree.name().into() };
            if !self.plan.changes.contains(&change) {
                self.plan.changes.push(change);
            }
        }
    }

    fn report_lost(&mut self, states: &States) {
        for (&(run, node), reason) in &states.spoiled {
            let is_kept =
                self.matching.node((run, node)).is_some_and(|(tree, node)| tree.keeps_state(node));
            if is_kept && !states.fit.contains_key(&(run, node)) {
                let (node, reason) = (self.past.outline(run).path(node), reason.clone());
                self.plan.changes.push(Change::StateLost { node, reason });
            }
        }
    }

    /// False if something ran in it, and nothing can take its place.
    fn migrate_run(&mut self, run: usize, states: &States) -> bool {
        self.past.outline(run).nodes.is_empty() || self.migrate_branch(run, 0, Some(0), states)
    }

    /// Migrates what runs in the branch at `top` to the one at `new_top`. False if all of it is gone.
    fn migrate_branch(
        &mut self,
        run: usize,
        top: u32,
        new_top: Option<u32>,
        states: &States,
    ) -> bool {
        let Some(active) = first_active(self.past, run, top) else { return true };
        let (outline, matched) = (self.past.outline(run), self.matching.0[run].as_ref());
        let lands = |old: &u32| {
            matched.zip(new_top).is_some_and(|(matched, new_top)| {
                matched.image(*old).is_some_and(|new| branch_top(&matched.tree, new) == new_top)
            })
        };
        let survivor = outline.lineage(active).take_while(|old| *old >= top).find(lands);
        if survivor != Some(active) {
            self.plan.changes.push(Change::NodeGone { node: outline.path(active) });
        }
        let Some((node, matched)) = survivor.zip(matched) else { return false };
        let marks = (self.plan.steps.len(), self.plan.halts.len());
        let starts_again = self.past.runs[run].waiting.contains(&node);
        self.plan.steps.push(Step { node: (run, node), starts_again });
        let outcome = match () {
            _ if node != active => Err(CHILD_GONE),
            _ if starts_again => Ok(()),
            _ => self.migrate_node(run, node, matched, states),
        };
        if let Err(reason) = outcome {
            self.plan.steps.truncate(marks.0);
            self.plan.steps.push(Step { node: (run, node), starts_again: true });
            self.plan.halts.truncate(marks.1);
            self.plan.halts.push(Halt { through: self.through.clone(), top: node });
            let (node, reason) = (outline.path(node), reason.into());
            self.plan.changes.push(Change::NodeStartsAgain { node, reason });
        }
        true
    }

    /// Gives why the node cannot go on, if it cannot.
    fn migrate_node<'s>(
        &mut self,
        run: usize,
        node: u32,
        matched: &Matched,
        states: &'s States,
    ) -> Result<(), &'s str> {
        let (tree, image) = (&matched.tree, matched.image(node).ok_or(CHILD_GONE)?);
        if tree.only_leads(image)
            || tree.node_infos()[image as usize].meta.kind == NodeKind::Condition
        {
            return Err("it is another kind of node now");
        }
        if let Some(reason) = states.spoiled.get(&(run, node)) {
            return Err(reason);
        }
        let is_migrated = if tree.picker(image).is_some() {
            let picked = *self.running_picks.get(&(run, node)).ok_or(CHILD_GONE)?;
            self.through.push(node);
            let is_migrated = self.migrate_run(picked, states) && self.matching.0[picked].is_some();
            self.through.pop();
            is_migrated
        } else if states.fit.contains_key(&(run, node)) {
            let mut children = follow(self.past, run, node, matched, image).into_iter();
            children.all(|(child, new)| self.migrate_branch(run, child, new, states))
        } else {
            return Err("its state is missing");
        };
        if is_migrated { Ok(()) } else { Err(CHILD_GONE) }
    }
}

const CHILD_GONE: &str = "what ran below it is gone";
