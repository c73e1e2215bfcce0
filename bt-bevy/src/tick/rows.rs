//! Where the [`Behavior`]s are stored.
//!
//! A node may access any component, so none can stay borrowed during a tick. A [`Row`] borrows nothing, and
//! reaches its component again without a search.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::storage::{Column, Table, TableRow};
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

use crate::columns::mark_changed;
use crate::host::WorldHost;
use crate::{Behavior, ToBt};

pub(crate) type Holders = QueryState<Entity, With<Behavior>>;

/// The tables of a world, while a host keeps it from changing structurally.
#[derive(Clone, Copy)]
pub(super) struct Rows<'w> {
    world: UnsafeWorldCell<'w>,
    behavior: ComponentId,
}

/// Consecutive rows of one table.
#[derive(Clone, Copy)]
pub(super) struct Run<'w> {
    table: &'w Table,
    column: &'w Column,
    first: u32,
    pub entities: &'w [Entity],
    behaviors: &'w [UnsafeCell<Behavior>],
}

/// The place of one entity's [`Behavior`].
#[derive(Clone, Copy)]
pub(super) struct Row<'w> {
    pub entity: Entity,
    table: &'w Table,
    column: &'w Column,
    row: TableRow,
    behavior: &'w UnsafeCell<Behavior>,
}

impl<'w> Rows<'w> {
    /// Returns a world's host and its rows, which must be used with no other host.
    pub fn open(world: &'w mut World) -> (WorldHost<'w>, Rows<'w>) {
        let behavior = world.register_component::<Behavior>();
        let world = world.as_unsafe_world_cell();
        // SAFETY: this is the only borrow of the world. The rows read its structure, which the host cannot
        // change, and access a component only while they borrow the host.
        (WorldHost::new(unsafe { world.into_deferred() }), Rows { world, behavior })
    }

    /// Returns the rows of all the agents, in query order.
    pub fn all(self, holders: &'w mut Holders) -> impl Iterator<Item = Run<'w>> {
        // SAFETY: the query accesses no component.
        let query = unsafe { holders.query_unchecked(self.world) };
        // A disabling component in a sparse set leaves gaps in the tables.
        let tables = query.contiguous_iter_inner().ok();
        let singles = tables.is_none().then(|| query.into_iter());
        let tables =
            tables.into_iter().flatten().filter_map(|all| Some((*all.first()?, all.len())));
        tables
            .chain(singles.into_iter().flatten().map(|entity| (entity, 1)))
            .filter_map(move |(first, count)| self.starting_at(first, count))
    }

    pub fn entities(self) -> &'w Entities {
        self.world.entities()
    }

    #[inline]
    pub fn of(self, entity: Entity) -> Option<Row<'w>> {
        self.starting_at(entity, 1)?.get(0)
    }

    #[inline(always)]
    fn starting_at(self, first: Entity, count: usize) -> Option<Run<'w>> {
        let location = self.world.entities().get_spawned(first).ok()?;
        // SAFETY: a table's values are in cells, and none is accessed here.
        let table = unsafe { self.world.storages() }.tables.get(location.table_id)?;
        let (column, entities) = (table.get_column(self.behavior)?, table.entities());
        // SAFETY: it is the column of that type, and has a value for each entity.
        let behaviors = unsafe { column.get_data_slice(entities.len()) };
        let rows = location.table_row.index()..location.table_row.index() + count;
        Some(Run {
            table,
            column,
            first: location.table_row.index_u32(),
            entities: entities.get(rows.clone())?,
            behaviors: behaviors.get(rows)?,
        })
    }
}

impl<'w> Run<'w> {
    /// Returns the components. A write is not marked as a change.
    #[inline(always)]
    pub fn behaviors<'h>(&self, _: &'h mut WorldHost<'w>) -> &'h mut [Behavior] {
        let first = UnsafeCell::raw_get(self.behaviors.as_ptr());
        // SAFETY: all other access to the components goes through the host, which is borrowed.
        unsafe { std::slice::from_raw_parts_mut(first, self.behaviors.len()) }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Row<'w>> {
        Some(Row {
            entity: *self.entities.get(index)?,
            behavior: self.behaviors.get(index)?,
            table: self.table,
            column: self.column,
            row: TableRow::new((self.first + index as u32).try_into().ok()?),
        })
    }
}

impl<'w> Row<'w> {
    /// Starts loading the component of a later row into the cache.
    #[inline(always)]
    pub fn prefetch_later(self) {
        #[cfg(target_arch = "x86_64")]
        for offset in (0..size_of::<Behavior>()).step_by(64) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let later = self.behavior.get().wrapping_add(4).wrapping_byte_add(offset);
            // SAFETY: a prefetch reads nothing, so any address is allowed.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(later.cast()) };
        }
    }

    /// Returns the component. A write is not marked as a change.
    #[inline(always)]
    pub fn behavior<'h>(self, _: &'h mut WorldHost<'w>) -> &'h mut Behavior {
        // SAFETY: all other access to the component goes through the host, which is borrowed.
        unsafe { &mut *self.behavior.get() }
    }

    #[inline(always)]
    pub fn mark_changed(self, host: &mut WorldHost<'w>) {
        // SAFETY: the column has this row, and the host is borrowed.
        unsafe { mark_changed(self.column, self.row, &host.world) }
    }

    /// Readies the host for this entity's tick. `shown_id` is the result of [`Behavior::enter`].
    #[inline(always)]
    pub fn enter(self, host: &mut WorldHost<'w>, shown_id: Option<u64>) {
        host.shown_id = shown_id;
        // SAFETY: the row is of the host's world, whose entities cannot move.
        unsafe { host.columns.enter(self.entity.to_bt(), self.table, self.row) }
    }
}
