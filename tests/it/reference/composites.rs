//! Composites and subtrees.

use bt_core::Status::{self, Failure, Running, Success};
use bt_core::ValueType;

use super::{Answer, Id, Reference, Run, Stop};

pub fn is_composite(kind: &str) -> bool {
    kind.ends_with("Sequence")
        || kind.ends_with("Selector")
        || matches!(
            kind,
            "Parallel" | "Race" | "Quorum" | "If" | "Switch" | "Finally" | "StateMachine"
        )
}

impl Reference<'_> {
    pub(super) fn composite(&mut self, node: Id, kind: &str, is_start: bool) -> Answer {
        let children = self.nodes[node].children.clone();
        let running = children.iter().position(|child| self.is_running(*child));
        let goes_on = if kind.ends_with("Sequence") { Success } else { Failure };
        Ok(match kind {
            "Race" => {
                let mut answers = children.iter().rev().map(|child| self.tick(*child));
                answers.find(|answer| *answer != Running).unwrap_or(Running)
            }
            "Quorum" => self.quorum(node, &children)?,
            _ if children.is_empty() => (goes_on == Success || kind == "Parallel").into(),
            "Sequence" => self.sequence(node, &children, running.unwrap_or(0))?,
            "ResumableSequence" => self.resumable(node, &children),
            "If" => self.if_else(node),
            "Switch" => self.switch(node)?,
            "Finally" => self.finally(node),
            "StateMachine" => self.machine(node, is_start)?,
            "Selector" => self.selector(node, &children, running)?,
            "Parallel" | "ParallelSelector" => self.parallel(node, &children),
            "RandomSequence" | "RandomSelector" => self.shuffled(node, &children, goes_on),
            _ => self.reactive(node, &children, running, goes_on),
        })
    }

    fn sequence(&mut self, node: Id, children: &[Id], from: usize) -> Answer {
        for &earlier in &children[..from] {
            if self.is_test(earlier) && self.aborts(earlier, "self") && !self.holds(earlier) {
                return Ok(Failure);
            }
        }
        for &child in &children[from..] {
            let status = self.tick_child(node, child)?;
            if status != Success {
                return Ok(status);
            }
        }
        Ok(Success)
    }

    fn selector(&mut self, node: Id, children: &[Id], running: Option<usize>) -> Answer {
        let running = running.unwrap_or(0);
        let fired: Vec<_> = (0..running).filter(|at| self.note(node, children[*at])).collect();
        for at in fired.first().copied().unwrap_or(running)..children.len() {
            let status = match at < running {
                true => self.try_instead(children[at], children[running]),
                false => self.tick_child(node, children[at])?,
            };
            if status != Failure {
                if at < running {
                    self.halt(children[running]);
                }
                return Ok(status);
            }
            // Nothing comes after the last branch, and a Selector within a test has no observers.
            if at + 1 < children.len() && !self.is_test(node) {
                self.note(node, children[at]);
            }
        }
        Ok(Failure)
    }

    /// Notes whether each observer of a branch holds. True if one has begun to.
    fn note(&mut self, selector: Id, branch: Id) -> bool {
        let mut has_fired = false;
        for observer in self.observers(branch) {
            let holds = self.holds(observer);
            let held = self.run_of(selector).notes.insert(observer, holds) != Some(false);
            has_fired |= holds && (!held || self.sees_its_event(observer));
        }
        has_fired
    }

    fn reactive(
        &mut self,
        node: Id,
        children: &[Id],
        running: Option<usize>,
        goes_on: Status,
    ) -> Status {
        let halts_first = self.config(node, "haltFirst") == true;
        for (at, &child) in children.iter().enumerate() {
            let status = match running.filter(|running| halts_first && at < *running) {
                Some(running) => self.try_instead(child, children[running]),
                None => self.tick(child),
            };
            if status != goes_on {
                children
                    .iter()
                    .filter(|other| **other != child)
                    .for_each(|other| self.halt(*other));
                return status;
            }
        }
        goes_on
    }

    /// The rules leave open how a shuffle uses the generator. This draws each child in its turn.
    fn shuffled(&mut self, node: Id, children: &[Id], goes_on: Status) -> Status {
        loop {
            let mut left = children.to_vec();
            left.retain(|child| !self.run_of(node).results.contains_key(child));
            if left.is_empty() {
                return goes_on;
            }
            let running = left.iter().copied().find(|child| self.is_running(*child));
            let child = running.unwrap_or_else(|| left[self.rng.index(left.len())]);
            let status = self.tick(child);
            if status != goes_on {
                return status;
            }
            self.run_of(node).results.insert(child, status);
        }
    }

    fn parallel(&mut self, node: Id, children: &[Id]) -> Status {
        let reruns = self.config(node, "rerunFinished") == true;
        if reruns {
            self.run_of(node).results.clear();
        }
        for &child in children {
            if self.run_of(node).results.contains_key(&child) {
                continue;
            }
            let status = self.tick(child);
            if status != Running {
                self.run_of(node).results.insert(child, status);
            }
            if !reruns && self.met_policy(node).is_some() {
                break;
            }
        }
        let is_over = self.run_of(node).results.len() == children.len();
        self.met_policy(node).unwrap_or(if is_over { Failure } else { Running })
    }

    fn quorum(&mut self, node: Id, children: &[Id]) -> Answer {
        let needed = self.number(node, "needed")?.floor();
        let waits = self.config(node, "waitForAll") == true;
        let verdict = |run: &Run| {
            let count = |status| run.results.values().filter(|one| **one == status).count();
            match () {
                _ if waits && run.results.len() < children.len() => Running,
                _ if count(Success) as f64 >= needed => Success,
                _ if ((children.len() - count(Failure)) as f64) < needed => Failure,
                _ => Running,
            }
        };
        for &child in children {
            let run = self.run_of(node);
            if verdict(run) == Running && !run.results.contains_key(&child) {
                let status = self.tick(child);
                self.run_of(node).results.extend((status != Running).then_some((child, status)));
            }
        }
        Ok(verdict(self.run_of(node)))
    }

    fn resumable(&mut self, node: Id, children: &[Id]) -> Status {
        while let Some(&child) = children.get(self.nodes[node].life.place) {
            match self.tick(child) {
                Success => self.nodes[node].life.place += 1,
                status => return status,
            }
        }
        self.nodes[node].life.place = 0;
        Success
    }

    fn met_policy(&self, node: Id) -> Option<Status> {
        let one_succeeds =
            self.kind(node) != "Parallel" || self.config(node, "successPolicy") == "one";
        let one_fails = self.config(node, "failurePolicy") != "all";
        let node = &self.nodes[node];
        let is_met = |&(status, by_one): &(Status, bool)| {
            let count = node
                .run
                .iter()
                .flat_map(|run| run.results.values())
                .filter(|one| **one == status)
                .count();
            count >= if by_one { 1 } else { node.children.len() }
        };
        [(Success, one_succeeds), (Failure, one_fails)]
            .into_iter()
            .find(is_met)
            .map(|(status, _)| status)
    }

    pub(super) fn subtree(&mut self, node: Id, is_start: bool) -> Answer {
        if is_start && self.is_bound_subtree(node) {
            self.pick(node)?;
        }
        if is_start {
            self.pass_arguments(node)?;
        }
        self.nodes[node]
            .children
            .first()
            .copied()
            .map_or(Ok(Failure), |root| self.tick_child(node, root))
    }

    fn pick(&mut self, node: Id) -> Answer<()> {
        let name: String = self.typed(node, "treeAssetId", ValueType::String)?.to().unwrap();
        let (above, life) = (self.nodes[node].trees.clone(), &self.nodes[node].life);
        if !self.case.trees.contains_key(&name) {
            return Err(Stop::Fault);
        }
        if !life.picked.contains_key(&name) {
            if self.includes_any(&name, &above) {
                return Err(Stop::Fault);
            }
            let root = self.load(&name, life.inner_scope, &above, life.initialised.clone());
            self.nodes[node].life.picked.insert(name.clone(), Vec::from_iter(root));
        }
        self.nodes[node].children = self.nodes[node].life.picked[&name].clone();
        self.nodes[node].life.tree = name;
        Ok(())
    }

    /// Whether a tree is one of `trees`, or has one among its fixed subtrees.
    fn includes_any(&self, tree: &str, trees: &[String]) -> bool {
        let mut to_visit = vec![&self.case.trees[tree]["root"]];
        while let Some(spec) = to_visit.pop() {
            if spec["disabled"] == true {
                continue;
            }
            let fixed =
                spec["config"]["treeAssetId"].as_str().filter(|_| spec.get("bindings").is_none());
            if fixed.is_some_and(|inner| self.includes_any(inner, trees)) {
                return true;
            }
            to_visit.extend(spec["children"].as_array().unwrap());
        }
        trees.iter().any(|one| one == tree)
    }
}
