//! A node's typed request for a component or a resource, and the guard that it gets.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// A node asks to read a value of one type. The host offers what it has, and the match is kept.
pub struct Request<'w> {
    wanted: TypeId,
    found: Option<&'w dyn Any>,
}

impl<'w> Request<'w> {
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut Request<'w>),
    ) -> Option<Ref<'w, T>> {
        let mut request = Request { wanted: TypeId::of::<T>(), found: None };
        host(&mut request);
        request.found?.downcast_ref().map(Ref)
    }

    /// The type that is wanted.
    pub fn wanted(&self) -> TypeId {
        self.wanted
    }

    /// Offers a value. It is taken if it is of the wanted type.
    #[inline]
    pub fn offer<T: Any>(&mut self, value: &'w T) -> &mut Self {
        self.offer_any(value)
    }

    /// [`Request::offer`] for a host that keeps values of many types in one map.
    #[inline]
    pub fn offer_any(&mut self, value: &'w dyn Any) -> &mut Self {
        if value.type_id() == self.wanted {
            self.found = Some(value);
        }
        self
    }
}

/// A node asks to write a value of one type.
pub struct RequestMut<'w> {
    wanted: TypeId,
    found: Option<&'w mut dyn Any>,
    refusal: Option<&'static str>,
}

impl<'w> RequestMut<'w> {
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut RequestMut<'w>),
    ) -> Result<Mut<'w, T>, AccessError> {
        let mut request = RequestMut { wanted: TypeId::of::<T>(), found: None, refusal: None };
        host(&mut request);
        let found = request.found.and_then(|found| found.downcast_mut()).map(Mut);
        found.ok_or(AccessError { type_name: type_name::<T>(), refusal: request.refusal })
    }

    /// The type that is wanted.
    pub fn wanted(&self) -> TypeId {
        self.wanted
    }

    /// Offers a value. It is taken if it is of the wanted type.
    #[inline]
    pub fn offer<T: Any>(&mut self, value: &'w mut T) -> &mut Self {
        self.offer_any(value)
    }

    /// [`RequestMut::offer`] for a host that keeps values of many types in one map.
    #[inline]
    pub fn offer_any(&mut self, value: &'w mut dyn Any) -> &mut Self {
        if (*value).type_id() == self.wanted {
            self.found = Some(value);
        }
        self
    }

    /// Says why the value may not be written now.
    pub fn refuse(&mut self, reason: &'static str) {
        self.refusal = Some(reason);
    }
}

/// A component or resource, borrowed from the host to be read.
pub struct Ref<'w, T: Send + Sync + 'static>(&'w T);

/// A component or resource, borrowed from the host to be written.
pub struct Mut<'w, T: Send + Sync + 'static>(&'w mut T);

impl<T: Send + Sync> Deref for Ref<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: Send + Sync> Deref for Mut<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: Send + Sync> DerefMut for Mut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

// Some hosts' guards release a lock. These make every guard borrow alike, so that a node that
// compiles for one host compiles for all.
impl<T: Send + Sync> Drop for Ref<'_, T> {
    fn drop(&mut self) {}
}

impl<T: Send + Sync> Drop for Mut<'_, T> {
    fn drop(&mut self) {}
}

/// Why a node could not write a component or resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessError {
    type_name: &'static str,
    refusal: Option<&'static str>,
}

impl AccessError {
    /// The host's reason, if it refused. Otherwise it has no such value.
    pub fn refusal(&self) -> Option<&'static str> {
        self.refusal
    }
}

impl fmt::Display for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.refusal {
            Some(reason) => write!(f, "`{}` cannot be written: {reason}", self.type_name),
            None => write!(f, "the host offers no `{}` to write", self.type_name),
        }
    }
}

impl std::error::Error for AccessError {}
