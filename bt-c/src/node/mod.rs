//! Node types that are made of callbacks.

mod call;
mod context;
mod executor;
mod fields;
mod frames;
mod numbers;
mod state;
mod ticket;

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::meta::{NodeKind, NodeMeta};
use bt_core::{AbortType, Diagnostics, Status, export};

pub(crate) use call::{Outer, THREAD};
use call::{bt_call, bt_context};
pub(crate) use state::copying;

use crate::arguments::{UserData, null, sized, text};
use crate::error::{BT_ERROR_LOAD, Error, Result, boundary, bt_result};
use crate::files::bt_sink;
use crate::library::{LIBRARIES, Library, bt_library};
use crate::value::bt_value;

/// What a node returns. A C `bool` converts to success or failure.
pub type bt_status = i32;

/// There is no status.
pub const BT_NO_STATUS: bt_status = -1;
/// The node has failed, or the condition does not hold.
pub const BT_FAILURE: bt_status = 0;
/// The node has succeeded, or the condition holds.
pub const BT_SUCCESS: bt_status = 1;
/// The node needs more ticks.
pub const BT_RUNNING: bt_status = 2;
/// The node was halted. Only `end` sees this.
pub const BT_HALTED: bt_status = 3;

pub(crate) fn status_of(status: Status) -> bt_status {
    match status {
        Status::Failure => BT_FAILURE,
        Status::Success => BT_SUCCESS,
        Status::Running => BT_RUNNING,
    }
}

const MAX_STATE_SIZE: u32 = 1 << 24;

/// A node type. Only `size`, `meta` and `tick` are required.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_node_type {
    /// `sizeof(bt_node_type)`
    pub size: u32,
    /// The bytes of plain state that the node has for each agent, up to 16 MiB. They are aligned
    /// to 8, zeroed at each start, and copied and saved as they are, so they must hold no pointers.
    pub state_size: u32,
    /// Raise this, up to 65535, when the meaning of the state changes. A node whose plain state
    /// was saved with another version or size starts again.
    pub state_version: u32,
    /// The name, kind and fields, as one node of a manifest in JSON. See `BT_META`.
    pub meta: *const c_char,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// Called once, when no library, tree or agent uses the type any more.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// Does one tick's work. A condition must not return `BT_RUNNING`. A service's is called at
    /// each interval, and what it returns is ignored.
    pub tick: Option<unsafe extern "C" fn(context: bt_context, call: *const bt_call) -> bt_status>,
    /// Called once after each run in which `tick` was called, however it ended. A condition has none.
    pub end: Option<unsafe extern "C" fn(context: bt_context, call: *const bt_call)>,
    /// For a decorator whose `meta` has `observes`: returns `BT_SUCCESS` if its child may run. It
    /// must change nothing. It is asked at each start, and later as the node's `abortType` says.
    /// If it returns `BT_FAILURE` the node fails, and `tick` is not called.
    pub allows:
        Option<unsafe extern "C" fn(context: bt_context, call: *const bt_call) -> bt_status>,
    /// Called as a tree loads, for each node of this type. An error rejects the tree. What it
    /// stores in `*node` is that node's `call->node`. A field that is bound or names a variable
    /// is `BT_UNSET` here, and `fields` lasts until `release_node` returns.
    pub prepare: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            fields: *const bt_value,
            count: usize,
            node: *mut *mut c_void,
        ) -> bt_result,
    >,
    /// Called once for each successful `prepare`, when its tree is no longer used.
    pub release_node: Option<unsafe extern "C" fn(node: *mut c_void)>,
    /// Creates a state, in place of plain bytes. It needs `drop_state`.
    pub create_state:
        Option<unsafe extern "C" fn(user: *mut c_void, state: *mut *mut c_void) -> bt_result>,
    /// Called once for each state that was created, copied or loaded.
    pub drop_state: Option<unsafe extern "C" fn(user: *mut c_void, state: *mut c_void)>,
    /// Writes a state with `bt_write`. It needs `load_state`. Without the two, a running node
    /// starts again after a restore or a rollback.
    pub save_state: Option<
        unsafe extern "C" fn(user: *mut c_void, state: *const c_void, sink: bt_sink) -> bt_result,
    >,
    /// Creates a state from what `save_state` wrote under that `state_version`. After an error the
    /// node starts again.
    pub load_state: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            data: *const c_void,
            size: usize,
            version: u32,
            state: *mut *mut c_void,
        ) -> bt_result,
    >,
    /// Copies a state that can be saved. Without it, a copy is a save and a load.
    pub copy_state: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            state: *const c_void,
            copy: *mut *mut c_void,
        ) -> bt_result,
    >,
}

