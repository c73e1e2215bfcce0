//! Items that cannot be nodes.

use bt_core::prelude::*;

#[node_executor(action)]
enum NotAStruct {}

#[node_executor(action)]
struct Unnamed(f64);

#[node_executor(action)]
fn hidden_generic(_value: impl Into<f64>) {}

#[node_executor(action)]
fn owns_the_context(_ctx: Context) {}

#[node_executor(action)]
fn two_contexts(_ctx: &mut Context, _again: &Context) {}

#[node_executor(action)]
fn state_by_value(#[state] _count: u32) {}

#[node_executor(action)]
fn two_states(#[state] _count: &mut u32, #[state] _since: &mut f64) {}

#[node_executor(action)]
fn state_with_config(#[state] #[config(default = 3)] _count: &mut u32) {}

#[node_executor(action)]
fn changes_its_config(_count: &mut u32) {}

#[node_executor(action)]
fn unnamed_parameter(_: f64) {}

#[node_data]
struct Aim {
    since: f64,
}

#[node_executor(action)]
fn aim(#[state] _aim: &mut Aim) {}

#[node_executor(action, struct_name = Other)]
struct NamedTwice;

fn main() {}
