//! The measurements as a table, and as the figures of the manual's page.

use std::fmt::Write;
use std::io;
use std::path::Path;

use crate::{Measurement, chart, target_table};

const BEGIN: &str = "<!-- figures: written by bt-bench -->\n";
const END: &str = "<!-- end of figures -->";

/// Every measurement, as a Markdown table.
pub fn table(measurements: &[Measurement]) -> String {
    let mut table = String::from(
        "| Subject | Workload | Agents | Threads | ns a tick | Bytes an agent | Allocations a tick |\n",
    );
    table += "|---|---|--:|--:|--:|--:|--:|\n";
    for one in measurements {
        let Measurement {
            subject,
            workload,
            threads,
            ns_per_tick,
            bytes_per_agent,
            allocs_per_tick,
            ..
        } = one;
        let (agents, allocations) =
            (grouped(one.agents), (allocs_per_tick * 100.0).round() / 100.0);
        _ = writeln!(
            table,
            "| {subject} | {workload} | {agents} | {threads} | {ns_per_tick:.1} | {bytes_per_agent:.0} | {allocations} |"
        );
    }
    table
}

fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// Rewrites the marked part of a page, and the chart beside it.
pub fn write_page(page: &Path, measurements: &[Measurement]) -> io::Result<()> {
    let text = std::fs::read_to_string(page)?;
    let parts =
        text.split_once(BEGIN).and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    let (before, after) = parts.ok_or_else(|| {
        io::Error::other(format!("it has no part from {} to {END}", BEGIN.trim()))
    })?;
    std::fs::write(page.with_file_name("performance.svg"), chart::guard(measurements))?;
    let chart = "![The time of one guard's tick in each subject](performance.svg)";
    let (machine, targets, all) = (machine(), target_table(measurements), table(measurements));
    std::fs::write(
        page,
        format!("{before}{BEGIN}\n{chart}\n\n{machine}\n\n{targets}\n{all}\n{END}{after}"),
    )
}

fn machine() -> String {
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpu_info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(':'))
        .map(|(_, model)| model.trim());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let rustc = std::process::Command::new("rustc")
        .arg("--version")
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let rustc = String::from_utf8_lossy(&rustc);
    let rustc = rustc.split(" (").next().unwrap_or_default();
    format!(
        "Measured on {cores} cores of {}, {} {}, with {rustc}.",
        model.unwrap_or("an unnamed processor"),
        std::env::consts::OS,
        std::env::consts::ARCH
    )
}
