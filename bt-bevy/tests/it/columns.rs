//! Nodes find the right components, however the world stores them.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bt_bevy::Scheduling;
use bt_bevy::prelude::*;
use bt_core::Rng;
use serde_json::json;

use crate::support::Game;

/// There are more of these types than the host keeps columns for, and each has another size.
#[derive(Component)]
struct Dense<const N: usize>(u32, [u8; N]);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Sparse(u32);

#[derive(Component)]
#[component(summary_tick)]
struct Summarized(u32);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Benched;

trait Counter: Component<Mutability = bevy_ecs::component::Mutable> {
    fn new(count: u32) -> Self;
    fn count(&self) -> u32;
}

impl<const N: usize> Counter for Dense<N> {
    fn new(count: u32) -> Self {
        Dense(count, [0; N])
    }
    fn count(&self) -> u32 {
        self.0
    }
}

macro_rules! counters {
    ($($name:ident),+) => {$(
        impl Counter for $name {
            fn new(count: u32) -> Self {
                $name(count)
            }
            fn count(&self) -> u32 {
                self.0
            }
        }
    )+};
}

counters!(Sparse, Summarized);

/// What the test does with one type of counter.
struct Kind {
    insert: fn(&mut EntityWorldMut, u32),
    /// Returns its count, and whether it has changed since the trackers were cleared.
    read: fn(EntityRef) -> Option<(u32, bool)>,
    add_one: fn(&mut Context, BtEntity),
}

const fn kind<T: Counter>() -> Kind {
    Kind {
        insert: |entity, count| _ = entity.insert(T::new(count)),
        read: |entity| entity.get_ref::<T>().map(|one| (one.count(), one.is_changed())),
        add_one: |ctx, entity| {
            if let Some(count) = ctx.component_of::<T>(entity).map(|one| one.count()) {
                *ctx.component_of_mut::<T>(entity).unwrap() = T::new(count + 1);
            }
        },
    }
}

macro_rules! kinds {
    ($($size:literal)+) => { [kind::<Sparse>(), kind::<Summarized>(), $(kind::<Dense<$size>>()),+] };
}

const KINDS: [Kind; 20] = kinds!(0 1 2 3 5 8 13 21 34 35 36 37 38 39 40 41 42 43);

/// Adds one to each counter of its own entity, and of its target.
#[node_executor(action)]
fn add_to_counters(
    ctx: &mut Context,
    #[config(default = "target")] target: Key<BtEntity>,
) -> NodeResult {
    for entity in [Some(ctx.entity()), ctx.get(target)?].into_iter().flatten() {
        KINDS.iter().for_each(|kind| (kind.add_one)(ctx, entity));
    }
    Ok(Status::Running)
}

#[test]
fn each_write_reaches_its_own_row_and_is_marked_as_a_change() {
    let ways = [None, Some(Scheduling::default()), Some(Scheduling::default().with_frame_cap(99))];
    for (seed, scheduling) in (0..6).zip(ways.into_iter().cycle()) {
        let (rng, has_bench) = (Rng::new(seed), seed >= 3);
        let pick = |count: usize| (rng.unit() * count as f64) as usize;
        let mut game = Game::prepared(|world| {
            scheduling.into_iter().for_each(|scheduling| world.insert_resource(scheduling));
            if has_bench {
                world.register_disabling_component::<Benched>();
            }
        });
        let behavior = game.behavior(json!({ "type": "AddToCounters" }));
        let layouts: Vec<BTreeSet<usize>> =
            (0..5).map(|_| (0..KINDS.len()).filter(|_| pick(4) > 0).collect()).collect();
        let crowd: Vec<_> = (0..40).map(|_| (game.spawn(()), &layouts[pick(5)])).collect();
        let (first_count, mut writes) = (|index, kind| (index * 1000 + kind * 50) as u32, [0; 40]);
        for (index, (entity, layout)) in crowd.iter().enumerate() {
            let (mut entity, target) = (game.world().entity_mut(*entity), pick(40));
            layout.iter().for_each(|at| (KINDS[*at].insert)(&mut entity, first_count(index, *at)));
            if pick(3) > 0 {
                entity.insert(behavior.clone().with_variable("target", crowd[target].0));
                if has_bench && pick(4) == 0 {
                    entity.insert(Benched);
                } else {
                    [index, target].into_iter().for_each(|written| writes[written] += 1);
                }
            }
        }
        game.frames(2);
        game.world().clear_trackers();
        game.world().run_schedule(bevy_app::Update);

        assert_eq!(game.errors(), [""; 0]);
        for (index, (entity, layout)) in crowd.iter().enumerate() {
            for (at, kind) in KINDS.iter().enumerate() {
                let expected = (first_count(index, at) + 3 * writes[index], writes[index] > 0);
                let found = (kind.read)(game.world().entity(*entity));
                assert_eq!(found, layout.contains(&at).then_some(expected), "{seed} {index} {at}");
            }
        }
    }
}
