//! The interface between nodes and the game.

mod events;
#[cfg(feature = "hecs-0-11")]
pub(crate) mod in_hecs;
mod report;
mod request;

pub use events::Event;
pub(crate) use events::Outbox;
pub use report::{Capture, Fault, LogLevel, LogLine, Reports};
pub use request::{AccessError, Mut, Ref, Request, RequestMut};

use crate::{Entity, Value};

/// The game's side of a tick: it gives nodes access to components and resources, and receives
/// faults and log lines.
///
/// Every method has a default. `()` is an empty host.
///
/// Reads and writes are separate requests, so `component` should offer everything that
/// `component_mut` does. A host may hold borrows that last for a single frame.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// struct Stamina(f64);
/// struct Runner {
///     stamina: Stamina,
/// }
///
/// impl Host for Runner {
///     fn component<'w>(&'w self, _: Entity, request: &mut Request<'w>) {
///         request.offer(&self.stamina);
///     }
///
///     fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
///         request.offer(&mut self.stamina);
///     }
/// }
///
/// #[node_executor(action)]
/// fn spend_stamina(#[component] stamina: &mut Stamina) {
///     stamina.0 -= 1.0;
/// }
///
/// let tree = bt_nodes::library().load_str(r#"{ "root": { "type": "SpendStamina" } }"#)?;
/// let mut runner = Runner { stamina: Stamina(10.0) };
/// Agent::new(&tree).tick(0.1, &mut runner);
/// assert_eq!(runner.stamina.0, 9.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait Host {
    /// Offers an entity's components to a node that asks to read one.
    ///
    /// The default offers nothing and prints a warning, because otherwise a condition would
    /// silently always fail.
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        warn_of_unanswered::<Self>("component", request);
    }

    /// Offers an entity's components to a node that asks to write one.
    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {}

    /// Offers resources, which belong to no entity, to a node that asks to read one.
    ///
    /// The default offers nothing and prints a warning.
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        warn_of_unanswered::<Self>("resource", request);
    }

    /// Offers resources to a node that asks to write one.
    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {}

    /// Returns whether an entity still exists. A variable that refers to a despawned entity is set
    /// to null.
    fn is_alive(&self, entity: Entity) -> bool {
        true
    }

    /// Returns a number that changes whenever an entity is despawned, such as a count of despawns.
    ///
    /// By default this is `None`, and each frame calls [`Host::is_alive`] for every entity that a
    /// sleeping agent refers to. With a number, a frame does so only if it has changed since the
    /// last frame began. Entities that variables never refer to, such as bullets, need not be
    /// counted.
    #[inline]
    fn despawn_count(&self) -> Option<u64> {
        None
    }

    /// Returns a number that distinguishes this world from others that may use the same entity ids.
    ///
    /// An agent belongs to the first world that it is ticked in. Ticking it in another is a fault.
    #[inline]
    fn world_id(&self) -> Option<u64> {
        None
    }

    /// Receives a fault. The default prints it to standard error, or logs it with the `log`
    /// feature.
    fn fault(&mut self, fault: Fault) {
        report::print(None, &fault);
    }

    /// Receives a line that a node logged. The default prints or logs it like a fault.
    fn log(&mut self, line: LogLine) {
        report::print(Some(line.level()), &line);
    }
}

/// Returns `value` with despawned entities replaced by null, or `None` if it contains none.
pub(crate) fn without_dead(value: &Value, host: &dyn Host) -> Option<Value> {
    let has_dead = value.has_entity(|entity| !host.is_alive(entity));
    has_dead.then(|| value.map_entities(&mut |entity| host.is_alive(entity).then_some(entity)))
}

#[cold]
fn warn_of_unanswered<H: ?Sized>(method: &str, request: &Request) {
    let (wanted, host) = ((request.wanted.name)(), std::any::type_name::<H>());
    let warning = format_args!(
        "a node asks to read `{wanted}`, and `{host}` does not implement `Host::{method}`"
    );
    report::print(Some(LogLevel::Warn), &warning);
}

impl Host for () {
    fn component<'w>(&'w self, _: Entity, _: &mut Request<'w>) {}

    fn resource<'w>(&'w self, _: &mut Request<'w>) {}
}

/// Lets a [`Capture`] wrap a borrowed host.
impl<H: Host + ?Sized> Host for &mut H {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        H::component(self, entity, request);
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        H::component_mut(self, entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        H::resource(self, request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        H::resource_mut(self, request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        H::is_alive(self, entity)
    }

    fn world_id(&self) -> Option<u64> {
        H::world_id(self)
    }

    fn despawn_count(&self) -> Option<u64> {
        H::despawn_count(self)
    }

    fn fault(&mut self, fault: Fault) {
        H::fault(self, fault);
    }

    fn log(&mut self, line: LogLine) {
        H::log(self, line);
    }
}
