//! Reads scenario files.

use std::path::Path;
use std::sync::Arc;

use bt_core::diagnostic::Source;
use bt_core::document::TreeFile;
use bt_core::json::{Json, JsonKind, Member, Members, Reader};
use bt_core::{
    Diagnostic, Diagnostics, Event, Globals, Library, Limits, Registry, Status, ValueType,
};

use super::expect::{Expectation, LISTS};
use super::mentions::Mentions;
use super::{DEFAULT_DT, SCENARIO_VERSION, Scenario, Step, TreeSource, missing, read_mocks};

const KEYS: &[&str] = &[
    "$schema",
    "version",
    "name",
    "description",
    "tree",
    "trees",
    "mocks",
    "globals",
    "seed",
    "dt",
    "steps",
];
const STEP_KEYS: &[&str] =
    &["description", "reload", "set", "setPrivate", "force", "send", "ticks", "within", "expect"];
const EXPECT_KEYS: &[&str] = &[
    "status",
    "blackboard",
    "calls",
    "log",
    "events",
    "faults",
    "ran",
    "changes",
    "given",
    "active",
    "inactive",
    "called",
    "notCalled",
    "calledWith",
];

/// A typo such as 1e18 would otherwise look like a hang.
pub(super) const MAX_TICKS: u64 = 10_000_000;

pub(super) const STATUSES: [(&str, Status); 3] =
    [("success", Status::Success), ("failure", Status::Failure), ("running", Status::Running)];

pub(super) const RESULTS: [(&str, bool); 2] = [("success", true), ("failure", false)];

pub(super) fn scenario(
    source: &Arc<Source>,
    folder: &Path,
    limits: &Limits,
) -> Result<Scenario, Diagnostics> {
    let (mut problems, mut of_other_files) = (Diagnostics::new(), Diagnostics::new());
    let json = Json::parse(source, limits, &mut problems);
    let scenario = json.and_then(|json| {
        read(&json, folder, &mut Reader::new(source, limits, &mut problems), &mut of_other_files)
    });
    problems.merge(&of_other_files);
    problems.sort();
    scenario.filter(|_| !problems.has_errors()).ok_or(problems)
}

fn read(
    json: &Json,
    folder: &Path,
    reader: &mut Reader,
    of_other_files: &mut Diagnostics,
) -> Option<Scenario> {
    if let Some(newer) = json
        .get("version")
        .filter(|version| version.to_u64().is_some_and(|version| version > SCENARIO_VERSION))
    {
        let message = format!(
            "the scenario has version {newer}, and this release reads up to {SCENARIO_VERSION}"
        );
        reader.report(
            newer.span,
            Diagnostic::error("newer-version", message)
                .with_help("run it with a newer release of bt"),
        );
        return None;
    }
    if json.get("root").is_some() && json.get("steps").is_none() {
        let error =
            Diagnostic::error("missing-field", "this is a tree, not a scenario: it has no `steps`");
        reader.report(json.span, error.with_help("use it with `bt check` or `bt run`"));
        return None;
    }
    let members = reader.members(json, "a scenario", KEYS)?;
    let [tree, steps] = ["tree", "steps"].map(|key| {
        if members.get(key).is_none() {
            let error = Diagnostic::error(
                "missing-field",
                format!("the scenario's `{key}` is missing or empty"),
            );
            reader.report(
                json.span,
                error.with_help(r#"a minimal scenario is { "tree": "a.bt.json", "steps": [{}] }"#),
            );
        }
        members.get(key)
    });
    let subtrees = object(&members, "trees", reader).iter().filter_map(|member| {
        let file = match tree_source(&member.value, folder, reader) {
            TreeSource::InPlace(file) => *file,
            TreeSource::Path(path, span) => {
                let locate = |error: Diagnostic| {
                    let library = Library::new(Registry::new());
                    missing::locate(
                        error.into(),
                        &path,
                        (reader.source(), span),
                        folder,
                        Some(&library),
                    )
                };
                let source = Source::read(&path, reader.limits())
                    .map_err(|error| of_other_files.merge(&locate(error)))
                    .ok()?;
                TreeFile::read(&source, reader.limits())
            }
        };
        Some((member.key.clone(), file))
    });
    let subtrees = subtrees.collect();
    let globals = members.get("globals").and_then(|json| match json.as_str() {
        Some(path) => Globals::load_file(folder.join(path))
            .map_err(|problems| {
                missing::locate(
                    problems,
                    &folder.join(path),
                    (reader.source(), json.span),
                    folder,
                    None,
                )
            })
            .map_err(|problems| of_other_files.merge(&problems))
            .ok(),
        None => Some(Globals::read(json, reader)),
    });
    let dt = members.get("dt").and_then(|json| match reader.number(json, "`dt`")? {
        dt if dt >= 0.0 => Some(dt),
        _ => reader.wrong_type(json, "`dt`", "a number that is 0 or more"),
    });
    let mocks = object(&members, "mocks", reader).iter();
    let steps = steps.and_then(|json| reader.list(json, "`steps`")).unwrap_or_default();
    Some(Scenario {
        name: members
            .get("name")
            .and_then(|json| reader.text(json, "`name`"))
            .unwrap_or(reader.source().name())
            .into(),
        seed: members.get("seed").and_then(|json| reader.count(json, "`seed`")).unwrap_or(0),
        dt: dt.unwrap_or(DEFAULT_DT),
        tree_name: None,
        source: reader.source().clone(),
        folder: folder.into(),
        subtrees,
        globals,
        mocks: mocks
            .filter_map(|member| Some((member.clone(), read_mocks::mock(&member.value, reader)?)))
            .collect(),
        steps: steps.iter().filter_map(|json| step(json, folder, reader)).collect(),
        tree: tree_source(tree?, folder, reader),
    })
}

fn tree_source(json: &Json, folder: &Path, reader: &Reader) -> TreeSource {
    match json.as_str() {
        Some(path) => TreeSource::Path(folder.join(path.replace('\\', "/")), json.span),
        None => TreeSource::InPlace(Box::new(TreeFile::from_json(
            json,
            reader.source(),
            reader.limits(),
        ))),
    }
}

/// The members of an object of names to values, which may be absent.
pub(super) fn object<'j>(members: &Members<'j>, key: &str, reader: &mut Reader) -> &'j [Member] {
    members.get(key).and_then(|json| reader.object(json, &format!("`{key}`"))).unwrap_or_default()
}

