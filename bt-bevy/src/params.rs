//! Read-only system parameters for nodes.
//!
//! Creating a parameter's state needs `&mut World`, which a tick does not have. So a node requests the
//! state when its tree is loaded, and the state is created before the next tick.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::system::{ReadOnlySystemParam, SystemParamItem, SystemState};
use bt_core::{Loader, NodeError, NodeResult};
use disqualified::ShortName;

use crate::Trees;

type Initializer = fn(&mut World);

/// The states that loaded trees have requested. The library and [`Trees`] share it.
#[derive(Clone, Default)]
pub(crate) struct Requests(Arc<Mutex<Vec<Initializer>>>);

/// A `Mutex<SystemState<P>>` for each [`Param`].
#[derive(Resource, Default)]
struct States(HashMap<TypeId, Box<dyn Any + Send + Sync>>);

/// Creates the states that were requested since the last call.
pub(crate) fn initialize(world: &mut World) {
    let Some(trees) = world.get_resource::<Trees>() else { return };
    let requests = std::mem::take(&mut *lock(&trees.requests.0));
    requests.into_iter().for_each(|initialize| initialize(world));
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The parameter at `INDEX` of the node `N`.
#[derive(Debug)]
pub struct Param<N, const INDEX: usize, P>(PhantomData<(N, P)>);

/// A parameter's state, locked for one call.
pub struct Locked<'w, P: ReadOnlySystemParam + 'static>(MutexGuard<'w, SystemState<P>>);

impl<N: 'static, const INDEX: usize, P: ReadOnlySystemParam + 'static> Param<N, INDEX, P> {
    /// Requests that its state be created.
    pub fn request(loader: &Loader) {
        if let Some(requests) = loader.resource::<Requests>() {
            lock(&requests.0).push(Self::initialize);
        }
    }

    fn initialize(world: &mut World) {
        if !world.get_resource_or_init::<States>().0.contains_key(&TypeId::of::<Self>()) {
            let state = Box::new(Mutex::new(SystemState::<P>::new(world)));
            world.resource_mut::<States>().0.insert(TypeId::of::<Self>(), state);
        }
    }

    /// Locks its state, waiting for any other thread that uses it.
    pub fn lock(world: &World) -> NodeResult<Locked<'_, P>> {
        let states = world.get_resource::<States>();
        let state = states.and_then(|states| states.0.get(&TypeId::of::<Self>())?.downcast_ref());
        let unknown =
            "a `#[param]` needs a tree that was loaded as an asset, or by `Trees::library_mut`";
        Ok(Locked(lock(state.ok_or_else(|| NodeError::new(unknown))?)))
    }
}

impl<P: ReadOnlySystemParam + 'static> Locked<'_, P> {
    /// Returns the parameter.
    pub fn get<'w>(&mut self, world: &'w World) -> NodeResult<SystemParamItem<'w, '_, P>> {
        let name = ShortName::of::<P>();
        if self.0.meta().has_deferred() {
            return Err(NodeError::new(format_args!(
                "`{name}` cannot be a `#[param]`, since its changes would never be applied; use `ctx.commands`"
            )));
        }
        self.0.get(world).map_err(|error| {
            NodeError::new(format_args!(
                "cannot get `{name}`: {}; if that is expected, wrap the parameter in `Option`",
                error.message
            ))
        })
    }
}
