//! A scripted hero and five guards among walls, without a window.
//!
//! The guards' behaviour is all in `assets/`. Run it with `--help` for its options.

mod arena;
mod film;
mod hero;
mod level;
mod rules;
#[cfg(test)]
mod tests;
mod world;

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bt_ai::Kit;
use clap::Parser;

use arena::{Arena, Counts, FRAMES_PER_SECOND, GUARDS_PER_YARD};
use film::Film;

const FRAMES: u32 = 60 * FRAMES_PER_SECOND;

/// Runs a minute of a hero against five guards, and counts what happens.
#[derive(Parser)]
struct Options {
    /// The same seed gives the same run.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
    /// Writes the run as an animated SVG.
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Writes the first strafe query as an SVG, with its scores.
    #[arg(long, value_name = "FILE")]
    query_svg: Option<PathBuf>,
    /// Times a frame at 100 and at 1,000 guards, at equal density.
    #[arg(long, conflicts_with_all = ["json", "svg", "query_svg"])]
    bench: bool,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    counts: Counts,
    /// As text, since many JSON readers cannot hold 64 bits.
    state_hash: String,
}

fn main() -> ExitCode {
    let options = Options::parse();
    match if options.bench { bench(options.seed) } else { play(&options) } {
        Ok(text) => {
            // A closed pipe is no error.
            _ = writeln!(std::io::stdout(), "{text}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn play(options: &Options) -> Result<String, Box<dyn Error>> {
    let (mut kit, drawing) = (Kit::new(), Arc::new(OnceLock::new()));
    let first = drawing.clone();
    kit.set_query_tracer(move |_, run| {
        if run.name() == "strafe" {
            first.get_or_init(|| run.to_svg());
        }
    });
    let (mut arena, mut film) = (Arena::new(kit, options.seed, 1)?, Film::default());
    film.record(&arena);
    for _ in 0..FRAMES {
        arena.frame();
        film.record(&arena);
    }
    if let Some(path) = &options.svg {
        save(path, &film.to_string())?;
    }
    if let Some(path) = &options.query_svg {
        save(path, drawing.get().ok_or("no guard strafed")?)?;
    }
    let report =
        Report { state_hash: format!("{:016x}", arena.state_hash()?), counts: arena.counts };
    Ok(if options.json {
        serde_json::to_string(&report)
    } else {
        serde_json::to_string_pretty(&report)
    }?)
}

fn save(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// Runs are deterministic, so each frame is timed five times and the fastest counts. That filters
/// out noise from a busy machine.
fn bench(seed: u64) -> Result<String, Box<dyn Error>> {
    const TIMED: u32 = 30 * FRAMES_PER_SECOND;
    let mut quickest = [[Duration::MAX; TIMED as usize]; 2];
    for _ in 0..5 {
        for (guards, times) in [100, 1000].into_iter().zip(&mut quickest) {
            let mut arena = Arena::new(Kit::new(), seed, guards / GUARDS_PER_YARD)?;
            for time in times {
                let start = Instant::now();
                arena.frame();
                *time = start.elapsed().min(*time);
            }
        }
    }
    let [few, many] = quickest.map(|times| times.iter().sum::<Duration>() / TIMED);
    let ratio = many.div_duration_f64(few);
    Ok(format!(
        "100 guards: {few:.2?} a frame\n1,000 guards: {many:.2?} a frame\nratio: {ratio:.1}"
    ))
}
