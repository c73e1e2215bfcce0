//! Finds the components of the entity that is being ticked without a search.
//!
//! Bevy finds a component by hashing its type and looking up the entity, the table and the column. A tick
//! asks for the same few types of each entity in a table, so the columns are kept.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::Cell;
use std::ptr::NonNull;

use bevy_ecs::change_detection::{DetectChangesMut, Mut};
use bevy_ecs::component::ComponentId;
use bevy_ecs::storage::{Column, Table, TableRow};
use bevy_ecs::world::World;

/// The component types that nodes have asked for, and their columns in the current table.
pub(crate) struct Columns<'w> {
    table: Option<&'w Table>,
    /// The current entity, and its row in `table`. While there is no table, no column is known.
    entity: bt_core::Entity,
    row: TableRow,
    known: [Cell<Known<'w>>; 16],
    known_count: Cell<usize>,
}

/// No request can be for this type.
struct Unused;

fn first_row() -> TableRow {
    TableRow::new(Default::default())
}

impl Default for Columns<'_> {
    fn default() -> Self {
        let (type_id, id) = (TypeId::of::<Unused>(), ComponentId::new(0));
        let unused = Known { type_id, id, size: 0, is_mutable: false, column: None };
        Columns {
            table: None,
            entity: bt_core::Entity::PLACEHOLDER,
            row: first_row(),
            known: [unused; _].map(Cell::new),
            known_count: Cell::new(0),
        }
    }
}

#[derive(Clone, Copy)]
struct Known<'w> {
    type_id: TypeId,
    id: ComponentId,
    size: usize,
    is_mutable: bool,
    /// The column and its first value. It is `None` if the table lacks the component, as it does any
    /// that is in a sparse set.
    column: Option<(NonNull<u8>, &'w Column)>,
}

impl<'w> Known<'w> {
    fn in_table(self, table: Option<&'w Table>) -> Self {
        let column = table.filter(|table| !table.is_empty()).and_then(|it| it.get_column(self.id));
        // SAFETY: the table has a first row.
        let first = |column: &Column| unsafe { column.get_data_unchecked(first_row()) }.into();
        Known { column: column.map(|column| (first(column), column)), ..self }
    }
}

impl<'w> Columns<'w> {
    /// Makes an entity current.
    ///
    /// # Safety
    /// It must be in this row of this table of the host's world, and stay there for `'w`.
    #[inline(always)]
    pub unsafe fn enter(&mut self, entity: bt_core::Entity, table: &'w Table, row: TableRow) {
        if !self.table.is_some_and(|current| std::ptr::eq(current, table)) {
            self.change_table(table);
        }
        (self.entity, self.row) = (entity, row);
    }

    #[inline(never)]
    fn change_table(&mut self, table: &'w Table) {
        self.table = Some(table);
        for known in &self.known[..self.known_count.get()] {
            known.update(|known| known.in_table(Some(table)));
        }
    }

    #[inline(always)]
    fn find(&self, wanted: TypeId) -> Option<Known<'w>> {
        // The first is tried before the count is read, which shortens the wait for a game's commonest type.
        let (first, rest) = self.known.split_first()?;
        let mut known = std::iter::once(first).chain(rest.iter().take(self.known_count.get()));
        known.find(|known| known.get().type_id == wanted).map(Cell::get)
    }

    /// Returns the address of a component of the current entity, with its type and its column.
    #[inline(always)]
    fn locate(
        &self,
        entity: bt_core::Entity,
        wanted: TypeId,
    ) -> Option<(NonNull<u8>, Known<'w>, &'w Column)> {
        let known = (entity == self.entity).then(|| self.find(wanted))??;
        let (first, column) = known.column?;
        // SAFETY: the column is of the table that has this row.
        Some((unsafe { first.add(self.row.index() * known.size) }, known, column))
    }

    /// Returns the id of a component type, and remembers it if there is room.
    #[inline]
    pub fn id_of(&self, wanted: TypeId, world: &World) -> Option<ComponentId> {
        self.find(wanted).map(|known| known.id).or_else(|| self.add(wanted, world))
    }

    #[inline(never)]
    fn add(&self, type_id: TypeId, world: &World) -> Option<ComponentId> {
        let id = world.components().get_valid_id(type_id)?;
        if let Some(free) = self.known.get(self.known_count.get()) {
            let info = world.components().get_info(id)?;
            let (size, is_mutable) = (info.layout().size(), info.mutable());
            free.set(Known { type_id, id, size, is_mutable, column: None }.in_table(self.table));
            self.known_count.update(|count| count + 1);
        }
        Some(id)
    }

    /// Returns the address of a component of the current entity, or `None` if it must be searched for.
    #[inline(always)]
    pub fn read(&self, entity: bt_core::Entity, wanted: TypeId) -> Option<NonNull<u8>> {
        self.locate(entity, wanted).map(|(address, ..)| address)
    }

    /// Like [`Columns::read`], for a mutable component. It is marked as changed.
    ///
    /// # Safety
    /// Nothing else may be using the component.
    #[inline(always)]
    pub unsafe fn write(
        &self,
        entity: bt_core::Entity,
        wanted: TypeId,
        world: &World,
    ) -> Option<NonNull<u8>> {
        let (address, _, column) =
            self.locate(entity, wanted).filter(|(_, known, _)| known.is_mutable)?;
        // SAFETY: the column is of the table that has this row, and the caller has the only access.
        unsafe { mark_changed(column, self.row, world) };
        Some(address)
    }
}

/// Marks a row of a column as changed.
///
/// # Safety
/// The column must have the row, and nothing else may be using the row's ticks.
#[inline(always)]
pub(crate) unsafe fn mark_changed(column: &Column, row: TableRow, world: &World) {
    // It is read each time, since a `#[param]` advances it in the middle of a frame.
    let now = world.read_change_tick();
    // SAFETY: the caller vouches for both.
    let (added, changed, caller) = unsafe {
        (
            &mut *column.get_added_tick_unchecked(row).get(),
            &mut *column.get_changed_tick_unchecked(row).get(),
            column.get_changed_by_unchecked(row).map(|caller| &mut *caller.get()),
        )
    };
    Mut::new(&mut (), added, changed, column.get_summary_tick(), now, now, caller).set_changed();
}
