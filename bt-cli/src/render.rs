//! `bt render`

use std::path::PathBuf;

use bt_core::Document;
use bt_core::document::Declaration;

use crate::drawing::{Card, mermaid, svg, text};
use crate::loading::{Loading, NewLibrary};
use crate::opened::Opened;
use crate::output::{Failure, Outcome, Output};

#[derive(clap::Args)]
pub struct Render {
    /// A tree file in any supported format
    #[arg(value_name = "TREE")]
    file: PathBuf,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Picture,
    #[command(flatten)]
    loading: Loading,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Picture {
    /// One node per line, for a terminal
    #[default]
    Text,
    /// An image
    Svg,
    /// A flowchart, for Markdown pages
    Mermaid,
}

impl Render {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let Opened { file, index, library, errors } =
            Opened::new(&self.file, &self.loading, new_library)?;
        let tree = &file.documents[index];
        let meta_of = |type_name: &str| library.registry().get(type_name);
        let root = tree.root.as_ref().map(|root| Card::new(root, &meta_of));
        let variables = parameters_and_options(tree);
        let title = title(tree, &variables);
        let picture = match self.format {
            Picture::Text => text::draw(title.as_deref(), root.as_ref()),
            Picture::Svg => svg::draw(title.as_deref(), root.as_ref()),
            Picture::Mermaid => mermaid::draw(&variables, root.as_ref()),
        };
        output.line(picture.trim_end());
        output.problems(&errors);
        if errors.has_errors() { Err(Failure::Reported) } else { Ok(()) }
    }
}

/// Describes each variable that is a parameter or has options, as in `in pace = 1` and `mood: calm | combat`.
fn parameters_and_options(tree: &Document) -> Vec<String> {
    let describe = |variable: &Declaration| {
        let direction = variable.parameter.map(|direction| format!("{} ", direction.name()));
        let options =
            variable.options.iter().map(|option| &**option).collect::<Vec<_>>().join(" | ");
        let options = (!options.is_empty()).then(|| format!(": {options}"));
        let default = variable.default.as_ref().map(|default| format!(" = {default}"));
        (direction.is_some() || options.is_some()).then(|| {
            [direction, Some(variable.name.clone()), options, default]
                .into_iter()
                .flatten()
                .collect()
        })
    };
    tree.blackboard.iter().filter_map(describe).collect()
}

fn title(tree: &Document, variables: &[String]) -> Option<String> {
    if variables.is_empty() {
        return tree.name.clone();
    }
    Some(format!("{}({})", tree.name.as_deref().unwrap_or_default(), variables.join(", ")))
}
