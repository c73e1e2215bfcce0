//! The fuzzer. `fuzz/run` builds it, and names its target in `BT_FUZZ_TARGET`.
#![no_main]

mod exercise;
mod mutate;
mod seeds;
mod targets;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bt_core::Rng;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use mutate::Parts;
use targets::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("BT_FUZZ_TARGET").unwrap_or_default();
    let found = targets::ALL.iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("there is no target `{name}`: fuzz/README.md lists them")).1
});
static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| (TARGET.seeds)());
static PARTS: LazyLock<Parts> = LazyLock::new(|| Parts::of(&SEEDS));

/// Most changes to a refused input are refused too, so a corpus that keeps them seldom reaches the engine.
static KEEPS_REFUSED: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("BT_FUZZ_REFUSED").is_some());

fuzz_target!(init: seeds::write(&SEEDS, PARTS.words()), |input: &[u8]| -> Corpus {
    let has_run = (TARGET.run)(input);
    tally(has_run);
    if has_run || *KEEPS_REFUSED { Corpus::Keep } else { Corpus::Reject }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let dice = Rng::new(seed.into());
    // One in eight is left to libFuzzer, which breaks the syntax and the encoding.
    let mutated = (dice.index(8) > 0).then(|| (TARGET.mutate)(&buffer[..size], &PARTS, &dice));
    match mutated.flatten().filter(|bytes| bytes.len() <= most) {
        Some(bytes) => {
            buffer[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, most),
    }
});

/// Shows whether inputs get past the reader.
fn tally(has_run: bool) {
    static TRIED: AtomicU64 = AtomicU64::new(0);
    static RAN: AtomicU64 = AtomicU64::new(0);
    RAN.fetch_add(has_run.into(), Relaxed);
    let tried = TRIED.fetch_add(1, Relaxed) + 1;
    if tried.is_multiple_of(5000) {
        eprintln!("loaded and ran: {} of {tried}", RAN.load(Relaxed));
    }
}
