//! The layout and functions of a type-erased node state.

use std::alloc::Layout;
use std::any::{Any, TypeId};

use crate::NodeState;
use crate::base::data::{Data, DataError};
use crate::vm::AnyState;

pub(in crate::vm) struct StateType {
    pub layout: Layout,
    pub id: TypeId,
    pub load: fn(&Data) -> Result<Box<dyn AnyState>, DataError>,
    /// Writes the given state, or else a default one, to the address. Panics if the state has
    /// another type.
    pub(super) init: unsafe fn(Option<Box<dyn AnyState>>, *mut u8),
    pub(super) clone: unsafe fn(*const u8, *mut u8),
    pub(super) erase: fn(*mut u8) -> *mut dyn AnyState,
}

impl StateType {
    pub fn of<S: NodeState>() -> &'static StateType {
        const {
            &StateType {
                layout: Layout::new::<S>(),
                id: TypeId::of::<S>(),
                load: |data| Ok(Box::new(data.read::<S>()?)),
                init: |given, to| {
                    let unboxed = |given: Box<dyn AnyState>| {
                        *(given as Box<dyn Any>).downcast().expect("it is of the node's type")
                    };
                    let state = given.map_or_else(S::default, unboxed);
                    // SAFETY: the caller gives room for an `S`.
                    unsafe { to.cast::<S>().write(state) }
                },
                // SAFETY: the caller gives a live `S`, and room for another.
                clone: |from, to| unsafe { to.cast::<S>().write((*from.cast::<S>()).clone()) },
                erase: |state| state.cast::<S>(),
            }
        }
    }
}
