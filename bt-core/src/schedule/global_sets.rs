use std::collections::BTreeMap;
use std::fmt;

use crate::vm::variables::WeakGlobals;
use crate::{Globals, Host};

/// The sets of globals that have room for an entity, by address. A frame sweeps each once, since its
/// agents may all sleep, and so that none of a parallel frame has to write it.
#[derive(Clone, Default)]
pub(super) struct GlobalSets(BTreeMap<usize, WeakGlobals>);

impl GlobalSets {
    /// Returns whether it is new here, and needs sweeping.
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
