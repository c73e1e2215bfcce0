//! Helpers for unit-testing a node.
//!
//! ```
//! use bt_core::prelude::*;
//! use bt_core::testing::NodeTest;
//!
//! struct Health(f64);
//!
//! /// Restores `rate` health per second.
//! #[node_executor(action)]
//! fn recover(ctx: &Context, #[component] health: &mut Health, rate: f64) {
//!     health.0 += rate * ctx.dt();
//! }
//!
//! let mut test = NodeTest::new::<Recover>(r#"{ "rate": 4 }"#).with_component(Health(10.0));
//! assert_eq!(test.tick(0.5)?, Status::Success);
//! assert_eq!(test.component::<Health>().0, 12.0);
//!
//! let fault = NodeTest::new::<Recover>(r#"{ "rate": 4 }"#).tick(0.5).unwrap_err();
//! assert!(fault.message().contains("Health"));
//! # Ok::<(), bt_core::Fault>(())
//! ```

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::fmt::Display;

use crate::{
    Agent, Entity, Fault, Host, Library, LogLine, Node, Registry, Request, RequestMut, Status,
    Tree, Value,
};

type ByType = HashMap<TypeId, Box<dyn Any + Send + Sync>>;

/// A [`Host`] for tests. It stores components and resources of any type, and collects faults and
/// log lines.
///
/// An entity is alive from [`TestHost::spawn`], or from its first component, until
/// [`TestHost::despawn`].
///
/// # Examples
/// ```
/// use bt_core::Host;
/// use bt_core::testing::TestHost;
///
/// struct Health(u32);
///
/// let mut host = TestHost::new();
/// let enemy = host.spawn();
/// host.insert(enemy, Health(30));
/// assert_eq!(host.get::<Health>(enemy).unwrap().0, 30);
///
/// host.despawn(enemy);
/// assert!(!host.is_alive(enemy));
/// ```
#[derive(Debug, Default)]
pub struct TestHost {
    entities: HashMap<Entity, ByType>,
    last_id: u64,
    resources: ByType,
    /// The faults, or run-time errors, received so far.
    pub faults: Vec<Fault>,
    /// The log lines received so far.
    pub log: Vec<LogLine>,
}

impl TestHost {
    /// Creates an empty host.
    pub fn new() -> TestHost {
        TestHost::default()
    }

    /// Creates an entity with no components.
    pub fn spawn(&mut self) -> Entity {
        loop {
            self.last_id += 1;
            let entity = Entity::from_bits(self.last_id);
            if !self.is_alive(entity) {
                self.entities.insert(entity, ByType::new());
                return entity;
            }
        }
    }

    /// Removes an entity and its components.
    pub fn despawn(&mut self, entity: Entity) {
        self.entities.remove(&entity);
    }

    /// Adds a component to an entity, replacing any of the same type.
    pub fn insert<T: Any + Send + Sync>(&mut self, entity: Entity, component: T) -> &mut Self {
        self.entities.entry(entity).or_default().insert(TypeId::of::<T>(), Box::new(component));
        self
    }

    /// Removes a component from an entity, and returns it.
    pub fn remove<T: Any>(&mut self, entity: Entity) -> Option<T> {
        Some(*self.entities.get_mut(&entity)?.remove(&TypeId::of::<T>())?.downcast().ok()?)
    }

    /// Returns an entity's component.
    pub fn get<T: Any>(&self, entity: Entity) -> Option<&T> {
        self.entities.get(&entity)?.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Returns an entity's component mutably.
    pub fn get_mut<T: Any>(&mut self, entity: Entity) -> Option<&mut T> {
        self.entities.get_mut(&entity)?.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }

    /// Adds a resource, replacing any of the same type.
    pub fn insert_resource<T: Any + Send + Sync>(&mut self, resource: T) -> &mut Self {
        self.resources.insert(TypeId::of::<T>(), Box::new(resource));
        self
    }

    /// Returns a resource.
    pub fn get_resource<T: Any>(&self) -> Option<&T> {
        self.resources.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Returns a resource mutably.
    pub fn get_resource_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.resources.get_mut(&TypeId::of::<T>())?.downcast_mut()
    }
}

impl Host for TestHost {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        if let Some(found) = self.entities.get(&entity).and_then(|all| all.get(&request.wanted())) {
            request.offer_any(&**found);
        }
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        let all = self.entities.get_mut(&entity);
        if let Some(found) = all.and_then(|all| all.get_mut(&request.wanted())) {
            request.offer_any(&mut **found);
        }
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        if let Some(found) = self.resources.get(&request.wanted()) {
            request.offer_any(&**found);
        }
    }

    fn resource_mut<'w>(&'w mut self, request: &mut RequestMut<'w>) {
        if let Some(found) = self.resources.get_mut(&request.wanted()) {
            request.offer_any(&mut **found);
        }
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.entities.contains_key(&entity)
    }

    fn fault(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    fn log(&mut self, line: LogLine) {
        self.log.push(line);
    }
}

