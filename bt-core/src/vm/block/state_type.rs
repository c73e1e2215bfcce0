//! How to handle a state whose type is not known.

use std::alloc::Layout;
use std::any::TypeId;

use crate::NodeState;
use crate::vm::AnyState;

pub(in crate::vm) struct StateType {
    pub layout: Layout,
    pub id: TypeId,
    pub boxed: fn() -> Box<dyn AnyState>,
    pub(super) init: unsafe fn(*mut u8),
    pub(super) clone: unsafe fn(*const u8, *mut u8),
    pub(super) erase: fn(*mut u8) -> *mut dyn AnyState,
}

impl StateType {
    pub fn of<S: NodeState>() -> &'static StateType {
        const {
            &StateType {
                layout: Layout::new::<S>(),
                id: TypeId::of::<S>(),
                boxed: || Box::new(S::default()),
                // SAFETY: the caller gives room for an `S`.
                init: |to| unsafe { to.cast::<S>().write(S::default()) },
                // SAFETY: the caller gives a live `S`, and room for another.
                clone: |from, to| unsafe { to.cast::<S>().write((*from.cast::<S>()).clone()) },
                erase: |state| state.cast::<S>(),
            }
        }
    }
}
