//! Counts the states that are alive, and makes the game's code panic where a test wants it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use bt_core::Rng;

/// Each piece of a game's code that the engine calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    Default,
    Clone,
    Drop,
    Serialize,
    Deserialize,
    Execute,
    OnHalt,
    OnEnd,
    Allows,
    Score,
    FollowChildren,
    Host,
    Tracer,
}

pub const SITES: usize = Site::Tracer as usize + 1;

#[derive(Default)]
pub enum Panics {
    #[default]
    Never,
    /// In each call of a site, once this many have passed.
    After(Site, usize),
    OneIn(usize, Rng),
}

#[derive(Default)]
pub struct Ledger {
    /// How many states are alive under each serial number. Those without a size all have 0.
    pub alive: BTreeMap<u32, usize>,
    pub last_serial: u32,
    /// The states that a node's code has in hand.
    pub borrowed: BTreeSet<u32>,
    /// Kept for the end, since the engine would catch a failed assertion.
    pub violations: Vec<String>,
    pub panics: Panics,
    pub panicked_in: BTreeSet<Site>,
}

thread_local! {
    /// `Default` takes no argument, so a state finds its test's ledger here.
    pub static LEDGER: RefCell<Arc<Mutex<Ledger>>> = RefCell::default();
}

pub fn ledger<R>(work: impl FnOnce(&mut Ledger) -> R) -> R {
    LEDGER.with_borrow(|ledger| work(&mut ledger.lock().unwrap()))
}

pub fn alive() -> usize {
    ledger(|ledger| ledger.alive.values().sum())
}

pub fn set_panics(panics: Panics) {
    ledger(|ledger| ledger.panics = panics);
}

pub fn require(holds: bool, otherwise: &str) {
    if !holds {
        ledger(|ledger| ledger.violations.push(otherwise.into()));
    }
}

pub fn may_panic(site: Site) {
    let panics = ledger(|ledger| match &mut ledger.panics {
        Panics::Never => false,
        Panics::After(at, _) if *at != site => false,
        Panics::After(_, calls) => std::mem::replace(calls, calls.saturating_sub(1)) == 0,
        Panics::OneIn(odds, rng) => rng.index(*odds) == 0,
    });
    // A panic in a drop while unwinding would abort, in any Rust program.
    if panics && !std::thread::panicking() {
        ledger(|ledger| ledger.panicked_in.insert(site));
        resume_unwind(Box::new(site));
    }
}

/// Returns `None` after a planned panic. Those have no text, so one with text is the engine's own.
pub fn surviving<R>(work: impl FnOnce() -> R) -> Option<R> {
    let check = |panic: Box<dyn Any + Send>| {
        require(!panic.is::<&str>() && !panic.is::<String>(), "the engine panicked");
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(check).ok()
}

#[track_caller]
pub fn assert_all_dropped_once(case: impl std::fmt::Display) {
    let violations = ledger(|ledger| std::mem::take(&mut ledger.violations));
    assert_eq!(violations, [""; 0], "{case}");
    assert_eq!(alive(), 0, "states were leaked: {case}");
}
