//! Support code for `#[component]` and `#[resource]` parameters.
//!
//! A host lends either one `&mut` or any number of `&`, and the context needs the host too. A
//! [`Plan`] chooses which parameters stay borrowed. The others are cloned and written back. The
//! plan is a constant, so the unused paths are optimized away. A wrong [`Reach`] causes a fault,
//! and is never unsound.

mod plan;
mod stand_ins;

use std::any::{Any, TypeId, type_name};

pub use plan::{Need, NotClone, Plan, Probe, Reach};
use stand_ins::{Borrowed, Guarded, Missed};

use crate::vm::{Hostless, split};
use crate::{AccessError, Context, Entity, Host, NodeError, NodeResult, Request, RequestMut};

/// Where a parameter comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A component of the agent's entity.
    Component,
    /// A resource.
    Resource,
}

/// Identifies a `&mut` parameter.
pub type Written = (Source, TypeId);

/// One parameter, for one call.
#[derive(Debug)]
pub struct Parameter<T> {
    source: Source,
    entity: Entity,
    is_clone: bool,
    /// `None` if it is borrowed, or if the host has no such value.
    clone: Option<T>,
}

impl<T: Any + Send + Sync> Parameter<T> {
    /// Creates a parameter that is borrowed from the host.
    #[inline(always)]
    pub fn new(ctx: &Context, source: Source) -> Self {
        Parameter { source, entity: ctx.entity(), is_clone: false, clone: None }
    }

    /// Clones the host's value with `clone`, if that is given.
    ///
    /// # Errors
    ///
    /// Fails if the host rejects a write.
    #[inline(always)]
    pub fn clone_with(
        &mut self,
        ctx: &mut Context,
        writes: bool,
        clone: Option<fn(&T) -> T>,
    ) -> NodeResult<()> {
        let Some(clone) = clone else { return Ok(()) };
        // Request write access now, so that a rejection happens before the function runs.
        let found = if writes {
            self.write(ctx.host_mut())?.map(|found| &*found)
        } else {
            self.read(ctx.host())
        };
        (self.clone, self.is_clone) = (found.map(clone), true);
        Ok(())
    }

    /// Writes a clone back to the host.
    ///
    /// # Errors
    ///
    /// Fails if the host rejects the write, or no longer has the value.
    #[inline(always)]
    pub fn write_back(mut self, ctx: &mut Context) -> NodeResult<()> {
        if let Some(clone) = self.clone.take() {
            let place = self.write(ctx.host_mut())?;
            *place.ok_or_else(|| missing::<T>(self.source, self.entity, true))? = clone;
        }
        Ok(())
    }

    #[inline(always)]
    fn read<'w>(&self, host: &'w dyn Host) -> Option<&'w T> {
        let found = Request::ask(|request| match self.source {
            Source::Component => host.component(self.entity, request),
            Source::Resource => host.resource(request),
        });
        found.map(crate::Ref::into_inner)
    }

    #[inline(always)]
    fn write<'w>(&self, host: &'w mut dyn Host) -> Result<Option<&'w mut T>, AccessError> {
        let found = RequestMut::ask::<T>(|request| match self.source {
            Source::Component => host.component_mut(self.entity, request),
            Source::Resource => host.resource_mut(request),
        });
        match found {
            Ok(found) => Ok(Some(found.into_inner())),
            Err(error) if error.refusal().is_some() => Err(error),
            Err(_) => Ok(None),
        }
    }
}

/// Returns a condition's `Option<&T>`.
///
/// # Errors
///
/// Never fails. The signature matches that of [`read`].
#[inline(always)]
pub fn read_optional<'c, T: Any + Send + Sync>(
    ctx: &'c Context,
    source: Source,
) -> NodeResult<Option<&'c T>> {
    Ok(Parameter::new(ctx, source).read(ctx.host()))
}

/// Returns a condition's `&T`.
///
/// # Errors
///
/// Fails if the host has no such value.
#[inline(always)]
pub fn read<'c, T: Any + Send + Sync>(ctx: &'c Context, source: Source) -> NodeResult<&'c T> {
    read_optional(ctx, source)?.ok_or_else(|| missing::<T>(source, ctx.entity(), false))
}

#[cold]
fn missing<T>(source: Source, entity: Entity, writes: bool) -> NodeError {
    let (name, purpose) = (type_name::<T>(), if writes { "write" } else { "read" });
    let (kind, hint) = match (source, entity) {
        (Source::Resource, _) => ("resource", ""),
        (Source::Component, Entity::PLACEHOLDER) => {
            ("component", ", and the agent has no entity: see `Agent::with_entity`")
        }
        (Source::Component, _) => ("component", ""),
    };
    NodeError::new(format_args!("the host offers no {kind} `{name}` to {purpose}{hint}"))
}

