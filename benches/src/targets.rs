//! The ratios that the project holds itself to.

use std::fmt::Write;

use crate::Measurement;

enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

/// The workloads that are frames of ticks, and so must not allocate.
const TICKING: &[&str] = &[
    "variables",
    "expressions",
    "components",
    "parameters",
    "hecs",
    "equipped",
    "asleep-entity",
    "timeouts-8",
    "guard",
    "sequences-1",
    "sequences-8",
    "watch-1",
    "watch-16",
    "asleep",
    "town",
];

fn targets(all: &[Measurement]) -> Vec<(&'static str, Option<f64>, Bound)> {
    use Bound::{AtLeast, AtMost};
    let find = |subject, workload, agents, threads| {
        all.iter().find(|one| {
            (one.subject, one.workload, one.agents, one.threads)
                == (subject, workload, agents, threads)
        })
    };
    let time = |subject, workload| find(subject, workload, 10_000, 1).map(|one| one.ns_per_tick);
    let guards = |agents, threads| find("bt", "guard", agents, threads).map(|one| one.ns_per_tick);
    let ratio = |top: Option<f64>, bottom: Option<f64>| Some(top? / bottom?);
    let bt = |workload| time("bt", workload);
    let faster_peer =
        time("bonsai-bt", "guard").zip(time("behavior-tree-lite", "guard")).map(|(a, b)| a.min(b));
    let steady = all
        .iter()
        .filter(|one| one.subject == "bt" && one.threads == 1 && TICKING.contains(&one.workload));
    let over_floor = |workload| ratio(bt(workload), time("floor", "variables"));
    let bytes = |workload| find("bt", workload, 10_000, 1).map(|one| one.bytes_per_agent);
    let asleep_in = |subject, awake| ratio(time(subject, "asleep-entity"), awake);
    let in_bevy = time("bt-bevy", "components");
    vec![
        ("variables, over the floor", over_floor("variables"), AtMost(3.0)),
        ("expressions, over the floor", over_floor("expressions"), AtMost(4.5)),
        ("components, over the floor", over_floor("components"), AtMost(4.5)),
        ("hecs, over the floor", over_floor("hecs"), AtMost(10.0)),
        (
            "components in Bevy, over a hand-written system",
            ratio(in_bevy, time("floor-bevy", "components")),
            AtMost(10.0),
        ),
        (
            "asleep-entity in a manager, over components",
            asleep_in("bt", bt("components")),
            AtMost(0.1),
        ),
        (
            "asleep-entity in hecs, over components there",
            asleep_in("bt-hecs", time("bt-hecs", "components")),
            AtMost(0.1),
        ),
        (
            "asleep-entity in Bevy, over components there",
            asleep_in("bt-bevy", in_bevy),
            AtMost(0.1),
        ),
        ("snapshot, over variables", ratio(bt("snapshot"), bt("variables")), AtMost(60.0)),
        ("bytes a guard", bytes("guard"), AtMost(128.0)),
        ("bytes a townsperson", bytes("town"), AtMost(800.0)),
        ("guard, over the floor", ratio(bt("guard"), time("floor", "guard")), AtMost(12.0)),
        ("the faster peer, over guard", ratio(faster_peer, bt("guard")), AtLeast(40.0)),
        (
            "guard at 1,000,000 agents, over 10,000",
            ratio(guards(1_000_000, 1), bt("guard")),
            AtMost(1.5),
        ),
        (
            "guard at 100,000 agents, one thread over two",
            ratio(guards(100_000, 1), guards(100_000, 2)),
            AtLeast(1.6),
        ),
        (
            "allocations a tick, in the worst workload",
            steady.map(|one| one.allocs_per_tick).reduce(f64::max),
            AtMost(0.0),
        ),
        (
            "guard through Bevy, over guard",
            ratio(time("bt-bevy", "guard"), bt("guard")),
            AtMost(2.5),
        ),
        (
            "sequences-8, over sequences-1",
            ratio(bt("sequences-8"), bt("sequences-1")),
            AtMost(1.25),
        ),
        ("watch-16, over watch-1", ratio(bt("watch-16"), bt("watch-1")), AtMost(1.5)),
        ("asleep, over sequences-1", ratio(bt("asleep"), bt("sequences-1")), AtMost(0.5)),
    ]
}

/// The targets that these measurements bear on, as a Markdown table.
pub fn target_table(measurements: &[Measurement]) -> String {
    let mut table = String::from("| | Measured | Target | |\n|---|--:|---|---|\n");
    for (name, measured, bound) in targets(measurements) {
        let Some(measured) = measured else { continue };
        let (words, limit, is_met) = match bound {
            Bound::AtMost(limit) => ("at most", limit, measured <= limit),
            Bound::AtLeast(limit) => ("at least", limit, measured >= limit),
        };
        _ = writeln!(
            table,
            "| {name} | {measured:.2} | {words} {limit} | {} |",
            if is_met { "met" } else { "**missed**" }
        );
    }
    table
}
