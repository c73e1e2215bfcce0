//! Stand-ins for a game's nodes, so that a tree can run without the game.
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

use std::fmt;

use bt_core::NodeDefinition;
use bt_core::meta::{Flow, NodeKind, NodeMeta};
use bt_core::prelude::*;

/// What a mock does.
#[derive(Clone, Debug)]
pub struct Mock {
    behavior: Behavior,
    sets: Vec<(Text, Value)>,
}

#[derive(Clone, Debug)]
enum Behavior {
    Action { ticks: u64, result: Status },
    Constant(bool),
    Variable(Text),
    Service,
}

/// The event that a mock emits for each call. `Display` gives `Name:start` and the like.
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
        Mock { behavior, sets: Vec::new() }
    }

    /// An action that runs until its `ticks`-th tick, and then gives `result`. With running it never ends.
    pub fn action(ticks: u64, result: Status) -> Mock {
        Mock::new(Behavior::Action { ticks, result })
    }

    /// A condition that always gives this answer.
    pub fn condition(holds: bool) -> Mock {
        Mock::new(Behavior::Constant(holds))
    }

    /// A condition that holds while this variable is `true`.
    pub fn condition_on(variable: &str) -> Mock {
        Mock::new(Behavior::Variable(variable.into()))
    }

    /// A service.
    pub fn service() -> Mock {
        Mock::new(Behavior::Service)
    }

    /// Has it write a variable: an action as it ends, and a service on each tick.
    pub fn sets(mut self, variable: &str, value: impl Into<Value>) -> Mock {
        self.sets.push((variable.into(), value.into()));
        self
    }

    /// The node type of this name that behaves so, and takes any config.
    pub fn into_definition(self, name: &str) -> NodeDefinition {
        let kind = match self.behavior {
            Behavior::Action { .. } => NodeKind::Action,
            Behavior::Constant(_) | Behavior::Variable(_) => NodeKind::Condition,
            Behavior::Service => NodeKind::Service,
        };
        self.with_meta(taking_any_config(name, kind))
    }

    /// The variables that it reads or writes.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let read = match &self.behavior {
            Behavior::Variable(name) => Some(name),
            _ => None,
        };
        self.sets.iter().map(|(name, _)| name).chain(read).map(|name| &**name)
    }

    fn with_meta(self, meta: NodeMeta) -> NodeDefinition {
        let mocked = Mocked { name: meta.name.as_str().into(), mock: self };
        match meta.kind {
            NodeKind::Condition => NodeDefinition::condition(meta, move |_| Some(mocked.clone())),
            NodeKind::Service => NodeDefinition::service(meta, move |_| Some(mocked.clone())),
            _ => NodeDefinition::executor(meta, move |_| Some(mocked.clone())),
        }
    }
}

fn taking_any_config(name: &str, kind: NodeKind) -> NodeMeta {
    let mut meta = NodeMeta::new(name, kind);
    meta.any_config = true;
    meta
}

/// A node type that is checked as `meta` says, and mocked when run: a leaf succeeds, and a node with
/// children acts as a Sequence.
pub fn from_meta(meta: NodeMeta) -> NodeDefinition {
    match meta.kind {
        _ if meta.flow.is_some() => NodeDefinition::flow(meta),
        NodeKind::Action => Mock::action(1, Status::Success).with_meta(meta),
        NodeKind::Condition => Mock::condition(true).with_meta(meta),
        NodeKind::Service => Mock::service().with_meta(meta),
        _ => NodeDefinition::executor(meta, |_| Some(InOrder)),
    }
}

/// Stands in for any unknown node, as [`from_meta`] does. Give it to [`Registry::set_stand_in`].
pub fn stand_in(name: &str, kind: NodeKind) -> NodeDefinition {
    let mut meta = taking_any_config(name, kind);
    meta.flow = (kind == NodeKind::Composite).then_some(Flow::Sequence);
    from_meta(meta)
}

#[derive(Clone)]
struct Mocked {
    name: Text,
    mock: Mock,
}

impl Mocked {
    fn note(&self, ctx: &mut Context, call: &'static str) -> NodeResult<()> {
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

/// Runs like a Sequence, and is not one to observers: the game's real node would not be either.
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
