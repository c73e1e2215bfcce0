//! Environment queries as assets.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetId, AssetLoadFailedEvent, AssetLoader, AssetServer, Assets, Handle, LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bt_ai::Kit;
use bt_core::diagnostic::Source;
use bt_core::{Diagnostics, Limits};

use crate::assets::{decode, read_bytes, unreadable};
use crate::error::show;
use crate::{BehaviorError, Trees};

/// An environment query, loaded from a `*.query.json` file. RunQuery nodes can use any that is loaded.
///
/// Load one with [`AiKitPlugin::with_query`](super::AiKitPlugin::with_query) or the `AssetServer`. When it
/// changes, the trees are recompiled and their agents reloaded. Errors are written as [`BehaviorError::Query`].
#[derive(Asset, TypePath, Clone, Debug)]
pub struct QueryAsset(Arc<Source>);

#[derive(TypePath)]
pub(super) struct QueryFileLoader(pub Limits);

impl AssetLoader for QueryFileLoader {
    type Asset = QueryAsset;
    type Settings = ();
    type Error = Diagnostics;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<QueryAsset, Diagnostics> {
        let path = context.path().to_string();
        let bytes =
            read_bytes(reader, &self.0).await.map_err(|error| unreadable(error).in_file(&*path))?;
        Ok(QueryAsset(decode(&bytes, path, &self.0)?))
    }

    fn extensions(&self) -> &[&str] {
        &["query.json"]
    }
}

#[derive(Resource)]
pub(super) struct Queries {
    /// The game's kit, without the query assets.
    kit: Kit,
    /// The queries that the plugin loads, and that trees wait for.
    awaited: Vec<Handle<QueryAsset>>,
    files: BTreeMap<AssetId<QueryAsset>, File>,
}

struct File {
    newest: Arc<Source>,
    /// The last version that had no errors.
    good: Option<Arc<Source>>,
}

impl Queries {
    pub fn new(kit: Kit, awaited: Vec<Handle<QueryAsset>>) -> Queries {
        Queries { kit, awaited, files: BTreeMap::new() }
    }

    /// Returns `true` if an asset was added, changed or removed.
    fn follow(&mut self, assets: &Assets<QueryAsset>) -> bool {
        let mut has_changed = self.files.extract_if(.., |id, _| !assets.contains(*id)).count() > 0;
        for (id, QueryAsset(source)) in assets.iter() {
            if self.files.get(&id).is_none_or(|file| !Arc::ptr_eq(&file.newest, source)) {
                let good = self.files.remove(&id).and_then(|file| file.good);
                self.files.insert(id, File { newest: source.clone(), good });
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns the game's kit with every query, in the order of their paths.
    fn load(&mut self, mut report: impl FnMut(Diagnostics)) -> Kit {
        let (mut kit, mut files) = (self.kit.clone(), Vec::from_iter(self.files.values_mut()));
        files.sort_by(|a, b| a.newest.name().cmp(b.newest.name()));
        for File { newest, good } in files {
            match kit.load_query_str(newest.name(), newest.text()) {
                Ok(()) => *good = Some(newest.clone()),
                Err(problems) => {
                    report(problems);
                    good.take_if(|good| kit.load_query_str(good.name(), good.text()).is_err());
                }
            }
        }
        kit
    }
}

/// Reads the assets directly, since their events arrive a frame late.
pub(super) fn install_queries(
    (mut queries, mut trees): (ResMut<Queries>, ResMut<Trees>),
    (assets, server): (Res<Assets<QueryAsset>>, Res<AssetServer>),
    mut failures: MessageReader<AssetLoadFailedEvent<QueryAsset>>,
    mut errors: MessageWriter<BehaviorError>,
) {
    let mut report = |problems| {
        let error = BehaviorError::Query { problems };
        show(log::Level::Error, &error);
        errors.write(error);
    };
    for failure in failures.read() {
        report(unreadable(&failure.error).in_file(failure.path.to_string()).into());
    }
    let is_awaited =
        |query: &Handle<_>| !assets.contains(query) && !server.load_state(query).is_failed();
    let is_held = queries.awaited.iter().any(is_awaited);
    trees.bypass_change_detection().is_held = is_held;
    if !is_held && queries.follow(&assets) {
        let kit = queries.load(report);
        trees.library_mut().insert_resource(kit);
    }
}
