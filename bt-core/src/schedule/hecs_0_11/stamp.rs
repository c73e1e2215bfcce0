//! Distinguishes one hecs world from another.
//!
//! hecs does not expose a world's id, a world's address changes when it moves, and a marker entity
//! would show up in the game's counts and saves. An archetype lasts as long as its world, so the id
//! is encoded in the component types of an empty archetype.

use std::hash::{BuildHasher, RandomState};

use hecs::{Archetype, ColumnBatchType, World};

struct Stamp;
struct Bit<const PLACE: u32>;

/// Functions that add one bit's type to an archetype, and test for it.
type BitType = (fn(&mut ColumnBatchType) -> &mut ColumnBatchType, fn(&Archetype) -> bool);

macro_rules! bit_types {
    ($($place:literal)+) => {
        [$((ColumnBatchType::add::<Bit<$place>>, Archetype::has::<Bit<$place>>)),+]
    };
}

const BITS: [BitType; 32] = bit_types!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
);

pub(super) fn id_of(world: &mut World) -> u64 {
    if let Some(stamp) = world.archetypes().find(|archetype| archetype.has::<Stamp>()) {
        return BITS.iter().rev().fold(0, |id, (_, has)| id << 1 | u64::from(has(stamp)));
    }
    let id = u64::from(RandomState::new().hash_one(()) as u32);
    let mut types = ColumnBatchType::new();
    types.add::<Stamp>();
    for (place, (add, _)) in BITS.iter().enumerate() {
        if id >> place & 1 == 1 {
            add(&mut types);
        }
    }
    world.spawn_column_batch(types.into_batch(0).build().expect("no row is left to fill"));
    id
}
