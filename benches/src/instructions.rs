//! Counts instructions with callgrind. Unlike times, the counts repeat exactly.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::Case;

/// Runs this program under callgrind for each case, which comes with its place in the full list.
/// Returns a Markdown table.
pub fn count_instructions(
    cases: &[(usize, Case)],
    profiles: Option<&Path>,
) -> Result<String, String> {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let folder = profiles.unwrap_or(scratch.path());
    std::fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut table = String::from("| Subject | Workload | Instructions a tick |\n|---|---|--:|\n");
    // The peers, the threads and the larger crowds would take long and tell nothing more.
    let is_counted = |case: &Case| {
        case.threads == 1
            && case.frames > 100
            && (case.subject.starts_with("floor") || case.subject.starts_with("bt"))
    };
    for (place, case) in cases.iter().filter(|(_, case)| is_counted(case)) {
        let profile = folder.join(format!("{}-{}.callgrind", case.subject, case.workload));
        let total = count(*place, case, &profile).map_err(|error| format!("{case}: {error}"))?;
        let per_tick = total as f64 / (case.agents * case.frames) as f64;
        _ = writeln!(table, "| {} | {} | {per_tick:.1} |", case.subject, case.workload);
    }
    Ok(table)
}

fn count(place: usize, case: &Case, profile: &Path) -> Result<u64, Box<dyn std::error::Error>> {
    let output = Command::new("valgrind")
        .args([
            "--quiet",
            "--tool=callgrind",
            "--dump-instr=yes",
            "--toggle-collect=*measured_frames*",
        ])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .arg(std::env::current_exe()?)
        .args(["--case", &place.to_string(), "--agents", &case.agents.to_string()])
        .output()
        .map_err(|error| format!("`valgrind` could not be started: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let text = std::fs::read_to_string(profile)?;
    let total = text.lines().find_map(|line| line.strip_prefix("totals: ")?.trim().parse().ok());
    Ok(total.filter(|total| *total > 0).ok_or("callgrind counted nothing")?)
}
