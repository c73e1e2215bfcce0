//! What a node can do with its context.

use std::ffi::c_char;

use bt_core::names::normalize;
use bt_core::{Event, NodeError};

use super::call::{bt_context, with_call};
use super::{BT_FAILURE, bt_status, status_of};
use crate::arguments::{Output, text};
use crate::error::{BT_ERROR_VALUE, Error, bt_result};
use crate::message::{bt_level, level_from};
use crate::value::bt_value;

#[cold]
fn unfit(error: NodeError) -> Error {
    Error::new(BT_ERROR_VALUE, error)
}

/// Reads the variable that the field at index `field` names. Returns `BT_NO_VALUE` while it is
/// unset or null, and if the field is optional and left out. Any other value is of the type that
/// the field `holds`.
///
/// Ownership: text and lists in `*value` last until the callback returns.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_get(
    context: bt_context,
    field: u32,
    value: *mut bt_value,
) -> bt_result {
    let out = unsafe { Output::new(value, "value") };
    with_call(context, |call| {
        let (out, Some(variable)) = (out?, call.fields().variable(field)?) else {
            return Ok(false);
        };
        let value = variable.get(call.context()).map_err(unfit)?;
        out.set(bt_value::of(value.as_ref(), &mut call.arena));
        Ok(value.is_some_and(|value| !value.is_null()))
    })
}

/// Writes the variable that the field at index `field` names. The field must have `writes`. If it
/// is optional and left out, this does nothing.
///
/// Ownership: `value` is copied.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_set(
    context: bt_context,
    field: u32,
    value: *const bt_value,
) -> bt_result {
    with_call(context, |call| {
        let (value, fields) = (unsafe { bt_value::read(value) }?, call.fields());
        call.change_variables(|context| match (fields.output(field)?, value) {
            (None, _) => Ok(()),
            (Some(out), Some(value)) => context.set(out, value).map_err(unfit),
            (Some(out), None) => context.unset(out).map_err(unfit),
        })?
    })
}

/// Ticks a child of a decorator or a composite, which starts if it was not running. A child that
/// is still running when the node finishes is halted.
///
/// Ownership: nothing changes hands.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_tick_child(
    context: bt_context,
    child: u32,
    status: *mut bt_status,
) -> bt_result {
    let out = unsafe { Output::new(status, "status") };
    with_call(context, |call| {
        let (out, child) = (out?, call.child(child)?);
        let status = if call.has_panicked() {
            BT_FAILURE
        } else {
            status_of(call.change_variables(|context| context.tick_child(child))?)
        };
        out.set(status);
        Ok(())
    })
}

/// Halts a child of a decorator or a composite, if it is running.
///
/// Ownership: nothing changes hands.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub extern "C" fn bt_halt_child(context: bt_context, child: u32) -> bt_result {
    with_call(context, |call| {
        let child = call.child(child)?;
        call.change_variables(|context| context.halt_child(child))
    })
}

/// Says that, if it returns `BT_RUNNING`, the node has nothing to do until the agent's clock
/// reaches `until`, a variable that its fields name changes, an event arrives, or a child has
/// work. `until` may be `INFINITY`. A frame skips an agent whose running nodes all sleep.
///
/// The node may be ticked sooner, so it must check what it is waiting for, and sleep again.
///
/// Ownership: nothing changes hands.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub extern "C" fn bt_sleep(context: bt_context, until: f64) -> bt_result {
    with_call(context, |call| call.context_mut().map(|context| context.sleep_until(until)))
}

/// Draws a uniform number in [0, 1) from the agent's generator, which saves and replays keep. A
/// condition that calls this must have `chance` in its `meta`.
///
/// Ownership: nothing changes hands.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_random(context: bt_context, number: *mut f64) -> bt_result {
    let out = unsafe { Output::new(number, "number") };
    with_call(context, |call| out.map(|out| out.set(call.context().rng().unit())))
}

/// Emits an event for `bt_manager_drain`. `payload` may be NULL.
///
/// Ownership: `name` and `payload` are copied.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_emit(
    context: bt_context,
    name: *const c_char,
    payload: *const bt_value,
) -> bt_result {
    with_call(context, |call| {
        let event = unsafe { Event::new(text(name, "name")?, bt_value::read_payload(payload)?) };
        call.context_mut().map(|context| context.emit(event))
    })
}

/// Finds the first event of this name that the tick sees, or returns `BT_NO_VALUE`. `payload` may
/// be NULL.
///
/// Ownership: text and lists in `*payload` last until the callback returns.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_received(
    context: bt_context,
    name: *const c_char,
    payload: *mut bt_value,
) -> bt_result {
    let out = unsafe { Output::optional(payload) };
    with_call(context, |call| {
        let (name, (context, arena)) =
            (normalize(unsafe { text(name, "name") }?), call.context_and_arena());
        let event = context.events().iter().find(|event| event.name == &*name);
        if let Some((out, event)) = out.zip(event) {
            out.set(bt_value::of(Some(&event.payload), arena));
        }
        Ok(event.is_some())
    })
}

/// Sends a line to the manager's `on_message`, and to the debugger.
///
/// Ownership: `message` is copied.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_log(
    context: bt_context,
    level: bt_level,
    message: *const c_char,
) -> bt_result {
    with_call(context, |call| {
        let (level, message) = (level_from(level)?, unsafe { text(message, "message") }?);
        call.context_mut().map(|context| context.log(level, message))
    })
}

/// Reports a fault. The node fails, whatever it returns, and the manager's `on_message` receives
/// the message. Only a callback's first fault is reported.
///
/// Ownership: `message` is copied.
/// Threads: the callback's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_fault(context: bt_context, message: *const c_char) -> bt_result {
    with_call(context, |call| {
        call.fail(NodeError::new(unsafe { text(message, "message") }?));
        Ok(())
    })
}
