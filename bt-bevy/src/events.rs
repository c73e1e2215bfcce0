//! Forwards the events that nodes emit to Bevy's messages and observers.

use std::any::Any;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bt_core::Agent;

/// An event that a node emitted, with its agent's entity.
///
/// It is both a message and an entity event. The EmitEvent node's events arrive this way by default.
/// For other types, call [`BehaviorApp::forward_emitted`](crate::BehaviorApp::forward_emitted).
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bt_bevy::prelude::*;
/// fn print_events(mut events: MessageReader<Emitted<bt_core::Event>>) {
///     for Emitted { entity, event, .. } in events.read() {
///         println!("{entity} emitted {}", event.name);
///     }
/// }
/// ```
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted<T: Send + Sync + 'static> {
    /// The agent's entity.
    pub entity: Entity,
    /// The value that the node passed to `ctx.emit`.
    pub event: T,
}

pub(crate) enum Way {
    Message,
    Trigger,
    Wrapped,
}

type Deliver<T> = fn(&mut World, Entity, T);

/// The functions that deliver one type, indexed by [`Way`].
struct Route<T>([Option<Deliver<T>>; 3]);

trait AnyRoute: Any + Send + Sync {
    fn forward(&self, agent: &mut Agent, entity: Entity, queue: &mut CommandQueue);
}

impl<T: Clone + Send + Sync + 'static> AnyRoute for Route<T> {
    fn forward(&self, agent: &mut Agent, entity: Entity, queue: &mut CommandQueue) {
        let ways = self.0;
        for event in agent.drain::<T>() {
            queue.push(move |world: &mut World| {
                ways.iter().flatten().for_each(|deliver| deliver(world, entity, event.clone()));
            });
        }
    }
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Routes(Arc<Vec<Arc<dyn AnyRoute>>>);

impl Routes {
    /// Moves an agent's events to a queue that delivers them.
    #[inline]
    pub fn forward(&self, agent: &mut Agent, entity: Entity, queue: &mut CommandQueue) {
        self.0.iter().for_each(|route| route.forward(agent, entity, queue));
    }
}

pub(crate) fn route<T: Clone + Send + Sync + 'static>(
    app: &mut App,
    way: Way,
    deliver: Deliver<T>,
) -> &mut App {
    let mut routes = app.world_mut().get_resource_or_init::<Routes>();
    let routes = Arc::make_mut(&mut routes.0);
    let mut ways = [None; 3];
    routes.retain(|route| {
        let same = (&**route as &dyn Any).downcast_ref::<Route<T>>();
        same.map(|same| ways = same.0).is_none()
    });
    ways[way as usize] = Some(deliver);
    routes.push(Arc::new(Route(ways)));
    app
}
