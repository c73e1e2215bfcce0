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
        if self.0.contains_key(folder) {
            return;
        }
        if self.is_the_games(library.globals()) {
            let given = library.globals().declarations();
            let mut names = declared.declarations().iter().map(|one| &one.name);
            if let Some(name) = names.find(|name| given.iter().all(|one| one.name != **name)) {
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
