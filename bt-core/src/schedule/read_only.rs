//! The host as agents see it while they tick on several threads.

use crate::{Entity, Fault, Host, LogLine, Reports, Request, RequestMut};

pub(super) struct ReadOnly<'h, H: ?Sized> {
    pub host: &'h H,
    pub reports: &'h mut Reports,
}

const REFUSAL: &str = "in a parallel tick the world is read-only, so emit an event instead";

impl<H: Host + ?Sized> Host for ReadOnly<'_, H> {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        self.host.component(entity, request);
    }

    fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
        request.refuse(REFUSAL);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        self.host.resource(request);
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        request.refuse(REFUSAL);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.host.is_alive(entity)
    }

    fn world_id(&self) -> Option<u64> {
        self.host.world_id()
    }

    fn fault(&mut self, fault: Fault) {
        self.reports.push_fault(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.reports.push_log(line);
    }
}
