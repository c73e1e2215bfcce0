//! Runs the benchmarks.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use bt_bench::{Size, cases, measure_all, table, target_table, write_page};
use clap::Parser;

/// Measures bt, a hand-written floor and two peers in one run. A wrong checksum fails it.
#[derive(Parser)]
struct Arguments {
    /// Print one line of JSON a measurement
    #[arg(long)]
    json: bool,
    /// Use a tiny size, for the checksums alone
    #[arg(long)]
    tiny: bool,
    /// Measure only the cases whose "subject workload agents threads" contains one of these
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Rewrite the figures and the chart of this page, such as docs/performance.md
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tiny", "only"])]
    page: Option<PathBuf>,
}

fn run(arguments: &Arguments) -> Result<String, String> {
    let (size, runs) = if arguments.tiny { (Size::Tiny, 1) } else { (Size::Full, 5) };
    let mut cases = cases(size);
    cases.retain(|case| {
        arguments.only.is_empty()
            || arguments.only.iter().any(|text| case.to_string().contains(text))
    });
    let measurements = measure_all(&cases, runs)?;
    if let Some(page) = &arguments.page {
        write_page(page, &measurements).map_err(|error| format!("{}: {error}", page.display()))?;
    }
    Ok(match arguments.json {
        true => measurements
            .iter()
            .filter_map(|one| serde_json::to_string(one).ok())
            .collect::<Vec<_>>()
            .join("\n"),
        false => format!("{}\n{}", table(&measurements), target_table(&measurements)),
    })
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(results) => {
            _ = writeln!(std::io::stdout(), "{results}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
