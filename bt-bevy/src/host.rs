//! The `Host` through which nodes access a Bevy world.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZero;

use bevy_ecs::change_detection::MutUntyped;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::Ptr;
use bevy_ecs::world::{CommandQueue, DeferredWorld};
use bt_core::{Agent, Fault, Host, LogLevel, LogLine, Request, RequestMut};

use crate::columns::Columns;
use crate::error::show;
use crate::events::Routes;
use crate::wrapper::Wrapper;
use crate::{Behavior, BehaviorError, ToBevy, ToBt};

/// The world cannot change structurally while this exists: no spawn, despawn, insert or remove.
pub(crate) struct WorldHost<'w> {
    pub world: DeferredWorld<'w>,
    pub id: NonZero<u64>,
    /// The world id that is reported to the current agent. See [`Behavior::enter`](crate::Behavior::enter).
    pub shown_id: Option<u64>,
    pub columns: Columns<'w>,
    routes: Routes,
    events: CommandQueue,
    commands: CommandQueue,
}

impl<'w> WorldHost<'w> {
    pub fn new(world: DeferredWorld<'w>) -> Self {
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(world.id());
        let id = NonZero::<u64>::MIN | id;
        WorldHost {
            id,
            shown_id: Some(id.get()),
            columns: Columns::default(),
            routes: world.get_resource::<Routes>().cloned().unwrap_or_default(),
            events: CommandQueue::default(),
            commands: CommandQueue::default(),
            world,
        }
    }

    #[inline]
    pub fn collect_events(&mut self, agent: &mut Agent, entity: Entity) {
        if agent.has_emitted() {
            self.routes.forward(agent, entity, &mut self.events);
        }
    }

    /// Like [`WorldHost::collect_events`], for an agent that is in its component.
    pub fn collect_events_of(&mut self, entity: Entity) {
        if let Some(mut behavior) = self.world.get_mut::<Behavior>(entity)
            && let Some(agent) = &mut behavior.bypass_change_detection().agent
        {
            self.routes.forward(agent, entity, &mut self.events);
        }
    }

    /// Halts an agent's running nodes. One that was paused or stopped stays so.
    pub fn halt(&mut self, agent: &mut Agent) {
        if !agent.active_nodes().is_empty() {
            let was_paused = agent.is_paused();
            agent.restart(self);
            if was_paused {
                agent.pause();
            }
            self.collect_events(agent, agent.entity().to_bevy());
        }
    }

    pub fn report(&mut self, error: BehaviorError) {
        error.report(&mut self.world);
    }

    /// Queues the events and commands for the world's next flush. Events go first, so that an entity's
    /// observers receive what it emitted before it despawned itself.
    pub fn finish(mut self) {
        self.events.append(&mut self.commands);
        self.world.commands().append(&mut self.events);
    }

    #[inline(never)]
    #[allow(unsafe_code)]
    fn search<'a>(&'a self, entity: bt_core::Entity, request: &mut Request<'a>) {
        match self.columns.id_of(request.wanted(), &self.world) {
            // SAFETY: `id` is that of the wanted type.
            Some(id) => unsafe { offer(self.shared().get_by_id(entity, id), request) },
            None => self.shared().offer_component(entity, request),
        }
    }

    #[inline(never)]
    #[allow(unsafe_code)]
    fn search_mut<'a>(&'a mut self, entity: bt_core::Entity, request: &mut RequestMut<'a>) {
        match self.columns.id_of(request.wanted(), &self.world) {
            Some(id) if self.shared().is_immutable(id) => request.refuse(IMMUTABLE),
            Some(id) => {
                let holder = self.world.as_unsafe_world_cell().get_entity(entity.to_bevy()).ok();
                // SAFETY: the host is borrowed for `'a`, and `id` is that of the wanted type.
                unsafe { offer_mut(holder.and_then(|one| one.get_mut_by_id(id).ok()), request) }
            }
            None => {
                if let Some(wrapper) = Wrapper::of(request.wanted(), &self.world)
                    && let Some(inside) = (wrapper.write)(&mut self.world, entity.to_bevy())
                {
                    request.offer_any(inside);
                }
            }
        }
    }

    #[inline(always)]
    fn shared(&self) -> SharedHost<'_> {
        SharedHost { world: &self.world, shown_id: self.shown_id }
    }
}

/// The read-only part of a [`WorldHost`], which threads can share.
#[derive(Clone, Copy)]
pub(crate) struct SharedHost<'w> {
    pub world: &'w World,
    pub shown_id: Option<u64>,
}

// Bevy stores values without their types, and a request knows its type only as a `TypeId`.
#[allow(unsafe_code)]
impl<'w> SharedHost<'w> {
    #[inline(always)]
    fn id_of(self, wanted: TypeId) -> Option<ComponentId> {
        self.world.components().get_valid_id(wanted)
    }

    /// Returns the entity that holds the resource which wraps the type `wanted`.
    fn wrapped_resource(self, wanted: TypeId) -> Option<bt_core::Entity> {
        Wrapper::of(wanted, self.world)?.resource_entity(self.world).map(ToBt::to_bt)
    }

