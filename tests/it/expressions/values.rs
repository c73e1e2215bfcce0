use bt_core::prelude::*;
use serde_json::json;

use super::{evaluate, load, result_of};

/// Each expression gives the value that prints as the text beside it.
#[track_caller]
fn assert_give(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        let result = evaluate(expression).map(|value| value.to_string());
        assert_eq!(result.as_deref(), Ok(*expected), "{expression}");
    }
}

#[test]
fn binary_operators_group_to_the_left() {
    assert_give(&[("5 - 2 + 1", "4"), ("8 / 4 / 2", "1"), ("9 % 5 * 2", "8"), ("5-2-1", "2")]);
}

#[test]
fn operators_bind_in_the_order_of_the_table() {
    assert_give(&[
        ("1 + 2 * 3", "7"),
        ("(1 + 2) * 3", "9"),
        ("-here.x", "-3"),
        ("1 + 1 == 2 and 2 < 3", "true"),
        ("yes or yes and no", "true"),
        ("no ?? no || yes", "false"),
        ("no ?? yes ? 1 : 2", "2"),
        ("yes ? 1 : no ? 2 : 3", "1"),
        ("yes ? no ? 1 : 2 : 3", "2"),
    ]);
}

#[test]
fn not_takes_only_the_value_after_it() {
    // Null tells the two readings apart, where two booleans do not.
    assert_give(&[("!unset == no", "false"), ("not unset == no", "false")]);
    assert_give(&[("!(unset == no)", "true"), ("not(yes)", "false"), ("!!yes", "true")]);
}

#[test]
fn operators_need_no_spaces() {
    assert_give(&[("A!=-1", "true"), ("a--1", "4"), ("a<-1", "false"), ("yes?.5:1", "0.5")]);
}

#[test]
fn numbers_take_exponents_and_bare_points() {
    assert_give(&[
        ("1e3", "1000"),
        (".5", "0.5"),
        ("2.", "2"),
        ("25E-2+1", "1.25"),
        ("1e+1", "10"),
    ]);
}

#[test]
fn a_name_may_begin_with_a_keyword_or_be_a_functions() {
    assert_give(&[("notes", "1"), ("order", "2"), ("trueName", "3"), ("android", "4")]);
    assert_give(&[("min(min, 9)", "5"), ("bag.not['a b']", "1")]);
}

#[test]
fn names_are_in_any_script_and_any_normal_form() {
    assert_give(&[("здоровье + 体力", "17"), ("स्वास्थ्य", "10"), ("cafe\u{301}", "11")]);
    assert_give(&[("var('hit points') * 2", "14")]);
}

