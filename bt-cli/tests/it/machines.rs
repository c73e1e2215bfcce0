//! State machines in drawings, traces and coverage, shown on the boss example.

use std::process::Command;

fn bt(arguments: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_bt"))
        .args(arguments.split(' '))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/boss"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn drawing(format: &str) -> String {
    bt(&format!("render trees/boss.bt.json --format {format}"))
}

#[test]
fn text_and_mermaid_have_an_arrow_for_each_transition() {
    let shield = r#"├── State "Shield"  → Rage on event enrage, → Rage on end"#;
    assert!(drawing("text").lines().any(|line| line == shield), "{}", drawing("text"));
    let chart = drawing("mermaid");
    assert_eq!(
        Vec::from_iter(chart.lines().filter(|line| line.contains("==>")).map(str::trim)),
        [
            r#"n0 ==>|"when health #60;= 0"| n7"#,
            r#"n1 ==>|"when health #60;= 60"| n3"#,
            r#"n3 ==>|"on event enrage"| n5"#,
            r#"n3 ==>|"on end"| n5"#,
        ]
    );
}

#[test]
fn in_an_svg_each_arrow_leads_from_its_nodes_box_to_its_targets() {
    let svg = drawing("svg");
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let title_at = |x: f64, y: f64| {
        let touches = |group: &roxmltree::Node| {
            let frame = group.first_element_child().unwrap();
            let [left, top, width, height] = ["x", "y", "width", "height"]
                .map(|name| frame.attribute(name).unwrap().parse::<f64>().unwrap());
            (x == left || x == left + width) && (top..top + height).contains(&y)
        };
        let group =
            picture.descendants().filter(|node| node.has_tag_name("g")).find(touches).unwrap();
        let mut lines = group.children().filter(|node| node.has_tag_name("text"));
        lines.find_map(|line| line.text().filter(|text| *text != "State")).unwrap()
    };
    let paths = picture.descendants().filter_map(|node| node.attribute("d")?.split_once('m'));
    let arrows = paths.map(|(path, _)| {
        let numbers: Vec<f64> =
            path[1..].split([' ', 'H', 'V']).map(|n| n.parse().unwrap()).collect();
        (title_at(numbers[0], numbers[1]), title_at(numbers[4], numbers[3]))
    });
    assert_eq!(
        Vec::from_iter(arrows),
        [("StateMachine", "Dead"), ("Duel", "Shield"), ("Shield", "Rage"), ("Shield", "Rage")]
    );
}

#[test]
fn coverage_lists_the_transitions_that_no_scenario_took() {
    let results = bt("test --coverage boss.scenario.json");
    assert!(results.contains("took 3 of 4 transitions\nnot taken: "), "{results}");
    assert!(results.contains("boss.bt.json:13:74  from Shield to Rage on end\n"), "{results}");
}

#[test]
fn a_timeline_says_why_a_transition_was_taken_and_a_cleanup_ran() {
    let timeline = bt("run --scenario boss.scenario.json");
    for line in [
        "StateMachine: from Duel to Shield when health <= 60",
        "StateMachine: from any state to Dead when health <= 0",
        "Finally: clean-up, since the body was halted",
    ] {
        assert!(timeline.contains(line), "{timeline}");
    }
}

#[test]
fn the_example_is_a_project_that_needs_no_flags() {
    assert_eq!(bt("check --deny-warnings"), "4 trees loaded, 0 warnings\n");
    for line in [
        "test",
        "run trees/boss.bt.json --ticks 3",
        "convert trees/rage.bt.json",
        "uses tree rage",
        "rename variable health life --dry-run",
    ] {
        assert!(!bt(line).is_empty(), "{line}");
    }
}
