//! `bt convert`

use std::path::PathBuf;

use crate::loading::{Loading, NewLibrary};
use crate::opened::Opened;
use crate::output::{Failure, Outcome, Output};

#[derive(clap::Args)]
pub struct Convert {
    /// A tree file in any supported format
    file: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

impl Convert {
    pub fn run(&self, new_library: NewLibrary, output: &mut Output) -> Outcome {
        let Opened { file, index, library, errors } =
            Opened::new(&self.file, &self.loading, new_library)?;
        let (native, mut report) = file.to_native(index, &library)?;
        output.line(format_args!("{:#}", native.to_json()));
        report.merge(&errors);
        output.problems(&report);
        if report.has_errors() { Err(Failure::Reported) } else { Ok(()) }
    }
}
