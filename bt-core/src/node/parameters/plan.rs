//! Chooses, at compile time, which parameters are borrowed from the host and which are cloned.

use std::marker::PhantomData;

/// How a function uses its context, as far as the macro can tell.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    /// It accesses only the agent, or takes no context.
    Agent,
    /// It may read from the host.
    Reads,
    /// It may write to the host, or tick children.
    Writes,
}

/// One parameter, as the plan sees it.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    writes: bool,
    /// Roughly what a clone costs.
    cost: u128,
}

impl Need {
    /// Describes a `&T`, or with `writes` a `&mut T`.
    pub const fn of<T>(writes: bool, is_clone: bool) -> Need {
        /// The cost of a second host call and a second move, measured in bytes copied.
        const WRITING_BACK: u128 = 128;
        let cost = match (is_clone, std::mem::needs_drop::<T>()) {
            (false, _) => IMPOSSIBLE,
            // It may own any amount of memory.
            (true, true) => 1 << 32,
            (true, false) => size_of::<T>() as u128,
        };
        Need { writes, cost: cost + if writes { WRITING_BACK } else { 0 } }
    }
}

const IMPOSSIBLE: u128 = 1 << 96;

/// What stays borrowed from the host while the function runs. Every other parameter is a clone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Every `&T`.
    Readers,
    /// The `&mut T` at this index.
    Writer(usize),
    /// Nothing, so that the context has full access to the host.
    Nothing,
}

impl Plan {
    /// Returns the cheapest plan that leaves the context what it needs.
    pub const fn new(reach: Reach, needs: &[Need]) -> Plan {
        match reach {
            Reach::Writes => return Plan::Nothing,
            Reach::Reads => return Plan::Readers,
            Reach::Agent => {}
        }
        let (mut best, mut index) = (Plan::Readers, 0);
        while index < needs.len() {
            let cost = Plan::Writer(index).cost(needs);
            if needs[index].writes && cost < best.cost(needs) && cost < IMPOSSIBLE {
                best = Plan::Writer(index);
            }
            index += 1;
        }
        best
    }

    const fn cost(self, needs: &[Need]) -> u128 {
        let (mut sum, mut index) = (0, 0);
        while index < needs.len() {
            sum += if self.clones(index, needs[index].writes) { needs[index].cost } else { 0 };
            index += 1;
        }
        sum
    }

    /// Returns whether the parameter at `index` is a clone.
    #[inline(always)]
    pub const fn clones(self, index: usize, writes: bool) -> bool {
        match self {
            Plan::Readers => writes,
            Plan::Writer(kept) => kept != index,
            Plan::Nothing => true,
        }
    }
}

/// `Probe::<T>::CLONE` is `T::clone` if `T` is `Clone`. Otherwise the name resolves to
/// [`NotClone::CLONE`].
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T: Clone> Probe<T> {
    /// The type's `clone`.
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

/// See [`Probe`].
pub trait NotClone<T> {
    /// The type has no `clone`.
    const CLONE: Option<fn(&T) -> T> = None;
}

impl<T> NotClone<T> for Probe<T> {}
