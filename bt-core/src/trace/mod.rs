//! Watching an agent run.

mod file;
mod profiler;
mod record;
mod recorder;

pub use file::TRACE_VERSION;
pub use profiler::{NodeCost, Profiler};
pub use record::{Entry, Moment, NodeId, Trace, TraceNode, TraceTick, TraceTree};
pub use recorder::Recorder;

pub use crate::vm::tracer::{HaltCause, TraceEvent, Tracer};
