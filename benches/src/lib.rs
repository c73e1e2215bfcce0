//! The benchmarks. `docs/performance.md` describes the workloads and the method.

mod cases;
mod chart;
mod crowd;
mod guard;
mod instructions;
mod languages;
mod measure;
mod project;
mod report;
mod rollback;
mod setup;
mod shapes;
mod sleepers;
mod targets;
mod town;

pub use cases::{Case, Size, cases};
pub use instructions::count_instructions;
pub use languages::language_table;
pub use measure::{Measurement, measure_all};
pub use project::project_table;
pub use report::{table, write_page};
pub use targets::target_table;

/// The seconds of each frame.
const DT: f64 = 1.0 / 60.0;

/// What is measured: something with agents, that can do one frame.
trait Subject {
    fn frame(&mut self);

    /// A number that only the right work gives.
    fn checksum(&self) -> u64;
}
