//! Gives the trees of a project the globals that it declares.

use std::collections::BTreeMap;

use bt_core::{Globals, Library};

use crate::error::show;

/// Each project's set, by the key of its folder. A set is made once, since it holds the game's values.
#[derive(Default)]
pub(super) struct ProjectGlobals(BTreeMap<String, Globals>);

impl ProjectGlobals {
    /// Notes a project. The first that declares globals gives them to a library that has none.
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

    /// Returns the set for a tree of this project. Globals that the game has given win.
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