impl bt_node_type {
    fn has_state(&self) -> bool {
        self.create_state.is_some() || self.state_size > 0
    }
}

pub(crate) struct NodeType {
    callbacks: bt_node_type,
    meta: NodeMeta,
    user: UserData,
}

// SAFETY: `callbacks.meta` is not read again, and `user` is as in `UserData`.
unsafe impl Send for NodeType {}
// SAFETY: as above.
unsafe impl Sync for NodeType {}

fn read_meta(json: &str, library: &Library) -> Result<NodeMeta> {
    // The text begins on the first line, so that lines and columns are nearly its own.
    let source = Source::new("<meta>", format!("{{\"nodes\":[{json}\n]}}"));
    let mut problems = Diagnostics::new();
    let mut nodes = export::read_manifest(&source, library.core.limits(), &mut problems);
    // A manifest may have unknown keys, but here one is a typo.
    if !problems.is_empty() {
        return Err(library.reject(problems));
    }
    let meta = nodes.pop().filter(|_| nodes.is_empty());
    meta.ok_or_else(|| Error::new(BT_ERROR_LOAD, "`meta` must describe exactly one node"))
}

fn check(node: &bt_node_type, meta: &NodeMeta) -> Result {
    let (has_object, has_state) = (node.create_state.is_some(), node.has_state());
    let observes = meta.observes != AbortType::None;
    let rules = [
        (meta.flow.is_some(), "`flow` is only for nodes without code"),
        (meta.any_config, "`anyConfig` is only for mocks"),
        (
            meta.kind == NodeKind::Condition && (has_state || node.end.is_some()),
            "a condition has no state and no `end`",
        ),
        (observes && meta.kind != NodeKind::Decorator, "only a decorator has `observes`"),
        (observes != node.allows.is_some(), "`observes` and `allows` need each other"),
        (meta.pure && meta.chance, "a node cannot have both `pure` and `chance`"),
        (node.release_node.is_some() && node.prepare.is_none(), "`release_node` needs `prepare`"),
        (node.state_size > MAX_STATE_SIZE, "`state_size` is over 16 MiB"),
        (node.state_version > u16::MAX.into(), "`state_version` is over 65535"),
        (has_object && node.state_size > 0, "set `state_size` or `create_state`, and not both"),
        (
            has_object != node.drop_state.is_some(),
            "`create_state` and `drop_state` need each other",
        ),
        (
            node.save_state.is_some() != node.load_state.is_some(),
            "`save_state` and `load_state` need each other",
        ),
        (node.save_state.is_some() && !has_object, "`save_state` needs `create_state`"),
        (node.copy_state.is_some() && node.save_state.is_none(), "`copy_state` needs `save_state`"),
    ];
    let broken = rules.iter().find(|(is_broken, _)| *is_broken).map(|(_, rule)| rule.to_string());
    match broken.or_else(|| fields::check(&meta.fields)) {
        Some(problem) => Err(Error::argument(format!("the node type `{}`: {problem}", meta.name))),
        None => Ok(()),
    }
}

/// Registers a node type, for the trees that are loaded afterwards. It replaces a built-in node of
/// the same name, and a name that was registered before is an error.
///
/// Ownership: `node_type` and its `meta` are copied. If the call fails, `release` is not called.
/// Threads: any, while no other call uses the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_library_register(
    library: bt_library,
    node_type: *const bt_node_type,
) -> bt_result {
    boundary(|| {
        let library = &mut *LIBRARIES.write(library)?;
        let callbacks = unsafe { sized(node_type, "node_type") }?;
        let meta = read_meta(unsafe { text(callbacks.meta, "meta") }?, library)?;
        callbacks.tick.ok_or_else(|| null("tick"))?;
        check(&callbacks, &meta)?;
        library.claim_names(&meta)?;
        let user = UserData { pointer: callbacks.user, release: callbacks.release };
        let definition = executor::definition(Arc::new(NodeType { callbacks, meta, user }));
        library.core.registry_mut().insert(definition).map_err(Error::argument)
    })
}
