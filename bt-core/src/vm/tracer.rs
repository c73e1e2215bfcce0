//! What a tracer receives.

use std::any::Any;

use crate::{Agent, Event, Fault, LogLine, NodeRef, Status, Value};

/// Hears all that one agent does. Give it to [`Agent::set_tracer`](crate::Agent::set_tracer).
pub trait Tracer: Any + Send + Sync {
    /// Hears one event.
    fn trace(&mut self, event: &TraceEvent<'_>);
}

impl<F: FnMut(&TraceEvent<'_>) + Any + Send + Sync> Tracer for F {
    fn trace(&mut self, event: &TraceEvent<'_>) {
        self(event);
    }
}

/// Both hear everything.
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
    /// The tracer was just set, or the agent was reloaded or restored: this is how it stands.
    #[non_exhaustive]
    Reset {
        /// The agent.
        agent: &'a Agent,
    },
    /// A tick begins.
    #[non_exhaustive]
    TickStart {
        /// Which of the agent's ticks it is, from 1.
        tick: u64,
        /// The agent's time, with this tick's `dt` in it.
        time: f64,
    },
    /// The tick is over.
    #[non_exhaustive]
    TickEnd {
        /// The root's answer.
        status: Status,
    },
    /// A node starts.
    #[non_exhaustive]
    Start {
        /// The node.
        node: NodeRef<'a>,
    },
    /// A running node is called again. Nodes that only route are jumped over, and never are.
    #[non_exhaustive]
    Resume {
        /// The node.
        node: NodeRef<'a>,
    },
    /// A node that was called answers running.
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
        /// Its answer.
        status: Status,
    },
    /// A running node is halted.
    #[non_exhaustive]
    Halt {
        /// The node.
        node: NodeRef<'a>,
        /// Why.
        cause: HaltCause<'a>,
    },
    /// A node says why it does what it does next, such as taking a transition or running a clean-up.
    #[non_exhaustive]
    Decision {
        /// The node.
        node: NodeRef<'a>,
        /// Which of its [choices](NodeRef::choices) it makes, if it is one.
        choice: Option<usize>,
        /// The choice's label, or the node's own words.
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
    /// This tick sees an event that the host sent or the tree raised.
    Received(&'a Event),
    /// A node logs a line.
    Log(&'a LogLine),
    /// A fault.
    Fault(&'a Fault),
}

/// Why a node was halted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum HaltCause<'a> {
    /// This observer's answer changed.
    Observer(NodeRef<'a>),
    /// This node above it finished, or chose another child: a Timeout or a Parallel, say.
    Parent(NodeRef<'a>),
    /// The host stopped or restarted the agent.
    Host,
    /// A node of the agent panicked.
    Panic,
    /// A reload took it away, or has it start again.
    Reload,
}

impl HaltCause<'_> {
    /// Its name in trace files.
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
