//! The odds of the nodes that draw on chance. Every run is seeded.

use std::collections::BTreeMap;

use bt_core::prelude::*;
use bt_core::{Event, Rng};
use serde_json::{Value as Json, json};

const RUNS: usize = 6000;

fn agent(root: Json) -> Agent {
    let tree = bt_nodes::library().load_str(&json!({ "root": root }).to_string());
    Agent::new(&tree.unwrap()).with_seed(7)
}

/// Only these outcomes come up, each within four standard deviations of its odds.
#[track_caller]
fn assert_odds<T: Ord + std::fmt::Debug>(mut draw: impl FnMut() -> T, odds: &[(T, f64)]) {
    let mut counts = BTreeMap::new();
    (0..RUNS).for_each(|_| *counts.entry(draw()).or_insert(0.0) += 1.0);
    assert!(counts.keys().eq(odds.iter().map(|(outcome, _)| outcome)), "{counts:?}");
    for (outcome, share) in odds {
        let (mean, count) = (RUNS as f64 * share, counts[outcome]);
        assert!((count - mean).abs() <= 4.0 * (mean * (1.0 - share)).sqrt(), "{counts:?}");
    }
}

/// Returns the order in which a WeightedSelector tries children a, b and c, which all fail.
fn orders(scores: [f64; 3]) -> impl FnMut() -> String {
    let children = ["a", "b", "c"].into_iter().zip(scores).map(|(name, score)| {
        let emit = json!({ "type": "EmitEvent", "config": { "event": name } });
        let fail = json!({ "type": "AlwaysFail", "children": [emit] });
        json!({ "type": "Score", "config": { "value": score }, "children": [fail] })
    });
    let mut agent =
        agent(json!({ "type": "WeightedSelector", "children": Json::from_iter(children) }));
    move || {
        agent.tick(0.1, &mut ());
        agent.drain::<Event>().map(|event| event.name.to_string()).collect()
    }
}

#[test]
fn a_weighted_selector_draws_its_whole_order_in_proportion() {
    let odds = [("abc", 4), ("acb", 6), ("bac", 5), ("bca", 15), ("cab", 10), ("cba", 20)];
    let odds = odds.map(|(order, sixtieths)| (order.into(), f64::from(sixtieths) / 60.0));
    assert_odds(orders([1.0, 2.0, 3.0]), &odds);
}

#[test]
fn weights_may_be_as_large_or_as_small_as_numbers_go() {
    assert_odds(orders([1.5e308, 5e-324, 0.5e308]), &[("acb".into(), 0.75), ("cab".into(), 0.25)]);
}

fn draws(mut config: Json) -> impl FnMut() -> f64 {
    config["key"] = "drawn".into();
    let mut agent = agent(json!({ "type": "SetRandom", "config": config }));
    move || {
        assert_eq!(agent.tick(0.1, &mut ()), Status::Success);
        agent.get("drawn").unwrap()
    }
}

#[test]
fn set_random_draws_evenly() {
    let mut draw = draws(json!({ "min": -1, "max": 3 }));
    assert_odds(|| draw().floor() as i32, &[-1, 0, 1, 2].map(|unit| (unit, 0.25)));
}

#[test]
fn a_whole_draw_includes_both_ends_in_either_order() {
    for (min, max) in [(-1.0, 1.0), (1.0, -1.0), (-1.9, 1.9)] {
        let mut draw = draws(json!({ "min": min, "max": max, "whole": true }));
        assert_odds(|| draw().to_string(), &["-1", "0", "1"].map(|n| (n.into(), 1.0 / 3.0)));
    }
}

#[test]
fn the_widest_range_does_not_overflow() {
    for whole in [false, true] {
        let mut draw = draws(json!({ "min": f64::MIN, "max": f64::MAX, "whole": whole }));
        assert_odds(|| draw() > 0.0, &[(false, 0.5), (true, 0.5)]);
    }
}

#[test]
fn a_range_that_is_backwards_or_has_no_whole_number_is_a_warning() {
    for config in [
        json!({ "key": "n", "min": 5 }),
        json!({ "key": "n", "min": 0.2, "max": 0.8, "whole": true }),
    ] {
        let agent = agent(json!({ "type": "SetRandom", "config": config }));
        assert_eq!(
            Vec::from_iter(agent.tree().warnings().iter().map(|one| one.code())),
            ["bad-range"]
        );
    }
}

/// Returns how many ticks of a second it takes until the root next succeeds.
fn ticks_to_success(root: Json) -> impl FnMut() -> usize {
    let mut agent = agent(root);
    let mut next = move || (1..).find(|_| agent.tick(1.0, &mut ()) == Status::Success).unwrap();
    next();
    next
}

#[test]
fn a_wait_deviates_evenly_and_never_below_zero() {
    let wait = |duration| json!({ "type": "Wait", "config": { "duration": duration, "randomDeviation": 2 } });
    // The tick in which it starts is counted too.
    assert_odds(ticks_to_success(wait(3)), &[3, 4, 5, 6].map(|ticks| (ticks, 0.25)));
    assert_odds(ticks_to_success(wait(0)), &[(2, 0.75), (3, 0.25)]);
}

#[test]
fn a_cooldown_draws_once_each_time_it_begins() {
    let config = json!({ "cooldownTime": 3, "randomDeviation": 2 });
    let root = json!({ "type": "Cooldown", "config": config, "children": [{ "type": "Succeed" }] });
    assert_odds(ticks_to_success(root), &[2, 3, 4, 5].map(|ticks| (ticks, 0.25)));
}

#[test]
fn timers_without_a_deviation_draw_nothing() {
    let mut agent = agent(json!({ "type": "Sequence", "children": [
        { "type": "Cooldown", "children": [{ "type": "Wait" }] },
        { "type": "SetRandom", "config": { "key": "drawn" } },
    ] }));
    assert_eq!(agent.run_to_end(1.0, 5, &mut ()), Status::Success);
    assert_eq!(agent.get("drawn"), Some(Rng::new(7).unit()));
}
