//! Starts, reloads and halts the agent of a [`Behavior`].

use bevy_asset::AssetServer;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bt_core::names::quote;
use bt_core::{Agent, Change, Host, Tree};

use crate::behavior::{MAX_EVENTS, Origin, Setup};
use crate::host::WorldHost;
use crate::mirror::{Mirror, MirrorsDeclared};
use crate::orphans::Orphans;
use crate::tick::Scheduled;
use crate::{Behavior, BehaviorError, SchedulerState, ToBt, Trees, params};

/// Calls `work` with an entity's agent and the world as its host, and returns the result.
///
/// Use it for methods that need a host, such as [`Agent::stop`] and [`Agent::restart`]. Returns `None`
/// if the entity has no [`Behavior`], or its agent has not started.
///
/// If `work` panics, the agent is dropped.
///
/// # Examples
///
/// ```
/// use bevy_ecs::prelude::*;
///
/// fn stun(world: &mut World, guard: Entity) {
///     bt_bevy::with_agent(world, guard, |agent, host| agent.stop(host));
/// }
/// ```
pub fn with_agent<R>(
    world: &mut World,
    entity: Entity,
    work: impl FnOnce(&mut Agent, &mut dyn Host) -> R,
) -> Option<R> {
    with_world_host(world, |host| host.lend(entity, |agent, host| work(agent, host)))
}

/// Calls `work` with the world as a host, and returns the result.
///
/// Use it for a [`Manager`](bt_core::Manager), a scenario, or any agent that is not in a [`Behavior`].
/// The nodes' commands are applied before it returns.
///
/// Faults are written as [`BehaviorError`]s. Emitted events are not forwarded: drain them from the agents.
///
/// # Examples
///
/// ```
/// use bevy_ecs::prelude::*;
///
/// #[derive(Resource)]
/// struct Crowd(bt_core::Manager);
///
/// fn tick_crowd(world: &mut World) {
///     world.resource_scope(|world, mut crowd: Mut<Crowd>| {
///         bt_bevy::with_host(world, |host| crowd.0.tick(1.0 / 60.0, host));
///     });
/// }
/// ```
pub fn with_host<R>(world: &mut World, work: impl FnOnce(&mut dyn Host) -> R) -> R {
    with_world_host(world, |host| work(host))
}

fn with_world_host<R>(world: &mut World, work: impl FnOnce(&mut WorldHost) -> R) -> R {
    params::initialize(world);
    let mut host = WorldHost::new(world.into());
    let result = work(&mut host);
    host.finish();
    world.flush();
    result
}

pub(crate) fn halt_on_remove(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let mut host = WorldHost::new(world);
    host.halt_orphans();
    // A loaded agent must start before it is halted, so that its nodes release their saved tokens and tags.
    if host.world.contains_resource::<Trees>()
        && host.behavior(entity).is_some_and(|it| it.is_restored(entity))
    {
        host.sync(entity);
    }
    host.lend(entity, |agent, host| host.halt(agent));
    if let Some(behavior) = host.behavior(entity) {
        (behavior.rare.orphans, behavior.synced, behavior.quiet) = (None, 0, 0);
    }
    host.finish();
}

impl Behavior {
    /// Moves the agent out.
    #[inline]
    pub(crate) fn lend_agent(&mut self) -> Option<Agent> {
        (self.is_lent, self.quiet) = (self.agent.is_some(), 0);
        self.agent.take()
    }
}

