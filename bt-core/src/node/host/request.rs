//! A node's typed request for a component or a resource, and the guard that it gets.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// A node asks to read a value of one type. The host offers what it has, and the match is kept.
pub struct Request<'w> {
    wanted: TypeId,
    pub(super) type_name: fn() -> &'static str,
    typed: Typed,
    found: Option<&'w dyn Any>,
    /// hecs gives only typed guards, so its entity is kept until the type is known again.
    #[cfg(feature = "hecs-0-11")]
    pub(crate) in_hecs: Option<hecs::EntityRef<'w>>,
}

/// Marks an address with the wanted type.
type Typed = fn(*mut u8) -> *mut dyn Any;

fn typed<T: Any>(address: *mut u8) -> *mut dyn Any {
    address.cast::<T>()
}

/// A tick in hecs has borrowed the agents, and asking for one would panic.
#[cfg(feature = "hecs-0-11")]
#[inline(always)]
fn is_agent<T: Any>() -> bool {
    TypeId::of::<T>() == TypeId::of::<crate::Agent>()
}

impl<'w> Request<'w> {
    #[inline(always)]
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut Request<'w>),
    ) -> Option<Ref<'w, T>> {
        let mut request = Request {
            wanted: TypeId::of::<T>(),
            type_name: type_name::<T>,
            typed: typed::<T>,
            found: None,
            #[cfg(feature = "hecs-0-11")]
            in_hecs: None,
        };
        host(&mut request);
        #[cfg(feature = "hecs-0-11")]
        if let (None, Some(entity)) = (request.found, request.in_hecs) {
            return Some(entity)
                .filter(|_| !is_agent::<T>())?
                .get::<&T>()
                .map(|guard| Ref(Shared::Hecs(guard)));
        }
        request.found?.downcast_ref().map(|found| Ref(Shared::Plain(found)))
    }

    /// An address as a pointer to the wanted type, for a host that stores values without their types.
    ///
    /// Nothing is read. A host that knows such a value to be there borrows it for [`Request::offer_any`].
    pub fn as_wanted(&self, address: *const u8) -> *const dyn Any {
        (self.typed)(address.cast_mut())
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
    typed: Typed,
    found: Option<&'w mut dyn Any>,
    refusal: Option<&'static str>,
    #[cfg(feature = "hecs-0-11")]
    pub(crate) in_hecs: Option<hecs::EntityRef<'w>>,
}

impl<'w> RequestMut<'w> {
    #[inline(always)]
    pub(crate) fn ask<T: Any + Send + Sync>(
        host: impl FnOnce(&mut RequestMut<'w>),
    ) -> Result<Mut<'w, T>, AccessError> {
        let mut request = RequestMut {
            wanted: TypeId::of::<T>(),
            typed: typed::<T>,
            found: None,
            refusal: None,
            #[cfg(feature = "hecs-0-11")]
            in_hecs: None,
        };
        host(&mut request);
        #[cfg(feature = "hecs-0-11")]
        if is_agent::<T>() && request.in_hecs.take().is_some() {
            request.refuse("the agents are being ticked");
        }
        let found = request.found.and_then(|found| found.downcast_mut()).map(Unique::Plain);
        #[cfg(feature = "hecs-0-11")]
        let found = found.or_else(|| request.in_hecs?.get::<&mut T>().map(Unique::Hecs));
        found.map(Mut).ok_or(AccessError {
            type_name: type_name::<T>(),
            refusal: request.refusal,
            lacks_entity: false,
        })
    }

    /// [`Request::as_wanted`], for [`RequestMut::offer_any`].
    pub fn as_wanted(&self, address: *mut u8) -> *mut dyn Any {
        (self.typed)(address)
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
pub struct Ref<'w, T: Send + Sync + 'static>(Shared<'w, T>);

/// A component or resource, borrowed from the host to be written.
pub struct Mut<'w, T: Send + Sync + 'static>(Unique<'w, T>);

enum Shared<'w, T> {
    Plain(&'w T),
    #[cfg(feature = "hecs-0-11")]
    Hecs(hecs::Ref<'w, T>),
}

enum Unique<'w, T> {
    Plain(&'w mut T),
    #[cfg(feature = "hecs-0-11")]
    Hecs(hecs::RefMut<'w, T>),
}

impl<T: Send + Sync> Deref for Ref<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        match &self.0 {
            Shared::Plain(value) => value,
            #[cfg(feature = "hecs-0-11")]
            Shared::Hecs(guard) => guard,
        }
    }
}

impl<T: Send + Sync> Deref for Mut<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        match &self.0 {
            Unique::Plain(value) => value,
            #[cfg(feature = "hecs-0-11")]
            Unique::Hecs(guard) => guard,
        }
    }
}

impl<T: Send + Sync> DerefMut for Mut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        match &mut self.0 {
            Unique::Plain(value) => value,
            #[cfg(feature = "hecs-0-11")]
            Unique::Hecs(guard) => guard,
        }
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
    lacks_entity: bool,
}

impl AccessError {
    pub(crate) fn of(self, entity: crate::Entity) -> Self {
        AccessError { lacks_entity: entity == crate::Entity::PLACEHOLDER, ..self }
    }

    /// The host's reason, if it refused. Otherwise it has no such value.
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

impl std::error::Error for AccessError {}
