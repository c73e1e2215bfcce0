//! Runs the benchmarks.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use bt_bench::{
    Case, Size, cases, count_instructions, language_table, measure_all, project_table, table,
    target_table, write_page,
};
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
    /// Print the instructions a tick, as Valgrind's callgrind counts them, in place of times
    #[arg(long, conflicts_with_all = ["json", "tiny"])]
    instructions: bool,
    /// Print how loading, testing and reloading a project grow from 200 trees to 2,000
    #[arg(long, exclusive = true)]
    project: bool,
    /// Print the guard's time with nodes in Rust, C and C#. It needs `cc`, `mcs` and `mono`
    #[arg(long, exclusive = true)]
    languages: bool,
    /// Keep callgrind's profiles in this folder
    #[arg(long, value_name = "FOLDER", requires = "instructions")]
    profiles: Option<PathBuf>,
    /// Use this many agents in every case
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(8..))]
    agents: Option<u32>,
    /// Run the case at this place in the list once, as callgrind is asked to
    #[arg(long, hide = true)]
    case: Option<usize>,
    /// Rewrite the figures and the chart of this page, such as docs/performance.md
    #[arg(long, value_name = "FILE", conflicts_with_all = ["tiny", "only", "agents"])]
    page: Option<PathBuf>,
}

fn run(arguments: &Arguments) -> Result<String, String> {
    if arguments.project {
        return project_table(200, 5);
    }
    if arguments.languages {
        return language_table(15).map_err(|error| error.to_string());
    }
    let (size, runs) = if arguments.tiny { (Size::Tiny, 1) } else { (Size::Full, 5) };
    let resized =
        |case: Case| arguments.agents.map_or(case, |agents| case.with_agents(agents as usize));
    let is_wanted = |(place, case): &(usize, Case)| {
        arguments.case.is_none_or(|only| only == *place)
            && (arguments.only.is_empty()
                || arguments.only.iter().any(|text| case.to_string().contains(text)))
    };
    let listed = cases(size).into_iter().enumerate().filter(is_wanted);
    let listed: Vec<_> = listed.map(|(place, case)| (place, resized(case))).collect();
    if arguments.instructions {
        return count_instructions(&listed, arguments.profiles.as_deref());
    }
    let cases: Vec<_> = listed.into_iter().map(|(_, case)| case).collect();
    let runs = if arguments.case.is_some() { 1 } else { runs };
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
