//! Operations on a type-erased node state.

use std::any::Any;

use crate::NodeState;
use crate::base::data::StateHasher;
use crate::base::data::{Data, DataError, holds_transient};

/// A node's state, whatever its type.
pub(crate) trait AnyState: Any + Send + Sync {
    fn save(&self) -> Result<Data, DataError>;
    fn hash(&self, hasher: &mut StateHasher);
    fn holds_transient(&self) -> bool;
    fn copy(&self) -> Box<dyn AnyState>;
    /// Swaps two states. Does nothing if their types differ.
    fn swap(&mut self, other: &mut dyn AnyState);
}

impl<S: NodeState> AnyState for S {
    fn save(&self) -> Result<Data, DataError> {
        Data::of(self)
    }

    fn hash(&self, hasher: &mut StateHasher) {
        hasher.add(self);
    }

    fn holds_transient(&self) -> bool {
        holds_transient(self)
    }

    fn copy(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }

    fn swap(&mut self, other: &mut dyn AnyState) {
        if let Some(other) = (other as &mut dyn Any).downcast_mut() {
            std::mem::swap(self, other);
        }
    }
}
