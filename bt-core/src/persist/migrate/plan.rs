//! Decides which running nodes continue, which restart, and which are halted.
//!
//! A node continues only if it still has the same stateful ancestors. Nodes that only route to a
//! child, such as a Sequence, may be added or removed above it.

use std::collections::{HashMap, HashSet};

use super::matching::Matched;
use super::{Change, Matching, Previous, PreviousNode, Run, States};
use crate::format::meta::NodeKind;
use crate::persist::guard::guarded;
use crate::vm::AnyState;
use crate::vm::transfer::Halt;
use crate::vm::tree::NodeInfo;
use crate::{ChildMoves, Tree};

#[derive(Default)]
pub(crate) struct Plan {
    /// Parents before children.
    pub steps: Vec<PlanStep>,
    /// Left to right.
    pub halts: Vec<Halt>,
    pub changes: Vec<Change>,
}

pub(crate) struct PlanStep {
    pub node: PreviousNode,
    pub starts_again: bool,
}

impl Plan {
    /// Creates the plan, and updates each composite's state for its new children.
    pub fn new(previous: Previous, matching: &Matching, states: &mut States) -> Plan {
        let running_subtrees = previous.runs.iter().enumerate().filter_map(|(index, run)| {
            let dynamic = run.dynamic.as_ref().filter(|dynamic| dynamic.is_running)?;
            Some(((dynamic.run, dynamic.node), index))
        });
        let mut planner = Planner {
            previous,
            matching,
            running_subtrees: running_subtrees.collect(),
            through: Vec::new(),
            plan: Plan::default(),
        };
        planner.report_trees();
        states.follow_children(previous, matching);
        planner.report_lost(states);
        if !planner.migrate_run(0, states) {
            planner.plan.halts.push(Halt { through: Vec::new(), top: 0 });
        }
        planner.plan
    }

    /// Renumbers the runs after the plan's halts, in which a clean-up can start a dynamic subtree.
    pub fn renumber(&mut self, before: Previous, after: Previous) {
        let dynamic = |run: &Run| run.dynamic.clone().map(|one| (one.run, one.node, one.name));
        let by_origin: HashMap<_, _> = after.runs.iter().map(dynamic).zip(0..).collect();
        let mut new: Vec<Option<usize>> = vec![Some(0)];
        for (outer, node, name) in before.runs.iter().filter_map(dynamic) {
            new.push(
                new[outer].and_then(|outer| by_origin.get(&Some((outer, node, name))).copied()),
            );
        }
        self.steps.retain_mut(|step| new[step.node.0].map(|run| step.node.0 = run).is_some());
    }
}

impl States {
    /// Sets aside each state that is not of its node's type, or cannot follow its node's children.
    pub fn follow_children(&mut self, previous: Previous, matching: &Matching) {
        let is_unfit = |&(run, node): &PreviousNode, state: &mut Box<dyn AnyState>| {
            let Some(matched) = &matching.0[run] else { return true };
            let Some(image) = matched.image(node) else { return true };
            let reason = match guarded(|| unfit(previous, run, node, matched, image, &mut **state))
            {
                Ok(None) => return false,
                Ok(Some(reason)) => reason.into(),
                Err(message) => format!("its `follow_children` panicked: {message}"),
            };
            self.invalid.insert((run, node), reason);
            true
        };
        self.unfit.extend(self.fit.extract_if(.., is_unfit));
    }
}

fn unfit(
    previous: Previous,
    run: usize,
    node: u32,
    matched: &Matched,
    image: u32,
    state: &mut dyn AnyState,
) -> Option<&'static str> {
    let tree = &matched.tree;
    if !tree.fits_state(image, state) {
        return Some("its state has a different type now");
    }
    if tree.node_infos()[image as usize].meta.kind != NodeKind::Composite {
        return None;
    }
    let index_of = |child: u32| tree.node_infos()[child as usize].child_index as usize;
    let children = follow(previous, run, node, matched, image);
    let moves = ChildMoves {
        new_indexes: children.into_iter().map(|(_, new)| new.map(index_of)).collect(),
        child_count: NodeInfo::children_of(tree.node_infos(), image).count(),
    };
    // Call it even if nothing has moved, so that it drops a corrupt snapshot's references to
    // children that do not exist.
    let follows = tree.follow_children(image, state, &moves) || moves.is_unchanged();
    (!follows).then_some("its children have changed")
}

