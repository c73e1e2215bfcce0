//! Managers: frames, and the events that come out of them.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use bt_core::{AgentId, Change, Event};

use crate::agent::bt_agent;
use crate::arguments::{Output, null, options};
use crate::error::{Error, Result, boundary, bt_result};
use crate::handles::{Exclusive, Kind, Table, bt_handle, lock};
use crate::host::World;
use crate::library::{LIBRARIES, bt_library};
use crate::message::bt_on_message;
use crate::value::{ResultOf, bt_entity, bt_text, bt_value};

/// Holds agents, and ticks those that have work.
pub type bt_manager = bt_handle;

/// A manager's settings. Every field but `size` may be 0. The callbacks run on the thread that is
/// using the manager.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_manager_options {
    /// `sizeof(bt_manager_options)`
    pub size: u32,
    /// The game's world. It is passed to these callbacks, and to nodes.
    pub world: *mut c_void,
    /// Receives faults, log lines, and what a restore or a reload could not keep.
    pub on_message: bt_on_message,
    /// Returns 0 for an entity that has been despawned. Variables that hold it become null.
    pub is_alive: Option<unsafe extern "C" fn(world: *mut c_void, entity: bt_entity) -> i32>,
    /// Returns a number that changes with each despawn. With it, a frame asks `is_alive` about
    /// the entities of sleeping agents only after a despawn.
    pub despawn_count: Option<unsafe extern "C" fn(world: *mut c_void) -> u64>,
}

/// An event that a node emitted.
#[repr(C)]
pub struct bt_event {
    /// Set this to `sizeof(bt_event)` before the call.
    pub size: u32,
    /// The agent that emitted it.
    pub agent: bt_agent,
    /// That agent's entity, or all bits set if the agent has been removed.
    pub entity: bt_entity,
    /// What came with it.
    pub payload: bt_value,
    /// Its name.
    pub name: bt_text,
}

pub(crate) struct Manager {
    pub core: bt_core::Manager,
    pub world: World,
    pub library: bt_library,
}

pub(crate) static MANAGERS: Table<Manager> = Table::new(Kind::Manager);

impl Manager {
    /// Does a restore or a reload, and reports its changes.
    pub fn change(
        &mut self,
        work: impl FnOnce(&mut bt_core::Manager, &mut World) -> Result<Vec<(AgentId, Change)>>,
    ) -> Result {
        let mut changes = self.world.enter(|world| work(&mut self.core, world))?;
        // That alone loses nothing, and every agent of a crowd would report it.
        changes.retain(|(_, change)| !matches!(change, Change::TreeChanged { .. }));
        for (id, change) in changes {
            let entity = self.core.get(id).map(|agent| agent.entity());
            self.world.report_change(id, entity.unwrap_or_default(), &change);
        }
        Ok(())
    }

    /// Does a restore or a rollback. Earlier events would name ids that may now be other agents'.
    pub fn rewind(
        &mut self,
        work: impl FnOnce(&mut bt_core::Manager) -> Result<Vec<(AgentId, Change)>>,
    ) -> Result {
        self.change(|core, _| work(core).inspect(|_| core.drain::<Event>().for_each(drop)))
    }
}

/// The managers of one library, oldest first.
#[derive(Clone, Default)]
pub(crate) struct Managers(Arc<Mutex<Vec<bt_manager>>>);

impl Managers {
    fn living(&self) -> std::sync::MutexGuard<'_, Vec<bt_manager>> {
        let mut handles = lock(&self.0);
        handles.retain(|handle| MANAGERS.contains(*handle));
        handles
    }

    pub fn lock_all(&self) -> Result<Vec<Exclusive<Manager>>> {
        self.living().iter().map(|handle| MANAGERS.write(*handle)).collect()
    }
}

pub(crate) fn check_dt(dt: f64) -> Result {
    if !(0.0..=1e9).contains(&dt) {
        return Err(Error::argument(format!("`dt` is {dt}, and must be from 0 to 1e9 seconds")));
    }
    Ok(())
}

/// Creates a manager for the trees of `library`. `options` may be NULL.
///
/// Ownership: free `*manager` with `bt_free`. `options` is copied, and `world` stays the game's.
/// Threads: any number at once, unless a call is changing the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_new(
    library: bt_library,
    options: *const bt_manager_options,
    manager: *mut bt_manager,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(manager, "manager") }?;
        let (options, owner) =
            (unsafe { self::options(options, "options") }?, LIBRARIES.read(library)?);
        let world = World { manager: 0, options, agent: None };
        let handle = MANAGERS.insert(Manager { core: bt_core::Manager::new(), world, library });
        MANAGERS.write(handle)?.world.manager = handle;
        owner.managers.living().push(handle);
        out.set(handle);
        Ok(())
    })
}

/// Advances time by `dt` seconds, and ticks every agent that is awake and due. A node's fault
/// goes to `on_message`, and is no error of this call.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager. Nodes run on the calling thread, and
/// different managers may tick at once.
#[unsafe(no_mangle)]
pub extern "C" fn bt_manager_tick(manager: bt_manager, dt: f64) -> bt_result {
    boundary(|| {
        let Manager { core, world, .. } = &mut *MANAGERS.write(manager)?;
        check_dt(dt).map(|()| world.enter(|world| core.tick(dt, world)))
    })
}

/// Limits a frame to this many agents, taken in turn. Each gets the time since its last tick as
/// its `dt`. 0 removes the limit.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub extern "C" fn bt_manager_set_frame_cap(manager: bt_manager, agents: usize) -> bt_result {
    boundary(|| {
        MANAGERS.write(manager)?.core.set_frame_cap((agents > 0).then_some(agents));
        Ok(())
    })
}

/// Takes the oldest event that a node has emitted. Returns `BT_NO_VALUE` when there is none.
///
/// Ownership: the name, and text and lists in the payload, are a borrowed result.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_drain(manager: bt_manager, event: *mut bt_event) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::sized(event, "event") }?;
        let core = &mut MANAGERS.write(manager)?.core;
        let Some((id, event)) = core.drain::<Event>().next() else { return Ok(false) };
        let entity = core.get(id).map(|agent| agent.entity()).unwrap_or_default().to_bits();
        let (name, payload) = ResultOf::Drain
            .keep(|arena| (arena.text(&event.name), bt_value::of(Some(&event.payload), arena)));
        out.set_sized(|size| bt_event {
            size,
            agent: bt_agent::new(manager, id),
            entity,
            payload,
            name,
        });
        Ok(true)
    })
}

/// Lists the agents: sets `*count` to their number, and writes the first `capacity` of them.
/// `agents` may be NULL if `capacity` is 0.
///
/// Ownership: nothing changes hands.
/// Threads: any number at once, unless a call is changing the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_agents(
    manager: bt_manager,
    agents: *mut bt_agent,
    capacity: usize,
    count: *mut usize,
) -> bt_result {
    boundary(|| {
        let (count, core) =
            (unsafe { Output::new(count, "count") }?, &MANAGERS.read(manager)?.core);
        if agents.is_null() && capacity > 0 {
            return Err(null("agents"));
        }
        for (index, agent) in core.iter().take(capacity).enumerate() {
            unsafe { agents.add(index).write(bt_agent::new(manager, agent.id())) }
        }
        count.set(core.len());
        Ok(())
    })
}
