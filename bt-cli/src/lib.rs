//! The `bt` command as a library, so that a game can build it with its own nodes.
//!
//! A game's `main` can be a single call to [`main`]. Use [`run`] to pass the arguments yourself:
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
//! // `bt_nodes::library` has the built-in nodes and all of this program's.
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
    /// Create a project with an example tree, a scenario, and completion for VS Code
    Init(init::Init),
    /// Load files or folders, and report every problem
    Check(check::Check),
    /// Tick one agent, and show what happens
    Run(run::Run),
    /// Run scenarios
    Test(test::Test),
    /// Export the node types as a JSON Schema, a manifest, an editor's palette or a reference
    Schema(schema::Schema),
    /// Convert a tree from any supported format to bt's own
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

/// Runs the `bt` command with the process's arguments.
///
/// `library` creates a library with the game's nodes. A command may call it several times.
///
/// Returns the exit status: 0 on success, 1 if a file has errors or a scenario failed, and 2 if
/// the arguments are wrong.
///
/// # Examples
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

/// Runs the `bt` command with the given arguments, and returns the same status as [`main`].
///
/// The first argument is a subcommand such as `check`, not the program's name. Wildcards are not
/// expanded. The output goes to standard output and standard error. `edit` returns only if it
/// cannot start.
///
/// # Examples
///
/// ```no_run
/// use std::process::ExitCode;
///
/// // In one of the game's tests:
/// assert_eq!(bt_cli::run(["test", "assets/ai"], bt_nodes::library), ExitCode::SUCCESS);
/// ```
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    library: impl Fn() -> Library + Sync,
) -> ExitCode {
    execute(iter::once("bt".into()).chain(arguments.into_iter().map(Into::into)), &library)
}

fn execute(line: impl Iterator<Item = OsString>, library: NewLibrary) -> ExitCode {
    let command = match Arguments::try_parse_from(line) {
        Ok(arguments) => arguments.command,
        // This also covers `--help` and `--version`.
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
