//! Agents, and the handles of their variables.

use std::ffi::c_char;

use bt_core::{AgentId, AgentMut, AgentRef, Entity, Value};

use crate::arguments::{Output, options, text};
use crate::error::{
    BT_ERROR_FOREIGN, BT_ERROR_STALE, BT_ERROR_VALUE, Error, Result, boundary, bt_result,
};
use crate::handles::{Kind, Shared, Table, bt_handle};
use crate::host::World;
use crate::library::{TREES, bt_library, bt_tree, not_found};
use crate::manager::{MANAGERS, Manager, bt_manager, check_dt};
use crate::node::{BT_NO_STATUS, bt_status, status_of};
use crate::value::{ResultOf, bt_entity, bt_value};

/// Names one of a manager's agents. It has 16 bytes in every release.
///
/// A game can store `id` in its own save: a restored manager has the agent under the same id.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bt_agent {
    /// The manager that holds it.
    pub manager: bt_manager,
    /// Its id in that manager.
    pub id: u64,
}

/// A variable that has been looked up. It works for any agent of its tree's library, and is
/// fastest for those that run the version of the tree that it came from.
pub type bt_variable = bt_handle;

/// What `bt_agent_control` does.
pub type bt_command = i32;

/// Stops the agent's ticks and its clock, until `BT_RESUME`.
pub const BT_PAUSE: bt_command = 0;
/// Ends a pause.
pub const BT_RESUME: bt_command = 1;
/// Halts the running nodes. Ticks then do nothing, until `BT_RESTART`.
pub const BT_STOP: bt_command = 2;
/// Halts the running nodes. The next tick starts at the root, with the same variables.
pub const BT_RESTART: bt_command = 3;

/// A new agent's settings. Every field but `size` may be 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_agent_options {
    /// `sizeof(bt_agent_options)`
    pub size: u32,
    /// If it is not 0, the agent stops when its root finishes. Otherwise it starts again.
    pub run_once: i32,
    /// The game's id for the character, which nodes receive.
    pub entity: bt_entity,
    /// Seeds its random numbers. The same tree, seed and inputs give the same run.
    pub seed: u64,
}

/// The state of an agent.
#[repr(C)]
pub struct bt_agent_info {
    /// Set this to `sizeof(bt_agent_info)` before the call.
    pub size: u32,
    /// The root's status in the last tick. It is `BT_NO_STATUS` before the first, and after a
    /// stop or a restart.
    pub status: bt_status,
    /// 1 if it is paused.
    pub is_paused: i32,
    /// 1 if it was stopped, or has run once.
    pub is_stopped: i32,
    /// 1 if frames skip it, because all its running nodes are waiting.
    pub is_asleep: i32,
    /// It ticks in one of this many frames.
    pub period: u32,
    /// Its entity.
    pub entity: bt_entity,
    /// Its own clock, in seconds.
    pub time: f64,
}

pub(crate) struct Variable {
    core: bt_core::Variable,
    library: bt_library,
}

pub(crate) static VARIABLES: Table<Variable> = Table::new(Kind::Variable);

#[cold]
fn of_another_library(what: &str) -> Error {
    Error::new(BT_ERROR_FOREIGN, format!("the {what} belongs to another library than the manager"))
}

#[inline]
fn variable_for(manager: &Manager, variable: bt_variable) -> Result<Shared<Variable>> {
    let variable = VARIABLES.read(variable)?;
    if variable.library == manager.library {
        Ok(variable)
    } else {
        Err(of_another_library("variable"))
    }
}

impl bt_agent {
    pub(crate) fn new(manager: bt_manager, id: AgentId) -> Self {
        bt_agent { manager, id: id.to_bits() }
    }

    pub(crate) fn id(self) -> AgentId {
        AgentId::from_bits(self.id)
    }

    #[cold]
    pub(crate) fn missing(self) -> Error {
        let message = format!("the manager has no agent {}: it may have been removed", self.id());
        Error::new(BT_ERROR_STALE, message)
    }

    #[inline]
    pub(crate) fn view(self, manager: &Manager) -> Result<AgentRef<'_>> {
        manager.core.get(self.id()).ok_or_else(|| self.missing())
    }

    /// Does work in which the agent's nodes may be called.
    fn change<R>(self, work: impl FnOnce(&mut AgentMut, &mut World) -> Result<R>) -> Result<R> {
        let Manager { core, world, .. } = &mut *MANAGERS.write(self.manager)?;
        let mut agent = core.get_mut(self.id()).ok_or_else(|| self.missing())?;
        World { agent: Some(self.id()), ..*world }.enter(|world| work(&mut agent, world))
    }
}

/// Looks up a variable or a global that a tree declares or uses.
///
/// Ownership: free `*variable` with `bt_free`.
/// Threads: any number at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_tree_variable(
    tree: bt_tree,
    name: *const c_char,
    variable: *mut bt_variable,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(variable, "variable") }?;
        let (loaded, name) = (TREES.read(tree)?, unsafe { text(name, "name") }?);
        let tree = loaded.newest();
        let missing = || not_found("the tree has no variable", name, tree.variable_names());
        let core = tree.variable(name).ok_or_else(missing)?;
        out.set(VARIABLES.insert(Variable { core, library: loaded.library }));
        Ok(())
    })
}

