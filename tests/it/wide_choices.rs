//! Composites that index their children when many fail in one tick choose as a plain scan does.

use bt_core::prelude::*;
use bt_core::{Capture, Rng};

/// Some are 0, and many are equal.
fn score(child: usize) -> f64 {
    (child * 7 % 23) as f64 / 4.0
}

/// Returns the order in which one tick tries the children, none of which ends it.
fn order(composite: &str, width: usize, seed: u64) -> Vec<usize> {
    let result = if composite == "RandomSequence" { "AlwaysSucceed" } else { "AlwaysFail" };
    let child = |child: usize| {
        let log = NodeSpec::new("Log").set("message", child.to_string());
        NodeSpec::new("Score").set("value", score(child)).child(NodeSpec::new(result).child(log))
    };
    let root = NodeSpec::new(composite).children((0..width).map(child));
    let tree = bt_nodes::library().load(Document::new(root)).unwrap();
    let mut host = Capture::new(());
    Agent::new(&tree).with_seed(seed).tick(0.1, &mut host);
    host.log.iter().map(|line| line.message().parse().unwrap()).collect()
}

/// Checks the order against `choose`, which returns a position among the children that are left.
fn assert_order(composite: &str, choose: impl Fn(&Rng, &[usize]) -> usize) {
    for (seed, width) in (0..).zip([5, 256, 257, 700]) {
        let is_scored = !composite.starts_with("Random");
        let mut left = Vec::from_iter((0..width).filter(|child| !is_scored || score(*child) > 0.0));
        let rng = Rng::new(seed);
        let expected = Vec::from_iter((0..left.len()).map(|_| left.remove(choose(&rng, &left))));
        assert_eq!(order(composite, width, seed), expected, "{width} children");
    }
}

#[test]
fn a_shuffle_draws_evenly_from_the_children_that_are_left() {
    assert_order("RandomSelector", |rng, left| rng.index(left.len()));
    assert_order("RandomSequence", |rng, left| rng.index(left.len()));
}

#[test]
fn a_weighted_selector_draws_by_the_running_total_of_the_scores() {
    assert_order("WeightedSelector", |rng, left| {
        let mut point = rng.unit() * left.iter().copied().map(score).sum::<f64>();
        let passes = |child: &usize| {
            point -= score(*child);
            point < 0.0
        };
        left.iter().position(passes).unwrap()
    });
}

#[test]
fn a_utility_selector_tries_the_leftmost_of_the_best() {
    assert_order("UtilitySelector", |_, left| {
        let best = left.iter().copied().map(score).fold(0.0, f64::max);
        left.iter().position(|child| score(*child) == best).unwrap()
    });
}
