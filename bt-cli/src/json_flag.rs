//! The `--json` flag. Its value is the version of the output format that a script expects.

const NEWEST: u32 = 1;

#[derive(clap::Args)]
pub struct JsonFlag {
    /// Print one line of JSON per result on standard output [default version: 1]
    #[arg(long, value_name = "VERSION", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "1", value_parser = parse_version)]
    json: Option<u32>,
}

impl JsonFlag {
    pub fn is_on(&self) -> bool {
        self.json.is_some()
    }
}

fn parse_version(text: &str) -> Result<u32, String> {
    match text.parse() {
        Ok(version @ 1..=NEWEST) => Ok(version),
        Ok(0) | Err(_) => Err("it must be a version, as in --json=1".into()),
        Ok(_) => Err(format!("the newest version that this release prints is {NEWEST}")),
    }
}
