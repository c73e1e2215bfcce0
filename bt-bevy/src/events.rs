//! Hands what nodes emit to Bevy's messages and observers.

use std::any::Any;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bt_core::Agent;

/// An event that a node emitted, with its agent's entity. See [`ForwardEvents::forward_emitted`].
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted<T: Send + Sync + 'static> {
    /// The agent's entity.
    pub entity: Entity,
    /// What the node gave to `ctx.emit`.
    pub event: T,
}

/// Says where the events of one type go. They arrive once every agent has ticked, in the order of
/// the agents, and before the nodes' commands are applied.
pub trait ForwardEvents {
    /// Writes each `M` that a node emits as a message.
    fn forward_messages<M: Message + Clone>(&mut self) -> &mut Self;

    /// Triggers the observers of each `E` that a node emits.
    fn forward_events<E>(&mut self) -> &mut Self
    where
        E: for<'a> Event<Trigger<'a>: Default> + Clone;

    /// Wraps each `T` that a node emits in an [`Emitted`], which is both written as a message and
    /// triggered on the agent's entity. `T` need not know of Bevy.
    ///
    /// The plugin does this for [`bt_core::Event`], the named event of the EmitEvent node.
    fn forward_emitted<T: Clone + Send + Sync + 'static>(&mut self) -> &mut Self;
}

impl ForwardEvents for App {
    fn forward_messages<M: Message + Clone>(&mut self) -> &mut Self {
        route(self.add_message::<M>(), Way::Message, |world, _, message: M| {
            world.write_message(message);
        })
    }

    fn forward_events<E>(&mut self) -> &mut Self
    where
        E: for<'a> Event<Trigger<'a>: Default> + Clone,
    {
        route(self, Way::Trigger, |world, _, event: E| world.trigger(event))
    }

    fn forward_emitted<T: Clone + Send + Sync + 'static>(&mut self) -> &mut Self {
        route(self.add_message::<Emitted<T>>(), Way::Wrapped, |world, entity, event: T| {
            world.write_message(Emitted { entity, event: event.clone() });
            world.trigger(Emitted { entity, event });
        })
    }
}

enum Way {
    Message,
    Trigger,
    Wrapped,
}

type Deliver<T> = fn(&mut World, Entity, T);

/// Where one type goes, by [`Way`].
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

fn route<T: Clone + Send + Sync + 'static>(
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
