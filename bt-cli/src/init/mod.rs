//! `bt init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bt_core::project::Project;
use bt_core::{Diagnostics, export};

use crate::loading::{Loading, NewLibrary};
use crate::output::{Outcome, Output, shown, unwritable};

const GLOBALS_FILE: &str = "globals.json";
const PROJECT: &str =
    "{\n  \"version\": 1,\n  \"globals\": \"globals.json\",\n  \"nodes\": []\n}\n";
const SETTINGS_FILE: &str = ".vscode/settings.json";
const SETTINGS: &str = include_str!("settings.json");

#[derive(clap::Args)]
pub struct Init {
    /// The folder for the game's trees
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
}

impl Init {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let loading = Loading::default();
        let is_new = !self.folder.join(Project::FILE_NAME).exists();
        let project = if is_new { None } else { loading.project(&self.folder)? };
        let library = loading.set_up(new_library(), project.as_ref())?;
        let tree_schema = export::json_schema(library.registry().nodes());
        let mut files = vec![
            (Project::FILE_NAME, PROJECT.into()),
            ("schemas/tree.schema.json", format!("{tree_schema:#}\n")),
            ("schemas/scenario.schema.json", format!("{:#}\n", bt_nodes::scenario::json_schema())),
            ("schemas/query.schema.json", format!("{:#}\n", bt_ai::query::json_schema())),
            ("schemas/project.schema.json", format!("{:#}\n", Project::json_schema())),
            (SETTINGS_FILE, SETTINGS.into()),
        ];
        // A project file that is kept may name another file, or none.
        if is_new {
            files.insert(1, (GLOBALS_FILE, "{}\n".into()));
        }
        if !self.has_trees(&loading) {
            files.push(("guard.bt.json", include_str!("first.bt.json").into()));
            files.push(("guard.scenario.json", include_str!("first.scenario.json").into()));
        }
        for (name, text) in files {
            let path = self.folder.join(name);
            let is_written = write_new(&path, &text).map_err(|error| unwritable(&path, &error))?;
            let verb = if is_written { "wrote" } else { "kept " };
            output.line(format_args!("{verb} {}", shown(&path)));
            let has_schemas =
                || fs::read_to_string(&path).is_ok_and(|old| old.contains("tree.schema.json"));
            if name == SETTINGS_FILE && !has_schemas() {
                output.note(format_args!(
                    "note: for completion in VS Code, add these settings to it:\n{SETTINGS}"
                ));
            }
        }
        output.line("Next, in that folder: `bt check`, `bt test` or `bt edit`.");
        Ok(())
    }

    /// Returns whether the folder has trees already. If so, the example's name might clash.
    fn has_trees(&self, loading: &Loading) -> bool {
        loading.files().list(&self.folder, &mut Diagnostics::new()).iter().any(|path| {
            let name = path.to_string_lossy().to_lowercase();
            bt_core::document::TreeFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
        })
    }
}

/// Creates a file. Returns `false` if the path already exists.
fn write_new(path: &Path, text: &str) -> io::Result<bool> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match File::create_new(path) {
        Ok(mut file) => file.write_all(text.as_bytes()).map(|()| true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}
