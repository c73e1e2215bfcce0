//! Actions that the game finishes later.

use std::num::NonZero;
use std::task::Waker;

use bt_core::{Context, Status};

use super::call::{Access, bt_context, with_call};
use super::{BT_FAILURE, BT_SUCCESS, bt_status};
use crate::arguments::Output;
use crate::error::{Error, boundary, bt_result};
use crate::handles::{Kind, Table, bt_handle};

/// Names one run of an action, for `bt_finish`. It expires when that run ends.
pub type bt_ticket = bt_handle;

struct Waiting {
    outcome: Option<Status>,
    agent: Waker,
}

static TICKETS: Table<Waiting> = Table::new(Kind::Ticket);

/// The owner of a ticket, in a node's state.
pub(super) struct Ticket(NonZero<bt_ticket>);

impl Ticket {
    /// Returns how the game finished it, or else puts the node to sleep.
    #[cold]
    #[inline(never)]
    pub fn poll(&self, context: &mut Context) -> Status {
        // A reload may have given the agent another waker.
        let agent = context.waker();
        let outcome = TICKETS.wait(self.0.get()).ok().and_then(|mut waiting| {
            waiting.agent = agent;
            waiting.outcome
        });
        context.sleep();
        outcome.unwrap_or(Status::Running)
    }
}

impl Drop for Ticket {
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        _ = TICKETS.wait(self.0.get()).map(|locked| TICKETS.remove(self.0.get(), locked));
    }
}

/// Hands the rest of an action's run to the game. The action then returns `BT_RUNNING`, and is
/// not ticked again: it sleeps until `bt_finish`, or until it is halted. `end` is still called.
///
/// A ticket cannot be saved. After a restore or a rollback the action starts again.
///
/// Ownership: the ticket is the library's, and is not freed.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_defer(context: bt_context, ticket: *mut bt_ticket) -> bt_result {
    let out = unsafe { Output::new(ticket, "ticket") };
    with_call(context, |call| {
        let (out, agent) = (out?, call.context_mut()?.waker());
        let Access::Defer(mut held) = call.lent.access else {
            return Err(Error::argument("only an action's `tick` can call `bt_defer`"));
        };
        // SAFETY: the node's state is borrowed for the call.
        let ticket = unsafe { held.as_mut() }.get_or_insert_with(|| {
            let handle = TICKETS.insert(Waiting { outcome: None, agent });
            Ticket(NonZero::new(handle).expect("no handle is 0"))
        });
        out.set(ticket.0.get());
        Ok(())
    })
}

/// Finishes a deferred action with `BT_SUCCESS` or `BT_FAILURE`, in its agent's next tick. If the
/// callback that took the ticket has not yet returned, it finishes in this tick.
///
/// `BT_ERROR_STALE` means that the action was halted or finished first, which a game can ignore.
///
/// Ownership: nothing changes hands.
/// Threads: any, at any time, even during a tick.
#[unsafe(no_mangle)]
pub extern "C" fn bt_finish(ticket: bt_ticket, status: bt_status) -> bt_result {
    boundary(|| {
        if status != BT_SUCCESS && status != BT_FAILURE {
            return Err(Error::argument("`status` must be `BT_SUCCESS` or `BT_FAILURE`"));
        }
        let mut waiting = TICKETS.wait(ticket)?;
        if waiting.outcome.is_some() {
            return Err(Kind::Ticket.reject(ticket));
        }
        waiting.outcome = Some((status == BT_SUCCESS).into());
        waiting.agent.wake_by_ref();
        Ok(())
    })
}
