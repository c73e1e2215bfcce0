use std::collections::BTreeMap;
use std::fmt;

use crate::vm::variables::WeakGlobals;
use crate::{Globals, Host};

/// The sets of globals that can hold an entity, by address. Each frame clears their despawned
/// entities once, because their agents may all be asleep, and so that agents in a parallel frame
/// never write them.
#[derive(Clone, Default)]
pub(super) struct GlobalSets(BTreeMap<usize, WeakGlobals>);

impl GlobalSets {
    /// Adds a set. Returns whether it is new and can hold an entity.
    pub fn add(&mut self, set: &Globals) -> bool {
        !self.0.contains_key(&set.address())
            && set.can_hold_entities()
            && self.0.insert(set.address(), set.downgrade()).is_none()
    }

    pub fn forget_dead(&mut self, host: &dyn Host) {
        self.0.retain(|_, set| set.upgrade().inspect(|set| set.forget_dead(host)).is_some());
    }
}

impl fmt::Debug for GlobalSets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GlobalSets").field(&self.0.len()).finish()
    }
}
