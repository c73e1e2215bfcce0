//! Serves the editor from a running game.

use std::collections::HashSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use bevy_app::{App, Last, Plugin};
use bevy_asset::io::file::FileAssetReader;
use bevy_asset::{AssetPlugin, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bt_editor::Editor;

use crate::error::show;
use crate::{Behavior, BehaviorSystems, TreeAsset, Trees, with_agent};

/// A plugin that serves the editor and debugger from the running game. Requires the feature `editor`.
///
/// The editor listens on loopback, logs its address, and lists every agent by its `Name`. It starts in
/// the first frame in which trees can compile, and uses the library as it is then. If it cannot start,
/// the error is logged and the game continues.
///
/// # Panics
///
/// Adding the default plugin panics if the app has no `AssetPlugin`, whose folder it edits.
///
/// # Examples
///
/// ```
/// # use bevy_app::prelude::*;
/// use bt_bevy::{BehaviorPlugin, EditorPlugin};
///
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_asset::AssetPlugin::default(), bevy_time::TimePlugin));
/// app.add_plugins((BehaviorPlugin::default(), EditorPlugin::default()));
/// ```
#[derive(Clone, Debug, Default)]
pub struct EditorPlugin {
    folder: Option<PathBuf>,
    port: u16,
}

/// A resource that exists once the [`EditorPlugin`] has started the editor.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::AttachedEditor;
/// fn print_address(editor: Option<Res<AttachedEditor>>) {
///     if let Some(editor) = editor.filter(|editor| editor.is_added()) {
///         println!("Open {}", editor.url());
///     }
/// }
/// ```
#[derive(Resource, Debug)]
pub struct AttachedEditor(Editor);

impl AttachedEditor {
    /// Returns the address to open in a browser.
    pub fn url(&self) -> &str {
        self.0.url()
    }

    /// Returns `true` if the debugger has paused an agent at a breakpoint, so that the game can pause too.
    pub fn is_at_breakpoint(&self) -> bool {
        self.0.is_at_breakpoint()
    }
}

impl EditorPlugin {
    /// Creates a plugin that edits the trees in `folder`, instead of the `AssetPlugin`'s folder.
    ///
    /// A relative path starts where Bevy looks for `assets`: in `BEVY_ASSET_ROOT`, else in the crate's
    /// folder under `cargo run`, else beside the executable.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        EditorPlugin { folder: Some(folder.into()), port: 0 }
    }

    /// Sets the port. The default is the port last used for this folder, or else any free one.
    #[must_use]
    pub fn with_port(self, port: u16) -> Self {
        EditorPlugin { port, ..self }
    }

    fn folder_in(&self, app: &App) -> PathBuf {
        let folder = self.folder.clone().unwrap_or_else(|| {
            let assets = app.get_added_plugins::<AssetPlugin>();
            let assets = assets.first().expect("add Bevy's `AssetPlugin` before `EditorPlugin`");
            assets.file_path.clone().into()
        });
        FileAssetReader::get_base_path().join(folder)
    }

    fn start(world: &mut World, folder: PathBuf, port: u16) {
        // If Bevy watches the files, it reloads them itself.
        let reloads = !world.resource::<AssetServer>().watching_for_changes();
        let builder = Editor::builder(folder).port(port).hot_reload(reloads);
        match builder.start(world.resource::<Trees>().library()) {
            Ok(editor) => {
                show(log::Level::Info, format_args!("the tree editor is at {}", editor.url()));
                world.insert_resource(AttachedEditor(editor));
            }
            Err(error) => {
                show(log::Level::Error, format_args!("cannot start the tree editor: {error}"))
            }
        }
    }
}

impl Plugin for EditorPlugin {
    fn build(&self, app: &mut App) {
        let (mut waiting, port) = (Some(self.folder_in(app)), self.port);
        let start = move |world: &mut World| {
            let is_ready = world.get_resource::<Trees>().is_some_and(|trees| !trees.is_held);
            if let Some(folder) = waiting.take_if(|_| is_ready) {
                EditorPlugin::start(world, folder, port);
            }
        };
        app.add_systems(Last, (start, sync).chain().after(BehaviorSystems));
    }
}

fn sync(world: &mut World, agents: &mut QueryState<(Entity, Option<&Name>), With<Behavior>>) {
    let mut has_reloaded = false;
    world.try_resource_scope(|world, editor: Mut<AttachedEditor>| {
        // A project's globals arrive with its first tree, which may load after the editor starts.
        editor.0.set_globals(world.resource::<Trees>().library().globals());
        editor.0.sync(|offered| {
            let labels: Vec<_> =
                agents.iter(world).map(|(entity, name)| Label(entity, name.cloned())).collect();
            for label in labels {
                with_agent(world, label.0, |agent, host| {
                    let before = agent.tree().clone();
                    offered.offer(label, agent, host);
                    has_reloaded |= !agent.tree().is_same(&before);
                });
            }
        });
    });
    if has_reloaded {
        reload_assets(world);
    }
}

/// The editor reloads only the agents. Without this, new agents would start with the old tree.
fn reload_assets(world: &World) {
    let server = world.resource::<AssetServer>();
    let paths = world.resource::<Assets<TreeAsset>>().ids().filter_map(|id| server.get_path(id));
    let files: HashSet<_> = paths.map(|path| path.without_label().into_owned()).collect();
    files.into_iter().for_each(|file| server.reload(file));
}

/// Identifies an agent by its entity, so that it can be renamed.
struct Label(Entity, Option<Name>);

impl Hash for Label {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Label(entity, Some(name)) => write!(f, "{name} ({entity})"),
            Label(entity, None) => write!(f, "{entity}"),
        }
    }
}
