//! Five nodes as a plugin. They reach the game in each of the three ways:
//!
//! - an event: [`AttackAction`] sends the game an [`Attack`];
//! - an object on the blackboard: it reads the attacker's [`Weapon`] from a variable;
//! - components: [`MoveToPosition`] writes a [`Position`], and [`CheckHealth`] reads a [`Health`].

use std::sync::Arc;

use bt_core::prelude::*;

/// Returns the five nodes as a plugin, with this crate's name and version.
pub fn plugin() -> bt_core::Plugin {
    bt_core::plugin![AttackAction, MoveToPosition, DelayAction, CheckHealth, RetryDecorator]
}

/// A component: where a character stands.
pub struct Position(pub Vec2);

/// A component: the damage that a character can still take.
pub struct Health(pub f64);

/// A game object that a blackboard variable can hold.
pub struct Weapon {
    /// Added to each attack's damage.
    pub bonus: f64,
}

/// An event: the game decides what the attack does.
#[derive(Debug, PartialEq)]
pub struct Attack {
    /// The entity that is hit.
    pub target: Entity,
    /// The damage dealt.
    pub damage: f64,
    /// The kind of attack.
    pub attack_type: AttackType,
}

/// How an attack is made.
#[node_data]
#[derive(Copy, Debug, PartialEq)]
pub enum AttackType {
    /// A close-range attack.
    Melee,
    /// An attack from a distance.
    Ranged,
    /// A spell.
    Magic,
}

/// Deals damage to the target and succeeds. Fails if there is no target.
#[node_executor(action, display_name = "Attack", category = "Combat")]
pub struct AttackAction {
    /// Damage per hit.
    #[config(default = 10, min = 0, max = 999)]
    damage: Bind<f64>,
    /// The kind of attack.
    #[config(default)]
    attack_type: Bind<AttackType>,
    /// The variable that holds the target.
    #[config(default = "target")]
    target: Key<Entity>,
    /// The variable that holds a weapon, whose bonus is added.
    weapon: Option<Key<Arc<Weapon>>>,
}

impl NodeExecutor for AttackAction {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let Some(target) = ctx.get(self.target)? else { return Ok(Status::Failure) };
        let weapon = self.weapon.map_or(Ok(None), |key| ctx.get(key))?;
        let damage = ctx.value(&self.damage)? + weapon.map_or(0.0, |weapon| weapon.bonus);
        ctx.emit(Attack { target, damage, attack_type: ctx.value(&self.attack_type)? });
        Ok(Status::Success)
    }
}

/// Walks straight to a position without overshooting. Runs until it arrives, and then succeeds.
#[node_executor(action, category = "Movement")]
pub fn move_to_position(
    ctx: &Context,
    #[component] Position(position): &mut Position,
    /// Where to go.
    #[config(bind)]
    target_position: Vec2,
    /// The speed, in metres per second.
    #[config(default = 5, min = 0, bind)]
    speed: f64,
    /// The distance at which it counts as having arrived.
    #[config(default = 0.5, min = 0)]
    arrival_distance: f64,
) -> Status {
    let step = speed * ctx.dt();
    let distance = position.distance(target_position);
    if distance <= arrival_distance {
        return Status::Success;
    }
    if step < distance {
        *position = *position + (target_position - *position) * (step / distance);
    } else {
        *position = target_position;
    }
    if distance - step <= arrival_distance { Status::Success } else { Status::Running }
}

/// Waits for a number of seconds, and then succeeds.
#[node_executor(action, display_name = "Delay", category = "Timing")]
pub fn delay_action(
    ctx: &mut Context,
    /// Seconds to wait.
    #[config(default = 1, min = 0, bind)]
    duration: f64,
    #[state] started: &mut f64,
) -> Status {
    // A time of 0 could not mean "not started yet": a node can start at time 0.
    if ctx.is_start() {
        *started = ctx.time();
    }
    ctx.sleep_until(*started + duration);
    if ctx.is_due(*started, duration) { Status::Success } else { Status::Running }
}

/// Compares the character's health with a threshold.
#[node_executor(condition, category = "Combat")]
pub fn check_health(
    #[component] health: Option<&Health>,
    /// The value to compare the health with.
    #[config(default = 50, min = 0, bind)]
    threshold: f64,
    /// How to compare.
    #[config(default = Comparison::GreaterThan)]
    operator: Comparison,
) -> bool {
    health.is_some_and(|health| operator.holds_for_numbers(health.0, threshold))
}

/// Runs its child again, in the next tick, each time it fails.
#[node_executor(decorator, decides, display_name = "Retry", category = "Flow")]
pub fn retry_decorator(
    ctx: &mut Context,
    /// The maximum number of retries after the first attempt.
    #[config(default = 3, min = 1, max = 10, bind)]
    max_retries: u32,
    #[state] retries: &mut u32,
) -> Status {
    match ctx.tick_child(0) {
        Status::Failure if *retries < max_retries => {
            *retries += 1;
            Status::Running
        }
        status => status,
    }
}
