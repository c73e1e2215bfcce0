//! Tracing, recording and profiling an agent.

mod file;
mod profiler;
mod reader;
mod record;
mod recorder;

pub use file::TRACE_VERSION;
pub use profiler::{NodeCost, Profiler};
pub use reader::TraceReader;
pub use record::{Entry, Moment, NodeId, Trace, TraceNode, TraceTick, TraceTree};
pub use recorder::Recorder;

pub use crate::vm::debug::Reading;
pub use crate::vm::tracer::{HaltCause, TraceEvent, Tracer};
