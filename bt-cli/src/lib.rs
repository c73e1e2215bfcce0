//! The `bt` command as a library, so that a game can have it with its own nodes inside.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     bt_cli::main(bt_nodes::library)
//! }
//! ```

mod check;
mod convert;
mod drawing;
mod edit;
mod loading;
mod opened;
mod output;
mod render;
mod run;
mod schema;
mod test;
mod timeline;
mod trace;

use std::process::ExitCode;

use bt_core::Library;
use clap::{Parser, Subcommand};
use output::{Failure, Output};

/// Checks, runs and tests behavior trees.
#[derive(Parser)]
#[command(name = "bt", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Load files or folders, and report every problem
    Check(check::Check),
    /// Tick one agent, and show what happens
    Run(run::Run),
    /// Run scenarios
    Test(test::Test),
    /// Describe the registered nodes: as a JSON Schema, a manifest, an editor's palette or a reference
    Schema(schema::Schema),
    /// Print a tree of any readable format as a native one
    Convert(convert::Convert),
    /// Draw a tree
    Render(render::Render),
    /// Open the editor in a browser
    Edit(edit::Edit),
    /// Show a trace file as a timeline
    Trace(trace::ShowTrace),
}

/// Makes a library with the program's nodes. A command may need several.
type NewLibrary<'a> = &'a dyn Fn() -> Library;

/// Runs the command on the process's arguments. `library` makes a library with the game's nodes.
///
/// The exit status is 0 if all is well, 1 if a file has errors or a scenario failed, and 2 for wrong usage.
pub fn main(library: impl Fn() -> Library) -> ExitCode {
    let output = &mut Output::new();
    let outcome = match Arguments::parse().command {
        Command::Check(command) => command.run(&library, output),
        Command::Run(command) => command.run(&library, output),
        Command::Test(command) => command.run(&library, output),
        Command::Schema(command) => command.run(&library, output),
        Command::Convert(command) => command.run(&library, output),
        Command::Render(command) => command.run(&library, output),
        Command::Edit(command) => command.run(&library, output),
        Command::Trace(command) => command.run(output),
    };
    output.finish(outcome)
}

/// What a command gives. It has printed its results by then.
type Outcome = Result<(), Failure>;