/// A test fixture: one agent with its own entity in a [`TestHost`]. See [the module](self) for an
/// example.
#[derive(Debug)]
#[non_exhaustive]
pub struct NodeTest {
    /// The agent, for its variables and events.
    pub agent: Agent,
    /// The host, for other entities and the log.
    pub host: TestHost,
}

impl NodeTest {
    /// Creates a test for a tree with the single node `N`. `config` is a JSON object, as text or
    /// from `serde_json::json!`.
    ///
    /// # Panics
    /// Panics with the diagnostics if the tree does not load.
    #[track_caller]
    pub fn new<N: Node>(config: impl Display) -> NodeTest {
        let (definition, mut registry) = (N::definition(), Registry::new());
        let name = Value::from(&*definition.meta().name);
        registry.replace(definition);
        let text = format!("{{ \"root\": {{ \"type\": {name}, \"config\":\n{config}\n}} }}");
        match Library::new(registry).load_str(&text) {
            Ok(tree) => NodeTest::from_tree(&tree),
            Err(problems) => panic!("{problems}"),
        }
    }

    /// Creates a test for any tree. Use it for a node that needs children, bindings or declared
    /// variables.
    ///
    /// # Examples
    /// ```
    /// use bt_core::prelude::*;
    /// use bt_core::testing::NodeTest;
    ///
    /// let mut library = Library::new(bt_nodes::registry());
    /// let wait = NodeSpec::new("Wait").bind("duration", "patience");
    /// let tree = library.load(Document::new(wait).variable("patience", 60))?;
    ///
    /// let mut test = NodeTest::from_tree(&tree).with_variable("patience", 1);
    /// assert_eq!(test.tick(0.5)?, Status::Running);
    /// assert_eq!(test.run_to_end(0.5, 10)?, Status::Success);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_tree(tree: &Tree) -> NodeTest {
        let mut host = TestHost::new();
        NodeTest { agent: Agent::new(tree).with_entity(host.spawn()), host }
    }

    /// Adds a component to the agent's entity.
    #[must_use]
    pub fn with_component<T: Any + Send + Sync>(mut self, component: T) -> NodeTest {
        self.host.insert(self.agent.entity(), component);
        self
    }

    /// Adds a resource to the host.
    #[must_use]
    pub fn with_resource<T: Any + Send + Sync>(mut self, resource: T) -> NodeTest {
        self.host.insert_resource(resource);
        self
    }

    /// Sets a blackboard variable.
    ///
    /// # Panics
    /// Panics if the variable rejects the value.
    #[must_use]
    #[track_caller]
    pub fn with_variable(mut self, name: &str, value: impl Into<Value>) -> NodeTest {
        if let Err(error) = self.agent.set(name, value) {
            panic!("{error}");
        }
        self
    }

    /// Ticks the agent once, and returns the root's status.
    ///
    /// # Errors
    /// Returns the first fault of this tick, if there is one.
    pub fn tick(&mut self, dt: f64) -> Result<Status, Fault> {
        self.checked(|agent, host| agent.tick(dt, host))
    }

    /// Ticks the agent until its tree finishes, at most `max_ticks` times. See
    /// [`Agent::run_to_end`].
    ///
    /// # Errors
    /// Returns the first fault of these ticks, if there is one.
    pub fn run_to_end(&mut self, dt: f64, max_ticks: usize) -> Result<Status, Fault> {
        self.checked(|agent, host| agent.run_to_end(dt, max_ticks, host))
    }

    /// Halts the running nodes, so that the next tick starts from the root.
    ///
    /// # Errors
    /// Returns the first fault during the halt, if there is one.
    pub fn halt(&mut self) -> Result<(), Fault> {
        self.checked(|agent, host| agent.restart(host))
    }

    fn checked<R>(&mut self, act: impl FnOnce(&mut Agent, &mut TestHost) -> R) -> Result<R, Fault> {
        let earlier = self.host.faults.len();
        let result = act(&mut self.agent, &mut self.host);
        self.host.faults.get(earlier).cloned().map_or(Ok(result), Err)
    }

    /// Returns a component of the agent's entity.
    ///
    /// # Panics
    /// Panics if the entity has no component of this type.
    #[track_caller]
    pub fn component<T: Any>(&self) -> &T {
        match self.host.get(self.agent.entity()) {
            Some(component) => component,
            None => panic!("the agent's entity has no `{}`", type_name::<T>()),
        }
    }

    /// Returns a resource.
    ///
    /// # Panics
    /// Panics if the host has no resource of this type.
    #[track_caller]
    pub fn resource<T: Any>(&self) -> &T {
        match self.host.get_resource() {
            Some(resource) => resource,
            None => panic!("the host has no `{}`", type_name::<T>()),
        }
    }
}
