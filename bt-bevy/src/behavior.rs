//! The component that gives an entity a tree.

use std::collections::BTreeMap;
use std::fmt;

use bevy_asset::{AssetPath, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use bt_core::names::normalize;
use bt_core::{
    Agent, AnyVar, Event, FromValue, Globals, ScheduleSnapshot, Snapshot, Text, Value, Var,
    VarError, WriteError,
};

use crate::TreeAsset;
use crate::home::Home;
use crate::lifecycle::halt_on_remove;
use crate::mirror::Mirror;
use crate::orphans::{Orphans, halt_on_insert};
use crate::tick::Scheduled;

/// Gives an entity a tree. Its agent starts in the first tick at which the tree is there.
///
/// When the component is removed or replaced, or the entity despawned, the running nodes are halted
/// while they can still reach the entity's components. The exception is a load: a `Behavior` that was
/// deserialized, or cloned from this entity's running agent, takes over without a halt.
///
/// It is saved and loaded with the rest of a world, through reflection or serde, and its entities
/// are remapped. Its tree is saved as the asset's path, so saving one whose tree was built in code
/// is an error. So is loading one that a newer release saved.
#[derive(Component, Reflect)]
#[component(on_insert = halt_on_insert, on_remove = halt_on_remove, map_entities)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bt_bevy"]
pub struct Behavior {
    pub(crate) agent: Option<Agent>,
    /// The revision of the trees with which the agent was last brought in line, or 0 for none.
    pub(crate) synced: u64,
    /// Whether the agent has been taken out, so that its nodes can have the world.
    pub(crate) is_lent: bool,
    pub(crate) has_mirrors: bool,
    /// In frames, or 0 if the game has set none.
    pub(crate) period: u32,
    /// Set by a frame that passes the agent over. Whatever may give it an entity sets this to 0.
    pub(crate) quiet: u64,
    pub(crate) scheduled: Option<Box<Scheduled>>,
    pub(crate) home: Home,
    pub(crate) rare: Box<Rare>,
}

/// What a steady tick does not touch.
pub(crate) struct Rare {
    pub setup: Setup,
    pub mirrors: Vec<Mirror>,
    pub orphans: Option<Orphans>,
    /// The squad whose globals the agent was given.
    pub squad: Option<Entity>,
}

/// Where a component came from, until its first tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Game,
    /// It is a clone of one whose agent had started.
    Copy,
    Save,
}

/// All that an agent is made from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    pub tree: Handle<TreeAsset>,
    /// Where `tree` is yet to be loaded from, in a component that may come from another world.
    pub path: Option<AssetPath<'static>>,
    /// The state with which the agent starts.
    pub saved: Option<Box<Snapshot>>,
    pub schedule: Option<Box<ScheduleSnapshot>>,
    pub origin: Origin,
    pub seed: Option<u64>,
    pub runs_once: bool,
    pub globals: Option<Globals>,
    /// The path of a component's field, by variable.
    pub mirrors: BTreeMap<String, String>,
    pub waiting: Waiting,
}

/// What came while there was no agent to take it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Waiting {
    pub variables: BTreeMap<Text, Value>,
    /// Those of the variables that were written by a typed name, which is yet to be checked.
    pub typed: BTreeMap<Text, AnyVar>,
    pub events: Vec<Event>,
    pub lost_events: u64,
}

/// As many as an agent holds for one tick.
pub(crate) const MAX_EVENTS: usize = 4096;

impl Behavior {
    /// Runs this tree. Its generator is seeded from the entity.
    pub fn new(tree: Handle<TreeAsset>) -> Self {
        Behavior::from_setup(Setup { tree, ..Setup::default() })
    }

    pub(crate) fn from_setup(setup: Setup) -> Self {
        let rare = Box::new(Rare { setup, mirrors: Vec::new(), orphans: None, squad: None });
        Behavior {
            agent: None,
            synced: 0,
            is_lent: false,
            has_mirrors: false,
            period: 0,
            quiet: 0,
            scheduled: None,
            home: Home::default(),
            rare,
        }
    }

    /// Gives a variable its first value. One that its type refuses is a [`BehaviorError`](crate::BehaviorError).
    pub fn with_variable(mut self, variable: &str, value: impl Into<Value>) -> Self {
        self.setup().waiting.variables.insert((&*normalize(variable)).into(), value.into());
        self
    }

    /// Gives a variable its first value. A name or a type that the tree does not have is a
    /// [`BehaviorError`](crate::BehaviorError).
    pub fn with_var<T: Into<Value>>(mut self, var: Var<T>, value: T) -> Self {
        self.keep_for_start(var, value);
        self
    }

