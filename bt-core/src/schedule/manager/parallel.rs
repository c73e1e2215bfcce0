//! A frame on rayon's threads.

use rayon::prelude::*;

use super::Manager;
use super::frame::second_pass;
use crate::node::host::Outbox;
use crate::{Entity, Fault, Host, LogLine, Request, RequestMut};

/// What one page's agents had to say, kept until it can be passed on in order.
#[derive(Default)]
pub(super) struct Reports {
    outbox: Outbox,
    told: Vec<Told>,
}

enum Told {
    Fault(Fault),
    Log(LogLine),
}

impl Manager {
    /// [`Manager::tick`] on the threads of rayon's current pool.
    ///
    /// The results and the order of events, faults and log lines are the same on any number of
    /// threads. They are those of [`Manager::tick`] too, but for two writes that are faults here: to
    /// a component or resource, and to a global by name. Nodes emit events in their place.
    ///
    /// Agents whose tree writes a global tick in the second pass, on this thread.
    pub fn tick_parallel<H: Host + Sync>(&mut self, dt: f64, host: &mut H) {
        self.run_frame(dt, host, |pages, frame, host, outbox| {
            let shared = &*host;
            pages.par_iter_mut().for_each(|page| {
                let mut reports = std::mem::take(&mut page.reports);
                (reports.outbox.limit, reports.outbox.is_side_by_side) = (usize::MAX, true);
                page.tick(
                    frame,
                    false,
                    &mut ReadOnly { host: shared, told: &mut reports.told },
                    &mut reports.outbox,
                );
                page.reports = reports;
            });
            let mut told = Vec::new();
            for page in pages.iter_mut() {
                told.append(&mut page.reports.told);
                outbox.take_from(&mut page.reports.outbox, None, |loss| {
                    told.push(Told::Fault(Fault::new(loss, None, Entity::default())))
                });
            }
            second_pass(pages, frame, &mut ReadOnly { host: shared, told: &mut told }, outbox);
            for one in told {
                match one {
                    Told::Fault(fault) => host.fault(fault),
                    Told::Log(line) => host.log(line),
                }
            }
        });
    }
}

struct ReadOnly<'h, H> {
    host: &'h H,
    told: &'h mut Vec<Told>,
}

const REFUSAL: &str = "in a parallel tick the world is read-only, so emit an event";

impl<H: Host> Host for ReadOnly<'_, H> {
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
        self.told.push(Told::Fault(fault));
    }

    fn log(&mut self, line: LogLine) {
        self.told.push(Told::Log(line));
    }
}
