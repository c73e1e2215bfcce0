//! A game's own nodes of every kind. They write what happens to them in the host's journal.

use bt_core::prelude::*;
use bt_core::{Fault, LogLevel, LogLine, NodeRef};

#[derive(Clone, Default)]
pub struct World {
    pub is_raining: bool,
    pub dead: Vec<Entity>,
    /// Each line is a node's id, and what it logged or "fault".
    pub journal: Vec<String>,
}

impl World {
    fn record(&mut self, node: Option<NodeRef>, what: &str) {
        self.journal.push(format!("{} {what}", node.and_then(NodeRef::id).unwrap_or("?")));
    }
}

impl Host for World {
    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(self);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        !self.dead.contains(&entity)
    }

    fn fault(&mut self, fault: Fault) {
        self.record(fault.node(), "fault");
    }

    fn log(&mut self, line: LogLine) {
        self.record(line.node(), line.message());
    }
}

/// The built-ins, the probes, the action `raise` and the condition `raining`.
pub fn registry() -> Registry {
    static REGISTRY: std::sync::LazyLock<Registry> = std::sync::LazyLock::new(|| {
        let mut registry = bt_nodes::registry();
        let probes =
            bt_core::plugin![Work, Drip, Nap, IsRaining, IsTrue, Pulse, Wrap, EveryOther, Race];
        registry.add_plugin(&probes).unwrap();
        registry
            .set_action("raise", |ctx| ctx.set_variable("flag0", true).map(|()| Status::Success));
        registry.set_condition("raining", |ctx| Ok(is_raining(ctx)));
        registry
    });
    REGISTRY.clone()
}

fn say(ctx: &mut Context, what: &str) {
    ctx.log(LogLevel::Info, what);
}

/// The hooks of a node that tells how its run ended.
macro_rules! tells_its_end {
    () => {
        fn on_halt(&self, ctx: &mut Context, _: &mut Self::State) -> NodeResult<()> {
            say(ctx, "halt");
            Ok(())
        }

        fn on_end(&self, ctx: &mut Context, _: &mut Self::State, how: Ending) -> NodeResult<()> {
            say(ctx, &format!("end {how:?}"));
            Ok(())
        }
    };
}

/// Runs for some ticks, or with 0 for ever. Then it writes a variable, and answers.
#[node_executor(action, manual)]
struct Work {
    ticks: usize,
    succeeds: bool,
    key: Option<Out>,
    #[config(default)]
    value: Value,
}

impl NodeExecutor for Work {
    /// The time of each tick. It is on the heap, so that a state that is misplaced does harm.
    type State = Vec<f64>;

    fn execute(&self, ctx: &mut Context, ticks: &mut Vec<f64>) -> NodeResult {
        assert_eq!(ctx.is_start(), ticks.is_empty());
        say(ctx, if ctx.is_start() { "start" } else { "tick" });
        ticks.push(ctx.time());
        if ticks.len() != self.ticks {
            return Ok(Status::Running);
        }
        self.key.map_or(Ok(()), |key| ctx.set(key, self.value.clone()))?;
        Ok(self.succeeds.into())
    }

    tells_its_end!();
}

/// Writes the next of its values once in each period, and sleeps in between. It finishes after
/// `writes` of them, or with 0 never.
#[node_executor(action, manual)]
struct Drip {
    key: Out,
    values: Vec<Value>,
    period: f64,
    writes: usize,
    succeeds: bool,
}

impl NodeExecutor for Drip {
    /// The number of writes, and the time of the last.
    type State = (usize, f64);

    fn execute(&self, ctx: &mut Context, (count, since): &mut (usize, f64)) -> NodeResult {
        if ctx.is_start() {
            say(ctx, "start");
            *since = ctx.time();
        } else if ctx.is_due(*since, self.period) {
            ctx.set(self.key, self.values[*count % self.values.len()].clone())?;
            (*count, *since) = (count.saturating_add(1), ctx.time());
            if *count == self.writes {
                return Ok(self.succeeds.into());
            }
        }
        if self.period > 0.0 {
            ctx.sleep_until(*since + self.period);
        }
        Ok(Status::Running)
    }

    tells_its_end!();
}

/// Sleeps until a variable is true.
#[node_executor(action, manual)]
struct Nap {
    key: Key<bool>,
}

impl NodeExecutor for Nap {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        if ctx.is_start() {
            say(ctx, "start");
        }
        ctx.sleep();
        Ok(if ctx.get(self.key)? == Some(true) { Status::Success } else { Status::Running })
    }

    tells_its_end!();
}

/// Asks the world, and so must be polled.
#[node_executor(condition, manual)]
fn is_raining(ctx: &Context) -> bool {
    ctx.resource::<World>().is_some_and(|world| world.is_raining)
}

/// Faults on anything but a boolean.
#[node_executor(condition, manual, pure)]
fn is_true(ctx: &Context, key: Key<bool>) -> NodeResult<bool> {
    Ok(ctx.get(key)? == Some(true))
}

/// Writes a variable on each of its ticks.
#[node_executor(service, manual)]
struct Pulse {
    key: Option<Out>,
    #[config(default)]
    value: Value,
}

impl Service for Pulse {
    type State = u8;

    fn start(&self, ctx: &mut Context, _: &mut u8) -> NodeResult<()> {
        say(ctx, "start");
        Ok(())
    }

    fn tick(&self, ctx: &mut Context, count: &mut u8) -> NodeResult<()> {
        *count = count.wrapping_add(1);
        say(ctx, &format!("pulse {count}"));
        self.key.map_or(Ok(()), |key| ctx.set(key, self.value.clone()))
    }

    fn end(&self, ctx: &mut Context, _: &mut u8) -> NodeResult<()> {
        say(ctx, "end");
        Ok(())
    }
}

/// Returns its child's answer. It declares nothing, and so acts.
#[node_executor(decorator, manual)]
struct Wrap;

impl NodeExecutor for Wrap {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        if ctx.is_start() {
            say(ctx, "start");
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    tells_its_end!();
}

/// Leaves its child alone in every second tick.
#[node_executor(decorator, manual, decides)]
fn every_other(ctx: &mut Context, #[state] has_ticked: &mut bool) -> Status {
    *has_ticked = !*has_ticked;
    if *has_ticked { ctx.tick_child(0) } else { Status::Running }
}

/// Ticks its children from the last to the first, and answers with the first that finishes.
#[node_executor(composite, manual)]
fn race(ctx: &mut Context) -> Status {
    let mut answers = (0..ctx.child_count()).rev().map(|child| ctx.tick_child(child));
    answers.find(|answer| *answer != Status::Running).unwrap_or(Status::Running)
}
