//! The benchmark at a tiny size: its checksums, and its counts of allocations. Nothing is timed.

use bt_bench::{Size, cases, measure_all, project_table};

#[test]
fn every_checksum_is_right_and_a_steady_tick_allocates_nothing() {
    let measurements = measure_all(&cases(Size::Tiny), 1).unwrap();
    let allocations = |subject, workload| {
        let found = measurements
            .iter()
            .find(|one| (one.subject, one.workload, one.threads) == (subject, workload, 1));
        found.unwrap().allocs_per_tick
    };
    for workload in [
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
        "hash",
    ] {
        assert_eq!(allocations("bt", workload), 0.0, "{workload}");
    }
    assert!(allocations("bt", "create") >= 1.0, "the counter sees allocations");
}

#[test]
fn every_job_on_a_project_counts_what_it_should() {
    assert_eq!(project_table(3, 1).unwrap().lines().count(), 8);
}
