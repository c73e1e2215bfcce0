//! The hosts that a context has while its node holds parameters.

use std::cell::Cell;

use super::{Source, Written};
use crate::{Entity, Fault, Host, LogLine, Reports, Request, RequestMut};

/// Stands in for a host that parameters have borrowed.
pub(super) struct Borrowed<'h> {
    /// `None` if it is borrowed to write.
    pub host: Option<&'h dyn Host>,
    pub reports: Reports,
    /// Whether it has had to take an entity for alive.
    pub has_guessed: Cell<bool>,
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
        self.has_guessed.set(self.host.is_none());
        self.host.is_none_or(|host| host.is_alive(entity))
    }

    fn fault(&mut self, fault: Fault) {
        self.reports.push_fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.reports.push_log(line);
    }
}

/// Refuses a write that a parameter's clone would overwrite.
pub(super) struct Guarded<'h> {
    pub host: &'h mut dyn Host,
    pub entity: Entity,
    pub written: &'h [Written],
}

const HELD: &str = "a node that is being called has it as a `&mut` parameter";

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
