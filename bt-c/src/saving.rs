//! Saves, checkpoints and hashes.

use std::ffi::c_void;

use bt_core::{Entity, ManagerSnapshot, Snapshot};

use crate::agent::bt_agent;
use crate::arguments::{Output, bytes, options, utf8};
use crate::error::{
    BT_ERROR_CALLBACK, BT_ERROR_FOREIGN, BT_ERROR_SAVE, Error, Result, boundary, bt_result,
    callback,
};
use crate::handles::{Kind, Table, bt_handle};
use crate::library::LIBRARIES;
use crate::manager::{MANAGERS, bt_manager};
use crate::value::{ResultOf, bt_entity, bt_text};

/// A copy of a manager's state in memory, for rollback.
pub type bt_checkpoint = bt_handle;

/// The settings of a restore. Every field but `size` may be 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_restore_options {
    /// `sizeof(bt_restore_options)`
    pub size: u32,
    /// Passed to `map_entity`.
    pub user: *mut c_void,
    /// Replaces a saved entity with today's id for it and returns 1, or returns 0 if it is gone.
    /// A negative result cancels the restore. It is called for agents, variables and events, and
    /// not for the bytes of a node's state.
    pub map_entity: Option<unsafe extern "C" fn(user: *mut c_void, entity: *mut bt_entity) -> i32>,
}

impl bt_restore_options {
    /// Passes `visit` the function that maps entities, and returns the game's first error.
    fn map_entities(self, visit: impl FnOnce(&mut dyn FnMut(Entity) -> Option<Entity>)) -> Result {
        let Some(map) = self.map_entity else { return Ok(()) };
        let mut outcome = Ok(());
        visit(&mut |entity| {
            let (mut bits, mut answer) = (entity.to_bits(), 0);
            if outcome.is_ok() {
                outcome = callback("map_entity", || {
                    answer = unsafe { map(self.user, &mut bits) };
                    answer
                });
            }
            (answer > 0).then(|| Entity::from_bits(bits))
        });
        outcome.map_err(|error| Error::new(BT_ERROR_CALLBACK, error.message()))
    }
}

pub(crate) struct Checkpoint {
    core: bt_core::Checkpoint,
    manager: bt_manager,
}

pub(crate) static CHECKPOINTS: Table<Checkpoint> = Table::new(Kind::Checkpoint);

fn unusable(error: bt_core::SnapshotError) -> Error {
    Error::new(BT_ERROR_SAVE, error)
}

/// A C string's size is often counted with its NUL.
unsafe fn saved_text<'a>(data: *const c_void, size: usize) -> Result<&'a str> {
    let text = utf8(unsafe { bytes(data, size) }?, "data")?;
    Ok(text.strip_suffix('\0').unwrap_or(text))
}

/// Saves every agent of a manager, with the globals, as one line of JSON. Events that have not
/// been drained and `BT_POINTER` values are left out.
///
/// Ownership: `*save` is a borrowed result.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_save(manager: bt_manager, save: *mut bt_text) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(save, "save") }?;
        let json = MANAGERS.write(manager)?.core.snapshot().to_json();
        out.set(ResultOf::ManagerSave.keep(|arena| arena.text(&json)));
        Ok(())
    })
}

/// Replaces a manager's agents with those of a save, under their old ids. Their trees must be
/// loaded. No node's `end` is called. On an error nothing changes. `options` may be NULL.
///
/// Undrained events are discarded. Forget the agents that the save lacks, because new agents get
/// their ids, as they would have in the saved game.
///
/// Ownership: `data` is copied.
/// Threads: any, while no other call uses the manager or is changing its library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_restore(
    manager: bt_manager,
    data: *const c_void,
    size: usize,
    options: *const bt_restore_options,
) -> bt_result {
    boundary(|| {
        let mut manager = MANAGERS.write(manager)?;
        let (json, options) =
            unsafe { (saved_text(data, size)?, self::options(options, "options")?) };
        let library = LIBRARIES.read(manager.library)?;
        let mut save = ManagerSnapshot::from_json(json).map_err(unusable)?;
        options.map_entities(|map| save.map_entities(map))?;
        manager.rewind(|core| core.restore(&save, library.core.trees()).map_err(unusable))
    })
}

/// Saves one agent, without the globals, as one line of JSON.
///
/// Ownership: `*save` is a borrowed result.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_save(agent: bt_agent, save: *mut bt_text) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(save, "save") }?;
        let json = agent.view(&*MANAGERS.write(agent.manager)?)?.snapshot().to_json();
        out.set(ResultOf::AgentSave.keep(|arena| arena.text(&json)));
        Ok(())
    })
}

/// Gives an agent the state that `bt_agent_save` saved. It keeps its own tree. No node's `end`
/// is called. On an error nothing changes. `options` may be NULL.
///
/// Ownership: `data` is copied.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_restore(
    agent: bt_agent,
    data: *const c_void,
    size: usize,
    options: *const bt_restore_options,
) -> bt_result {
    boundary(|| {
        let mut manager = MANAGERS.write(agent.manager)?;
        let (json, options) =
            unsafe { (saved_text(data, size)?, self::options(options, "options")?) };
        let mut save = Snapshot::from_json(json).map_err(unusable)?;
        options.map_entities(|map| save.map_entities(map))?;
        manager.change(|core, _| {
            let mut view = core.get_mut(agent.id()).ok_or_else(|| agent.missing())?;
            let changes = view.update(|agent| agent.restore(&save));
            Ok(changes.into_iter().map(|change| (agent.id(), change)).collect())
        })
    })
}

/// Copies a manager's state. This is much faster than a save.
///
/// Ownership: free `*checkpoint` with `bt_free`.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_checkpoint(
    manager: bt_manager,
    checkpoint: *mut bt_checkpoint,
) -> bt_result {
    boundary(|| {
        let out = unsafe { Output::new(checkpoint, "checkpoint") }?;
        let owner = MANAGERS.write(manager)?;
        let core = crate::node::copying(|| owner.core.checkpoint())?;
        out.set(CHECKPOINTS.insert(Checkpoint { core, manager }));
        Ok(())
    })
}

/// Returns a manager to one of its checkpoints, which can be used again. No node's `end` is called.
/// Undrained events and the ids of later agents are treated as in `bt_manager_restore`.
///
/// Agents go back to the trees that they had, so take a new checkpoint after `bt_library_reload`.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager or the checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn bt_manager_roll_back(
    manager: bt_manager,
    checkpoint: bt_checkpoint,
) -> bt_result {
    boundary(|| {
        let (mut owner, checkpoint) = (MANAGERS.write(manager)?, CHECKPOINTS.write(checkpoint)?);
        if checkpoint.manager != manager {
            return Err(Error::new(BT_ERROR_FOREIGN, "the checkpoint is of another manager"));
        }
        owner.rewind(|core| crate::node::copying(|| core.roll_back(&checkpoint.core)))
    })
}

/// Hashes all that decides what a manager's agents do next, so that peers in lockstep can tell
/// when they have diverged. The value may differ between releases.
///
/// Ownership: nothing changes hands.
/// Threads: any, while no other call uses the manager.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_manager_hash(manager: bt_manager, hash: *mut u64) -> bt_result {
    boundary(|| {
        unsafe { Output::new(hash, "hash") }?.set(MANAGERS.write(manager)?.core.state_hash());
        Ok(())
    })
}