/// Creates an agent in a manager. `options` may be NULL.
///
/// Ownership: the manager's, until `bt_agent_remove`.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_new(
    manager: bt_manager,
    tree: bt_tree,
    options: *const bt_agent_options,
    agent: *mut bt_agent,
) -> bt_result {
    boundary(|| {
        let (out, options) =
            unsafe { (Output::new(agent, "agent")?, self::options(options, "options")?) };
        let (mut owner, tree) = (MANAGERS.write(manager)?, TREES.read(tree)?);
        if tree.library != owner.library {
            return Err(of_another_library("tree"));
        }
        let agent = bt_core::Agent::new(&tree.newest())
            .with_entity(Entity::from_bits(options.entity))
            .with_seed(options.seed);
        let agent = if options.run_once != 0 { agent.with_run_once() } else { agent };
        out.set(bt_agent::new(manager, owner.core.add(agent)));
        Ok(())
    })
}

/// Halts an agent's running nodes, and removes it. Its id never names another agent.
///
/// Ownership: ends the manager's.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub extern "C" fn bt_agent_remove(agent: bt_agent) -> bt_result {
    boundary(|| {
        let Manager { core, world, .. } = &mut *MANAGERS.write(agent.manager)?;
        let removed = world.enter(|world| core.remove(agent.id(), world));
        removed.map(drop).ok_or_else(|| agent.missing())
    })
}

/// Advances one agent by `dt` seconds and ticks it, even if it is asleep. This is for a game that
/// ticks each agent itself, in place of `bt_manager_tick`. `status` may be NULL.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager. Nodes run on the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_tick(
    agent: bt_agent,
    dt: f64,
    status: *mut bt_status,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::optional(status) };
        check_dt(dt)?;
        let status =
            agent.change(|agent, world| Ok(agent.update(|agent| agent.tick(dt, world))))?;
        out.iter().for_each(|out| out.set(status_of(status)));
        Ok(())
    })
}

/// Pauses, resumes, stops or restarts an agent.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub extern "C" fn bt_agent_control(agent: bt_agent, command: bt_command) -> bt_result {
    boundary(|| {
        agent.change(|agent, world| {
            match command {
                BT_PAUSE => agent.pause(),
                BT_RESUME => agent.resume(),
                BT_STOP => agent.stop(world),
                BT_RESTART => agent.restart(world),
                _ => return Err(Error::argument(format!("{command} is not a `bt_command`"))),
            }
            Ok(())
        })
    })
}

/// Makes an agent tick in one of every `frames` frames, with the time since its last tick as
/// its `dt`.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub extern "C" fn bt_agent_set_period(agent: bt_agent, frames: u32) -> bt_result {
    boundary(|| {
        agent.change(|agent, _| {
            agent.set_period(frames);
            Ok(())
        })
    })
}

/// Describes an agent.
///
/// Ownership: nothing changes hands.
/// Threads: any number at once, unless a call is changing the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_get_info(agent: bt_agent, info: *mut bt_agent_info) -> bt_result {
    boundary(|| {
        let (out, manager) =
            (unsafe { Output::sized(info, "info") }?, MANAGERS.read(agent.manager)?);
        let agent = agent.view(&manager)?;
        out.set_sized(|size| bt_agent_info {
            size,
            status: agent.status().map_or(BT_NO_STATUS, status_of),
            is_paused: agent.is_paused().into(),
            is_stopped: agent.is_stopped().into(),
            is_asleep: agent.is_asleep().into(),
            period: agent.period(),
            entity: agent.entity().to_bits(),
            time: agent.time(),
        });
        Ok(())
    })
}

/// Reads a variable. Returns `BT_NO_VALUE` while it is unset.
///
/// Ownership: text and lists in `*value` are a borrowed result.
/// Threads: any number at once, unless a call is changing the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_get(
    agent: bt_agent,
    variable: bt_variable,
    value: *mut bt_value,
) -> bt_result {
    boundary(|| {
        let (out, manager) =
            (unsafe { Output::new(value, "value") }?, MANAGERS.read(agent.manager)?);
        let value: Option<Value> =
            agent.view(&manager)?.get(&variable_for(&manager, variable)?.core);
        out.set(ResultOf::AgentGet.keep(|arena| bt_value::of(value.as_ref(), arena)));
        Ok(value.is_some())
    })
}

/// Writes a variable, and wakes the agent if it is waiting for that.
///
/// Ownership: `value` is copied.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_set(
    agent: bt_agent,
    variable: bt_variable,
    value: *const bt_value,
) -> bt_result {
    boundary(|| {
        let mut manager = MANAGERS.write(agent.manager)?;
        let variable = &variable_for(&manager, variable)?.core;
        let mut agent = manager.core.get_mut(agent.id()).ok_or_else(|| agent.missing())?;
        match unsafe { bt_value::read(value) }? {
            Some(value) => {
                agent.set(variable, value).map_err(|error| Error::new(BT_ERROR_VALUE, error))?
            }
            None => agent.unset(variable),
        }
        Ok(())
    })
}

/// Sends an agent an event, which it sees during its next tick. `payload` may be NULL.
///
/// Ownership: `name` and `payload` are copied.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_send(
    agent: bt_agent,
    name: *const c_char,
    payload: *const bt_value,
) -> bt_result {
    boundary(|| {
        agent.change(|agent, _| unsafe {
            agent.send(text(name, "name")?, bt_value::read_payload(payload)?);
            Ok(())
        })
    })
}