#[test]
fn strings_take_either_quotes_and_are_joined_and_ordered() {
    assert_give(&[
        (r#"name + "'s " + 'it\'s\n'"#, r#""Ada's it's\n""#),
        ("name < 'Bob'", "true"),
        ("len('体力')", "2"),
    ]);
}

#[test]
fn a_remainder_takes_the_sign_of_its_right_side() {
    assert_give(&[("-1 % 3", "2"), ("1 % -3", "-2"), ("-4 % -3", "-1"), ("-3 % 3", "0")]);
}

#[test]
fn each_function_gives_its_result() {
    assert_give(&[
        ("abs(-2)", "2"),
        ("min(4, 2, 3) + max(10, 30, 20, 5)", "32"),
        ("clamp(9, 0, 5) + clamp(-9, 1, 5)", "6"),
        ("clamp(3, 5, 0)", "0"),
        ("floor(-1.5)", "-2"),
        ("ceil(1.1)", "2"),
        ("round(2.5) * 10 + round(-0.5)", "29"),
        ("sqrt(16)", "4"),
        ("lerp(10, 20, 1.5)", "25"),
        ("lerp(1e16, 1, 1)", "1"),
        ("len(path) * 10 + len(bag)", "32"),
        ("len(here)", "5"),
        ("distance(up, vec3(0, 4, 5))", "5"),
        ("dot(here, vec2(2, -1))", "2"),
    ]);
}

#[test]
fn vectors_add_subtract_and_scale() {
    assert_give(&[
        ("here + here * 2 - here / 2", r#"{"x":7.5,"y":10}"#),
        ("3 * -up", r#"{"x":0,"y":0,"z":-6}"#),
        ("lerp(here, vec2(5, 0), 0.5)", r#"{"x":4,"y":2}"#),
    ]);
}

#[test]
fn a_list_of_numbers_serves_as_a_vector() {
    assert_give(&[("distance(pair, here)", "5"), ("(pair - here).y", "4"), ("pair.x", "6")]);
}

#[test]
fn what_is_missing_or_not_finite_is_null() {
    let missing = ["unset", "bag.silver", "here.z", "path[3]", "path[-0.5]", "path[1e300]"];
    let not_finite = ["1 / 0", "0 / 0", "1 % 0", "sqrt(-1)", "1e308 * 10 / 10", "here / 0"];
    let passed_on = ["unset + 1", "-unset", "unset.x[0]", "max(1, unset, 2)", "vec2(1, unset)"];
    for expression in [&missing[..], &not_finite, &passed_on].concat() {
        assert_give(&[(expression, "null")]);
    }
    assert_give(&[("path[1.9]", r#""well""#), ("bag.silver ?? unset ?? bag.gold", "5")]);
}

#[test]
fn no_result_is_negative_zero() {
    for expression in ["-0", "0 * -1", "ceil(-0.5)", "min(0, -0)", "-3 % 3", "(-up).x"] {
        let result = evaluate(expression).unwrap().to::<f64>().unwrap();
        assert_eq!(result.to_bits(), 0, "{expression}");
    }
}

#[test]
fn null_is_false_where_a_boolean_is_needed_and_equals_only_null() {
    assert_give(&[("unset ? 1 : 2", "2"), ("unset or unset", "false"), ("!unset", "true")]);
    assert_give(&[("unset == null", "true"), ("unset == no", "false"), ("unset <= 0", "false")]);
}

#[test]
fn comparing_is_never_a_fault() {
    assert_give(&[("any == 1", "false"), ("any != 1", "true"), ("any > 1", "false")]);
    assert_give(&[("foe == 12", "true"), ("here == vec2(3, 4)", "true")]);
}

#[test]
fn a_side_that_is_not_needed_is_not_looked_at() {
    assert_give(&[("no and any", "false"), ("yes || any", "true"), ("1 ?? any * 2", "1")]);
    assert_give(&[("yes ? 1 : any * 2", "1")]);
}

#[test]
fn a_wrong_type_at_run_time_is_a_fault_that_names_it() {
    for (expression, problem) in [
        ("any * 2", r#"`*` cannot take a string ("text") and a number (2)"#),
        ("yes and any", r#"`and` needs a boolean, not a string ("text")"#),
        ("any[0]", r#"a number (0) cannot be used to index a string ("text")"#),
        ("-path", r#"`-` cannot take an array (["gate","well","barn"])"#),
    ] {
        let expected = format!("in the expression `{expression}`, {problem}");
        assert_eq!(evaluate(expression), Err(expected));
    }
    let check = load(json!({ "type": "Check", "config": { "expr": "any" } })).unwrap();
    let expected = r#"the expression `any` is a string ("text"), not a boolean"#;
    assert_eq!(result_of(Agent::new(&check)), Err(expected.into()));
}

#[test]
fn a_string_that_doubles_on_every_tick_stops_at_a_limit() {
    let mut root = super::writing("name + name");
    root["config"]["key"] = "name".into();
    let (mut agent, mut host) = (Agent::new(&load(root).unwrap()), bt_core::Capture::new(()));
    (0..64).for_each(|_| _ = agent.tick(0.0, &mut host));
    assert_eq!(agent.get::<Text>("name").unwrap().len(), 3 << 18);
    assert!(host.faults[0].message().contains("limit of 1048576 bytes"));
}

#[node_data]
struct Bonus {
    when: Expression<bool>,
    amount: f64,
}

/// Adds up its connections, and the bonuses that apply.
#[node_executor(action)]
fn add_up_connections(
    ctx: &mut Context,
    #[config(multiple, bind)] parts: Vec<f64>,
    bonuses: &Vec<Bonus>,
    #[config(default = "result")] total: Out<f64>,
) -> NodeResult<()> {
    let mut sum = parts.iter().sum();
    for bonus in bonuses {
        if ctx.evaluate(&bonus.when)? == Some(true) {
            sum += bonus.amount;
        }
    }
    ctx.set(total, sum)
}

#[test]
fn a_games_node_takes_expressions_among_connections_and_inside_structs() {
    let bonuses = json!([{ "when": "a > 1", "amount": 100 }, { "when": "no", "amount": 1000 }]);
    let tree = load(json!({
        "type": "AddUpConnections",
        "config": { "bonuses": bonuses },
        "bindings": { "parts": ["a", { "expr": "a * 10" }] },
    }));
    assert_eq!(result_of(Agent::new(&tree.unwrap())), Ok(133.into()));
}
