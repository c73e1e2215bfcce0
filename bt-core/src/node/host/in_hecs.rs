//! Answers requests from a `hecs::World`.
//!
//! hecs returns components behind a borrow-counting guard, which costs a search and two atomic
//! operations. [`Components`] has exclusive access to the world, so Rust's borrow checker is
//! enough: it reads through `&self`, writes through `&mut self`, and keeps no guard.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ptr::NonNull;

use hecs::{Archetype, EntityRef, World};

use super::request::Wanted;
use crate::{Entity, Request, RequestMut};

type Address = Option<NonNull<u8>>;

/// Functions that find one type in hecs. Each borrows mutably if it is passed `true`.
pub(super) struct Lookup {
    of_entity: fn(EntityRef, bool) -> Address,
    column: fn(&Archetype, bool) -> Address,
    size: usize,
}

impl Lookup {
    pub const fn of<T: Any + Send + Sync>() -> Lookup {
        Lookup {
            of_entity: |entity, writes| match writes {
                true => Some(NonNull::from(&mut *entity.get::<&mut T>()?).cast()),
                false => Some(NonNull::from(&*entity.get::<&T>()?).cast()),
            },
            column: |archetype, writes| match writes {
                true => Some(NonNull::from(&mut *archetype.get::<&mut T>()?).cast()),
                false => Some(NonNull::from(&*archetype.get::<&T>()?).cast()),
            },
            size: size_of::<T>(),
        }
    }
}

/// Exclusive access to a world's components, except those of the `lent` types.
pub(crate) struct Components<'a> {
    world: &'a World,
    lent: [TypeId; 2],
}

const BEING_TICKED: &str = "the agents are being ticked";

impl<'a> Components<'a> {
    /// Borrows a world. Nodes can access neither `A` nor `B`.
    pub fn new<A: Any, B: Any>(world: &'a mut World) -> Self {
        Components { world, lent: [TypeId::of::<A>(), TypeId::of::<B>()] }
    }

    /// Returns a query for the `lent` types.
    ///
    /// # Panics
    /// If the query could borrow any other type.
    pub fn query<Q: LentQuery>(&self) -> hecs::QueryBorrow<'a, Q> {
        assert!(Q::TYPES.iter().all(|id| self.lent.contains(id)));
        self.world.query()
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        entity.try_into().is_ok_and(|entity| self.world.contains(entity))
    }

    #[inline]
    fn find(&self, entity: Entity, wanted: &Wanted, writes: bool) -> Address {
        (wanted.in_hecs.of_entity)(self.world.entity(entity.try_into().ok()?).ok()?, writes)
    }

    #[inline(never)]
    pub fn read<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        if !self.lent.contains(&request.wanted.id)
            && let Some(address) = self.find(entity, request.wanted, false)
        {
            // SAFETY: the address is of the requested type, and only `write` mutates it.
            unsafe { request.offer_unchecked(address) };
        }
    }

    #[inline(never)]
    pub fn write<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if self.lent.contains(&request.wanted.id) {
            return request.refuse(BEING_TICKED);
        }
        if let Some(address) = self.find(entity, request.wanted, true) {
            // SAFETY: the address is of the requested type, and `&mut self` has ended all other
            // borrows.
            unsafe { request.offer_unchecked(address) };
        }
    }
}

/// A query that borrows these types and no others.
pub(crate) trait LentQuery: hecs::Query + sealed::Sealed {
    const TYPES: &'static [TypeId];
}

mod sealed {
    pub trait Sealed {}
}

impl<A: hecs::Component> sealed::Sealed for (hecs::Entity, &mut A) {}
impl<A: hecs::Component> LentQuery for (hecs::Entity, &mut A) {
    const TYPES: &'static [TypeId] = &[TypeId::of::<A>()];
}

impl<A: hecs::Component, B: hecs::Component> sealed::Sealed for (hecs::Entity, &mut A, &mut B) {}
impl<A: hecs::Component, B: hecs::Component> LentQuery for (hecs::Entity, &mut A, &mut B) {
    const TYPES: &'static [TypeId] = &[TypeId::of::<A>(), TypeId::of::<B>()];
}

/// Tracks the archetype and row of the current entity while a query iterates.
pub(crate) struct Rows<'a> {
    world: &'a World,
    entity: Cell<Option<Entity>>,
    archetype: Cell<Option<&'a Archetype>>,
    /// How many of the world's archetypes have been passed.
    passed: Cell<usize>,
    /// The current entity's row, and the ids of those after it.
    row: Cell<usize>,
    later: Cell<&'a [u32]>,
    /// The columns of the current archetype that have been requested. It fills from the front.
    columns: [Cell<Option<Column>>; 16],
}

#[derive(Clone, Copy)]
struct Column {
    id: TypeId,
    first: Address,
    is_writable: bool,
}

