//! Extension methods for `App`.

use std::any::Any;
use std::ops::DerefMut;

use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use crate::Emitted;
use crate::events::{Way, route};
use crate::sealed::Sealed;
use crate::wrapper::Wrapper;

/// Extends [`App`] with methods that route the events of nodes, and expose wrapped types to nodes.
///
/// Forwarded events arrive after every agent has ticked, in the order of the agents, and before the
/// nodes' commands are applied. This trait is sealed.
pub trait BehaviorApp: Sealed {
    /// Writes each `M` that a node emits as a Bevy message.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// #[derive(Message, Clone)]
    /// struct Shot;
    ///
    /// /// Fires once.
    /// #[node_executor(action)]
    /// fn shoot(ctx: &mut Context) {
    ///     ctx.emit(Shot);
    /// }
    ///
    /// # let mut app = bevy_app::App::new();
    /// // Systems can now read each `Shot` with a `MessageReader`.
    /// app.forward_messages::<Shot>();
    /// ```
    fn forward_messages<M: Message + Clone>(&mut self) -> &mut Self;

    /// Triggers the observers of each `E` that a node emits.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// #[derive(Event, Clone)]
    /// struct Alarm;
    ///
    /// # let mut app = bevy_app::App::new();
    /// app.forward_events::<Alarm>().add_observer(|_: On<Alarm>| println!("Intruder!"));
    /// ```
    fn forward_events<E>(&mut self) -> &mut Self
    where
        E: for<'a> Event<Trigger<'a>: Default> + Clone;

    /// Wraps each `T` that a node emits in an [`Emitted`], which is both written as a message and
    /// triggered on the agent's entity. `T` does not need to implement any of Bevy's traits.
    ///
    /// The plugin already does this for [`bt_core::Event`], which the EmitEvent node emits.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// #[derive(Clone)]
    /// struct Bark(&'static str);
    ///
    /// # let mut app = bevy_app::App::new();
    /// app.forward_emitted::<Bark>().add_observer(|bark: On<Emitted<Bark>>| {
    ///     println!("{} says {}", bark.entity, bark.event().event.0);
    /// });
    /// ```
    fn forward_emitted<T: Clone + Send + Sync + 'static>(&mut self) -> &mut Self;

    /// Lets nodes access the value inside the component or resource `W` by asking for `W::Target`.
    ///
    /// Use this for a type from another crate that does not implement `Component`. Each type has one
    /// wrapper, so a later call with the same target replaces the earlier one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_derive::{Deref, DerefMut};
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// # mod inventory { pub struct Bag; }
    /// #[derive(Component, Deref, DerefMut)]
    /// struct Carried(inventory::Bag);
    ///
    /// # let mut app = bevy_app::App::new();
    /// // Nodes can now take `#[component] bag: &mut inventory::Bag`.
    /// app.offer_wrapped::<Carried>();
    /// ```
    fn offer_wrapped<W>(&mut self) -> &mut Self
    where
        W: Component<Mutability = Mutable> + DerefMut<Target: Any + Send + Sync + Sized>;
}

impl BehaviorApp for App {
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

    fn offer_wrapped<W>(&mut self) -> &mut Self
    where
        W: Component<Mutability = Mutable> + DerefMut<Target: Any + Send + Sync + Sized>,
    {
        Wrapper::register::<W>(self.world_mut());
        self
    }
}
