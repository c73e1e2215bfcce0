//! The copies of a node's number variables that a callback reads and assigns.
//!
//! A call into the library for each access would cost more than the rest of the tick.

use std::ptr::null_mut;

use bt_core::{Key, NumberBatch, Out};

/// A field that names a number variable.
#[derive(Clone, Copy)]
pub(super) enum NumberField {
    Read(Key<f64>),
    Written(Out<f64>),
}

pub(super) struct Numbers {
    pub batch: NumberBatch,
    /// `bt_call`'s array. Fields that name the same variable share a copy.
    pub pointers: Vec<*mut f64>,
}

impl Numbers {
    /// `fields` has an item for each field of the node.
    pub fn new(fields: &[Option<NumberField>]) -> Numbers {
        let mut batch = NumberBatch::new();
        let mut add = |field| match field {
            NumberField::Read(key) => batch.add_key(key),
            NumberField::Written(out) => batch.add_out(out),
        };
        let indexes: Vec<_> = fields.iter().map(|field| field.map(&mut add)).collect();
        let pointer = |index: Option<_>| index.map_or(null_mut(), |at| batch.number(at).as_ptr());
        Numbers { pointers: indexes.into_iter().map(pointer).collect(), batch }
    }
}
