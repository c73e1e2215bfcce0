//! A node's typed request for a component or a resource, and the guard that it returns.
//!
//! A request stores a raw address, because a `dyn Any` would need a second type check on each use.
//! The address always points to a value of the requested type that is borrowed for the request's
//! lifetime.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// A node's request to read a value of one type.
///
/// The [`Host`](crate::Host) offers the values that it has, and the request keeps the one whose
/// type matches.
pub struct Request<'w> {
    pub(super) wanted: &'static Wanted,
    found: Option<NonNull<u8>>,
    borrow: PhantomData<&'w dyn Any>,
}

/// A node's request to write a value of one type. See [`Request`].
pub struct RequestMut<'w> {
    pub(super) wanted: &'static Wanted,
    found: Option<NonNull<u8>>,
    refusal: Option<&'static str>,
    borrow: PhantomData<&'w mut dyn Any>,
}

/// Describes the requested type, for hosts with type-erased storage.
pub(super) struct Wanted {
    pub id: TypeId,
    pub name: fn() -> &'static str,
    /// Casts an address to the type.
    typed: fn(*mut u8) -> *mut dyn Any,
    #[cfg(feature = "hecs-0-11")]
    pub in_hecs: super::in_hecs::Lookup,
}

impl Wanted {
    #[inline(always)]
    fn of<T: Any + Send + Sync>() -> &'static Wanted {
        const {
            &Wanted {
                id: TypeId::of::<T>(),
                name: type_name::<T>,
                typed: |address| address.cast::<T>(),
                #[cfg(feature = "hecs-0-11")]
                in_hecs: super::in_hecs::Lookup::of::<T>(),
            }
        }
    }
}

impl<'w> Request<'w> {
    #[inline(always)]
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut Request<'w>),
    ) -> Option<Ref<'w, T>> {
        let mut request = Request { wanted: Wanted::of::<T>(), found: None, borrow: PhantomData };
        host(&mut request);
        // SAFETY: the address is of a `T`. A host cannot swap in another request, since it has none
        // of this lifetime.
        request.found.map(|found| Ref(unsafe { found.cast().as_ref() }))
    }

    /// Casts an address to a pointer to the requested type, for a host with type-erased storage.
    ///
    /// Nothing is read. A host that knows that such a value is at the address can dereference the
    /// pointer and pass it to [`Request::offer_any`]. [`Request::offer_unchecked`] does the same in
    /// one step.
    #[inline]
    pub fn as_wanted(&self, address: *const u8) -> *const dyn Any {
        (self.wanted.typed)(address.cast_mut())
    }

    /// Returns the requested type.
    #[inline]
    pub fn wanted(&self) -> TypeId {
        self.wanted.id
    }

    /// Offers a value. It is accepted if it has the requested type.
    #[inline]
    pub fn offer<T: Any>(&mut self, value: &'w T) -> &mut Self {
        self.offer_any(value)
    }

    /// Offers a type-erased value, for a host that keeps values of many types in one map.
    #[inline]
    pub fn offer_any(&mut self, value: &'w dyn Any) -> &mut Self {
        if value.type_id() == self.wanted.id {
            self.found = Some(NonNull::from(value).cast());
        }
        self
    }

    /// Offers the value at an address, for a host with type-erased storage that has looked up
    /// [`Request::wanted`]. It is faster than [`Request::offer_any`], since the type is not checked.
    ///
    /// # Safety
    ///
    /// `address` must point to a value of the requested type that is readable for `'w`.
    #[inline]
    pub unsafe fn offer_unchecked(&mut self, address: NonNull<u8>) {
        self.found = Some(address);
    }
}

