//! The methods that save, restore, copy and reload an agent.

use super::reload::Reloader;
use super::snapshot::{copy, hash};
use crate::{Agent, Change, Host, Snapshot, Tree};

/// Saving and reloading.
impl Agent {
    /// Saves the agent's whole state. [`Snapshot`] has an example, and [`Snapshot::unsaved`] lists
    /// what could not be saved.
    ///
    /// The globals and the undrained events are not included.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self, self.clock())
    }

    /// Restores the state from a snapshot, and returns a [`Change`] for everything that could not
    /// be restored exactly. [`Snapshot`] has an example.
    ///
    /// The agent keeps its tree, its set of globals and its tracer. If the tree has changed since
    /// the snapshot, nodes are matched as in [`Agent::reload`].
    ///
    /// No node is called. To halt the nodes that are running now, call [`Agent::stop`] first. A
    /// saved running node that cannot continue is not halted either, which [`Change::HaltMissed`]
    /// reports for nodes such as TakeToken.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Vec<Change> {
        snapshot.restore(self)
    }

    /// Returns a hash of everything that determines the agent's future behavior, for detecting a
    /// desync between two machines.
    ///
    /// For agents of the same tree, it is equal across processes and platforms. It excludes the
    /// globals, which have their own hash, and the contents of the game's own objects and of each
    /// `Transient`. The order of a hash map in a node's state does not matter, but a `HashSet`
    /// makes the hash differ between runs.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "blackboard": { "hp": 100 },
    ///     "root": { "type": "Idle" }
    /// }"#)?;
    /// let (here, mut there) = (Agent::new(&tree), Agent::new(&tree));
    /// assert_eq!(here.state_hash(), there.state_hash());
    /// there.set("hp", 99)?;
    /// assert_ne!(here.state_hash(), there.state_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn state_hash(&self) -> u64 {
        hash::hash_at(self, self.clock())
    }

    /// Hot-reloads the agent: replaces its tree, and keeps its variables and the state of each node
    /// that still exists.
    ///
    /// Nodes are matched by `id`, or else by position and type under a matched parent. Running
    /// nodes that were removed are halted now, using the old tree, and their parent restarts in the
    /// next tick. Dynamic subtrees are updated too, even if `tree` is the agent's current tree.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let mut library = bt_nodes::library();
    /// let wait = |seconds| Document::new(NodeSpec::new("Wait").set("duration", seconds));
    /// let mut agent = Agent::new(&library.load(wait(60))?);
    /// agent.tick(1.0, &mut ());
    ///
    /// // The running wait keeps its start time, and uses the new duration.
    /// agent.reload(&library.load(wait(2))?, &mut ());
    /// assert_eq!(agent.tick(2.0, &mut ()), Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reload(&mut self, tree: &Tree, host: &mut dyn Host) -> Vec<Change> {
        Reloader::default().reload(self, tree, host, None)
    }
}

/// A clone continues exactly as the original would. It shares the original's tree and set of
/// globals.
///
/// It has no tracer and no undrained events. A running node whose state holds a
/// [`Transient`](crate::Transient) restarts in the clone.
impl Clone for Agent {
    fn clone(&self) -> Agent {
        copy::copy(self).0
    }
}
