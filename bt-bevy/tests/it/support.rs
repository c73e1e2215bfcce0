//! An app whose files are in memory and whose frames take a quarter of a second.

use std::path::Path;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetReader, AssetSourceBuilder, AssetSourceId};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bt_bevy::prelude::*;
use bt_core::document::Declaration;
use bt_core::{FromValue, Globals, ValueType};
use serde_json::{Value as Json, json};

use crate::nodes::Journal;

pub struct Game {
    pub app: App,
    files: Dir,
}

/// Every message of one type so far.
#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

impl Game {
    pub fn new() -> Game {
        Game::with(BehaviorPlugin::default())
    }

    /// Like [`Game::new`], with changes to the world before any system has been set up.
    pub fn prepared(prepare: impl FnOnce(&mut World)) -> Game {
        let mut game =
            Game::unstarted(BehaviorPlugin::default(), AssetPlugin::default(), |files| files);
        prepare(game.world());
        game.started()
    }

    /// An app whose trees share the globals `tokens`, `alarm` and `foe`.
    pub fn with_globals() -> Game {
        let mut library = bt_nodes::library();
        let globals = Globals::new([
            Declaration::new("tokens", ValueType::Number).with_default(0),
            Declaration::new("alarm", ValueType::Any).with_default(Value::NULL),
            Declaration::new("foe", ValueType::Entity),
        ]);
        library.set_globals(globals.unwrap());
        Game::with(BehaviorPlugin::default().with_library(library))
    }

    pub fn with(plugin: BehaviorPlugin) -> Game {
        Game::reading(plugin, AssetPlugin::default(), |files| files)
    }

    /// An app that reads its files through the reader that `wrap` returns.
    pub fn reading<R: AssetReader>(
        plugin: BehaviorPlugin,
        assets: AssetPlugin,
        wrap: impl Fn(MemoryAssetReader) -> R + Send + Sync + 'static,
    ) -> Game {
        Game::unstarted(plugin, assets, wrap).started()
    }

    fn unstarted<R: AssetReader>(
        plugin: BehaviorPlugin,
        assets: AssetPlugin,
        wrap: impl Fn(MemoryAssetReader) -> R + Send + Sync + 'static,
    ) -> Game {
        // Keeps the errors that tests cause on purpose off standard error.
        log::set_max_level(log::LevelFilter::Error);
        let (mut app, files) = (App::new(), Dir::default());
        let root = files.clone();
        let source = AssetSourceBuilder::new(move || {
            Box::new(wrap(MemoryAssetReader { root: root.clone() }))
        });
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((TaskPoolPlugin::default(), assets, TimePlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)))
            .init_resource::<Journal>();
        Game { app, files }
    }

    fn started(mut self) -> Game {
        self.listen::<BehaviorError>();
        // The first frame takes no time.
        self.frames(1);
        self
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn time(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world().resource_mut()
    }

    pub fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app.update());
    }

    pub fn write(&self, path: &str, text: impl ToString) {
        self.files.insert_asset_text(Path::new(path), &text.to_string());
    }

    pub fn delete(&self, path: &str) {
        self.files.remove_asset(Path::new(path)).unwrap();
    }

    pub fn server(&self) -> &AssetServer {
        self.app.world().resource()
    }

    pub fn trees(&self) -> &Trees {
        self.app.world().resource()
    }

    /// Runs frames, with the game's time stopped, until `is_done`.
    #[track_caller]
    pub fn wait(&mut self, is_done: impl Fn(&Game) -> bool) {
        self.time().pause();
        let has_ended = (0..5000).any(|_| {
            self.frames(1);
            is_done(self) || {
                std::thread::sleep(Duration::from_millis(1));
                false
            }
        });
        assert!(has_ended, "it never happened; errors: {:?}", self.errors());
        self.time().unpause();
    }

    /// Waits until the tree has loaded or has failed to.
    #[track_caller]
    pub fn load(&mut self, path: &str) -> Handle<TreeAsset> {
        let tree = self.server().load(path.to_owned());
        self.wait(|game| {
            game.trees().get(&tree).is_some() || game.trees().problems(&tree).is_some()
        });
        tree
    }

    /// Changes a file, and waits until `tree` has taken the change in or has refused it.
    #[track_caller]
    pub fn edit(&mut self, path: &str, text: impl ToString, tree: &Handle<TreeAsset>) {
        let problems = |game: &Game| game.trees().problems(tree).map(ToString::to_string);
        let (old, old_problems) = (self.trees().get(tree).cloned(), problems(self));
        self.write(path, text);
        self.server().reload(path.to_owned());
        self.wait(|game| {
            let is_same = |new| old.as_ref().is_some_and(|old| old.is_same(new));
            problems(game) != old_problems || !game.trees().get(tree).is_none_or(is_same)
        });
    }

    /// Loads a document that must be good.
    #[track_caller]
    pub fn tree(&mut self, document: Json) -> Handle<TreeAsset> {
        let path = format!("{}.bt.json", self.world().resource::<Assets<TreeAsset>>().len());
        self.write(&path, document);
        let tree = self.load(&path);
        assert_eq!(self.errors(), [""; 0]);
        tree
    }

    #[track_caller]
    pub fn behavior(&mut self, root: Json) -> Behavior {
        Behavior::new(self.tree(json!({ "root": root })))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub fn of(&mut self, entity: Entity) -> &mut Behavior {
        self.world().get_mut::<Behavior>(entity).unwrap().into_inner()
    }

    pub fn get<T: FromValue>(&mut self, entity: Entity, variable: &str) -> Option<T> {
        self.of(entity).get(variable)
    }

    pub fn listen<M: Message + Clone>(&mut self) {
        let keep = |mut new: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(new.read().cloned());
        };
        self.app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
    }

    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world().resource_mut::<Heard<M>>().0)
    }

    pub fn errors(&mut self) -> Vec<String> {
        self.heard::<BehaviorError>().iter().map(ToString::to_string).collect()
    }

    /// What the nodes have noted since the last call.
    pub fn journal(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world().resource_mut::<Journal>().0)
    }
}

pub fn node(type_name: &str, config: Json) -> Json {
    json!({ "type": type_name, "config": config })
}

pub fn parent<const N: usize>(type_name: &str, children: [Json; N]) -> Json {
    json!({ "type": type_name, "children": children.to_vec() })
}

pub fn over(type_name: &str, config: Json, child: Json) -> Json {
    json!({ "type": type_name, "config": config, "children": [child] })
}

pub fn work(job: &str) -> Json {
    json!({ "type": "Work", "id": job, "config": { "job": job } })
}

pub fn subtree(id: &str) -> Json {
    node("SubTree", json!({ "treeAssetId": id }))
}

/// Works on `job` while the variable is not null, and on "idle" otherwise.
pub fn while_set(variable: &str, job: &str) -> Json {
    let test =
        json!({ "type": "BlackboardExists", "abortType": "both", "config": { "key": variable } });
    parent("Selector", [parent("Sequence", [test, work(job)]), work("idle")])
}

#[track_caller]
pub fn assert_one_with(lines: &[String], parts: &[&str]) {
    assert_eq!(lines.len(), 1, "{lines:#?}");
    for part in parts {
        assert!(lines[0].contains(part), "no `{part}` in {}", lines[0]);
    }
}