/// The access to the host that a [`Plan`] leaves for the borrowed parameters.
pub struct Lender<'w> {
    shared: Option<&'w dyn Host>,
    exclusive: Option<&'w mut dyn Host>,
}

opaque_debug!(Lender<'_>);

impl<'w> Lender<'w> {
    /// Creates a lender for a function that takes no context.
    #[inline(always)]
    pub fn new(ctx: &'w mut Context, plan: Plan) -> Self {
        match plan {
            Plan::Writer(_) => Lender { shared: None, exclusive: Some(ctx.host_mut()) },
            _ => Lender { shared: Some(ctx.host()), exclusive: None },
        }
    }

    /// Returns an `Option<&T>`.
    ///
    /// # Errors
    ///
    /// Never fails. The signature matches that of [`Lender::read`].
    #[inline(always)]
    pub fn read_optional<'p, T: Any + Send + Sync>(
        &mut self,
        parameter: &'p mut Parameter<T>,
    ) -> NodeResult<Option<&'p T>>
    where
        'w: 'p,
    {
        Ok(match self.shared.filter(|_| !parameter.is_clone) {
            Some(host) => parameter.read(host),
            None => parameter.clone.as_ref(),
        })
    }

    /// Returns an `Option<&mut T>`.
    ///
    /// # Errors
    ///
    /// Fails if the host rejects the write.
    #[inline(always)]
    pub fn write_optional<'p, T: Any + Send + Sync>(
        &mut self,
        parameter: &'p mut Parameter<T>,
    ) -> NodeResult<Option<&'p mut T>>
    where
        'w: 'p,
    {
        Ok(match self.exclusive.take_if(|_| !parameter.is_clone) {
            Some(host) => parameter.write(host)?,
            None => parameter.clone.as_mut(),
        })
    }

    /// Returns a `&T`.
    ///
    /// # Errors
    ///
    /// Fails if the host has no such value.
    #[inline(always)]
    pub fn read<'p, T: Any + Send + Sync>(
        &mut self,
        parameter: &'p mut Parameter<T>,
    ) -> NodeResult<&'p T>
    where
        'w: 'p,
    {
        let (source, entity) = (parameter.source, parameter.entity);
        self.read_optional(parameter)?.ok_or_else(|| missing::<T>(source, entity, false))
    }

    /// Returns a `&mut T`.
    ///
    /// # Errors
    ///
    /// Fails if the host has no such value, or rejects the write.
    #[inline(always)]
    pub fn write<'p, T: Any + Send + Sync>(
        &mut self,
        parameter: &'p mut Parameter<T>,
    ) -> NodeResult<&'p mut T>
    where
        'w: 'p,
    {
        let (source, entity) = (parameter.source, parameter.entity);
        self.write_optional(parameter)?.ok_or_else(|| missing::<T>(source, entity, true))
    }
}

/// The context of a function that has parameters too.
pub struct SplitContext<'s, 'a> {
    ctx: Hostless<'s, 'a>,
    stand_in: &'s mut dyn Host,
}

impl SplitContext<'_, '_> {
    /// Calls the function with the context.
    #[inline(always)]
    pub fn call<R>(self, function: impl FnOnce(&mut Context) -> R) -> R {
        self.ctx.with(self.stand_in, function)
    }
}

impl std::fmt::Debug for SplitContext<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SplitContext").finish_non_exhaustive()
    }
}

/// Shares the host between a function's parameters and its context.
#[inline(always)]
pub fn share_host<R>(
    ctx: &mut Context,
    plan: Plan,
    written: &[Written],
    call: impl FnOnce(Lender, SplitContext) -> R,
) -> R {
    let (entity, mut lender) = (ctx.entity(), Lender { shared: None, exclusive: None });
    if let Plan::Nothing = plan {
        let (host, ctx) = split(ctx);
        return match written {
            [] => call(lender, SplitContext { ctx, stand_in: host }),
            _ => {
                call(lender, SplitContext { ctx, stand_in: &mut Guarded { host, entity, written } })
            }
        };
    }
    let mut missed = Missed { ctx, notes: Default::default() };
    let (host, ctx) = split(missed.ctx);
    match plan {
        Plan::Writer(_) => lender.exclusive = Some(host),
        _ => lender.shared = Some(host),
    }
    let stand_in = &mut Borrowed { host: lender.shared, notes: &mut missed.notes };
    call(lender, SplitContext { ctx, stand_in })
}
