//! What a tracer receives.

use std::any::Any;

use crate::{Agent, Event, Fault, LogLine, NodeRef, Status, Value};

/// Receives a [`TraceEvent`] for everything that one agent does. Attach it with
/// [`Agent::set_tracer`].
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::trace::{TraceEvent, Tracer};
///
/// struct Started(Vec<String>);
///
/// impl Tracer for Started {
///     fn trace(&mut self, event: &TraceEvent) {
///         if let TraceEvent::Start { node, .. } = event {
///             self.0.push(node.to_string());
///         }
///     }
/// }
///
/// let tree = bt_nodes::library().load_str(r#"{
///     "root": { "type": "Sequence", "children": [{ "type": "Idle" }] }
/// }"#)?;
/// let mut agent = Agent::new(&tree);
/// agent.set_tracer(Started(Vec::new()));
/// agent.tick(0.1, &mut ());
/// assert_eq!(agent.tracer::<Started>().unwrap().0, ["Sequence", "Idle"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Tracer: Any + Send + Sync {
    /// Receives one event.
    fn trace(&mut self, event: &TraceEvent<'_>);
}

impl<F: FnMut(&TraceEvent<'_>) + Any + Send + Sync> Tracer for F {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        self(event);
    }
}

/// Both tracers receive every event.
impl<A: Tracer, B: Tracer> Tracer for (A, B) {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        self.0.trace(event);
        self.1.trace(event);
    }
}

impl<T: Tracer> Tracer for Option<T> {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        if let Some(tracer) = self {
            tracer.trace(event);
        }
    }
}

/// One thing that an agent did. Every `Start` is matched by exactly one `Finish` or `Halt`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TraceEvent<'a> {
    /// The tracer was just attached, or the agent was reloaded or restored. Read the current state
    /// from the agent.
    #[non_exhaustive]
    Reset {
        /// The agent.
        agent: &'a Agent,
    },
    /// A tick begins.
    #[non_exhaustive]
    TickStart {
        /// The number of the tick, counting from 1.
        tick: u64,
        /// The agent's time, including this tick's `dt`.
        time: f64,
    },
    /// The tick is over.
    #[non_exhaustive]
    TickEnd {
        /// The root's status.
        status: Status,
    },
    /// A node starts.
    #[non_exhaustive]
    Start {
        /// The node.
        node: NodeRef<'a>,
    },
    /// A running node is called again. Nodes that only route ticks, such as a plain Sequence, are
    /// jumped over and have no such event.
    #[non_exhaustive]
    Resume {
        /// The node.
        node: NodeRef<'a>,
    },
    /// A node that was called returns running.
    #[non_exhaustive]
    Yield {
        /// The node.
        node: NodeRef<'a>,
    },
    /// A node succeeds or fails.
    #[non_exhaustive]
    Finish {
        /// The node.
        node: NodeRef<'a>,
        /// Its status.
        status: Status,
    },
    /// A running node is halted.
    #[non_exhaustive]
    Halt {
        /// The node.
        node: NodeRef<'a>,
        /// Why it is halted.
        cause: HaltCause<'a>,
    },
    /// A node gives the reason for what it does next, such as taking a transition or running a
    /// clean-up.
    #[non_exhaustive]
    Decision {
        /// The node.
        node: NodeRef<'a>,
        /// Which of its [choices](NodeRef::choices) it makes, if it is one.
        choice: Option<usize>,
        /// The choice's label, or the text passed to
        /// [`Context::trace_reason`](crate::Context::trace_reason).
        reason: &'a str,
    },
    /// A variable changes.
    #[non_exhaustive]
    Variable {
        /// Its name.
        name: &'a str,
        /// Whether it is private to a subtree.
        private: bool,
        /// The [use of a subtree](NodeRef::scope) that it is private to. Otherwise it is empty.
        scope: &'a str,
        /// Its new value, or `None` if it is now unset.
        value: Option<&'a Value>,
        /// The node that wrote it, unless the change came from outside the tree.
        node: Option<NodeRef<'a>>,
    },
    /// This tick receives an event that the game sent or the tree raised.
    Received(&'a Event),
    /// A node logs a line.
    Log(&'a LogLine),
    /// A fault occurs.
    Fault(&'a Fault),
}

/// Why a node was halted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum HaltCause<'a> {
    /// This observer's result changed.
    Observer(NodeRef<'a>),
    /// This ancestor, such as a Timeout or a Parallel, finished or chose another child.
    Parent(NodeRef<'a>),
    /// The host stopped or restarted the agent.
    Host,
    /// A node of the agent panicked.
    Panic,
    /// A reload removed the node, or restarts it.
    Reload,
}

impl HaltCause<'_> {
    /// Returns the name that trace files use for this cause.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Observer(_) => "observer",
            Self::Parent(_) => "parent",
            Self::Host => "host",
            Self::Panic => "panic",
            Self::Reload => "reload",
        }
    }
}
