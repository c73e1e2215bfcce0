//! Tests of the arena. `ARENA_SEEDS=1000` checks that many seeds instead of a few.

use bt_ai::{Body, Kit, angles};
use bt_core::Vec3;

use crate::FRAMES;
use crate::arena::{Arena, Counts, DT, FRAMES_PER_SECOND};
use crate::level::{BODY_RADIUS, WALLS, YARD};
use crate::world::index;

struct Run {
    seed: u64,
    counts: Counts,
    hash: u64,
    /// Every body in every frame. The hero is the first.
    frames: Vec<Vec<Body>>,
    near_friends: u32,
}

fn play(seed: u64) -> Run {
    let mut arena = Arena::new(Kit::new(), seed, 1).unwrap();
    let (mut frames, mut near_friends) = (Vec::new(), 0);
    for _ in 0..FRAMES {
        arena.frame();
        near_friends += arena.blows.near_friends;
        frames.push(arena.world.characters.iter().map(|it| it.body).collect());
    }
    Run { seed, hash: arena.state_hash().unwrap(), counts: arena.counts, frames, near_friends }
}

fn runs() -> &'static [Run] {
    static RUNS: std::sync::OnceLock<Vec<Run>> = std::sync::OnceLock::new();
    let seeds = std::env::var("ARENA_SEEDS").map_or(12, |count| count.parse().unwrap());
    RUNS.get_or_init(|| (0..seeds).map(play).collect())
}

#[test]
fn on_every_seed_the_guards_do_all_that_they_should_and_nothing_goes_wrong() {
    for Run { seed, counts: c, .. } in runs() {
        let wanted = [c.sightings, c.forgets, c.strafes, c.attacks, c.hits, c.staggers];
        assert!(!wanted.contains(&0) && c.friendly_hits + c.faults == 0, "seed {seed}: {c:?}");
    }
    assert!(runs().iter().any(|run| run.near_friends > 0), "no friend was ever there to spare");
}

#[test]
fn a_seed_repeats_its_run_and_another_does_not() {
    let (first, again) = (&runs()[0], play(0));
    assert!(first.frames == again.frames);
    assert_eq!((first.hash, &first.counts), (again.hash, &again.counts));
    assert_ne!(first.hash, runs()[1].hash);
}

#[test]
fn nobody_enters_a_wall_or_another_body_or_jumps() {
    let nearest = |[left, bottom, right, top]: [f64; 4], at: Vec3| {
        Vec3::new(at.x.clamp(left, right), at.y.clamp(bottom, top), 0.0)
    };
    let room = BODY_RADIUS - 1e-4;
    for Run { seed, frames, .. } in runs() {
        for (frame, pair) in frames.windows(2).enumerate() {
            for (n, body) in pair[1].iter().enumerate().filter(|(_, body)| body.alive) {
                let at = body.position;
                let is_free = at.x.abs() <= YARD[2] - room
                    && at.y.abs() <= YARD[3] - room
                    && WALLS.iter().all(|wall| nearest(*wall, at).distance(at) >= room)
                    && pair[1][..n]
                        .iter()
                        .all(|it| !it.alive || it.position.distance(at) >= 2.0 * room)
                    && at.distance(pair[0][n].position) <= 7.0 * DT;
                assert!(is_free, "seed {seed}, frame {frame}: {n} at {at:?}");
            }
        }
    }
}

/// Returns the maximum number of times in any second that a value reverses by more than `size`.
fn most_swings(values: &[f64], size: f64) -> usize {
    let (mut peak, mut way, mut swings) = (values[0], 1.0, Vec::new());
    for (frame, value) in values.iter().enumerate() {
        let gain = (value - peak) * way;
        if gain < -size {
            way = -way;
            swings.push(frame);
        }
        if gain > 0.0 || gain < -size {
            peak = *value;
        }
    }
    let second = FRAMES_PER_SECOND as usize;
    let from = |n: usize| swings[n..].partition_point(|frame| *frame < swings[n] + second);
    (0..swings.len()).map(from).max().unwrap_or(0)
}

#[test]
fn no_guard_trembles_or_sways() {
    for Run { seed, frames, .. } in runs() {
        for n in 1..frames[0].len() {
            let track = || frames.iter().map(|bodies| bodies[n]);
            let x: Vec<_> = track().map(|body| body.position.x).collect();
            let y: Vec<_> = track().map(|body| body.position.y).collect();
            let unwrap = |last: &mut f64, body: Body| {
                *last += angles::between(*last, body.facing);
                Some(*last)
            };
            let facing: Vec<_> = track().scan(0.0, unwrap).collect();
            // A dodge or a change of mind is a swing or two. Many in a second are jitter.
            for (values, small, large) in [(x, 0.01, 0.1), (y, 0.01, 0.1), (facing, 2.0, 15.0)] {
                let swings = (most_swings(&values, small), most_swings(&values, large));
                assert!(swings.0 <= 8 && swings.1 <= 5, "seed {seed}, guard {n}: {swings:?}");
            }
        }
    }
}

#[test]
fn a_blow_aborts_all_else_and_the_dead_do_nothing() {
    let (mut staggers, mut deaths) = (0, 0);
    for seed in 0..3 {
        let mut arena = Arena::new(Kit::new(), seed, 1).unwrap();
        for _ in 0..FRAMES {
            let struck: Vec<_> = arena.blows.landed.iter().map(|hit| index(hit.target)).collect();
            let were_alive: Vec<_> =
                arena.world.characters.iter().map(|it| it.body.alive).collect();
            arena.frame();
            let rules = &arena.world.rules;
            for (n, guard) in arena.world.characters.iter().enumerate().skip(1) {
                let has = |tag| guard.tags.has(tag);
                if struck.contains(&n) {
                    assert_eq!(has(&rules.staggered), guard.body.alive);
                    *(if guard.body.alive { &mut staggers } else { &mut deaths }) += 1;
                }
                if has(&rules.staggered) || !were_alive[n] {
                    assert!(were_alive[n] || guard.body.velocity == Vec3::ZERO);
                    assert!(!has(&rules.strafing) && !has(&rules.attacking));
                    assert_eq!((guard.motion.destination(), guard.motion.focus()), (None, None));
                }
            }
        }
    }
    assert!(staggers > 0 && deaths > 0);
}

#[test]
fn the_count_of_swings_tells_a_tremble_from_a_stroll() {
    let wave = |rate: f64, size: f64| {
        (0..90).map(|n| (f64::from(n) * rate).sin() * size).collect::<Vec<_>>()
    };
    assert!(most_swings(&wave(2.0, 0.02), 0.01) > 8 && most_swings(&wave(0.7, 0.2), 0.1) > 5);
    assert_eq!(most_swings(&wave(0.05, 3.0), 0.01), 1);
}
