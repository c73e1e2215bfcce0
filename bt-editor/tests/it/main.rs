//! The editor's server as its page uses it, and the page itself in a browser.

mod browser;
mod client;
mod editing;
mod files;
mod game;
mod node;
mod project;
mod safety;
mod saved_runs;
mod simulation;

/// A game can keep the editor in any ECS's resources.
const _: () = {
    const fn is_shareable<T: std::fmt::Debug + Send + Sync + 'static>() {}
    is_shareable::<(bt_editor::Editor, bt_editor::EditorBuilder)>();
};