impl<'a> Rows<'a> {
    pub fn new(components: &Components<'a>) -> Self {
        Rows {
            world: components.world,
            entity: Cell::default(),
            archetype: Cell::default(),
            passed: Cell::default(),
            row: Cell::default(),
            later: Cell::default(),
            columns: Default::default(),
        }
    }

    /// Makes an entity current. Its row is found only if the query goes in the order of the archetypes.
    #[inline(always)]
    pub fn step_to(&self, entity: hecs::Entity) {
        match self.later.get() {
            [id, later @ ..] if *id == entity.id() => {
                self.later.set(later);
                self.row.update(|row| row + 1);
                self.entity.set(Some(entity.into()));
            }
            _ => self.enter_archetype(entity),
        }
    }

    #[cold]
    fn enter_archetype(&self, entity: hecs::Entity) {
        let mut archetypes = self.world.archetypes().enumerate().skip(self.passed.get());
        let found = archetypes.find(|(_, archetype)| archetype.ids().first() == Some(&entity.id()));
        self.passed.set(found.map_or(usize::MAX, |(index, _)| index + 1));
        self.archetype.set(found.map(|(_, archetype)| archetype));
        self.later.set(found.map_or(&[], |(_, archetype)| &archetype.ids()[1..]));
        self.entity.set(found.map(|_| entity.into()));
        self.row.set(0);
        self.forget_columns();
    }

    fn forget_columns(&self) {
        self.columns.iter().take_while(|column| column.take().is_some()).for_each(drop);
    }

    /// Returns the address of a component of the current entity, or `None` if it must be searched
    /// for.
    #[inline(always)]
    fn find(&self, entity: Entity, wanted: &Wanted, writes: bool) -> Option<Address> {
        if self.entity.get() != Some(entity) {
            return None;
        }
        let column =
            self.columns.iter().map_while(Cell::get).find(|column| column.id == wanted.id)?;
        // SAFETY: the column has this row, which was checked against the archetype's ids.
        let in_row =
            |first: NonNull<u8>| unsafe { first.add(self.row.get() * wanted.in_hecs.size) };
        (column.is_writable || !writes).then(|| column.first.map(in_row))
    }

    /// Caches a column for later requests. Returns whether that was possible.
    fn add_column(
        &self,
        components: &Components,
        entity: Entity,
        wanted: &Wanted,
        writes: bool,
    ) -> bool {
        let is_own =
            self.entity.get() == Some(entity) && std::ptr::eq(self.world, components.world);
        let Some(archetype) =
            self.archetype.get().filter(|_| is_own && !components.lent.contains(&wanted.id))
        else {
            return false;
        };
        let place = self
            .columns
            .iter()
            .find(|place| place.get().is_none_or(|column| column.id == wanted.id));
        let column = || Column {
            id: wanted.id,
            first: (wanted.in_hecs.column)(archetype, writes),
            is_writable: writes,
        };
        place.inspect(|place| place.set(Some(column()))).is_some()
    }

    /// [`Components::read`], without a search for the current entity.
    #[inline(always)]
    pub fn read<'w>(&self, components: &'w Components, entity: Entity, request: &mut Request<'w>) {
        match self.find(entity, request.wanted, false) {
            // SAFETY: as in `Components::read`.
            Some(Some(address)) => unsafe { request.offer_unchecked(address) },
            Some(None) => {}
            None => self.read_slowly(components, entity, request),
        }
    }

    #[inline(never)]
    fn read_slowly<'w>(
        &self,
        components: &'w Components,
        entity: Entity,
        request: &mut Request<'w>,
    ) {
        if self.add_column(components, entity, request.wanted, false) {
            return self.read(components, entity, request);
        }
        components.read(entity, request);
    }

    /// [`Components::write`], without a search for the current entity.
    #[inline(always)]
    pub fn write<'w>(
        &self,
        components: &'w mut Components,
        entity: Entity,
        request: &mut RequestMut<'w>,
    ) {
        match self.find(entity, request.wanted, true) {
            // SAFETY: as in `Components::write`.
            Some(Some(address)) => unsafe { request.offer_unchecked(address) },
            Some(None) => {}
            None => self.write_slowly(components, entity, request),
        }
    }

    #[inline(never)]
    fn write_slowly<'w>(
        &self,
        components: &'w mut Components,
        entity: Entity,
        request: &mut RequestMut<'w>,
    ) {
        if self.add_column(components, entity, request.wanted, true) {
            return self.write(components, entity, request);
        }
        // A new mutable borrow from hecs invalidates the cached address of that column.
        if self.columns.iter().map_while(Cell::get).any(|column| column.id == request.wanted.id) {
            self.forget_columns();
        }
        components.write(entity, request);
    }
}
