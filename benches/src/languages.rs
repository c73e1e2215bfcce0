//! The shuffled guard with its nodes in C and in C#, beside the one in Rust.

use std::fmt::Write;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Case, Size, cases, guard, measure_all};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Runs a command in the repository's root, and returns what it printed.
fn run(command: &mut Command) -> Outcome<String> {
    let program = command.get_program().display().to_string();
    let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).output();
    let output = output.map_err(|error| format!("`{program}` could not be started: {error}"))?;
    if !output.status.success() {
        let printed = [output.stdout, output.stderr].concat();
        return Err(format!("`{program}` failed: {}", String::from_utf8_lossy(&printed)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds the shared library as a game would ship it, and returns its folder.
fn build_library() -> Outcome<PathBuf> {
    run(Command::new(env!("CARGO")).args(["build", "--release", "--package", "bt-c"]))?;
    let metadata = ["metadata", "--no-deps", "--format-version=1"];
    let metadata: serde_json::Value =
        serde_json::from_str(&run(Command::new(env!("CARGO")).args(metadata))?)?;
    let target = metadata["target_directory"].as_str().ok_or("Cargo named no target folder")?;
    Ok(Path::new(target).join("release"))
}

/// Runs one of the programs of `benches/languages`, and returns its nanoseconds a tick.
fn time(mut program: Command, case: &Case, library: &Path, guards: &Path) -> Outcome<f64> {
    program.arg("benches/trees/guard.bt.json").arg(case.frames.to_string());
    let printed = run(program.env("LD_LIBRARY_PATH", library).stdin(File::open(guards)?))?;
    let (seconds, checksum) = printed.trim().split_once(' ').ok_or("no checksum was printed")?;
    let expected = guard::checksum(case);
    if checksum.parse::<u64>()? != expected {
        return Err(format!("{program:?}: the checksum is {checksum}, not {expected}").into());
    }
    Ok(seconds.parse::<f64>()? * 1e9 / (case.agents * case.frames) as f64)
}

/// Runs each language once a round, and returns their medians as a Markdown table.
///
/// # Errors
///
/// Fails if a program cannot be built or run, or has a wrong checksum.
pub fn language_table(rounds: usize) -> Outcome<String> {
    let is_guard = |case: &Case| (case.subject, case.workload) == ("bt", "variables");
    let case = cases(Size::Full).into_iter().find(is_guard).ok_or("the guard is not listed")?;
    let (library, scratch) = (build_library()?, tempfile::tempdir()?);
    let [in_c, in_csharp, guards] =
        ["guard", "Guard.exe", "guards.txt"].map(|name| scratch.path().join(name));
    run(Command::new("cc")
        .args(["-O2", "-Ibt-c/include", "benches/languages/guard.c", "-lbt_c", "-L"])
        .args([&library, Path::new("-o"), &in_c]))?;
    run(Command::new("mcs")
        .args(["-unsafe", "-optimize+", "-langversion:7.2", "-recurse:bt-c/unity/Runtime/*.cs"])
        .args(["benches/languages/Guard.cs", &format!("-out:{}", in_csharp.display())]))?;
    std::fs::write(&guards, guard::as_lines(&case))?;

    let mut times = [const { Vec::new() }; 3];
    for _ in 0..rounds {
        let mut mono = Command::new("mono");
        mono.arg(&in_csharp);
        times[0].extend(measure_all(&[case], 1)?.iter().map(|one| one.ns_per_tick));
        times[1].push(time(Command::new(&in_c), &case, &library, &guards)?);
        times[2].push(time(mono, &case, &library, &guards)?);
    }
    let medians = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    let mut table = String::from("| Nodes in | ns a tick | Over Rust |\n|---|--:|--:|\n");
    for (language, median) in ["Rust", "C", "C#, on Mono"].into_iter().zip(medians) {
        writeln!(table, "| {language} | {median:.1} | {:.2} |", median / medians[0])?;
    }
    Ok(table)
}
