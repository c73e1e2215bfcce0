//! Times the cases.

use std::time::Instant;

use crate::{Case, Subject};

/// The median of a case's runs.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Measurement {
    /// Whose work it is.
    pub subject: &'static str,
    /// What the work is.
    pub workload: &'static str,
    /// How many agents; for `load`, how many nodes.
    pub agents: usize,
    /// How many timed frames.
    pub frames: usize,
    /// How many threads.
    pub threads: usize,
    /// Wall time over agents times frames.
    pub ns_per_tick: f64,
    /// All that the subject holds at the end, over its agents.
    pub bytes_per_agent: f64,
    /// Allocations by the calling thread in the timed frames, over agents times frames.
    pub allocs_per_tick: f64,
    /// The same for every subject of a workload.
    pub checksum: u64,
}

/// Runs every case once a round, so that a slow spell of the machine falls on all alike.
pub fn measure_all(cases: &[Case], rounds: usize) -> Result<Vec<Measurement>, String> {
    let expected: Vec<_> = cases.iter().map(|case| (case.expected)(case)).collect();
    let mut runs = vec![Vec::new(); cases.len()];
    for _ in 0..rounds {
        for ((case, runs), expected) in cases.iter().zip(&mut runs).zip(&expected) {
            let run = measure(case);
            if run.checksum != *expected {
                return Err(format!("{case}: the checksum is {}, not {expected}", run.checksum));
            }
            runs.push(run);
        }
    }
    Ok(runs.into_iter().filter_map(median).collect())
}

fn median(mut runs: Vec<Measurement>) -> Option<Measurement> {
    runs.sort_by(|a, b| a.ns_per_tick.total_cmp(&b.ns_per_tick));
    runs.get(runs.len() / 2).cloned()
}

/// Callgrind finds this function by its name, and counts only inside it.
#[inline(never)]
fn measured_frames(subject: &mut dyn Subject, frames: usize) {
    (0..frames).for_each(|_| std::hint::black_box(&mut *subject).frame());
}

fn measure(case: &Case) -> Measurement {
    let (mut subject, mut seconds) = (None, 0.0);
    let before = allocation_counter::measure(|| {
        let subject = subject.insert((case.build)(case));
        (0..case.warm_up).for_each(|_| subject.frame());
    });
    let mut subject = subject.expect("it was just built");
    let during = allocation_counter::measure(|| {
        let start = Instant::now();
        measured_frames(&mut *subject, case.frames);
        seconds = start.elapsed().as_secs_f64();
    });
    let ticks = (case.agents * case.frames) as f64;
    let rounded = |number: f64| (number * 100.0).round() / 100.0;
    Measurement {
        subject: case.subject,
        workload: case.workload,
        agents: case.agents,
        frames: case.frames,
        threads: case.threads,
        ns_per_tick: rounded(seconds * 1e9 / ticks),
        bytes_per_agent: rounded(
            (before.bytes_current + during.bytes_current) as f64 / case.agents as f64,
        ),
        allocs_per_tick: during.count_total as f64 / ticks,
        checksum: subject.checksum(),
    }
}
