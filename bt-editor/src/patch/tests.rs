use bt_core::diagnostic::Source;
use bt_core::json::{Json, JsonKind, Member};
use bt_core::{Diagnostics, Limits};

use super::{is_same, lost_comments, rewrite};

const FILE: &str = r#"// The gate's guard.
{
    "blackboard": { "2": 1.0, "1": 1e3, "seen": false },
    "root": { "type": "Selector", "children": [
        // Fighting comes first.
        { "type": "Attack", "config": { "damage": 12.50 } }, // tuned in March

        { "type": "Wait", /* a breather */ "config": { "duration": 1 } },
        { "type": "Log", "config": { "message": "see http://x/*y" } }
    ] }
}
"#;

fn parse(text: &str) -> Json {
    let mut problems = Diagnostics::new();
    let json = Json::parse(&Source::new("test", text), &Limits::default(), &mut problems);
    json.unwrap_or_else(|| panic!("{problems:?} in\n{text}"))
}

/// The file after its plain one-line JSON was edited, as a page would send it.
fn edited(text: &str, from: &str, to: &str) -> String {
    let plain = parse(text).to_string();
    assert!(plain.contains(from), "{plain}");
    rewrite(text, &parse(text), &parse(&plain.replace(from, to)))
}

#[test]
fn what_a_browser_does_to_numbers_and_key_order_changes_nothing() {
    assert_eq!(edited(FILE, r#""2": 1.0, "1": 1000.0"#, r#""1": 1000, "2": 1"#), FILE);
}

#[test]
fn a_changed_value_changes_only_its_own_characters() {
    assert_eq!(edited(FILE, "12.5", "7"), FILE.replace("12.50", "7"));
    assert_eq!(edited(FILE, "seen", "heard"), FILE.replace("seen", "heard"));
}

#[test]
fn a_new_node_gets_a_line_in_the_files_own_indentation_and_line_ending() {
    for newline in ["\n", "\r\n"] {
        let file = FILE.replace('\n', newline);
        let added = format!("y\" }} }},{newline}        {{ \"type\": \"Idle\" }}");
        assert_eq!(
            edited(&file, " }]", r#" }, { "type": "Idle" }]"#),
            file.replace("y\" } }", &added)
        );
    }
}

#[test]
fn a_node_that_moves_takes_its_comments_along() {
    let attack = r#"{ "type": "Attack", "config": { "damage": 12.5 } }"#;
    let wait = r#"{ "type": "Wait", "config": { "duration": 1 } }"#;
    let text = edited(FILE, &format!("{attack}, {wait}"), &format!("{wait}, {attack}"));
    let expected = r#"[
        { "type": "Wait", /* a breather */ "config": { "duration": 1 } },
        // Fighting comes first.
        { "type": "Attack", "config": { "damage": 12.50 } }, // tuned in March
        { "type": "Log""#;
    assert!(text.contains(expected), "{text}");
}

#[test]
fn wrapping_a_node_keeps_its_text_and_comments() {
    let wait = r#"{ "type": "Wait", "config": { "duration": 1 } }"#;
    let text = edited(FILE, wait, &format!(r#"{{ "type": "Retry", "children": [{wait}] }}"#));
    let expected = r#"
        {
            "type": "Retry",
            "children": [
                { "type": "Wait", /* a breather */ "config": { "duration": 1 } }
            ]
        },"#;
    assert!(text.contains(expected), "{text}");
    assert_eq!(lost_comments(FILE, &text), [""; 0]);
}

#[test]
fn the_comments_of_a_deleted_node_are_reported() {
    let text = edited(FILE, r#"{ "type": "Attack", "config": { "damage": 12.5 } }, "#, "");
    assert_eq!(lost_comments(FILE, &text), ["// Fighting comes first.", "// tuned in March"]);
    assert_eq!(lost_comments(FILE, &FILE.replace("see http://x/*y", "")), [""; 0]);
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn space(&mut self) -> &'static str {
        ["", " ", "\n", "\n\t", "\r\n  ", " // a, \"b\n", "/* é\n, */"][self.below(7)]
    }

    fn text(&mut self, depth: usize) -> String {
        let kind = if depth == 0 { 0 } else { self.below(3) };
        if kind == 0 {
            return ["1.0", "2", "null", r#""//\"""#, "[ ]", "{}"][self.below(6)].into();
        }
        let parts: Vec<_> = (["type", "children", "a", "b"].iter().take(1 + self.below(4)))
            .map(|key| {
                let key =
                    if kind == 1 { format!("\"{key}\"{}:", self.space()) } else { String::new() };
                format!(
                    "{}{key}{}{}{}",
                    self.space(),
                    self.space(),
                    self.text(depth - 1),
                    self.space()
                )
            })
            .collect();
        let inside = parts.join(",") + ["", ","][self.below(2)] + self.space();
        if kind == 1 { format!("{{{inside}}}") } else { format!("[{inside}]") }
    }

    fn edit(&mut self, json: &mut Json) {
        let (choice, fresh) = (self.below(8), parse(&self.text(2)));
        match &mut json.kind {
            JsonKind::List(items) if !items.is_empty() && choice < 7 => {
                let at = self.below(items.len());
                match choice {
                    0 => _ = items.remove(at),
                    1 => items.insert(at, fresh),
                    2 => items.swap(at, 0),
                    _ => self.edit(&mut items[at]),
                }
            }
            JsonKind::Object(members) if !members.is_empty() && choice < 7 => {
                let at = self.below(members.len());
                match choice {
                    0 => _ = members.remove(at),
                    1 => members.insert(at, Member::new(self.0.to_string(), fresh)),
                    _ => self.edit(&mut members[at].value),
                }
            }
            _ if choice % 2 == 0 => *json = fresh,
            _ => *json = JsonKind::Object(vec![Member::new("children", vec![json.clone()])]).into(),
        }
    }
}

#[test]
fn any_edit_of_any_layout_reads_back_as_the_new_value() {
    let mut dice = Dice(1);
    for _ in 0..3000 {
        let text = dice.text(3);
        let (old, mut new) = (parse(&text), parse(&text));
        assert_eq!(rewrite(&text, &old, &new), text);
        (0..=dice.below(3)).for_each(|_| dice.edit(&mut new));
        let patched = rewrite(&text, &old, &new);
        assert!(is_same(&parse(&patched), &new), "{text}\n--- to {new} ---\n{patched}");
    }
}
