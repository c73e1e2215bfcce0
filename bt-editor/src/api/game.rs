//! Sending saved files to the game, and what became of them.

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
    /// Which look at the game's agents it is from.
    round: u64,
    hot_reload: bool,
    /// Whether the globals' file declares others than the game started with.
    has_other_globals: bool,
}

impl Api {
    /// Returns the last round that came before.
    pub(super) fn send_to_game(&self, saved: &[String]) -> u64 {
        let fresh = self.hot_reload.then(|| recompile(saved, &self.shelf, self.game_library()));
        let with_origin = |tree: &Tree| (tree.clone(), Origin::of(tree, &self.shelf.folder));
        let loaded: Vec<_> = self.library.trees().map(with_origin).collect();
        let mut desk = lock(&self.desk);
        desk.reloads.publish(fresh.unwrap_or_default(), &loaded);
        desk.rounds
    }

    pub(super) fn send_file(&self, Which { path, .. }: Which) -> u64 {
        let _saving = lock(&self.saving);
        self.send_to_game(&[path])
    }

    /// Tells what the game's agents ran at the last look, and asks for another.
    pub(super) fn usage(&self, Which { path, .. }: Which) -> Report {
        let (census, round) = {
            let mut desk = lock(&self.desk);
            desk.wants_census = true;
            (desk.census.clone(), desk.rounds)
        };
        let usage = census.usage_of(&path, &self.shelf, || self.game_library());
        let has_other_globals =
            !globals::are_alike(self.library.globals(), self.library().globals());
        Report { usage, round, hot_reload: self.hot_reload, has_other_globals }
    }
}
