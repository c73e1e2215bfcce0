//! `bt test`

use std::path::{Path, PathBuf};
use std::time::Instant;

use bt_core::names::printable;
use bt_core::trace::Profiler;
use bt_core::{Diagnostic, Diagnostics};
use bt_nodes::scenario::Player;

use crate::coverage::Coverage;
use crate::junit::{Case, CaseOutcome, Junit};
use crate::loading::{Loading, NewLibrary};
use crate::output::{Color, Failure, Outcome, Output, count, shown, unwritable};
use crate::overwriting::check_output;
use crate::progress::Progress;
use crate::scenario_files::{is_scenario, scenario_files};

#[derive(clap::Args)]
pub struct Test {
    /// Scenario files, or folders of *.scenario.json [default: the project's folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the nodes that no scenario reached, and the transitions that none took
    #[arg(long)]
    coverage: bool,
    /// Also write the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
}

impl Test {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        self.junit.iter().try_for_each(|report| self.check_report(report))?;
        let mut junit = Junit::default();
        let outcome = self.run_all(new_library, &mut junit, output);
        let Some(path) = &self.junit else { return outcome };
        // Without this, the report of a run that ended early would look like a pass.
        if let Err(Failure::Problems(problems)) = &outcome {
            let (name, outcome) =
                ("finding the scenarios".into(), CaseOutcome::Error(problems.clone()));
            junit.add(Case { file: "bt test".into(), name, time: Default::default(), outcome });
        }
        junit.write(path).map_err(|error| unwritable(path, &error))?;
        outcome
    }

    fn check_report(&self, report: &Path) -> Result<(), Diagnostic> {
        let shared =
            self.loading.inputs(self.paths.first().map_or(Path::new(""), PathBuf::as_path));
        let mut inputs: Vec<_> = shared.iter().map(|(what, path)| (*what, &**path)).collect();
        // In `--junit *.scenario.json`, the first scenario would become the report's path.
        let scenarios =
            self.paths.iter().map(PathBuf::as_path).chain(is_scenario(report).then_some(report));
        inputs.extend(scenarios.map(|path| ("a scenario", path)));
        check_output("--junit", report, &inputs)
    }

    fn run_all(&self, new_library: NewLibrary, junit: &mut Junit, output: &mut Output) -> Outcome {
        let (mut passed, mut failed, mut coverage) = (0, 0, Coverage::default());
        for path in self.loading.paths_or_project(&self.paths)? {
            let files = scenario_files(&path, self.loading.files())?;
            let (total, mut progress) = (files.len(), Progress::new("testing"));
            for (done, file) in files.into_iter().enumerate() {
                // On a terminal, the result lines already show the progress.
                if !output.is_terminal() {
                    progress.show(done, total);
                }
                let name = shown(&file);
                let (started, mut title) = (Instant::now(), name.clone());
                let result = self.run_one(&file, new_library, &mut title, &mut coverage, output);
                if self.junit.is_some() {
                    let outcome =
                        result.as_ref().err().map_or(CaseOutcome::Passed, Report::to_junit);
                    junit.add(Case {
                        file: name.clone(),
                        name: title,
                        time: started.elapsed(),
                        outcome,
                    });
                }
                match result {
                    Ok(warnings) => {
                        passed += 1;
                        let note = if warnings == 0 {
                            String::new()
                        } else {
                            format!(
                                " ({}: see `bt run --scenario`)",
                                count(warnings, "load warning")
                            )
                        };
                        output.line(format_args!(
                            "{} {name}{note}",
                            output.paint(Color::Green, "ok  ")
                        ));
                    }
                    Err(report) => {
                        failed += 1;
                        progress.clear();
                        output.line(format_args!("{} {name}", output.paint(Color::Red, "FAIL")));
                        report.show(output);
                    }
                }
            }
        }
        if self.coverage {
            coverage.show(output);
        }
        output.line(format_args!("{passed} passed, {failed} failed"));
        if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
    }

    /// Runs a scenario and returns its tree's number of warnings. Sets `title` to its name.
    fn run_one(
        &self,
        file: &Path,
        new_library: NewLibrary,
        title: &mut String,
        coverage: &mut Coverage,
        output: &mut Output,
    ) -> Result<usize, Report> {
        let (scenario, library) =
            self.loading.scenario(file, new_library).map_err(Report::Unloaded)?;
        title.clone_from(&scenario.name);
        let mut player = scenario.start(library).map_err(Report::Unloaded)?;
        if self.coverage {
            player.agent_mut().set_tracer(Profiler::new());
        }
        output.problems(&scenario.warnings(player.agent()));
        let outcome = scenario.check(&mut player);
        coverage.add(player.agent());
        let warnings = player.agent().tree().warnings().warning_count();
        outcome
            .map(|()| warnings)
            .map_err(|differences| Report::Failed(differences, Box::new(player)))
    }
}

enum Report {
    Unloaded(Diagnostics),
    Failed(Diagnostics, Box<Player>),
}

impl Report {
    fn to_junit(&self) -> CaseOutcome {
        match self {
            Report::Unloaded(problems) => CaseOutcome::Error(problems.clone()),
            Report::Failed(differences, _) => CaseOutcome::Failure(differences.clone()),
        }
    }

    fn show(&self, output: &mut Output) {
        let (differences, agent) = match self {
            Report::Unloaded(problems) => return output.problems(problems),
            Report::Failed(differences, player) => (differences, player.agent()),
        };
        output.problems(agent.tree().warnings());
        output.line(differences.render(output.has_color()));
        let running = agent.active_nodes();
        output.line(if running.is_empty() { "nothing is running" } else { "running:" });
        for node in running {
            output.line(format_args!("  {:indent$}{node}", "", indent = 2 * node.depth()));
        }
        for (name, value) in agent.variables() {
            output.line(printable(&format!("{name} = {value}"), 200));
        }
        output.line("");
    }
}
