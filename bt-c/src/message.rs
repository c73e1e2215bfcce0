//! Diagnostics, faults, log lines and changes, in the one form that C receives them.

use std::ffi::{c_char, c_void};
use std::io::Write;

use bt_core::diagnostic::Place;
use bt_core::{Diagnostic, Entity, LogLevel, NodeRef};

use crate::agent::bt_agent;
use crate::error::{Error, Result, c_string};
use crate::value::bt_entity;

/// What a message is about. Later releases may add kinds.
pub type bt_message_kind = i32;

/// A problem in a file, found by a load or a reload.
pub const BT_MESSAGE_DIAGNOSTIC: bt_message_kind = 0;
/// An error during a tick. The node that caused it fails.
pub const BT_MESSAGE_FAULT: bt_message_kind = 1;
/// A line that a node logged.
pub const BT_MESSAGE_LOG: bt_message_kind = 2;
/// Something that a restore or a reload could not keep.
pub const BT_MESSAGE_CHANGE: bt_message_kind = 3;

/// How serious a message is.
pub type bt_level = i32;

/// Information.
pub const BT_LEVEL_INFO: bt_level = 0;
/// A warning.
pub const BT_LEVEL_WARNING: bt_level = 1;
/// An error.
pub const BT_LEVEL_ERROR: bt_level = 2;

/// A message for the game's log. Its strings are never NULL, and last until the callback returns.
#[repr(C)]
pub struct bt_message {
    /// The size of the library's struct.
    pub size: u32,
    /// What it is about.
    pub kind: bt_message_kind,
    /// How serious it is.
    pub level: bt_level,
    /// The line in `file`, counted from 1, or 0.
    pub line: u32,
    /// The column in `file`, counted in characters from 1, or 0.
    pub column: u32,
    /// The agent that it is about. `manager` is 0 if there is none.
    pub agent: bt_agent,
    /// That agent's entity, or all bits set.
    pub entity: bt_entity,
    /// The whole message, ready to print. A diagnostic has several lines.
    pub text: *const c_char,
    /// The message alone, without its place.
    pub summary: *const c_char,
    /// A diagnostic's code, such as "unknown-field", or "".
    pub code: *const c_char,
    /// Advice, or "".
    pub help: *const c_char,
    /// The file, or "".
    pub file: *const c_char,
    /// The path of the node in its tree, or "".
    pub node: *const c_char,
}

/// Receives a message. Without one, messages are printed to standard error.
pub type bt_on_message =
    Option<unsafe extern "C" fn(user: *mut c_void, message: *const bt_message)>;

pub(crate) fn level_from(level: bt_level) -> Result<LogLevel> {
    match level {
        BT_LEVEL_INFO => Ok(LogLevel::Info),
        BT_LEVEL_WARNING => Ok(LogLevel::Warn),
        BT_LEVEL_ERROR => Ok(LogLevel::Error),
        _ => Err(Error::argument(format!("{level} is not a `bt_level`"))),
    }
}

pub(crate) fn level_of(level: LogLevel) -> bt_level {
    match level {
        LogLevel::Warn => BT_LEVEL_WARNING,
        LogLevel::Error => BT_LEVEL_ERROR,
        _ => BT_LEVEL_INFO,
    }
}

#[derive(Default)]
pub(crate) struct Message<'m> {
    pub kind: bt_message_kind,
    pub level: bt_level,
    pub agent: bt_agent,
    pub entity: Entity,
    pub text: String,
    pub summary: &'m str,
    pub code: &'m str,
    pub help: &'m str,
    pub file: &'m str,
    pub place: Option<Place>,
    pub node: String,
}

impl<'m> Message<'m> {
    pub fn of_diagnostic(problem: &'m Diagnostic) -> Self {
        Message {
            kind: BT_MESSAGE_DIAGNOSTIC,
            level: if problem.is_error() { BT_LEVEL_ERROR } else { BT_LEVEL_WARNING },
            text: problem.render(false).trim_end().into(),
            summary: problem.message(),
            code: problem.code(),
            help: problem.help().unwrap_or_default(),
            file: problem.file().unwrap_or_default(),
            place: problem.place().cloned(),
            node: problem.node().unwrap_or_default().into(),
            ..Message::default()
        }
    }

    pub fn at(self, node: Option<NodeRef>) -> Self {
        let path = node.map(NodeRef::path).unwrap_or_default();
        Message { place: node.and_then(NodeRef::place), node: path, ..self }
    }

    pub fn send(&self, on_message: bt_on_message, user: *mut c_void) {
        let Some(on_message) = on_message else {
            _ = writeln!(std::io::stderr(), "bt: {}", self.text);
            return;
        };
        let file = self.place.as_ref().map_or(self.file, |place| place.source().name());
        let (line, column) = self.place.as_ref().map_or((0, 0), Place::line_and_column);
        let strings =
            [&self.text, self.summary, self.code, self.help, file, &self.node].map(c_string);
        let [text, summary, code, help, file, node] = strings.each_ref().map(|one| one.as_ptr());
        let message = bt_message {
            size: size_of::<bt_message>() as u32,
            kind: self.kind,
            level: self.level,
            line: line as u32,
            column: column as u32,
            agent: self.agent,
            entity: self.entity.to_bits(),
            text,
            summary,
            code,
            help,
            file,
            node,
        };
        unsafe { on_message(user, &message) }
    }
}
