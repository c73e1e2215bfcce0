//! Types that do not fit their place.

use bt_core::prelude::*;

#[derive(Clone)]
struct Plain;

#[node_executor(action)]
fn text_for_a_number(#[config(default = "fast")] _speed: f64) {}

#[node_executor(action)]
fn fraction_for_a_count(#[config(default = 1.5)] _count: u32) {}

#[node_executor(action)]
fn number_for_text(#[config(default = 1)] _name: String) {}

#[node_executor(action)]
fn no_field(_plain: Plain) {}

#[node_executor(action)]
fn no_variable(_plain: Key<Plain>) {}

#[node_executor(action)]
fn no_state(#[state] _plain: &mut Plain) {}

#[node_executor(action)]
fn wrong_answer() -> u32 {
    1
}

#[node_executor(action)]
struct NoCode;

#[node_executor(condition)]
struct NoCheck;

#[node_executor(service)]
struct NoTick;

#[node_data]
enum HoldsNoField {
    Count(u128),
}

#[node_executor(action)]
fn no_variant(_held: HoldsNoField) {}

#[node_executor(action)]
fn no_key(_table: std::collections::HashMap<u32, f64>) {}

#[node_executor(action)]
fn negative_time(#[config(default = -1)] _time: std::time::Duration) {}

fn main() {}
