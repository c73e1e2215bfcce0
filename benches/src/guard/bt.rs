//! The guard as a game would write it: a JSON tree, numbers on the blackboard, and five nodes.

use bt_core::ValueType;
use bt_core::document::Declaration;
use bt_core::prelude::*;

use super::Guard;
use crate::crowd::{Crowd, add, load};
use crate::{Case, Subject};

fn done_if(is_done: bool) -> NodeResult {
    Ok(if is_done { Status::Success } else { Status::Running })
}

#[node_executor(action)]
fn flee(
    ctx: &mut Context,
    #[config(default = "hp")] hp: Out<f64>,
    #[config(default = "dist")] dist: Out<f64>,
    #[config(default = "acts")] acts: Out<f64>,
    #[state] ticks: &mut u32,
) -> NodeResult {
    *ticks += 1;
    add(ctx, dist, 4.0)?;
    add(ctx, acts, 1.0)?;
    if *ticks == 3 {
        ctx.set(hp, 100.0)?;
    }
    done_if(*ticks == 3)
}

#[node_executor(action)]
fn shoot(
    ctx: &mut Context,
    #[config(default = "hp")] hp: Out<f64>,
    #[config(default = "ammo")] ammo: Out<f64>,
    #[config(default = "acts")] acts: Out<f64>,
) -> NodeResult<()> {
    add(ctx, ammo, -1.0)?;
    add(ctx, hp, -9.0)?;
    add(ctx, acts, 2.0)
}

#[node_executor(action)]
fn reload(
    ctx: &mut Context,
    #[config(default = "ammo")] ammo: Out<f64>,
    #[config(default = "acts")] acts: Out<f64>,
    #[state] ticks: &mut u32,
) -> NodeResult {
    *ticks += 1;
    if *ticks == 2 {
        ctx.set(ammo, 4.0)?;
        add(ctx, acts, 3.0)?;
    }
    done_if(*ticks == 2)
}

#[node_executor(action)]
fn chase(
    ctx: &mut Context,
    #[config(default = "dist")] dist: Out<f64>,
    #[config(default = "acts")] acts: Out<f64>,
) -> NodeResult<()> {
    add(ctx, dist, -3.0)?;
    add(ctx, acts, 5.0)
}

#[node_executor(action)]
fn patrol(
    ctx: &mut Context,
    #[config(default = "dist")] dist: Out<f64>,
    #[config(default = "acts")] acts: Out<f64>,
    #[state] ticks: &mut u32,
) -> NodeResult {
    *ticks += 1;
    add(ctx, dist, -1.0)?;
    add(ctx, acts, 7.0)?;
    done_if(*ticks == 4)
}

pub fn tree() -> Tree {
    load(&mut bt_nodes::library(), include_str!("../../trees/guard.bt.json"))
}

fn agent(tree: &Tree, guard: Guard) -> Agent {
    let mut agent = Agent::new(tree);
    agent
        .set("dist", guard.dist)
        .and_then(|()| agent.set("ammo", guard.ammo))
        .expect("both are numbers");
    agent
}

pub fn in_manager(case: &Case) -> Box<dyn Subject> {
    let tree = tree();
    Box::new(Crowd::new(case, super::guards(case).map(|guard| agent(&tree, guard))))
}

/// The same guard with Checks for its conditions.
pub fn expressions(case: &Case) -> Box<dyn Subject> {
    let tree = load(&mut bt_nodes::library(), include_str!("../../trees/guard-checks.bt.json"));
    Box::new(Crowd::new(case, super::guards(case).map(|guard| agent(&tree, guard))))
}

/// The same guard as a game has it: with a target in a variable, and a global in use.
pub fn equipped(case: &Case) -> Box<dyn Subject> {
    let mut document: serde_json::Value =
        serde_json::from_str(include_str!("../../trees/guard.bt.json")).expect("it is JSON");
    document["blackboard"]["target"] = serde_json::Value::Null;
    document["root"]["children"][0]["children"][0]["bindings"] =
        serde_json::json!({ "compareValue": "fleeBelow" });
    let (mut library, global) =
        (bt_nodes::library(), Declaration::new("fleeBelow", ValueType::Number).with_default(25));
    library.set_globals(Globals::new([global]).expect("it is a number"));
    let tree = load(&mut library, &document.to_string());
    let with_target = |(index, guard)| {
        let mut agent = agent(&tree, guard);
        agent.set("target", Entity::from_bits(index)).expect("it is of any type");
        agent
    };
    Box::new(Crowd::new(case, (0..).zip(super::guards(case)).map(with_target)))
}
