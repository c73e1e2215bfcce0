//! `bt edit`: serves the editor until the command is interrupted.

use std::path::{Path, PathBuf};

use bt_core::Diagnostic;
use bt_core::project::{Files, Project};
use bt_editor::Editor;

use crate::loading::{Loading, NewLibrary, or_current};
use crate::output::{Outcome, Output, shown};

#[derive(clap::Args)]
pub struct Edit {
    /// A folder of trees, or one tree to open in its folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The port to listen on, on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Edit {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let project = self.loading.project(&self.path)?;
        let mut library = self.loading.set_up(new_library(), project.as_ref())?;
        // Unlike the other commands, this one keeps running while files change.
        library.set_files(Files::default());
        let is_file = self.path.is_file();
        let given = if is_file { self.path.parent().unwrap_or(Path::new("")) } else { &self.path };
        // The editor saves files and looks for subtrees in the same folder.
        let of_project = project.as_ref().filter(|_| self.path.exists()).map(Project::folder);
        let folder = or_current(self.loading.lib.as_deref().or(of_project).unwrap_or(given));
        let mut builder = Editor::builder(folder).port(self.port);
        if is_file {
            builder = builder.first_file(&self.path);
        }
        if let Some(name) = &self.loading.tree_name {
            builder = builder.first_tree(name);
        }
        let editor = builder
            .start(&library)
            .map_err(|error| Diagnostic::error("cannot-serve", error.to_string()))?;

        output.line(editor.url());
        output
            .note(format_args!("Editing the trees in `{}`. Press Ctrl+C to stop.", shown(folder)));
        if !self.no_open && open::that_detached(editor.url()).is_err() {
            output.note("Cannot start a browser. Open the address above in one.");
        }
        loop {
            std::thread::park();
        }
    }
}
