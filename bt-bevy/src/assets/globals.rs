//! The globals that each project declares.

use std::collections::BTreeMap;

use bt_core::{Globals, Library};

use crate::error::show;

/// Each project's globals, by the key of its folder. A set is created once, since it holds the game's values.
#[derive(Default)]
pub(super) struct ProjectGlobals(BTreeMap<String, Globals>);

impl ProjectGlobals {
    /// Adds a project. If the library has no globals, it takes those of the first project that declares any.
    pub fn add(&mut self, (folder, declared): &(String, Globals), library: &mut Library) {
        let first_missing_from = |globals: &Globals| {
            let mut names = declared.declarations().iter().map(|one| &one.name);
            names.find(|name| globals.declarations().iter().all(|one| one.name != **name))
        };
        if let Some(known) = self.0.get(folder) {
            if let Some(name) = first_missing_from(known) {
                let message = format_args!(
                    "the global `{name}` is new: restart the game, since until then each agent has a variable of its own"
                );
                show(log::Level::Warn, message);
            }
            return;
        }
        if self.is_the_games(library.globals()) {
            if let Some(name) = first_missing_from(library.globals()) {
                let message = format_args!(
                    "the project in `{folder}` declares the global `{name}`, and the library's own globals lack it"
                );
                show(log::Level::Warn, message);
            }
        } else if library.globals().declarations().is_empty() && !declared.declarations().is_empty()
        {
            library.set_globals(declared.clone());
        }
        self.0.insert(folder.clone(), declared.clone());
    }

    /// Returns the globals for a tree of this project. Globals that the game has set take precedence.
    pub fn of<'g>(
        &'g self,
        project: Option<&(String, Globals)>,
        library: &'g Library,
    ) -> &'g Globals {
        let own = project.and_then(|(folder, _)| self.0.get(folder));
        own.filter(|_| !self.is_the_games(library.globals())).unwrap_or(library.globals())
    }

    fn is_the_games(&self, globals: &Globals) -> bool {
        !globals.declarations().is_empty() && !self.0.values().any(|one| one.is_same_set(globals))
    }
}
