//! Mocks for a game's nodes, so that a tree can run without the game.
//!
//! ```
//! use bt_core::prelude::*;
//! use bt_nodes::mock::{Call, Mock};
//!
//! let mut library = bt_nodes::library();
//! library.registry_mut().replace(Mock::action(2, Status::Success).into_definition("Chase"));
//! let mut agent = Agent::new(&library.load_str(r#"{ "root": { "type": "Chase" } }"#)?);
//!
//! agent.run_to_end(0.1, 10, &mut ());
//! let calls: Vec<_> = agent.drain::<Call>().map(|call| call.to_string()).collect();
//! assert_eq!(calls, ["Chase:start", "Chase:tick"]);
//! # Ok::<(), bt_core::Diagnostics>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bt_core::meta::{Flow, NodeKind, NodeMeta};
use bt_core::prelude::*;
use bt_core::{AbortType, NodeDefinition};

/// A mock for one of the game's nodes. See the [module's example](self).
#[derive(Clone, Debug)]
pub struct Mock {
    behavior: Behavior,
    sets: Vec<(Text, Value)>,
    given: Option<Given>,
}

#[derive(Clone, Debug)]
enum Behavior {
    Action { ticks: u64, result: Status },
    Constant(bool),
    Variable(Text),
    Service,
    Decorator { gate: Option<Text>, result: Option<Status> },
    Composite,
}

/// Collects the field values that mocks receive, for scenarios and the editor. Clones share them.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Given(Arc<Mutex<BTreeMap<Text, Vec<Value>>>>);

impl Given {
    /// Removes and returns each mock's field values, as one object per call. Consecutive duplicates
    /// are left out.
    pub fn take(&self) -> BTreeMap<Text, Vec<Value>> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn add(&self, mock: &Text, values: Value) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = all.entry(mock.clone()).or_default();
        if earlier.last() != Some(&values) {
            earlier.push(values);
        }
    }
}

/// The event that a mock emits each time it is called. It displays as `Name:start`, `Name:tick`,
/// `Name:halt` or `Name:end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    mock: Text,
    call: &'static str,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.mock, self.call)
    }
}

impl Mock {
    fn new(behavior: Behavior) -> Mock {
        Mock { behavior, sets: Vec::new(), given: None }
    }

    /// Creates an action that runs until its `ticks`-th tick, and then returns `result`. With
    /// [`Status::Running`] it never finishes.
    pub fn action(ticks: u64, result: Status) -> Mock {
        Mock::new(Behavior::Action { ticks, result })
    }

    /// Creates a condition that always returns `holds`.
    pub fn condition(holds: bool) -> Mock {
        Mock::new(Behavior::Constant(holds))
    }

    /// Creates a condition that succeeds while `variable` is `true`.
    pub fn condition_on(variable: &str) -> Mock {
        Mock::new(Behavior::Variable(variable.into()))
    }

    /// Creates a service.
    pub fn service() -> Mock {
        Mock::new(Behavior::Service)
    }

    /// Creates a decorator that runs its child, and then returns `result`, or the child's status if
    /// that is `None`.
    ///
    /// With a `gate`, it fails unless that variable is `true`, and its `abortType` works like a
    /// Conditional's.
    pub fn decorator(gate: Option<&str>, result: Option<Status>) -> Mock {
        Mock::new(Behavior::Decorator { gate: gate.map(Text::from), result })
    }

    /// Creates a composite that behaves like a Sequence.
    pub fn composite() -> Mock {
        Mock::new(Behavior::Composite)
    }

    /// Makes the mock evaluate its config and bindings at each call, and add the values to `given`.
    #[doc(hidden)]
    pub fn reporting_to(mut self, given: &Given) -> Mock {
        self.given = Some(given.clone());
        self
    }

    /// Makes the mock set a variable. An action sets it when it finishes, and a service in each of
    /// its ticks.
    pub fn sets(mut self, variable: &str, value: impl Into<Value>) -> Mock {
        self.sets.push((variable.into(), value.into()));
        self
    }

    /// Converts the mock into a node type called `name`, which accepts any config.
    pub fn into_definition(self, name: &str) -> NodeDefinition {
        let kind = match self.behavior {
            Behavior::Action { .. } => NodeKind::Action,
            Behavior::Constant(_) | Behavior::Variable(_) => NodeKind::Condition,
            Behavior::Service => NodeKind::Service,
            Behavior::Decorator { .. } => NodeKind::Decorator,
            Behavior::Composite => NodeKind::Composite,
        };
        let mut meta = taking_any_config(name, kind);
        match kind {
            NodeKind::Decorator => (meta.decides, meta.observes) = (true, AbortType::Both),
            NodeKind::Composite => meta.flow = Some(Flow::Sequence),
            _ => {}
        }
        self.with_meta(meta)
    }

    /// Returns the variables that it reads or writes.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let read = match &self.behavior {
            Behavior::Variable(name) | Behavior::Decorator { gate: Some(name), .. } => Some(name),
            _ => None,
        };
        self.sets.iter().map(|(name, _)| name).chain(read).map(|name| &**name)
    }

    fn with_meta(self, meta: NodeMeta) -> NodeDefinition {
        let (behavior, reports) = (self.behavior.clone(), self.given.is_some());
        let mocked = Mocked { name: meta.name.as_str().into(), mock: self, fields: Vec::new() };
        let load = move |loader: &mut Loader| mocked.clone().load(loader);
        let definition = match behavior {
            Behavior::Action { .. } => NodeDefinition::executor(meta, load),
            Behavior::Constant(_) | Behavior::Variable(_) => NodeDefinition::condition(meta, load),
            Behavior::Service => NodeDefinition::service(meta, load),
            Behavior::Decorator { gate, result } => NodeDefinition::executor(meta, move |loader| {
                let aborts_self = loader.abort_type().aborts_self();
                Some(Wrapping { mocked: load(loader)?, gate: gate.clone(), result, aborts_self })
            }),
            Behavior::Composite => return NodeDefinition::flow(meta),
        };
        if reports { definition.with_open_fields() } else { definition }
    }
}

