//! The manager and the scheduler.

mod ids;
mod in_hecs;
mod pace;
mod parallel;
mod scheduler;
mod sleep;
mod trouble;

use bt_core::prelude::*;
use bt_core::{AgentId, plugin};

/// What a Pulse node emits on each of its ticks.
#[derive(Clone, Debug, PartialEq)]
struct Beat {
    dt: f64,
    time: f64,
    heard: usize,
}

#[derive(Debug, PartialEq)]
struct Halted;

#[node_executor(action, manual)]
struct Pulse {
    /// Sleeps for this long at a time.
    nap: Option<f64>,
    _watches: Option<Key>,
}

impl NodeExecutor for Pulse {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.emit(Beat { dt: ctx.dt(), time: ctx.time(), heard: ctx.events().len() });
        if let Some(nap) = self.nap {
            ctx.sleep_until(ctx.time() + nap);
        }
        Ok(Status::Running)
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        ctx.emit(Halted);
        Ok(())
    }
}

fn library() -> Library {
    let mut registry = bt_nodes::registry();
    registry.add_plugin(&plugin![Pulse]).unwrap();
    Library::new(registry)
}

fn tree(root: NodeSpec) -> Tree {
    library().load(Document::new(root)).unwrap()
}

fn crowd(tree: &Tree, agents: usize) -> (Manager, Vec<AgentId>) {
    let mut manager = Manager::new();
    let ids = (0..agents).map(|_| manager.add(Agent::new(tree))).collect();
    (manager, ids)
}

/// One frame of a quarter second, and who ticked in it.
fn frame(manager: &mut Manager) -> Vec<(AgentId, Beat)> {
    manager.tick(0.25, &mut ());
    manager.drain().collect()
}

fn ticked(manager: &mut Manager) -> Vec<AgentId> {
    frame(manager).into_iter().map(|(id, _)| id).collect()
}
