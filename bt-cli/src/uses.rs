//! `bt uses`

use std::path::{Path, PathBuf};

use bt_core::Diagnostics;
use bt_core::diagnostic::Severity;
use bt_core::names::printable;
use bt_nodes::usage::Usage;

use crate::json_flag::JsonFlag;
use crate::loading::{Loading, NewLibrary};
use crate::output::{Outcome, Output, count};

#[derive(clap::Args)]
pub struct Uses {
    /// What to look for
    #[arg(value_enum)]
    kind: Kind,
    /// The variable's name, or the tree's name or path
    name: String,
    #[command(flatten)]
    json: JsonFlag,
    #[command(flatten)]
    scope: Scope,
}

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Kind {
    Variable,
    Tree,
}

/// Which files `bt uses` and `bt rename` look at.
#[derive(clap::Args)]
pub struct Scope {
    /// Match only this tree's variable of that name [default: every tree's]
    #[arg(long = "in", value_name = "TREE")]
    pub tree: Option<String>,
    /// The folder of trees [default: the project's folder, or else the current one]
    #[arg(long, value_name = "DIR")]
    lib: Option<PathBuf>,
    /// The file that declares the globals [default: the project's]
    #[arg(long, value_name = "FILE")]
    globals: Option<PathBuf>,
    /// A manifest of the game's nodes, which tells what their fields read and write [default: the project's]
    #[arg(long, value_name = "MANIFEST")]
    nodes: Vec<PathBuf>,
}

impl Scope {
    /// Returns the path to search for a project from, or `None` for the current folder.
    pub fn start(&self) -> Option<&Path> {
        self.lib.as_deref().or(self.tree.as_deref().map(Path::new).filter(|path| path.is_file()))
    }

    /// Indexes the files, and returns the index with the folder that was read.
    pub fn read(&self, new_library: NewLibrary) -> Result<(Usage, PathBuf), Diagnostics> {
        let (lib, globals, nodes) = (self.lib.clone(), self.globals.clone(), self.nodes.clone());
        let loading = Loading { lib, globals, nodes, ..Loading::default() };
        let project = loading.project(self.start().unwrap_or(Path::new("")))?;
        let library = loading.set_up(new_library(), project.as_ref())?;
        let folder = library.folder().unwrap_or(Path::new(""));
        Ok((Usage::read(&library, folder, loading.globals_file(project.as_ref()))?, folder.into()))
    }
}

impl Uses {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let (usage, _) = self.scope.read(new_library)?;
        output.problems(usage.warnings());
        let uses = match self.kind {
            Kind::Variable => usage.of_variable(&self.name, self.scope.tree.as_deref())?,
            Kind::Tree => usage.of_tree(&self.name)?,
        };
        if uses.is_empty() && matches!(self.kind, Kind::Variable) {
            let unknown = usage.unknown_variable(&self.name, self.scope.tree.as_deref())?;
            output.problems(&unknown.with_severity(Severity::Warning).into());
        }
        for one in &uses {
            if self.json.is_on() {
                let (line, column) = one.place.line_and_column();
                output.json_line(&serde_json::json!({
                    "kind": one.kind.name(),
                    "name": one.name,
                    "file": one.place.source().name(),
                    "line": line,
                    "column": column,
                }));
            } else {
                output.line(printable(
                    &format!("{}  {} {}", one.place, one.kind.name(), one.name),
                    usize::MAX,
                ));
            }
        }
        if !self.json.is_on() {
            output.line(count(uses.len(), "use"));
        }
        Ok(())
    }
}