pub(super) fn ticks(members: &Members, key: &str, reader: &mut Reader) -> u64 {
    let what = &format!("`{key}`");
    let ticks = members.get(key).and_then(|json| match reader.count(json, what)? {
        ticks @ 1..=MAX_TICKS => Some(ticks),
        _ => reader.wrong_type(json, what, &format!("a number from 1 to {MAX_TICKS}")),
    });
    ticks.unwrap_or(1)
}

fn step(json: &Json, folder: &Path, reader: &mut Reader) -> Option<Step> {
    let members = reader.members(json, "a step", STEP_KEYS)?;
    let send = object(&members, "send", reader).iter();
    let send = send.filter_map(|event| {
        Some(Event::new(&*event.key, reader.value(&event.value, "a payload", ValueType::Any)?))
    });
    let send = send.collect();
    let force = object(&members, "force", reader).iter().map(|node| {
        let result = Some(&node.value).filter(|json| !json.is_null());
        (node.clone(), result.and_then(|json| reader.option(json, "a forced result", RESULTS)))
    });
    let force = force.collect();
    let set_private = object(&members, "setPrivate", reader).to_vec();
    set_private
        .iter()
        .for_each(|subtree| _ = reader.object(&subtree.value, "a subtree's variables"));
    let within = members.get("within");
    if let Some(within) = within.filter(|_| members.get("ticks").is_some()) {
        let error =
            Diagnostic::error("duplicate-key", "a step takes `ticks` or `within`, not both");
        reader.report(within.span, error.with_help("remove one of them"));
    }
    Some(Step {
        send,
        force,
        set_private,
        ends_when_met: within.is_some(),
        reload: members.get("reload").map(|json| tree_source(json, folder, reader)),
        set: object(&members, "set", reader).to_vec(),
        ticks: ticks(&members, if within.is_some() { "within" } else { "ticks" }, reader),
        expect: members
            .get("expect")
            .and_then(|json| expectation(json, reader))
            .unwrap_or_default(),
        span: json.span,
    })
}

fn expectation(json: &Json, reader: &mut Reader) -> Option<Expectation> {
    let members = reader.members(json, "`expect`", EXPECT_KEYS)?;
    // An empty list is an expectation here, not an absence.
    let lists = LISTS.map(|key| {
        let json =
            members.member(key).map(|member| &member.value).filter(|json| !json.is_null())?;
        let items = reader.list(json, &format!("`{key}`"))?.iter();
        let items: Vec<_> = if key == "events" {
            items.map(with_payload).collect()
        } else {
            items.cloned().collect()
        };
        Some(Json::from(items).at(json.span))
    });
    let given = members.member("given").map(|member| &member.value).filter(|json| !json.is_null());
    Some(Expectation {
        status: members
            .get("status")
            .and_then(|json| Some((reader.option(json, "`status`", STATUSES)?, json.span))),
        blackboard: object(&members, "blackboard", reader).to_vec(),
        lists,
        given: given.filter(|json| reader.object(json, "`given`").is_some()).cloned(),
        mentions: Mentions::read(&members, reader),
        faults: members
            .get("faults")
            .and_then(|json| Some((reader.count(json, "`faults`")?, json.span))),
    })
}

/// An expected event that names no payload has null.
fn with_payload(event: &Json) -> Json {
    let mut event = event.clone();
    if let JsonKind::Object(members) = &mut event.kind
        && members.iter().all(|member| member.key != "payload")
    {
        members.push(Member::new("payload", JsonKind::Null));
    }
    event
}