    #[inline(always)]
    fn is_immutable(self, id: ComponentId) -> bool {
        self.world.components().get_info(id).is_some_and(|info| !info.mutable())
    }

    #[inline(never)]
    fn offer_component(self, entity: bt_core::Entity, request: &mut Request<'w>) {
        if let Some(id) = self.id_of(request.wanted()) {
            // SAFETY: `id` is that of the wanted type.
            unsafe { offer(self.get_by_id(entity, id), request) }
        } else if let Some(wrapper) = Wrapper::of(request.wanted(), self.world)
            && let Some(inside) = (wrapper.read)(self.world, entity.to_bevy())
        {
            request.offer_any(inside);
        }
    }

    /// Replaces `World::get_by_id`, which is not inlined and builds errors that would be discarded.
    #[inline(always)]
    fn get_by_id(self, entity: bt_core::Entity, id: ComponentId) -> Option<Ptr<'w>> {
        let holder =
            self.world.as_unsafe_world_cell_readonly().get_entity(entity.to_bevy()).ok()?;
        // SAFETY: the whole world is borrowed for reading, for `'w`.
        unsafe { holder.get_by_id(id) }
    }

    fn offer_resource(self, request: &mut Request<'w>) {
        request.offer(self.world);
        if let Some(id) = self.id_of(request.wanted()) {
            // SAFETY: `id` is that of the wanted type.
            unsafe { offer(self.world.get_resource_by_id(id), request) }
        } else if let Some(holder) = self.wrapped_resource(request.wanted()) {
            self.offer_component(holder, request);
        }
    }
}

impl Host for SharedHost<'_> {
    fn component<'w>(&'w self, entity: bt_core::Entity, request: &mut Request<'w>) {
        self.offer_component(entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.offer_resource(request);
    }

    fn is_alive(&self, entity: bt_core::Entity) -> bool {
        is_alive(self.world.entities(), entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.shown_id
    }
}

/// Returns `true` if the entity exists, or a queued command will spawn it.
#[inline]
pub(crate) fn is_alive(entities: &Entities, entity: bt_core::Entity) -> bool {
    let entity = entity.to_bevy();
    entity != Entity::PLACEHOLDER && entities.contains(entity)
}

#[allow(unsafe_code)]
impl Host for WorldHost<'_> {
    fn component<'w>(&'w self, entity: bt_core::Entity, request: &mut Request<'w>) {
        match self.columns.read(entity, request.wanted()) {
            // SAFETY: the address is of the wanted type, and the host is borrowed for `'w`.
            Some(address) => unsafe { request.offer_unchecked(address) },
            None => self.search(entity, request),
        }
    }

    fn component_mut<'w>(&'w mut self, entity: bt_core::Entity, request: &mut RequestMut<'w>) {
        // SAFETY: the host is borrowed mutably for `'w`, and the address is of the wanted type.
        unsafe {
            match self.columns.write(entity, request.wanted(), &self.world) {
                Some(address) => request.offer_unchecked(address),
                None => self.search_mut(entity, request),
            }
        }
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.shared().offer_resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        match self.shared().id_of(request.wanted()) {
            Some(id) if self.shared().is_immutable(id) => request.refuse(IMMUTABLE),
            // SAFETY: `id` is that of the wanted type.
            Some(id) => unsafe { offer_mut(self.world.get_resource_mut_by_id(id), request) },
            None if request.wanted() == TypeId::of::<World>() => {
                request.refuse("the agents are being ticked; queue a command");
            }
            None => match self.shared().wrapped_resource(request.wanted()) {
                Some(holder) => self.component_mut(holder, request),
                None => _ = request.offer(&mut self.commands),
            },
        }
    }

    fn is_alive(&self, entity: bt_core::Entity) -> bool {
        is_alive(self.world.entities(), entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.shown_id
    }

    fn fault(&mut self, fault: Fault) {
        self.report(BehaviorError::Fault { entity: fault.entity().to_bevy(), fault });
    }

    fn log(&mut self, line: LogLine) {
        let level = match line.level() {
            LogLevel::Error => log::Level::Error,
            LogLevel::Warn => log::Level::Warn,
            _ => log::Level::Info,
        };
        show(level, format_args!("entity {}: {line}", line.entity().to_bevy()));
    }
}

const IMMUTABLE: &str = "it is immutable; queue a command that inserts a new value";

/// # Safety
/// `value` must be of the type that `request` wants.
#[allow(unsafe_code)]
unsafe fn offer<'w>(value: Option<Ptr<'w>>, request: &mut Request<'w>) {
    if let Some(value) = value {
        // SAFETY: a `Ptr<'w>` is a shared borrow for `'w`, and the caller vouches for its type.
        unsafe { request.offer_unchecked(value.into()) };
    }
}

/// Marks the value as changed.
///
/// # Safety
/// `value` must be of the type that `request` wants.
#[allow(unsafe_code)]
unsafe fn offer_mut<'w>(value: Option<MutUntyped<'w>>, request: &mut RequestMut<'w>) {
    if let Some(value) = value {
        // SAFETY: a `MutUntyped<'w>` is the only borrow for `'w`, and the caller vouches for its type.
        unsafe { request.offer_unchecked(value.into_inner().into()) };
    }
}
