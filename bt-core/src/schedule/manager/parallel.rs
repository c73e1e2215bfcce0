//! A frame on rayon's threads.

use rayon::prelude::*;

use super::Manager;
use super::frame::second_pass;
use crate::node::host::Outbox;
use crate::schedule::read_only::ReadOnly;
use crate::{Entity, Fault, Host, Reports};

/// The events, faults and log lines of one page, buffered so that they can be delivered in order.
#[derive(Default)]
pub(super) struct Output {
    outbox: Outbox,
    reports: Reports,
}

impl Manager {
    /// Like [`Manager::tick`], but on the threads of rayon's current pool.
    ///
    /// The results and the order of events, faults and log lines are the same on any number of
    /// threads. They also match [`Manager::tick`], except that writing a component or resource, or
    /// writing a global by name, is a fault. Nodes should emit events instead.
    ///
    /// Agents whose tree writes a global tick in the second pass, on this thread.
    pub fn tick_parallel<H: Host + Sync>(&mut self, dt: f64, host: &mut H) {
        self.run_frame(dt, host, |pages, frame, host, outbox| {
            let (shared, mut parallel) = (&*host, *frame);
            parallel.time.step.is_parallel = true;
            pages.par_iter_mut().for_each(|page| {
                let Output { mut outbox, mut reports } = std::mem::take(&mut page.output);
                outbox.limit = usize::MAX;
                page.tick(
                    &parallel,
                    false,
                    &mut ReadOnly { host: shared, reports: &mut reports },
                    &mut outbox,
                );
                page.output = Output { outbox, reports };
            });
            for Output { outbox: own, reports } in pages.iter_mut().map(|page| &mut page.output) {
                let mut later = ReadOnly { host: shared, reports };
                outbox.take_from(own, None, |loss| {
                    later.fault(Fault::new(loss, None, Entity::default()))
                });
            }
            let mut reports = Reports::default();
            second_pass(
                pages,
                frame,
                &mut ReadOnly { host: shared, reports: &mut reports },
                outbox,
            );
            pages.iter_mut().for_each(|page| page.output.reports.deliver(host));
            reports.deliver(host);
        });
    }
}