impl<'w> RequestMut<'w> {
    #[inline(always)]
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut RequestMut<'w>),
    ) -> Result<Mut<'w, T>, AccessError> {
        let mut request = RequestMut {
            wanted: Wanted::of::<T>(),
            found: None,
            refusal: None,
            borrow: PhantomData,
        };
        host(&mut request);
        match request.found {
            // SAFETY: as in `Request::ask`, and the host has lent it to this request alone.
            Some(found) => Ok(Mut(unsafe { found.cast().as_mut() })),
            None => Err(AccessError {
                type_name: type_name::<T>(),
                refusal: request.refusal,
                lacks_entity: false,
            }),
        }
    }

    /// Casts an address to a pointer to the requested type, for [`RequestMut::offer_any`]. See
    /// [`Request::as_wanted`].
    #[inline]
    pub fn as_wanted(&self, address: *mut u8) -> *mut dyn Any {
        (self.wanted.typed)(address)
    }

    /// Returns the requested type.
    #[inline]
    pub fn wanted(&self) -> TypeId {
        self.wanted.id
    }

    /// Offers a value. It is accepted if it has the requested type.
    #[inline]
    pub fn offer<T: Any>(&mut self, value: &'w mut T) -> &mut Self {
        self.offer_any(value)
    }

    /// Offers a type-erased value, for a host that keeps values of many types in one map.
    #[inline]
    pub fn offer_any(&mut self, value: &'w mut dyn Any) -> &mut Self {
        if (*value).type_id() == self.wanted.id {
            self.found = Some(NonNull::from(value).cast());
        }
        self
    }

    /// Offers the value at an address. See [`Request::offer_unchecked`].
    ///
    /// # Safety
    ///
    /// `address` must point to a value of the requested type that nothing else uses for `'w`.
    #[inline]
    pub unsafe fn offer_unchecked(&mut self, address: NonNull<u8>) {
        self.found = Some(address);
    }

    /// Rejects the request, with the reason why the value cannot be written now.
    pub fn refuse(&mut self, reason: &'static str) {
        self.refusal = Some(reason);
    }
}

/// A shared borrow of a component or resource from the host.
pub struct Ref<'w, T: Send + Sync + 'static>(&'w T);

/// A mutable borrow of a component or resource from the host.
pub struct Mut<'w, T: Send + Sync + 'static>(&'w mut T);

impl<'w, T: Send + Sync> Ref<'w, T> {
    #[inline(always)]
    pub(crate) fn into_inner(self) -> &'w T {
        self.0
    }
}

impl<'w, T: Send + Sync> Mut<'w, T> {
    #[inline(always)]
    pub(crate) fn into_inner(self) -> &'w mut T {
        // SAFETY: the guard is never used or dropped again, so this is the only such reference.
        unsafe { std::ptr::read(&std::mem::ManuallyDrop::new(self).0) }
    }
}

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

impl<T: Send + Sync + fmt::Debug> fmt::Debug for Ref<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: Send + Sync + fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

opaque_debug!(Request<'_>, RequestMut<'_>);

// A future host's guard may need to release a lock. These impls keep that from being a breaking
// change.
impl<T: Send + Sync> Drop for Ref<'_, T> {
    fn drop(&mut self) {}
}

impl<T: Send + Sync> Drop for Mut<'_, T> {
    fn drop(&mut self) {}
}

/// The error returned when a node cannot borrow a component or resource mutably.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub struct AccessError {
    type_name: &'static str,
    refusal: Option<&'static str>,
    lacks_entity: bool,
}

impl AccessError {
    #[inline]
    pub(crate) fn of(self, entity: crate::Entity) -> Self {
        AccessError { lacks_entity: entity == crate::Entity::PLACEHOLDER, ..self }
    }

    /// Returns the host's reason for rejecting the request, or `None` if the host has no such
    /// value.
    pub fn refusal(&self) -> Option<&'static str> {
        self.refusal
    }
}

impl fmt::Display for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.refusal {
            Some(reason) => write!(f, "`{}` cannot be written: {reason}", self.type_name),
            None if self.lacks_entity => write!(
                f,
                "the host offers no `{}` to write, and the agent has no entity: see `Agent::with_entity`",
                self.type_name
            ),
            None => write!(f, "the host offers no `{}` to write", self.type_name),
        }
    }
}
