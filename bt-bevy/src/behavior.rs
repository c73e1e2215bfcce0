//! The component that runs a tree on an entity.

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

/// A component that runs a behavior tree on its entity.
///
/// The agent starts in the first tick after the tree has loaded. Variables and events that are set or
/// sent before then are kept for it.
///
/// When the component is removed or replaced, or the entity is despawned, the running nodes are halted
/// while they can still access the entity's components. Loading a save is the exception: a `Behavior`
/// that was deserialized, or cloned from this entity's running agent, takes over without a halt.
///
/// # Saving
///
/// It is saved and loaded with the rest of a world, through reflection or serde, and its entities are
/// remapped. The tree is saved as its asset path, so serializing fails if the tree was built in code.
/// Deserializing fails if a newer release wrote the save in a newer format.
///
/// # Examples
///
/// ```
/// use bevy_asset::prelude::*;
/// use bevy_ecs::prelude::*;
/// use bt_bevy::prelude::*;
///
/// fn spawn_guard(mut commands: Commands, assets: Res<AssetServer>) {
///     let tree = assets.load("guard.bt.json");
///     commands.spawn(Behavior::new(tree).with_variable("patience", 2.5).with_seed(7));
/// }
///
/// fn raise_alarm(mut guards: Query<&mut Behavior>) -> Result {
///     for mut guard in &mut guards {
///         guard.set("alarm", true)?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Component, Reflect)]
#[component(on_insert = halt_on_insert, on_remove = halt_on_remove, map_entities)]
#[reflect(opaque, Component, Clone, Debug, Serialize, Deserialize)]
#[type_path = "bt_bevy"]
pub struct Behavior {
    pub(crate) agent: Option<Agent>,
    /// The revision of the trees at the last sync, or 0 if the agent needs one.
    pub(crate) synced: u64,
    /// Whether the agent has been moved out, so that its nodes can borrow the world.
    pub(crate) is_lent: bool,
    pub(crate) has_mirrors: bool,
    /// The period in frames, or 0 if the game has not set one.
    pub(crate) period: u32,
    /// The stamp of the last frame that skipped the agent. Any write that could store an entity resets it to 0.
    pub(crate) quiet: u64,
    pub(crate) scheduled: Option<Scheduled>,
    pub(crate) home: Home,
    pub(crate) rare: Box<Rare>,
}

/// The fields that an ordinary tick does not access.
pub(crate) struct Rare {
    pub setup: Setup,
    pub mirrors: Vec<Mirror>,
    pub orphans: Option<Orphans>,
    /// The squad whose globals the agent uses.
    pub squad: Option<Entity>,
}

/// Where a component came from, until its first tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Game,
    /// It was cloned from a component whose agent had started.
    Copy,
    Save,
}

/// The settings from which an agent is created.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    pub tree: Handle<TreeAsset>,
    /// The path from which `tree` must still be loaded, if the component may come from another world.
    pub path: Option<AssetPath<'static>>,
    /// Whether the asset server has refused `path`, which is then not tried again.
    pub is_path_refused: bool,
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

/// The writes and events that arrived while the agent had not started, or was moved out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Waiting {
    pub variables: BTreeMap<Text, Value>,
    /// The variables that were written through a `Var`, whose types are checked later.
    pub typed: BTreeMap<Text, AnyVar>,
    pub events: Vec<Event>,
    pub lost_events: u64,
}

/// Equals the number of events that an agent holds for one tick.
pub(crate) const MAX_EVENTS: usize = 4096;

impl Behavior {
    /// Creates a component that runs `tree`. The entity seeds its random number generator.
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

    /// Sets the initial value of a blackboard variable.
    ///
    /// If the variable's declared type cannot hold the value, a [`BehaviorError`](crate::BehaviorError)
    /// is reported when the agent starts.
    pub fn with_variable(mut self, variable: &str, value: impl Into<Value>) -> Self {
        self.setup().waiting.variables.insert((&*normalize(variable)).into(), value.into());
        self
    }

    /// Sets the initial value of a blackboard variable by its typed name.
    ///
    /// If the tree has no variable of that name and type, a [`BehaviorError`](crate::BehaviorError) is
    /// reported when the agent starts.
    pub fn with_var<T: Into<Value>>(mut self, var: Var<T>, value: T) -> Self {
        self.keep_for_start(var, value);
        self
    }

