//! `#[component]` and `#[resource]`.

use bt_core::prelude::*;

struct Health(f64);
struct Armor(f64);

#[node_executor(action)]
fn by_value(#[component] _health: Health) {}

#[node_executor(condition)]
fn condition_writes(#[component] _health: Option<&mut Health>) -> bool {
    true
}

#[node_executor(condition, pure)]
fn pure_reads(#[resource] _health: &Health) -> bool {
    true
}

#[node_executor(action)]
fn both(#[component] #[resource] _health: &Health) {}

#[node_executor(action)]
fn with_options(#[component(target)] _health: &Health) {}

#[node_executor(action)]
fn with_config(#[component] #[config(default)] _health: &Health) {}

#[node_executor(action)]
fn twice(#[component] _before: &Health, #[component] _after: &mut Health) {}

#[node_executor(action)]
fn unmarked(_health: &mut Health) {}

#[node_executor(action)]
struct InAStruct {
    #[component]
    health: Health,
}

#[node_executor(action)]
fn beside_another(#[component] health: &mut Health, #[component] armor: &Armor) {
    health.0 += armor.0;
}

#[node_executor(action)]
fn beside_a_reading_context(ctx: &Context, #[component] health: &mut Health) {
    health.0 += ctx.component::<Armor>().map_or(0.0, |armor| armor.0);
}

#[node_executor(decorator)]
fn beside_a_child(ctx: &mut Context, #[component] _armor: &Armor) -> Status {
    ctx.tick_child(0)
}

fn main() {}
