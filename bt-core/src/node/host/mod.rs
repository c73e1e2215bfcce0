//! How nodes reach the game, and how the game hears from them.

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

/// The game's world, as nodes see it. Every method has a default; `()` is a host with nothing in it.
///
/// Reading and writing are asked for apart, so offer in `component` all that `component_mut` offers.
/// A host may hold borrows that last one frame.
///
/// ```
/// use bt_core::{Entity, Host, Request, RequestMut};
///
/// struct Health(f64);
/// struct Position(f64, f64);
/// struct Guard { health: Health, position: Position }
///
/// impl Host for Guard {
///     fn component<'w>(&'w self, _: Entity, request: &mut Request<'w>) {
///         request.offer(&self.health).offer(&self.position);
///     }
///
///     fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
///         request.offer(&mut self.position);
///     }
/// }
/// ```
#[allow(unused_variables)]
pub trait Host {
    /// Offers an entity's components to a node that asks to read one.
    ///
    /// By default it offers nothing and prints a warning, since a condition would just never hold.
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        warn_of_unanswered::<Self>("component", request);
    }

    /// Offers an entity's components to a node that asks to write one.
    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {}

    /// Offers what belongs to no entity to a node that asks to read it. The default warns likewise.
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        warn_of_unanswered::<Self>("resource", request);
    }

    /// Offers what belongs to no entity to a node that asks to write it.
    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {}

    /// Whether an entity still exists. A variable that points at one that does not becomes null.
    fn is_alive(&self, entity: Entity) -> bool {
        true
    }

    /// Returns a number that changes whenever an entity dies, such as a count of despawns.
    ///
    /// By default there is none, and each frame asks [`Host::is_alive`] about every entity that a
    /// sleeping agent holds. With one, a frame asks only if the number has changed since the last frame
    /// began. Entities that no variable ever holds, such as bullets, need not count.
    #[inline]
    fn despawn_count(&self) -> Option<u64> {
        None
    }

    /// A number that tells this world from every other whose entities could be mistaken for its own.
    ///
    /// An agent belongs to the first world that it is ticked in, and a tick in another is a fault.
    #[inline]
    fn world_id(&self) -> Option<u64> {
        None
    }

    /// Hears of a fault. By default it is printed to standard error, or with the `log` feature logged.
    fn fault(&mut self, fault: Fault) {
        report::print(None, &fault);
    }

    /// Hears what a node logged. By default it goes where a fault does.
    fn log(&mut self, line: LogLine) {
        report::print(Some(line.level()), &line);
    }
}

/// `value` with null for each dead entity, if it has any.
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

/// So that a [`Capture`] can wrap a host that it only borrows.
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