/// Returns each old child of a node, with the new child that corresponds to it.
fn follow(
    previous: Previous,
    run: usize,
    node: u32,
    matched: &Matched,
    image: u32,
) -> Vec<(u32, Option<u32>)> {
    if matched.is_unchanged {
        return previous.outline(run).children(node).map(|child| (child, Some(child))).collect();
    }
    let (tree, mut taken) = (&matched.tree, HashSet::new());
    let child_over = |old: u32| {
        let top = branch_top(tree, matched.image(old)?);
        (tree.node_infos()[top as usize].parent == Some(image)).then_some(top)
    };
    let children = previous.outline(run).children(node).map(|child| {
        let new = child_over(child).or_else(|| child_over(first_active(previous, run, child)?));
        (child, new.filter(|new| taken.insert(*new)))
    });
    children.collect()
}

/// Returns the highest node that only routes to this one, or else this one.
fn branch_top(tree: &Tree, node: u32) -> u32 {
    let above = NodeInfo::ancestors_of(tree.node_infos(), node);
    above.take_while(|above| tree.only_routes(*above)).last().unwrap_or(node)
}

/// Returns the highest node of a branch that is running and not just routing, or that waits to
/// start.
fn first_active(previous: Previous, run: usize, top: u32) -> Option<u32> {
    let branch = top..previous.outline(run).nodes[top as usize].end;
    let sets = [&previous.runs[run].running, &previous.runs[run].waiting];
    sets.into_iter().filter_map(|nodes| nodes.range(branch.clone()).next().copied()).min()
}

struct Planner<'p> {
    previous: Previous<'p>,
    matching: &'p Matching,
    /// For each dynamic subtree that runs, the run of its tree.
    running_subtrees: HashMap<PreviousNode, usize>,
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
        for (&(run, node), reason) in &states.invalid {
            let is_kept =
                self.matching.node((run, node)).is_some_and(|(tree, node)| tree.keeps_state(node));
            if is_kept && !states.fit.contains_key(&(run, node)) {
                let (node, reason) = (self.previous.outline(run).path(node), reason.clone());
                self.plan.changes.push(Change::StateLost { node, reason });
            }
        }
    }

    /// Returns `false` if something was running in it, and nothing can take its place.
    fn migrate_run(&mut self, run: usize, states: &States) -> bool {
        self.previous.outline(run).nodes.is_empty() || self.migrate_branch(run, 0, Some(0), states)
    }

    /// Migrates what runs in the branch at `top` to the one at `new_top`. Returns `false` if all of
    /// it is gone.
    fn migrate_branch(
        &mut self,
        run: usize,
        top: u32,
        new_top: Option<u32>,
        states: &States,
    ) -> bool {
        let Some(active) = first_active(self.previous, run, top) else { return true };
        let (outline, matched) = (self.previous.outline(run), self.matching.0[run].as_ref());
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
        let starts_again = self.previous.runs[run].waiting.contains(&node);
        self.plan.steps.push(PlanStep { node: (run, node), starts_again });
        let outcome = match () {
            _ if node != active => Err(CHILD_GONE),
            _ if starts_again => Ok(()),
            _ => self.migrate_node(run, node, matched, states),
        };
        if let Err(reason) = outcome {
            self.plan.steps.truncate(marks.0);
            self.plan.steps.push(PlanStep { node: (run, node), starts_again: true });
            self.plan.halts.truncate(marks.1);
            self.plan.halts.push(Halt { through: self.through.clone(), top: node });
            let (node, reason) = (outline.path(node), reason.into());
            self.plan.changes.push(Change::NodeStartsAgain { node, reason });
        }
        true
    }

    /// The error is the reason why the node cannot continue.
    fn migrate_node<'s>(
        &mut self,
        run: usize,
        node: u32,
        matched: &Matched,
        states: &'s States,
    ) -> Result<(), &'s str> {
        let (tree, image) = (&matched.tree, matched.image(node).ok_or(CHILD_GONE)?);
        if tree.only_routes(image)
            || tree.node_infos()[image as usize].meta.kind == NodeKind::Condition
        {
            return Err("it is a different kind of node now");
        }
        if let Some(reason) = states.invalid.get(&(run, node)) {
            return Err(reason);
        }
        let is_migrated = if tree.subtree_resolver(image).is_some() {
            let dynamic = *self.running_subtrees.get(&(run, node)).ok_or(CHILD_GONE)?;
            self.through.push(node);
            let is_migrated =
                self.migrate_run(dynamic, states) && self.matching.0[dynamic].is_some();
            self.through.pop();
            is_migrated
        } else if states.fit.contains_key(&(run, node)) {
            let mut children = follow(self.previous, run, node, matched, image).into_iter();
            children.all(|(child, new)| self.migrate_branch(run, child, new, states))
        } else {
            return Err("its state is missing");
        };
        if is_migrated { Ok(()) } else { Err(CHILD_GONE) }
    }
}

const CHILD_GONE: &str = "its running child was removed";
