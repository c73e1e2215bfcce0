//! `bt run`

use std::fs::File;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use bt_core::diagnostic::Source;
use bt_core::json::Json;
use bt_core::names::{normalize, quote, suggest};
use bt_core::trace::{Profiler, Recorder};
use bt_core::{Agent, Diagnostic, Diagnostics, Limits, Snapshot, SnapshotError, Status};
use bt_nodes::scenario::{DEFAULT_DT, Player, Scenario, TickReport};

use crate::json_flag::JsonFlag;
use crate::loading::{Loading, NewLibrary};
use crate::output::{Failure, Outcome, Output, unwritable};
use crate::overwriting::check_output;
use crate::timeline::Timeline;

/// The most ticks that a run without `--ticks` takes.
const MAX_TICKS: u64 = 10_000;

type Tracers = (Option<Recorder>, Option<Profiler>);

#[derive(clap::Args)]
pub struct Run {
    /// A tree file
    #[arg(required_unless_present = "scenario", conflicts_with = "scenario", value_name = "TREE")]
    file: Option<PathBuf>,
    /// Use a scenario's tree, mocks and steps, and ignore its expectations
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Run exactly N ticks [default: until the root finishes, up to 10000; or a scenario's steps]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// The length of a tick in seconds [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_dt, allow_negative_numbers = true)]
    dt: Option<f64>,
    /// The seed of the agent's random number generator [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set a blackboard variable before the first tick
    #[arg(long, value_name = "NAME=JSON", value_parser = parse_assignment)]
    set: Vec<(String, Json)>,
    #[command(flatten)]
    json: JsonFlag,
    /// Save a snapshot of the agent and the globals after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start from a snapshot; its random number generator replaces the seed
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Write a trace, for `bt trace` and the editor
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print each node's time and calls to standard error at the end
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Run {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let (mut player, scenario) = self.start(new_library)?;
        self.check_outputs(scenario.as_ref())?;
        output.problems(player.agent().tree().warnings());
        if let Some(scenario) = &scenario {
            output.problems(&scenario.warnings(player.agent()));
        }
        if let Some(path) = &self.resume {
            for change in player.restore(&Snapshot::read_file(path).map_err(bad_snapshot)?) {
                output.note(format_args!("warning: {change}"));
            }
        }
        player.agent_mut().set_tracer(self.tracers()?);
        for (name, json) in &self.set {
            warn_if_unknown(name, player.agent(), scenario.as_ref(), output);
            player.set(name, json).map_err(|error| Failure::Usage(format!("--set: {error}")))?;
        }
        self.play(&mut player, scenario.as_ref(), output)?;
        if let Some(path) = &self.save {
            let snapshot = player.agent().snapshot().with_globals(player.agent().globals());
            snapshot.unsaved().for_each(|unsaved| output.note(format_args!("warning: {unsaved}")));
            snapshot.write_file(path).map_err(bad_snapshot)?;
        }

        let (recorder, profiler) = tracers(player.agent());
        if let Some(profiler) = profiler {
            output.note(profiler);
        }
        match self.trace.as_ref().zip(recorder.and_then(Recorder::write_error)) {
            Some((path, error)) => Err(unwritable(path, error).into()),
            None => Ok(()),
        }
    }

    fn start(&self, new_library: NewLibrary) -> Result<(Player, Option<Scenario>), Diagnostics> {
        let Some(path) = &self.scenario else {
            let file = self.file.as_deref().unwrap_or(Path::new(""));
            let mut library = self.loading.library(file, new_library)?;
            let tree = self.loading.load(file, &mut library)?;
            return Ok((
                Player::new(library, Agent::new(&tree).with_seed(self.seed.unwrap_or(0))),
                None,
            ));
        };
        let (mut scenario, library) = self.loading.scenario(path, new_library)?;
        scenario.seed = self.seed.unwrap_or(scenario.seed);
        scenario.dt = self.dt.unwrap_or(scenario.dt);
        Ok((scenario.start(library)?, Some(scenario)))
    }

    fn check_outputs(&self, scenario: Option<&Scenario>) -> Result<(), Diagnostic> {
        let tree = self.file.as_deref().or(scenario.and_then(Scenario::tree_file));
        let shared =
            self.loading.inputs(tree.or(self.scenario.as_deref()).unwrap_or(Path::new("")));
        let mut inputs: Vec<_> = shared.iter().map(|(what, path)| (*what, &**path)).collect();
        inputs.extend(tree.map(|path| ("the tree", path)));
        inputs.extend(self.scenario.as_deref().map(|path| ("the scenario", path)));
        if let Some(save) = &self.save {
            check_output("--save", save, &inputs)?;
            inputs.push(("the file of --save", save));
        }
        inputs.extend(self.resume.as_deref().map(|path| ("the snapshot of --resume", path)));
        self.trace.iter().try_for_each(|trace| check_output("--trace", trace, &inputs))
    }

    fn tracers(&self) -> Result<Tracers, Diagnostic> {
        let recorder = match &self.trace {
            Some(path) => Some(
                Recorder::new(1)
                    .writing_to(File::create(path).map_err(|error| unwritable(path, &error))?),
            ),
            None => (!self.json.is_on()).then(|| Recorder::new(1)),
        };
        Ok((recorder, self.profile.then(Profiler::new)))
    }

    fn play(
        &self,
        player: &mut Player,
        scenario: Option<&Scenario>,
        output: &mut Output,
    ) -> Outcome {
        let mut timeline = Timeline::default();
        // A run that writes a file must finish even if standard output is closed.
        let leaves_file = self.trace.is_some() || self.save.is_some();
        let resumed_at = player.ticks();
        let mut show = |player: &Player, report: TickReport| {
            match tracers(player.agent()).0.map(Recorder::recorded).filter(|_| !self.json.is_on()) {
                Some(trace) => timeline.show(trace, &report.events, output),
                None => output.json_line(&report),
            }
            (output.is_open() || leaves_file) && self.ticks != Some(report.tick - resumed_at)
        };
        let mut goes_on = self.ticks != Some(0);
        if let Some(scenario) = scenario.filter(|_| goes_on) {
            scenario.play(player, |player, report| {
                goes_on = show(player, report);
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            goes_on &= self.ticks.is_some();
        }
        let dt = scenario.map(|scenario| scenario.dt).or(self.dt).unwrap_or(DEFAULT_DT);
        let mut has_given_up = false;
        while goes_on {
            let report = player.tick(dt);
            let has_finished = report.status != Status::Running;
            has_given_up =
                self.ticks.is_none() && !has_finished && report.tick - resumed_at == MAX_TICKS;
            goes_on =
                show(player, report) && !has_given_up && (self.ticks.is_some() || !has_finished);
        }
        timeline.finish(output);
        if has_given_up {
            output.note(format_args!("note: the tree is still running after {MAX_TICKS} ticks; --ticks N runs more or fewer"));
        }
        Ok(())
    }
}

/// Warns about an unknown variable. It is not an error, because nodes can build names at run time.
fn warn_if_unknown(name: &str, agent: &Agent, scenario: Option<&Scenario>, output: &mut Output) {
    let globals = agent.globals().declarations().iter().map(|global| &*global.name);
    let mocked = scenario.into_iter().flat_map(Scenario::mocked_variables);
    let known: Vec<_> = agent.tree().variable_names().chain(globals).chain(mocked).collect();
    if !known.contains(&&*normalize(name)) {
        let hint = suggest(name, known).map(|hint| format!("; {hint}")).unwrap_or_default();
        output.note(format_args!(
            "warning: --set: the tree does not use a variable named {}{hint}",
            quote(name)
        ));
    }
}

fn tracers(agent: &Agent) -> (Option<&Recorder>, Option<&Profiler>) {
    agent
        .tracer::<Tracers>()
        .map_or((None, None), |(recorder, profiler)| (recorder.as_ref(), profiler.as_ref()))
}

fn bad_snapshot(error: SnapshotError) -> Diagnostic {
    Diagnostic::error("bad-snapshot", error.to_string())
}

fn parse_dt(text: &str) -> Result<f64, String> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let dt = text
        .split_once('/')
        .map_or_else(|| number(text), |(top, bottom)| Some(number(top)? / number(bottom)?));
    dt.filter(|dt| (0.0..=1e9).contains(dt))
        .ok_or_else(|| "it must be a number from 0 up to 1e9, such as 0.25 or 1/30".into())
}

fn parse_assignment(text: &str) -> Result<(String, Json), String> {
    let (name, json) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write it as NAME=JSON, as in hp=30")?;
    let mut problems = Diagnostics::new();
    let json = Json::parse(&Source::new("--set", json), &Limits::default(), &mut problems);
    match (json, problems.iter().next()) {
        (Some(json), None) => Ok((name.into(), json)),
        (_, problem) => {
            let cause = problem.map_or("", Diagnostic::message);
            Err(format!(
                "the value is not JSON ({cause}); text needs double quotes, as in --set 'mood=\"calm\"'"
            ))
        }
    }
}