impl WorldHost<'_> {
    pub fn behavior(&mut self, entity: Entity) -> Option<&mut Behavior> {
        self.world.get_mut::<Behavior>(entity).map(Mut::into_inner)
    }

    /// Loads the tree of a component that came from a save.
    pub fn load_tree(&mut self, entity: Entity) -> Option<()> {
        let setup = &self.behavior(entity)?.rare.setup;
        let Some(path) = setup.path.clone().filter(|_| !setup.is_path_refused) else {
            return Some(());
        };
        let tree = self.world.resource::<AssetServer>().load(&path);
        let setup = &mut self.behavior(entity)?.rare.setup;
        if tree.path().is_some() {
            (setup.tree, setup.path) = (tree, None);
        } else {
            // The path stays, so that the component can be saved again.
            setup.is_path_refused = true;
            let message = format!(
                "its saved tree {} is not a path that the asset server may load",
                quote(&path.to_string())
            );
            self.report_setup(entity, vec![message]);
        }
        Some(())
    }

    fn lend<R>(
        &mut self,
        entity: Entity,
        work: impl FnOnce(&mut Agent, &mut Self) -> R,
    ) -> Option<R> {
        let behavior = self.behavior(entity)?;
        behavior.tell_agent_its_home();
        let mut agent = behavior.lend_agent()?;
        let result = work(&mut agent, self);
        self.collect_events(&mut agent, entity);
        self.give_back(entity, agent);
        Some(result)
    }

    /// Moves an agent back into its component, and applies the writes and events that arrived meanwhile.
    pub fn give_back(&mut self, entity: Entity, mut agent: Agent) {
        let Some(behavior) = self.behavior(entity).filter(|behavior| behavior.is_lent) else {
            // One of its nodes overwrote the component.
            return self.retire(entity, &mut agent);
        };
        let problems = hand_over(&mut behavior.rare.setup, &mut agent);
        (behavior.agent, behavior.is_lent) = (Some(agent), false);
        self.report_setup(entity, problems);
    }

    /// Starts an entity's agent if its tree has loaded, or reloads it if its tree has changed.
    pub fn sync(&mut self, entity: Entity) -> Option<()> {
        self.load_tree(entity)?;
        let asset = self.behavior(entity)?.tree().id();
        let trees = self.world.resource::<Trees>();
        let (tree, revision) = (trees.get(asset).cloned(), trees.revision());
        let orphans = self.world.resource::<Orphans>().clone();
        let has_saved_clock =
            self.world.get_resource::<SchedulerState>().is_some_and(|it| it.is_restored);

        let behavior = self.behavior(entity)?;
        let was_current = std::mem::replace(&mut behavior.synced, revision) != 0;
        // If the asset was removed, the agent keeps its current tree.
        let tree = tree.or_else(|| Some(behavior.agent()?.tree().clone()))?;
        let is_same_tree = behavior.agent().is_some_and(|agent| agent.tree().is_same(&tree));
        let is_new = behavior.agent.is_none() || behavior.rare.setup.origin != Origin::Game;
        behavior.rare.setup.origin = Origin::Game;
        let schedule = behavior.rare.setup.schedule.take().filter(|_| has_saved_clock);
        let (agent, mut changes) = match behavior.agent.take() {
            Some(agent) => (agent, Vec::new()),
            None => start(&mut behavior.rare.setup, &tree, entity),
        };
        (behavior.is_lent, behavior.rare.orphans) = (true, Some(orphans));
        let mut agent = agent.with_entity(entity.to_bt());
        self.link_squad(entity, &mut agent, is_new);
        changes.extend(agent.reload(&tree, self));
        if let Some(saved) = schedule {
            let behavior = self.behavior(entity)?;
            let scheduled: &mut Scheduled = behavior.scheduled.get_or_insert_default();
            scheduled.schedule.restore(&saved, &mut agent);
        }
        self.report_setup(entity, changes.iter().filter(is_loss).map(Change::to_string).collect());
        self.collect_events(&mut agent, entity);
        self.give_back(entity, agent);
        if !(was_current && is_same_tree) {
            self.bind_mirrors(entity);
        }
        Some(())
    }

    fn bind_mirrors(&mut self, entity: Entity) -> Option<()> {
        let behavior = self.world.get::<Behavior>(entity)?;
        let (agent, setup) = (behavior.agent()?, &behavior.rare.setup);
        let declared = self
            .world
            .contains_resource::<MirrorsDeclared>()
            .then(|| self.world.resource::<Trees>().declared(setup.tree.id()));
        let declared = declared
            .into_iter()
            .flatten()
            .filter(|name| name.contains('.') && !setup.mirrors.contains_key(*name));
        let given = setup.mirrors.iter().map(|(variable, path)| (&variable[..], &path[..]));
        let (mut mirrors, mut problems) = (Vec::new(), Vec::new());
        for (variable, path) in given.chain(declared.map(|name| (name, name))) {
            match Mirror::new(variable, path, agent, &self.world) {
                Ok(mirror) => mirrors.push(mirror),
                Err(problem) => problems.push(problem),
            }
        }
        let behavior = self.behavior(entity)?;
        (behavior.has_mirrors, behavior.rare.mirrors) = (!mirrors.is_empty(), mirrors);
        self.report_setup(entity, problems);
        Some(())
    }

    pub fn report_setup(&mut self, entity: Entity, problems: Vec<String>) {
        for message in problems {
            self.report(BehaviorError::Setup { entity, message });
        }
    }
}

fn start(setup: &mut Setup, tree: &Tree, entity: Entity) -> (Agent, Vec<Change>) {
    let agent = Agent::new(tree).with_seed(setup.seed.unwrap_or(entity.to_bits()));
    let mut agent = if setup.runs_once { agent.with_run_once() } else { agent };
    let changes = setup.saved.take().map(|saved| agent.restore(&saved));
    (agent, changes.unwrap_or_default())
}

/// Returns `true` if the change is an error. An edit is expected to remove and restart nodes.
fn is_loss(change: &&Change) -> bool {
    use Change::{NodeGone, NodeStartsAgain, TreeChanged};
    !matches!(change, TreeChanged { .. } | NodeGone { .. } | NodeStartsAgain { .. })
}

/// Applies the waiting globals, variables and events to an agent, and returns the errors.
fn hand_over(setup: &mut Setup, agent: &mut Agent) -> Vec<String> {
    let (waiting, mut problems) = (std::mem::take(&mut setup.waiting), Vec::new());
    if let Some(globals) = setup.globals.take() {
        problems.extend(agent.set_globals(&globals).err().map(|error| error.to_string()));
    }
    for (variable, value) in waiting.variables {
        match waiting.typed.get(&variable).map_or(Ok(()), |var| agent.tree().check_vars(&[var])) {
            Ok(()) => {
                problems.extend(agent.set(&variable, value).err().map(|error| error.to_string()))
            }
            Err(errors) => problems.extend(errors.iter().map(|error| error.message().to_owned())),
        }
    }
    waiting.events.into_iter().for_each(|event| agent.send(event.name, event.payload));
    if let lost @ 1.. = waiting.lost_events {
        problems.push(format!("{lost} sent events were lost: at most {MAX_EVENTS} can be queued"));
    }
    problems
}
