//! The hosts that a context uses while its node holds parameters.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Source, Written};
use crate::{Context, Entity, Fault, Host, LogLine, Reports, Request, RequestMut};

/// The calls that a host missed while it was borrowed, which are replayed on drop. Usually there
/// are none, and one flag says so.
pub(super) struct Missed<'c, 'a> {
    pub ctx: &'c mut Context<'a>,
    pub notes: Notes,
}

#[derive(Default)]
pub(super) struct Notes {
    has_any: Cell<bool>,
    /// Taken by [`Missed`], so that the usual call has nothing to drop.
    reports: ManuallyDrop<Option<Box<Reports>>>,
}

impl Notes {
    fn reports(&mut self) -> &mut Reports {
        self.has_any.set(true);
        self.reports.get_or_insert_default()
    }
}

impl Drop for Missed<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.notes.has_any.get() {
            catch_up(self.ctx, self.notes.reports.take());
        }
    }
}

#[cold]
#[inline(never)]
fn catch_up(ctx: &mut Context, reports: Option<Box<Reports>>) {
    let work = || {
        reports.into_iter().for_each(|mut reports| reports.deliver(ctx.host_mut()));
        ctx.forget_dead();
    };
    // A host that panics while the node's own panic unwinds would abort the program.
    if std::thread::panicking() { _ = catch_unwind(AssertUnwindSafe(work)) } else { work() }
}

/// Replaces a host that parameters have borrowed.
pub(super) struct Borrowed<'h> {
    /// `None` if the host is borrowed mutably.
    pub host: Option<&'h dyn Host>,
    pub notes: &'h mut Notes,
}

const BORROWED: &str = "the node's parameters have borrowed the host";

impl Host for Borrowed<'_> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.host.inspect(|host| host.component(entity, request));
    }

    fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
        request.refuse(BORROWED);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.host.inspect(|host| host.resource(request));
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        request.refuse(BORROWED);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        // Without a host, assume that the entity is alive and check again afterwards.
        self.notes.has_any.update(|has_any| has_any || self.host.is_none());
        self.host.is_none_or(|host| host.is_alive(entity))
    }

    fn fault(&mut self, fault: Fault) {
        self.notes.reports().push_fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.notes.reports().push_log(line);
    }
}

/// Rejects writes that would be lost when a parameter's clone is written back.
pub(super) struct Guarded<'h> {
    pub host: &'h mut dyn Host,
    pub entity: Entity,
    pub written: &'h [Written],
}

const HELD: &str = "a node that is being called has borrowed it as a `&mut` parameter";

impl Host for Guarded<'_> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.host.component(entity, request);
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if entity == self.entity && self.written.contains(&(Source::Component, request.wanted())) {
            return request.refuse(HELD);
        }
        self.host.component_mut(entity, request);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.host.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        if self.written.contains(&(Source::Resource, request.wanted())) {
            return request.refuse(HELD);
        }
        self.host.resource_mut(request);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    fn fault(&mut self, fault: Fault) {
        self.host.fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.host.log(line);
    }
}
