//! Nodes with tracked states: one that behaves, and one that does whatever safe code can.

use std::marker::PhantomData;

use bt_core::meta::{NodeKind, NodeMeta};
use bt_core::prelude::*;
use bt_core::{AbortType, ChildMoves, NodeDefinition};

use super::ledger::{Site, may_panic, surviving};
use super::states::{Aligned, Empty, Odd, Shape, Tracked};

pub const SHAPES: [&str; 5] = ["Empty", "Odd", "Boxed", "AlignedEmpty", "AlignedBoxed"];

/// Has `Tame`, `Wild` and `WildObserver` nodes of each shape, and `Kept` ones: `TameOddKept`, say.
pub fn library() -> Library {
    let mut registry = bt_nodes::registry();
    let adders = [
        add::<Empty>,
        add::<Odd>,
        add::<Box<Odd>>,
        add::<Aligned<Empty>>,
        add::<Aligned<Box<Odd>>>,
    ];
    adders.iter().zip(SHAPES).for_each(|(add, shape)| add(&mut registry, shape));
    Library::new(registry)
}

fn add<S: Shape>(registry: &mut Registry, shape: &str) {
    for (suffix, keeps_state) in [("", false), ("Kept", true)] {
        let meta = |prefix: &str, kind| {
            let mut meta = NodeMeta::new(format!("{prefix}{shape}{suffix}"), kind);
            meta.keeps_state = keeps_state;
            meta
        };
        let mut observer = meta("WildObserver", NodeKind::Decorator);
        (observer.observes, observer.decides) = (AbortType::Both, true);
        let tame = meta("Tame", NodeKind::Composite);
        registry.replace(NodeDefinition::executor(tame, |_| Some(Tame::<S>(PhantomData))));
        for wild in [meta("Wild", NodeKind::Composite), observer] {
            registry.replace(NodeDefinition::executor(wild, |_| Some(Wild::<S>(PhantomData))));
        }
    }
}

/// Ticks all its children, and runs for ever.
struct Tame<S>(PhantomData<S>);

impl<S: Shape> NodeExecutor for Tame<S> {
    type State = Tracked<S>;

    fn execute(&self, ctx: &mut Context, state: &mut Tracked<S>) -> NodeResult {
        state.in_hand(|| (0..ctx.child_count()).for_each(|child| _ = ctx.tick_child(child)));
        Ok(Status::Running)
    }
}

/// Ticks, tries, halts and scores any child in any hook, and often catches the panics that come of it.
struct Wild<S>(PhantomData<S>);

fn meddle(ctx: &mut Context, site: Site) {
    for _ in 0..ctx.rng().index(4) {
        let beyond = ctx.child_count() + usize::from(ctx.rng().index(8) == 0);
        let [child, other] = [(); 2].map(|_| ctx.rng().index(beyond.max(1)));
        let (choice, catches) = (ctx.rng().index(10), ctx.rng().index(2) == 0);
        let mut act = || match choice {
            0 => ctx.halt_child(child),
            1 => _ = ctx.child_score(child),
            2 => _ = ctx.set_variable("flag", child == other),
            3..6 => _ = ctx.try_child(child, other),
            _ => _ = ctx.tick_child(child),
        };
        if catches { _ = surviving(act) } else { act() }
    }
    may_panic(site);
}

impl<S: Shape> NodeExecutor for Wild<S> {
    type State = Tracked<S>;

    fn execute(&self, ctx: &mut Context, state: &mut Tracked<S>) -> NodeResult {
        state.in_hand(|| meddle(ctx, Site::Execute));
        if ctx.rng().index(2) == 0 {
            ctx.sleep_until(ctx.time() + 2.5);
        }
        match ctx.rng().index(12) {
            0 => Err(NodeError::new("planned")),
            1 | 2 => Ok(Status::Success),
            3 | 4 => Ok(Status::Failure),
            _ => Ok(Status::Running),
        }
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        state: &mut Tracked<S>,
        _: usize,
        _: Status,
    ) -> NodeResult {
        self.execute(ctx, state)
    }

    /// A promise that it breaks, which may cost it results and must not cost safety.
    fn prepare(&mut self, loader: &mut Loader) {
        if loader.children().len() != 2 {
            loader.forwards_ticks();
        }
    }

    fn on_halt(&self, ctx: &mut Context, state: &mut Tracked<S>) -> NodeResult<()> {
        state.in_hand(|| meddle(ctx, Site::OnHalt));
        Ok(())
    }

    fn on_end(&self, ctx: &mut Context, state: &mut Tracked<S>, _: Ending) -> NodeResult<()> {
        state.in_hand(|| meddle(ctx, Site::OnEnd));
        Ok(())
    }

    fn allows(&self, ctx: &Context, state: &Tracked<S>) -> NodeResult<bool> {
        state.touch();
        may_panic(Site::Allows);
        Ok(ctx.variable("flag") == Some(true.into()))
    }

    fn score(&self, _: &Context) -> NodeResult<f64> {
        may_panic(Site::Score);
        Ok(1.0)
    }

    fn follow_children(&self, state: &mut Tracked<S>, _: &ChildMoves) -> bool {
        state.in_hand(|| may_panic(Site::FollowChildren));
        true
    }
}
