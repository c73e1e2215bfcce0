//! The methods that save, restore, copy and reload an agent.

use super::reload::Reloader;
use super::snapshot::{copy, hash};
use crate::{Agent, Change, Host, Snapshot, Tree};

/// Saving and reloading.
impl Agent {
    /// Its whole state. See [`Snapshot::unsaved`] for what could not be saved.
    ///
    /// The globals and the events that wait to be drained are not part of it.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self, self.clock())
    }

    /// Takes on a snapshot's state, and gives each way in which it could not do so exactly.
    ///
    /// It keeps its tree, its set of globals and its tracer. If the tree has changed since the
    /// snapshot, nodes are matched as in [`Agent::reload`]. No node is called: to have those that
    /// run now halted, call [`Agent::stop`] first. A saved run that cannot go on gets no halt
    /// either, which [`Change::HaltMissed`] reports for a node such as TakeToken.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Vec<Change> {
        snapshot.restore(self)
    }

    /// A hash of all that decides what it does next, to tell when two machines have drifted apart.
    ///
    /// It is equal across processes and platforms, for agents of one tree. It leaves out the
    /// globals, which have their own, and what is inside a game's object or a `Transient`. Hash maps
    /// in a node's state may be in any order, but a `HashSet` changes it from run to run.
    pub fn state_hash(&self) -> u64 {
        hash::hash_at(self, self.clock())
    }

    /// Swaps its tree, and keeps its variables and the state of each node that is still there.
    ///
    /// Nodes match by `id`, else by place and type under a matched parent. Running nodes that are
    /// gone are halted now, through the old tree, and their parent starts again in the next tick.
    /// The trees that its dynamic subtrees have picked are brought up to date too, even if `tree` is
    /// the one that it has.
    pub fn reload(&mut self, tree: &Tree, host: &mut dyn Host) -> Vec<Change> {
        Reloader::default().reload(self, tree, host, None)
    }
}

/// A copy that goes on exactly as the agent would. It shares the agent's tree and its set of globals.
///
/// It has no tracer, and none of the events that wait to be drained. A running node whose state holds
/// a [`Transient`](crate::Transient) starts again in the copy.
impl Clone for Agent {
    fn clone(&self) -> Agent {
        copy::copy(self).0
    }
}
