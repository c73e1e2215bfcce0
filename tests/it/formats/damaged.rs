//! Files with parts swapped at random.

use bt_core::Rng;

use super::*;

fn pointers(json: &Plain, at: String, all: &mut Vec<String>) {
    match json {
        Plain::Array(items) => {
            items.iter().enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all))
        }
        Plain::Object(members) => {
            members.iter().for_each(|(key, value)| pointers(value, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn a_damaged_file_is_refused_with_a_place_or_else_runs_alike_once_converted() {
    let rng = Rng::new(3);
    let odd = [
        json!(null),
        json!(""),
        json!([]),
        json!({}),
        json!(-1),
        json!(1e300),
        json!(true),
        json!("[1]"),
    ];
    let (mut loaded, mut refused) = (0, 0);
    for name in ["lamp.btree", "lamp.btree.json", "baker.b3", "awkward.bt.json"] {
        let (whole, mut places) = (read_fixture(name), Vec::new());
        pointers(&whole, String::new(), &mut places);
        for _ in 0..400 {
            let (mut file, place) = (whole.clone(), || &places[rng.index(places.len())]);
            let part = if rng.index(2) == 0 {
                &odd[rng.index(odd.len())]
            } else {
                whole.pointer(place()).unwrap()
            };
            *file.pointer_mut(place()).unwrap() = part.clone();
            match lenient_library().load(read(&file)) {
                Ok(tree) => {
                    let (native, _) =
                        read(&file).to_native(read(&file).selected, &library()).unwrap();
                    let converted = lenient_library().load(read(native.to_json()));
                    let converted =
                        converted.unwrap_or_else(|problems| panic!("{file}\n{problems}"));
                    assert_eq!(ticks_of(&converted), ticks_of(&tree), "{file}");
                    loaded += 1;
                }
                Err(problems) => {
                    let is_placed = problems
                        .iter()
                        .any(|problem| problem.is_error() && problem.place().is_some());
                    assert!(
                        is_placed && problems.to_string().contains("error["),
                        "{file}\n{problems}"
                    );
                    refused += 1;
                }
            }
        }
    }
    assert!(loaded > 200 && refused > 200, "{loaded} loaded, {refused} refused");
}

/// Unlike [`run`], it allows faults.
fn ticks_of(tree: &Tree) -> String {
    let (mut agent, mut host) = (Agent::new(tree), Capture::new(()));
    let statuses: Vec<_> = (0..10).map(|_| agent.tick(0.25, &mut host)).collect();
    format!("{statuses:?} {:?} {}", agent.variables(), host.faults.len())
}
