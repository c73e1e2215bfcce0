//! Checks the AI kit's query files, as far as that can be done without the game.

use std::collections::HashMap;
use std::path::PathBuf;

use bt_ai::query::QueryLoader;
use bt_core::diagnostic::{Severity, Source};
use bt_core::json::Json;
use bt_core::names::quote;
use bt_core::{Diagnostic, Diagnostics, Library};

/// Returns how many of the files are queries, and their problems.
pub fn check(paths: &[PathBuf], library: &Library) -> (usize, Diagnostics) {
    let (mut count, mut problems, mut files_by_name) = (0, Diagnostics::new(), HashMap::new());
    for path in
        paths.iter().filter(|path| path.to_string_lossy().to_lowercase().ends_with(".query.json"))
    {
        // The tree loader already reports unreadable files.
        let Ok(source) = library.files().read(path, library.limits()) else { continue };
        let json = Json::parse(&source, library.limits(), &mut Diagnostics::new());
        if json.is_none_or(|json| json.get("root").is_some()) {
            continue;
        }
        count += 1;
        match load(&source, &mut problems) {
            Ok(name) => {
                if let Some(first) = files_by_name.insert(name.clone(), source.name().to_owned()) {
                    let message = format!("a query named {} is also in {first}", quote(&name));
                    let error = Diagnostic::error("duplicate-query", message);
                    problems.push(error.with_help("rename one of them").in_file(source.name()));
                }
            }
            Err(found) => problems.merge(&found),
        }
    }
    (count, problems)
}

/// Loads a query and returns its name. Any context or test name is accepted, because the game may
/// define its own.
fn load(source: &Source, warnings: &mut Diagnostics) -> Result<String, Diagnostics> {
    let mut loader = QueryLoader::new();
    let first_try = loader.load_str(source.name(), source.text());
    for problem in first_try.as_ref().err().into_iter().flatten() {
        let spot = problem.place().map(|place| &source.text()[place.span().range()]);
        let Some(name) = spot.and_then(|spot| serde_json::from_str::<String>(spot).ok()) else {
            continue;
        };
        let is_slip = problem.help().is_some_and(|help| help.starts_with("did you mean"));
        match problem.code() {
            "unknown-context" => {
                loader.declare_context(&name);
                if is_slip {
                    warnings.push(problem.clone().with_severity(Severity::Warning));
                }
            }
            "unknown-test" => loader.declare_test(&name),
            _ => {}
        }
    }
    let query = first_try.or_else(|_| loader.load_str(source.name(), source.text()))?;
    Ok(query.name().into())
}

pub fn as_warnings(problems: &Diagnostics) -> Diagnostics {
    let mut warnings = Diagnostics::new();
    problems
        .iter()
        .for_each(|problem| warnings.push(problem.clone().with_severity(Severity::Warning)));
    warnings
}
