//! What can be done with a node's state whose type is not known.

use std::any::Any;

use crate::NodeState;
use crate::base::data::StateHasher;
use crate::base::data::{Data, DataError, holds_transient};

/// A node's state, whatever its type.
pub(crate) trait AnyState: Any + Send + Sync {
    fn save(&self) -> Result<Data, DataError>;
    fn load(&mut self, data: &Data) -> Result<(), DataError>;
    fn hash(&self, hasher: &mut StateHasher);
    fn holds_transient(&self) -> bool;
    fn copy(&self) -> Box<dyn AnyState>;
    /// Leaves a fresh one in its place.
    fn take(&mut self) -> Box<dyn AnyState>;
    /// Does nothing unless both are of one type.
    fn swap(&mut self, other: &mut dyn AnyState);
}

impl<S: NodeState> AnyState for S {
    fn save(&self) -> Result<Data, DataError> {
        Data::of(self)
    }

    fn load(&mut self, data: &Data) -> Result<(), DataError> {
        data.read().map(|state| *self = state)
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

    fn take(&mut self) -> Box<dyn AnyState> {
        Box::new(std::mem::take(self))
    }

    fn swap(&mut self, other: &mut dyn AnyState) {
        if let Some(other) = (other as &mut dyn Any).downcast_mut() {
            std::mem::swap(self, other);
        }
    }
}
