//! `Var`, and the options that an enum gives its variable.

use bt_core::document::Declaration;
use bt_core::{Var, plugin};

use super::*;

#[node_data]
#[derive(Copy, Debug, PartialEq)]
enum Alert {
    Calm,
    #[config(alias = "fight")]
    Combat,
}

#[node_data]
enum Mood {
    Calm,
    Cross,
}

const ALERT: Var<Alert> = Var::new("alert");
const HEALTH: Var<f64> = Var::new("health");

/// Sleeps until the alert is combat.
#[node_executor(action, manual)]
fn stand_by(
    ctx: &mut Context,
    #[config(default = "alert")] alert: Key<Alert>,
    #[config(default = "undeclared")] _count: Key<u32>,
) -> NodeResult {
    ctx.sleep();
    Ok(if ctx.get(alert)? == Some(Alert::Combat) { Status::Success } else { Status::Running })
}

/// `alert` is a default or a declaration. `first` comes before the node that names the enum.
fn tree_with(alert: Json, first: Json) -> Result<Tree, Diagnostics> {
    let root = parent("Sequence", [first, leaf("StandBy", json!({}))]);
    let mut alert = if alert.is_object() { alert } else { json!({ "default": alert }) };
    alert["name"] = "alert".into();
    let blackboard = json!([alert, { "name": "health", "type": "number", "default": 100 }]);
    load(&mut library(plugin![StandBy]), json!({ "blackboard": blackboard, "root": root }))
}

fn tree(alert: Json) -> Tree {
    tree_with(alert, json!({ "type": "Succeed" })).unwrap()
}

#[test]
fn a_typed_name_reads_writes_and_wakes() {
    let mut crowd = Manager::new();
    let id = crowd.add(Agent::new(&tree(json!(null))));
    crowd.tick(1.0, &mut ());
    let mut guard = crowd.get_mut(id).unwrap();
    assert_eq!(guard.view().get_var(ALERT), Ok(None));
    guard.set_var(HEALTH, 5.0).unwrap();
    assert_eq!((guard.view().get_var(HEALTH), guard.view().is_asleep()), (Ok(Some(5.0)), true));
    guard.set_var(ALERT, Alert::Combat).unwrap();
    crowd.tick(1.0, &mut ());
    assert_eq!(crowd.get(id).unwrap().status(), Some(Status::Success));
}

#[test]
fn a_misspelt_name_or_a_wrong_type_is_an_error_and_changes_nothing() {
    let mut agent = Agent::new(&tree(json!("calm")));
    let before = agent.variables();
    let errors = [
        (agent.set_var(Var::new("alret"), Alert::Calm), "did you mean `alert`?"),
        (agent.get_var(Var::<f64>::new("helath")).map(drop), "did you mean `health`?"),
        (agent.set_var(Var::new("health"), true), "is a number, not a boolean"),
        (agent.get_var(Var::<Entity>::new("health")).map(drop), "is a number, not an entity"),
        (agent.set_var(Var::new("undeclared"), true), "is a number in the tree's nodes"),
        (agent.set_var(Var::new("alert"), Mood::Calm), "option `cross`"),
        (agent.set_var(HEALTH, f64::NAN), "not finite"),
    ];
    for (result, message) in errors {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(agent.variables(), before);

    agent.set("undeclared", "text").unwrap();
    assert!(
        agent
            .get_var(Var::<u32>::new("undeclared"))
            .unwrap_err()
            .to_string()
            .contains("not a valid `u32`")
    );
}

#[test]
fn one_call_finds_every_problem_at_load() {
    let declaring = |options: Json| tree(json!({ "type": "string", "options": options }));
    assert!(declaring(json!(["combat", "calm", "fight"])).check_vars(&[&ALERT, &HEALTH]).is_ok());
    for options in [json!(["calm"]), json!(["calm", "combat", "panic"])] {
        let problems = declaring(options).check_vars(&[&ALERT, &HEALTH, &Var::<bool>::new("nope")]);
        assert_eq!(codes(&problems.unwrap_err()), ["wrong-variable-type", "unknown-variable"]);
    }
}

#[test]
fn globals_take_typed_names_and_count_for_a_tree() {
    let globals = Globals::new([Declaration::new("alert", bt_core::ValueType::String)]).unwrap();
    globals.set_var(ALERT, Alert::Combat).unwrap();
    assert_eq!(globals.get_var(ALERT), Ok(Some(Alert::Combat)));
    assert!(
        globals.set_var(HEALTH, 1.0).is_err() && globals.get_var(Var::<f64>::new("alert")).is_err()
    );

    let mut library = bt_nodes::library();
    library.set_globals(globals.clone());
    let mut agent = Agent::new(&library.load(Document::default()).unwrap());
    agent.set_var(ALERT, Alert::Calm).unwrap();
    assert_eq!(globals.get("alert"), Some(Alert::Calm));
}

#[test]
fn a_key_of_an_enum_gives_its_variable_the_options_wherever_it_stands() {
    let uses = |text: &str| {
        [
            (json!(text), json!({ "type": "Succeed" })),
            (json!(null), leaf("SetBlackboardValue", json!({ "key": "alert", "value": text }))),
            (json!("calm"), leaf("Check", json!({ "expr": format!("alert == '{text}'") }))),
        ]
    };
    for (alert, first) in uses("comabt") {
        // Such a file has always loaded, and so runs as it did.
        let tree = tree_with(alert, first).unwrap();
        Agent::new(&tree).set("alert", "comabt").unwrap();
        let problems = tree.warnings();
        let found: Vec<_> = problems.iter().filter(|one| one.code() == "unknown-option").collect();
        assert!(found.len() == 1 && found[0].place().is_some(), "{problems}");
        assert!(problems.to_string().contains("did you mean `combat`?"), "{problems}");
    }
    // What the enum reads is no mistake.
    for text in ["combat", "Combat", "fight", ""] {
        uses(text).into_iter().for_each(|(alert, first)| _ = tree_with(alert, first).unwrap());
        Agent::new(&tree(json!("calm"))).set("alert", text).unwrap();
    }
    let refusal = Agent::new(&tree(json!("calm"))).set("alert", "comabt").unwrap_err();
    assert!(refusal.to_string().contains("did you mean `combat`?"));

    let own_options =
        json!({ "type": "string", "options": ["unknown", "calm"], "default": "unknown" });
    assert!(tree_with(own_options, json!({ "type": "Succeed" })).is_ok());
}
