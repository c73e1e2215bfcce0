//! `bt schema`

use bt_core::export;

use crate::loading::{Loading, NewLibrary};
use crate::output::{Outcome, Output};

#[derive(clap::Args)]
pub struct Schema {
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Export,
    /// A manifest of the game's nodes, to export along with this program's own [default: the project's]
    #[arg(long, value_name = "MANIFEST")]
    nodes: Vec<std::path::PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Export {
    /// The JSON Schema of tree files, for text editors and validators
    #[default]
    JsonSchema,
    /// The nodes' metadata, for tools and --nodes
    Manifest,
    /// The esengine editor's node templates
    Esengine,
    /// The behavior3 editor's custom nodes
    Behavior3,
    /// A node reference for designers
    Markdown,
}

impl Schema {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let loading = Loading { nodes: self.nodes.clone(), ..Loading::default() };
        let library = match self.format {
            // Ignore the project's manifest, which this output is about to replace.
            Export::Manifest => loading.set_up(new_library(), None)?,
            _ => loading.library("".as_ref(), new_library)?,
        };
        let nodes = library.registry().nodes();
        output.line(match self.format {
            Export::JsonSchema => format!("{:#}", export::json_schema(nodes)),
            Export::Manifest => format!("{:#}", export::manifest(nodes)),
            Export::Esengine => format!("{:#}", export::esengine_templates(nodes)),
            Export::Behavior3 => format!("{:#}", export::behavior3_nodes(nodes)),
            Export::Markdown => export::markdown(nodes).trim_end().into(),
        });
        Ok(())
    }
}
