//! Sends saved files to the game, and reports whether its agents run them.

use bt_core::Tree;
use serde::Serialize;

use super::Api;
use super::files::Which;
use crate::game::{Origin, Usage, recompile};
use crate::globals;
use crate::lock::lock;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    #[serde(flatten)]
    usage: Usage,
    /// The round that the report comes from. A round is one pass over all the game's agents.
    round: u64,
    hot_reload: bool,
    /// Whether the globals file now differs from the globals that the game started with.
    has_other_globals: bool,
}

impl Api {
    /// Queues the saved files for hot reload, and returns the last round before that.
    pub(super) fn send_to_game(&self, saved: &[String]) -> u64 {
        let fresh = self.hot_reload.then(|| recompile(saved, &self.catalog, self.game_library()));
        let with_origin = |tree: &Tree| (tree.clone(), Origin::of(tree, &self.catalog.folder));
        let loaded: Vec<_> = self.library.trees().map(with_origin).collect();
        let mut link = lock(&self.link);
        link.reloads.publish(fresh.unwrap_or_default(), &loaded);
        link.rounds
    }

    pub(super) fn send_file(&self, Which { path, .. }: Which) -> u64 {
        let _saving = lock(&self.saving);
        self.send_to_game(&[path])
    }

    /// Reports what the game's agents ran in the last round, and requests another round.
    pub(super) fn usage(&self, Which { path, .. }: Which) -> Report {
        let (census, round) = {
            let mut link = lock(&self.link);
            link.wants_census = true;
            (link.census.clone(), link.rounds)
        };
        let usage = census.usage_of(&path, &self.catalog, || self.game_library());
        let in_game = lock(&self.globals).clone();
        let has_other_globals = !globals::are_alike(&in_game, self.library().globals());
        Report { usage, round, hot_reload: self.hot_reload, has_other_globals }
    }
}
