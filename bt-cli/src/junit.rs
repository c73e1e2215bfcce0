//! Writes the results of `bt test` as JUnit XML, for CI servers.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use bt_core::Diagnostics;

#[derive(Default)]
pub struct Junit {
    cases: Vec<Case>,
}

pub struct Case {
    pub file: String,
    pub name: String,
    pub time: Duration,
    pub outcome: CaseOutcome,
}

pub enum CaseOutcome {
    Passed,
    /// The scenario ran, and an expectation was not met.
    Failure(Diagnostics),
    /// The scenario could not be run.
    Error(Diagnostics),
}

impl Junit {
    pub fn add(&mut self, case: Case) {
        self.cases.push(case);
    }

    pub fn write(&self, path: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        std::fs::write(path, self.to_string())
    }
}

impl Display for Junit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |is: fn(&CaseOutcome) -> bool| {
            self.cases.iter().filter(|case| is(&case.outcome)).count()
        };
        let totals = format!(
            r#"name="bt test" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
            self.cases.len(),
            count(|outcome| matches!(outcome, CaseOutcome::Failure(_))),
            count(|outcome| matches!(outcome, CaseOutcome::Error(_))),
            self.cases.iter().map(|case| case.time).sum::<Duration>().as_secs_f64(),
        );
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, "<testsuites {totals}>\n  <testsuite {totals}>")?;
        self.cases.iter().try_for_each(|case| writeln!(f, "    {case}"))?;
        writeln!(f, "  </testsuite>\n</testsuites>")
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, file, time) = (escape(&self.name), escape(&self.file), self.time.as_secs_f64());
        write!(f, r#"<testcase name="{name}" classname="{file}" file="{file}" time="{time:.3}""#)?;
        let (tag, problems) = match &self.outcome {
            CaseOutcome::Passed => return write!(f, "/>"),
            CaseOutcome::Failure(problems) => ("failure", problems),
            CaseOutcome::Error(problems) => ("error", problems),
        };
        let first = problems.iter().find(|problem| problem.is_error());
        let (code, message) = first.map_or(("", ""), |first| (first.code(), first.message()));
        let (message, text) = (escape(message), escape(&problems.render(false).to_string()));
        write!(f, r#"><{tag} type="{code}" message="{message}">{text}</{tag}></testcase>"#)
    }
}

/// XML cannot hold most control characters, even escaped.
fn escape(text: &str) -> String {
    let is_illegal = |c: char| (c < ' ' && !"\n\t".contains(c)) || "\u{fffe}\u{ffff}".contains(c);
    let text = text.replace(is_illegal, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
