use bt_core::prelude::*;
use bt_core::{Diagnostic, Rng};
use serde_json::json;

use super::{evaluate, load, result_of, writing};

/// The text of the file at which a problem points.
fn marked(problem: &Diagnostic) -> &str {
    let place = problem.place().unwrap();
    &place.source().text()[place.span().range()]
}

#[track_caller]
fn only_error(root: serde_json::Value) -> Diagnostic {
    let problems = load(root.clone()).err().unwrap_or_else(|| panic!("{root} loads"));
    assert_eq!(problems.error_count(), 1, "{problems}");
    problems.iter().find(|problem| problem.is_error()).unwrap().clone()
}

/// Each expression has one error: at this text, and with these words in its message or help.
#[track_caller]
fn assert_refused(cases: &[(&str, &str, &str)]) {
    for (expression, spot, words) in cases {
        let error = only_error(writing(expression));
        assert_eq!(marked(&error), *spot, "{error}");
        let said = format!("{}; {}", error.message(), error.help().unwrap_or_default());
        assert!(said.contains(words), "{error}");
    }
}

#[test]
fn a_slip_of_syntax_is_marked_and_explained() {
    assert_refused(&[
        ("a = 3", "=", "did you mean `==`?"),
        ("a === 3", "===", "did you mean `==`?"),
        ("a => 3", "=>", "did you mean `>=`?"),
        ("yes & no", "&", "did you mean `&&`?"),
        ("yes AND no", "AND", "did you mean `and`?"),
        ("1 < a <= 5", "<=", "cannot be chained"),
        ("a == 3 != no", "!=", "cannot be chained"),
        ("a < 5m", "5m", "is not a number"),
        ("1e999", "1e999", "too large"),
        ("a * 2,5", ",", "a decimal point"),
        ("hit points", "points", "var('its name')"),
        ("name == ‘Ada’", "‘", "straight quotes"),
        ("name == 'Ada", "'Ada", "never closed"),
        (r"'a\qb'", r"\\q", "not an escape"),
        ("2 * (a + 1", "(", "has no `)`"),
        ("yes ? 1", "?", "has no `:`"),
        ("a + 1)", ")", "expected an operator"),
        ("a *", "*", "expected a value after `*`"),
        ("a + or", "or", "expected a value"),
        ("min(1, )", ")", "expected a value"),
        ("here.", ".", "the name of a member"),
        ("[1, 2", "[", "has no `]`"),
        (" ", r#"" ""#, "is empty"),
    ]);
}

#[test]
fn a_wrong_call_is_marked_and_explained() {
    assert_refused(&[
        ("1 + distnace(here, here)", "distnace", "did you mean `distance`?"),
        ("length(path)", "length", "did you mean `len`?"),
        ("random()", "random", "the functions are abs, min"),
        ("clamp(a, 1)", "clamp", "takes three numbers"),
        ("max(a)", "max", "two or more"),
        ("var(name)", "var", "one name in quotes"),
    ]);
}

#[test]
fn declared_types_that_cannot_fit_are_load_errors() {
    assert_refused(&[
        ("a == '3'", "==", "compares a number with a string"),
        ("name < 3", "<", "compares a string with a number"),
        ("yes > no", ">", "two numbers or two strings"),
        ("name + a", "+", "cannot take a string and a number"),
        ("any * name", "*", "cannot take any value and a string"),
        ("distance(here, up)", "distance", "a vector2 and a vector3"),
        ("min(1, 2, name, 4)", "min", "a number and a string"),
        ("yes and a + 1", "a + 1", "`and` needs a boolean, but this is a number"),
        ("not a == 3", "a", "write `not (a == b)`"),
        ("name ? 1 : 2", "name", "`?` needs a boolean"),
        ("path.length", ".length", "write len(…)"),
        ("a.x", ".x", "a number has no member `x`"),
        ("bag[0]", "[0]", "cannot be used to index an object"),
    ]);
}

#[test]
fn a_result_that_cannot_fit_its_field_is_a_load_error() {
    let wait = |text| json!({ "type": "Wait", "bindings": { "duration": { "expr": text } } });
    let check = |text| json!({ "type": "Check", "config": { "expr": text } });
    for (root, spot, message) in [
        (wait("a > 1"), "a > 1", "`duration` needs a number, but this is a boolean"),
        (wait("yes ? 1 : 'long'"), "'long'", "`duration` needs a number, but this is a string"),
        (wait("unset ?? here"), "here", "`duration` needs a number, but this is a vector2"),
        (check("a - 1"), "a - 1", "`expr` needs a boolean, but this is a number"),
    ] {
        let error = only_error(root);
        assert_eq!((marked(&error), error.message()), (spot, message));
    }
}

#[test]
fn a_binding_that_is_neither_a_name_nor_an_expression_is_refused() {
    for (binding, code) in [
        (json!({ "exp": "a" }), "unknown-field"),
        (json!({ "expr": 5 }), "wrong-type"),
        (json!({ "expr": null }), "wrong-type"),
        (json!({ "expr": "" }), "expression-syntax"),
        (json!(5), "wrong-type"),
    ] {
        let error = only_error(json!({ "type": "Wait", "bindings": { "duration": binding } }));
        assert_eq!(error.code(), code, "{error}");
    }
}

#[test]
fn every_wrong_type_is_reported_in_one_load() {
    let problems = load(writing("(a == 'x' ? sqr(name * 2) : 1) + -yes")).unwrap_err();
    assert_eq!(problems.iter().map(marked).collect::<Vec<_>>(), ["==", "sqr", "*", "-yes"]);
}

#[test]
fn a_near_miss_of_a_variable_is_a_warning_at_that_name() {
    let tree = load(writing("a + ordre")).unwrap();
    let warning = tree.warnings().iter().next().unwrap();
    assert_eq!((marked(warning), warning.help()), ("ordre", Some("did you mean `order`?")));
}

#[test]
fn a_place_is_right_past_json_escapes() {
    let line = r#""expr": "\"\u00e9\ud83d\ude00\/é😀\" ==\n\t'\\\\' or l\u0065m('')" } } }"#;
    let file = format!("{{ \"root\": {{ \"type\": \"Check\", \"config\": {{\n{line}");
    let problems = bt_nodes::library().load_str(&file).unwrap_err();
    let error = problems.iter().next().unwrap();
    assert_eq!(marked(error), r"l\u0065m");
    let column = line[..line.find(r"l\u").unwrap()].chars().count() + 1;
    assert_eq!(error.place().unwrap().line_and_column(), (2, column));
}

#[test]
fn an_expression_from_code_has_its_errors_too() {
    let wait = NodeSpec::new("Wait").bind_expression("duration", "1 +");
    let problems = bt_nodes::library().load(Document::new(wait)).unwrap_err();
    assert_eq!(problems.iter().next().unwrap().message(), "expected a value after `+`");
}

#[test]
fn the_limit_of_length_counts_characters() {
    let text = |length: usize| format!("len('{}')", "é".repeat(length - 7));
    assert_eq!(evaluate(&text(4096)), Ok(4089.into()));
    assert_refused(&[(&text(4097), ")", "limit of 4096 characters")]);
}

#[test]
fn the_limit_of_levels_holds_for_each_way_to_nest() {
    for (open, core, close) in [
        ("(", "1", ")"),
        ("-", "1", ""),
        ("not ", "yes", ""),
        ("abs(", "1", ")"),
        ("pair[", "1", "]"),
        ("no?1:", "1", ""),
        ("no?", "1", ":1"),
    ] {
        let nested = |levels| format!("{}{core}{}", open.repeat(levels), close.repeat(levels));
        assert!(evaluate(&nested(64)).is_ok());
        for levels in [65, 600] {
            let error = only_error(writing(&nested(levels)));
            assert_eq!(
                error.message(),
                "the expression is nested deeper than the limit of 64 levels"
            );
        }
    }
}

#[test]
fn the_longest_and_deepest_expressions_fit_a_small_stack() {
    let level = "unset ?? no or yes and 1 == 1 + 1 * abs(";
    let deepest = format!("{}yes{}", level.repeat(63), "?0:1)".repeat(63));
    let work = move || {
        assert_eq!(evaluate(&["1"; 2048].join("+")), Ok(2048.into()));
        assert_eq!(evaluate(&format!("bag{}", ".a".repeat(2000))), Ok(Value::NULL));
        assert_eq!(evaluate(&deepest), Ok(true.into()));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn any_jumble_loads_and_runs_or_is_refused_inside_its_text() {
    let pieces = "a any here path bag yes 1 .5 1e - + * % / ( ( ) ) [ ] . , ? : ?? ! == < and min( \
                  lerp( len( var( 'x' ' \" \\ é 😀 \n";
    let (pieces, rng): (Vec<_>, _) = (pieces.split(' ').collect(), Rng::new(1));
    let (mut library, mut loaded) = (bt_nodes::library(), 0);
    for _ in 0..3000 {
        let text: String = (0..=rng.index(6)).map(|_| pieces[rng.index(pieces.len())]).collect();
        let file = json!({ "root": writing(&text) }).to_string();
        match library.load_str(&file) {
            Ok(tree) => loaded += usize::from(result_of(Agent::new(&tree)).is_ok()),
            Err(problems) => problems.iter().for_each(|problem| {
                assert!(json!(text).to_string().contains(marked(problem)), "{problem}");
            }),
        }
    }
    assert!(loaded > 100, "only {loaded} loaded");
}
