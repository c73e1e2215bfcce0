//! Periods and the frame cap.

use bevy_ecs::entity_disabling::Disabled;
use bt_bevy::Scheduling;
use bt_bevy::prelude::*;
use serde_json::json;

use crate::nodes::note;
use crate::support::Game;

/// Notes its name and its `dt`, and takes the period in `period`.
#[node_executor(action)]
fn stride(
    ctx: &mut Context,
    #[config(default = "name")] name: Key<f64>,
    #[config(default = "period")] period: Key<u32>,
) -> NodeResult {
    if let Some(period) = ctx.get(period)? {
        ctx.component_mut::<Behavior>()?.set_period(period);
    }
    let line = format!("{}: {}", ctx.get(name)?.unwrap_or(0.0), ctx.dt());
    note(ctx, line).map(|()| Status::Running)
}

fn strider(game: &mut Game) -> Behavior {
    game.behavior(json!({ "type": "Stride" }))
}

fn frames(game: &mut Game, count: usize) -> Vec<String> {
    let frame = |_| {
        game.frames(1);
        game.journal().join(", ")
    };
    (0..count).map(frame).collect()
}

#[test]
fn agents_of_a_period_are_spread_over_its_frames_beside_those_with_none() {
    let mut game = Game::new();
    let behavior = strider(&mut game);
    for name in [1, 2] {
        game.spawn(behavior.clone().with_period(2).with_variable("name", name));
    }
    game.spawn(behavior);
    game.frames(2);
    game.journal();
    let mut seen = frames(&mut game, 4);
    assert_eq!(seen[..2], seen[2..]);
    seen.sort();
    assert_eq!(seen[1..3], ["1: 0.5, 0: 0.25", "2: 0.5, 0: 0.25"]);
}

#[test]
fn no_time_is_lost_or_gained_by_a_new_period_a_pause_or_being_disabled() {
    let mut game = Game::new();
    let behavior = strider(&mut game).with_period(100);
    let entity = game.spawn(behavior);
    game.frames(3);
    game.time().pause();
    game.frames(3);
    game.time().unpause();
    game.world().entity_mut(entity).insert(Disabled);
    game.frames(3);
    game.world().entity_mut(entity).remove::<Disabled>();
    game.of(entity).set_period(0);
    game.frames(1);
    assert_eq!(game.of(entity).agent().unwrap().time(), 1.0);
    game.journal();
    assert_eq!(frames(&mut game, 2), ["0: 0.25"; 2]);
}

#[test]
fn a_node_can_set_its_own_agents_period() {
    let mut game = Game::new();
    let behavior = strider(&mut game).with_variable("period", 3);
    let entity = game.spawn(behavior);
    game.frames(4);
    game.journal();
    assert_eq!(frames(&mut game, 6).concat(), "0: 0.750: 0.75");
    assert_eq!(game.of(entity).period(), 3);
}

#[test]
fn a_cap_takes_agents_in_turn_and_does_not_count_sleepers() {
    for scheduling in [Scheduling::default(), Scheduling::default().in_parallel()] {
        let mut game = Game::new();
        game.app.insert_resource(scheduling);
        let (idler, worker) =
            (game.behavior(json!({ "type": "Idle" })), game.behavior(json!({ "type": "Succeed" })));
        game.spawn(idler);
        let workers = [(); 3].map(|()| game.spawn(worker.clone()));
        game.frames(1);
        let mut times = |cap| {
            game.world().resource_mut::<Scheduling>().frame_cap = cap;
            game.frames(1);
            workers.map(|one| game.of(one).agent().unwrap().time())
        };
        assert_eq!(times(Some(2)), [0.5, 0.5, 0.25]);
        assert_eq!(times(Some(2)), [0.75, 0.5, 0.75]);
        assert_eq!(times(Some(0)), [0.75, 0.5, 0.75]);
        assert_eq!(times(None), [1.25; 3]);
    }
}

#[test]
fn a_period_is_cloned_and_saved() {
    let slow = strider(&mut Game::new()).with_period(4);
    assert_eq!(slow.clone().period(), 4);
    assert_eq!(ron::from_str::<Behavior>(&ron::to_string(&slow).unwrap()).unwrap().period(), 4);
}