    /// Sets the seed of the agent's random number generator.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.setup().seed = Some(seed);
        self
    }

    /// Starts the agent with another set of globals. See [`Behavior::set_globals`].
    pub fn with_globals(mut self, globals: &Globals) -> Self {
        self.set_globals(globals);
        self
    }

    /// Makes the agent stop when its root finishes, instead of starting again.
    pub fn with_run_once(mut self) -> Self {
        self.setup().runs_once = true;
        self
    }

    /// Copies a field of one of the entity's components into a variable before each tick.
    ///
    /// `path` is the component's short or full type path, followed by field names. The component must be
    /// registered and have `#[reflect(Component)]`. A path that names no field is reported as a
    /// [`BehaviorError`](crate::BehaviorError).
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_reflect::Reflect;
    /// # use bt_bevy::prelude::*;
    /// #[derive(Component, Reflect)]
    /// #[reflect(Component)]
    /// struct Health {
    ///     current: f32,
    /// }
    ///
    /// # let (mut app, tree) = (bevy_app::App::new(), Default::default());
    /// app.register_type::<Health>();
    /// let behavior = Behavior::new(tree).with_mirror("health", "Health.current");
    /// app.world_mut().spawn((behavior, Health { current: 100.0 }));
    /// ```
    pub fn with_mirror(mut self, variable: &str, path: &str) -> Self {
        self.setup().mirrors.insert(variable.into(), path.into());
        self
    }

    /// Makes the agent tick once every `frames` frames. See [`Behavior::set_period`].
    pub fn with_period(mut self, frames: u32) -> Self {
        self.set_period(frames);
        self
    }

    /// Makes the agent tick once every `frames` frames. 0 is treated as 1.
    ///
    /// Its `dt` is then the time since its last tick. Agents with the same period are spread evenly over
    /// its frames. An agent with a period can sleep, even without [`Scheduling`](crate::Scheduling).
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_transform::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// fn slow_down_far_guards(mut guards: Query<(&Transform, &mut Behavior)>) {
    ///     for (transform, mut guard) in &mut guards {
    ///         guard.set_period(if transform.translation.length() > 50.0 { 8 } else { 1 });
    ///     }
    /// }
    /// ```
    pub fn set_period(&mut self, frames: u32) {
        if self.period != frames.max(1) {
            (self.period, self.quiet) = (frames.max(1), 0);
        }
    }

    /// Returns the number of frames from one tick to the next.
    pub fn period(&self) -> u32 {
        self.period.max(1)
    }

    /// Returns `true` if the agent was asleep at the end of the last frame.
    pub fn is_asleep(&self) -> bool {
        self.scheduled.as_ref().is_some_and(|scheduled| scheduled.schedule.is_asleep())
    }

    /// Returns the handle of the tree. After loading a save, the handle is valid from the next tick.
    pub fn tree(&self) -> &Handle<TreeAsset> {
        &self.rare.setup.tree
    }

    /// Returns the agent, or `None` if it has not started or is in the middle of its tick.
    pub fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref()
    }

    /// Returns the agent mutably. For methods that need a host, use [`with_agent`](crate::with_agent).
    pub fn agent_mut(&mut self) -> Option<&mut Agent> {
        self.tell_agent_its_home();
        self.quiet = 0;
        self.agent.as_mut()
    }

    /// Returns the value of a blackboard variable, or `None` if it is unset or is not a `T`.
    ///
    /// Before the agent starts, only the values that the game has set are visible.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_bevy::prelude::*;
    /// # let tree = Default::default();
    /// let guard = Behavior::new(tree).with_variable("patience", 2.5);
    /// assert_eq!(guard.get("patience"), Some(2.5));
    /// assert_eq!(guard.get::<bool>("alarm"), None);
    /// ```
    pub fn get<T: FromValue>(&self, variable: &str) -> Option<T> {
        match &self.agent {
            Some(agent) => agent.get(variable),
            None => self.rare.setup.waiting.variables.get(&*normalize(variable))?.to(),
        }
    }

    /// Sets a blackboard variable. Before the agent starts, the value is stored and checked later.
    ///
    /// # Errors
    ///
    /// Returns an error if the agent has started and the variable's declared type cannot hold the value.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// # let (mut guard, thief) = (Behavior::new(Default::default()), World::new().spawn_empty().id());
    /// guard.set("target", thief)?;
    /// assert_eq!(guard.get("target"), Some(thief));
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn set(&mut self, variable: &str, value: impl Into<Value>) -> Result<(), WriteError> {
        if let Some(agent) = &mut self.agent {
            self.quiet = 0;
            return agent.set(variable, value);
        }
        self.setup().waiting.variables.insert((&*normalize(variable)).into(), value.into());
        Ok(())
    }

    /// Returns the value of a blackboard variable by its typed name, like [`Agent::get_var`].
    ///
    /// Before the agent starts, only the values that the game has set are visible.
    ///
    /// # Errors
    ///
    /// Returns an error if the value is not a `T`, or if the agent has started and has no such variable.
    pub fn get_var<T: FromValue>(&self, var: Var<T>) -> Result<Option<T>, VarError> {
        match &self.agent {
            Some(agent) => agent.get_var(var),
            None => var.convert(self.get::<Value>(var.name()).as_ref()),
        }
    }

    /// Sets a blackboard variable by its typed name, like [`Agent::set_var`].
    ///
    /// # Errors
    ///
    /// Returns an error if the tree has no such variable, or its type cannot hold the value. Before the
    /// agent starts, the value is stored, and an error is reported later as a
    /// [`BehaviorError`](crate::BehaviorError).
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_bevy::prelude::*;
    /// use bt_core::Var;
    ///
    /// const AMMO: Var<u32> = Var::new("ammo");
    ///
    /// # let mut guard = Behavior::new(Default::default());
    /// guard.set_var(AMMO, 6)?;
    /// assert_eq!(guard.get_var(AMMO)?, Some(6));
    /// # Ok::<(), bt_core::VarError>(())
    /// ```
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

    /// Sends a named event, which the agent sees during its next tick. It need not have started yet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bt_bevy::prelude::*;
    /// fn explode(mut guards: Query<&mut Behavior>) {
    ///     for mut guard in &mut guards {
    ///         guard.send("damaged", 25);
    ///     }
    /// }
    /// ```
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

    /// Makes the agent use another set of globals from its next tick.
    ///
    /// Create the set by calling [`Globals::fresh`] on the library's globals. It is not saved with the
    /// world, so prefer a [`Squad`](crate::Squad), which is.
    pub fn set_globals(&mut self, globals: &Globals) {
        self.setup().globals = Some(globals.clone());
    }

    /// Returns the setup mutably, and marks the agent for a sync before its next tick.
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