    /// Seeds its generator.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.setup().seed = Some(seed);
        self
    }

    /// [`Behavior::set_globals`], from the start.
    pub fn with_globals(mut self, globals: &Globals) -> Self {
        self.set_globals(globals);
        self
    }

    /// Makes it stop when its root finishes, where it would start again.
    pub fn with_run_once(mut self) -> Self {
        self.setup().runs_once = true;
        self
    }

    /// Copies a field of one of the entity's components into a variable before each tick.
    ///
    /// `path` is the component's short or full type path and then its fields, as in `Health.current`.
    /// The component must be registered, with `#[reflect(Component)]`.
    pub fn with_mirror(mut self, variable: &str, path: &str) -> Self {
        self.setup().mirrors.insert(variable.into(), path.into());
        self
    }

    /// [`Behavior::set_period`], from the start.
    pub fn with_period(mut self, frames: u32) -> Self {
        self.set_period(frames);
        self
    }

    /// Has the agent tick in one of every `frames` frames, with all the time since its last tick as its
    /// `dt`. The agents of one period are spread evenly over its frames. 0 counts as 1.
    ///
    /// An agent that has been given a period can sleep, even without [`Scheduling`](crate::Scheduling).
    pub fn set_period(&mut self, frames: u32) {
        if self.period != frames.max(1) {
            (self.period, self.quiet) = (frames.max(1), 0);
        }
    }

    /// Returns its period, in frames.
    pub fn period(&self) -> u32 {
        self.period.max(1)
    }

    /// Returns whether the last frame left its agent asleep.
    pub fn is_asleep(&self) -> bool {
        self.scheduled.as_ref().is_some_and(|scheduled| scheduled.schedule.is_asleep())
    }

    /// Its tree. In a component that was loaded from a save, it is there from the next tick.
    pub fn tree(&self) -> &Handle<TreeAsset> {
        &self.rare.setup.tree
    }

    /// Its agent, once that has started. The agent's own nodes get `None`.
    pub fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref()
    }

    /// [`Behavior::agent`], to change. For calls that need a host, see [`with_agent`](crate::with_agent).
    pub fn agent_mut(&mut self) -> Option<&mut Agent> {
        self.tell_agent_its_home();
        self.quiet = 0;
        self.agent.as_mut()
    }

    /// A variable's value. Before the agent starts, it is what has been written.
    pub fn get<T: FromValue>(&self, variable: &str) -> Option<T> {
        match &self.agent {
            Some(agent) => agent.get(variable),
            None => self.rare.setup.waiting.variables.get(&*normalize(variable))?.to(),
        }
    }

    /// Writes a variable. Before the agent starts the value is kept, and is checked only then.
    ///
    /// # Errors
    /// If the agent has started, and the variable's declared type cannot hold the value.
    pub fn set(&mut self, variable: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        if let Some(agent) = &mut self.agent {
            self.quiet = 0;
            return agent.set(variable, value);
        }
        self.setup().waiting.variables.insert((&*normalize(variable)).into(), value.into());
        Ok(())
    }

    /// [`Agent::get_var`]. Before the agent starts, it is what has been written.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        match &self.agent {
            Some(agent) => agent.get_var(var),
            None => var.convert(self.get::<Value>(var.name()).as_ref()),
        }
    }

    /// [`Agent::set_var`]. Before the agent starts the value is kept, and an error is a
    /// [`BehaviorError`](crate::BehaviorError) then.
    pub fn set_var<T: Into<Value>>(&mut self, var: Var<T>, value: T) -> Result<(), VarError> {
        if let Some(agent) = &mut self.agent {
            self.quiet = 0;
            return agent.set_var(var, value);
        }
        self.keep_for_start(var, value);
        Ok(())
    }

    fn keep_for_start<T: Into<Value>>(&mut self, var: Var<T>, value: T) {
        let (waiting, name) = (&mut self.setup().waiting, Text::from(&*normalize(var.name())));
        waiting.typed.insert(name.clone(), *var);
        waiting.variables.insert(name, value.into());
    }

    /// Sends a named event, which the agent sees during its next tick, be that its first.
    pub fn send(&mut self, name: impl Into<Text>, payload: impl Into<Value>) {
        if let Some(agent) = &mut self.agent {
            self.quiet = 0;
            return agent.send(name, payload);
        }
        let waiting = &mut self.setup().waiting;
        if waiting.events.len() < MAX_EVENTS {
            waiting.events.push(Event::new(name, payload));
        } else {
            waiting.lost_events += 1;
        }
    }

    /// Has it use another set of globals from its next tick, made by [`Globals::fresh`] from the library's.
    ///
    /// The set is not saved with the world, and a [`Squad`](crate::Squad)'s is.
    pub fn set_globals(&mut self, globals: &Globals) {
        self.setup().globals = Some(globals.clone());
    }

    /// The setup, to change. The agent is brought in line with it before its next tick.
    pub(crate) fn setup(&mut self) -> &mut Setup {
        (self.synced, self.quiet) = (0, 0);
        &mut self.rare.setup
    }
}

impl fmt::Debug for Behavior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Behavior")
            .field("tree", self.tree())
            .field("agent", &self.agent)
            .finish_non_exhaustive()
    }
}
