//! Reloading a manager's agents.

use super::{AgentId, Manager};
use crate::persist::reload::{Reloader, is_up_to_date};
use crate::{Change, Host, Reload};

impl Manager {
    /// [Reloads](crate::Agent::reload) each agent whose tree, or a tree that it has picked, has changed.
    ///
    /// Those agents are woken, so that new config applies from their next tick. The others sleep on.
    pub fn reload(&mut self, reload: &Reload, host: &mut dyn Host) -> Vec<(AgentId, Change)> {
        let stale = self.iter().filter_map(|agent| {
            let tree = reload.newer(agent.tree()).unwrap_or(agent.tree());
            (!is_up_to_date(agent.agent, tree)).then(|| (agent.id(), tree.clone()))
        });
        let (mut reloader, mut changes) = (Reloader::default(), Vec::new());
        for (id, tree) in stale.collect::<Vec<_>>() {
            let Some(mut agent) = self.get_mut(id) else { continue };
            let own = agent.update_with_outbox(|agent, outbox| {
                reloader.reload(agent, &tree, host, Some(outbox))
            });
            changes.extend(own.into_iter().map(|change| (id, change)));
        }
        changes
    }
}