fn taking_any_config(name: &str, kind: NodeKind) -> NodeMeta {
    let mut meta = NodeMeta::new(name, kind);
    meta.any_config = true;
    meta
}

/// Creates a node type that is checked against `meta` at load, and mocked when it runs. A leaf
/// succeeds, and a node with children behaves like a Sequence.
pub fn from_meta(meta: NodeMeta) -> NodeDefinition {
    match meta.kind {
        _ if meta.flow.is_some() => NodeDefinition::flow(meta),
        NodeKind::Action => Mock::action(1, Status::Success).with_meta(meta),
        NodeKind::Condition => Mock::condition(true).with_meta(meta),
        NodeKind::Service => Mock::service().with_meta(meta),
        _ => NodeDefinition::executor(meta, |_| Some(InOrder)),
    }
}

/// Creates a mock for an unknown node, which behaves as in [`from_meta`]. Pass this function to
/// [`Registry::set_stand_in`].
pub fn stand_in(name: &str, kind: NodeKind) -> NodeDefinition {
    let mut meta = taking_any_config(name, kind);
    meta.flow = (kind == NodeKind::Composite).then_some(Flow::Sequence);
    from_meta(meta)
}

#[derive(Clone)]
struct Mocked {
    name: Text,
    mock: Mock,
    /// Empty unless it reports its values.
    fields: Vec<(Text, Bind<Value>)>,
}

impl Mocked {
    fn load(mut self, loader: &mut Loader) -> Option<Mocked> {
        let is_interval = |name: &str| matches!(name, "tickInterval" | "randomDeviation");
        let is_service = matches!(self.mock.behavior, Behavior::Service);
        for name in loader.field_names().filter(|name| !(is_service && is_interval(name))) {
            if self.mock.given.is_some() {
                self.fields.push((name.into(), loader.field(name)?));
            }
        }
        Some(self)
    }

    /// Reports null for a binding that fails, because a mock that does not report has no fault
    /// there either.
    fn report_values(&self, ctx: &Context) {
        if let Some(given) = self.mock.given.as_ref().filter(|_| !self.fields.is_empty()) {
            let fields = self.fields.iter();
            let values =
                fields.map(|(name, field)| (name.clone(), ctx.value(field).unwrap_or_default()));
            given.add(&self.name, Value::map(values));
        }
    }

    fn note(&self, ctx: &mut Context, call: &'static str) -> NodeResult<()> {
        if matches!(call, "start" | "tick") {
            self.report_values(ctx);
        }
        ctx.emit(Call { mock: self.name.clone(), call });
        Ok(())
    }

    fn write(&self, ctx: &mut Context) -> NodeResult<()> {
        self.mock.sets.iter().try_for_each(|(name, value)| ctx.set_variable(name, value.clone()))
    }
}

impl NodeExecutor for Mocked {
    type State = u64;

    fn execute(&self, ctx: &mut Context, ticked: &mut u64) -> NodeResult {
        self.note(ctx, if ctx.is_start() { "start" } else { "tick" })?;
        *ticked = ticked.saturating_add(1);
        match self.mock.behavior {
            Behavior::Action { ticks, result } if *ticked >= ticks && result != Status::Running => {
                self.write(ctx).map(|()| result)
            }
            _ => Ok(Status::Running),
        }
    }

    fn on_halt(&self, ctx: &mut Context, _: &mut u64) -> NodeResult<()> {
        self.note(ctx, "halt")
    }
}

impl Condition for Mocked {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        self.report_values(ctx);
        Ok(match &self.mock.behavior {
            Behavior::Variable(name) => ctx.variable(name) == Some(true.into()),
            behavior => matches!(behavior, Behavior::Constant(true)),
        })
    }
}

impl Service for Mocked {
    type State = ();

    fn start(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        self.note(ctx, "start")
    }

    fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        self.note(ctx, "tick")?;
        self.write(ctx)
    }

    fn end(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        self.note(ctx, "end")
    }
}

struct Wrapping {
    mocked: Mocked,
    gate: Option<Text>,
    result: Option<Status>,
    aborts_self: bool,
}

impl NodeExecutor for Wrapping {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        if ctx.is_start() {
            self.mocked.note(ctx, "start")?;
        }
        if (ctx.is_start() || self.aborts_self) && !self.allows(ctx, &())? {
            ctx.trace_reason("its mock's `key` is not true");
            return Ok(Status::Failure);
        }
        Ok(match ctx.tick_child(0) {
            Status::Running => Status::Running,
            status => self.result.unwrap_or(status),
        })
    }

    fn allows(&self, ctx: &Context, _: &()) -> NodeResult<bool> {
        Ok(self.gate.as_ref().is_none_or(|gate| ctx.variable(gate) == Some(true.into())))
    }

    fn on_end(&self, ctx: &mut Context, _: &mut (), ending: Ending) -> NodeResult<()> {
        self.mocked.note(ctx, if ending == Ending::Halted { "halt" } else { "end" })
    }
}

/// Runs like a Sequence, but observers do not treat it as one, as they would not the game's real
/// node.
struct InOrder;

impl NodeExecutor for InOrder {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let children = ctx.running_child().unwrap_or(0)..ctx.child_count();
        Ok(children
            .map(|child| ctx.tick_child(child))
            .find(|status| *status != Status::Success)
            .unwrap_or(Status::Success))
    }
}
