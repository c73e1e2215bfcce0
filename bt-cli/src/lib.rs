//! The `bt` command as a library, so that a game can have it with its own nodes inside.
//!
//! A game's `main` can be one call of [`main`]. [`run`] takes the arguments from elsewhere:
//!
//! ```
//! use std::process::ExitCode;
//!
//! use bt_core::prelude::*;
//!
//! /// Barks once.
//! #[node_executor(action)]
//! fn bark(_: &mut Context) -> Status {
//!     Status::Success
//! }
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("dog.bt.json");
//! std::fs::write(&file, r#"{ "root": { "type": "Bark" } }"#)?;
//!
//! // `bt_nodes::library` has the built-in nodes, and every one of this program's.
//! let status = bt_cli::run(["check".as_ref(), file.as_os_str()], bt_nodes::library);
//! assert_eq!(status, ExitCode::SUCCESS);
//! # Ok::<(), std::io::Error>(())
//! ```

mod check;
mod convert;
mod coverage;
mod drawing;
mod edit;
mod init;
mod json_flag;
mod junit;
mod loading;
mod opened;
mod output;
mod overwriting;
mod progress;
mod queries;
mod rename;
mod render;
mod run;
mod scenario_files;
mod schema;
mod test;
mod timeline;
mod trace;
mod uses;

use std::ffi::OsString;
use std::iter;
use std::process::ExitCode;

use bt_core::Library;
use clap::{Parser, Subcommand};
use loading::NewLibrary;
use output::Output;

/// Checks, runs and tests behavior trees.
#[derive(Parser)]
#[command(name = "bt", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project: its file, a first tree, a scenario, and completion in VS Code
    Init(init::Init),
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
    /// List the trees that use a subtree, or where a variable is read and written
    Uses(uses::Uses),
    /// Rename a variable or a tree across a project's trees, scenarios and queries
    Rename(rename::Rename),
}

/// Runs the command on the process's arguments. `library` makes a library with the game's nodes,
/// and is called for each one that the command needs.
///
/// The exit status is 0 if all is well, 1 if a file has errors or a scenario failed, and 2 for wrong usage.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     bt_cli::main(bt_nodes::library)
/// }
/// ```
pub fn main(library: impl Fn() -> Library + Sync) -> ExitCode {
    // On Windows the shell leaves wildcards to the program.
    execute(wild::args_os(), &library)
}

/// [`main`] on other arguments, of which the first is a command such as `check`.
///
/// It prints to standard output and standard error. `edit` returns only if it cannot start.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    library: impl Fn() -> Library + Sync,
) -> ExitCode {
    execute(iter::once("bt".into()).chain(arguments.into_iter().map(Into::into)), &library)
}

fn execute(line: impl Iterator<Item = OsString>, library: NewLibrary) -> ExitCode {
    let command = match Arguments::try_parse_from(line) {
        Ok(arguments) => arguments.command,
        // Wrong usage, or a call for help or the version.
        Err(answer) => {
            _ = answer.print();
            return ExitCode::from(if answer.use_stderr() { 2 } else { 0 });
        }
    };
    let output = &mut Output::new();
    let outcome = match command {
        Command::Init(command) => command.run(library, output),
        Command::Check(command) => command.run(library, output),
        Command::Run(command) => command.run(library, output),
        Command::Test(command) => command.run(library, output),
        Command::Schema(command) => command.run(library, output),
        Command::Convert(command) => command.run(library, output),
        Command::Render(command) => command.run(library, output),
        Command::Edit(command) => command.run(library, output),
        Command::Trace(command) => command.run(output),
        Command::Uses(command) => command.run(library, output),
        Command::Rename(command) => command.run(library, output),
    };
    output.finish(outcome)
}
