//! What stands in `#[config(…)]`.

use bt_core::prelude::*;

#[node_executor(action)]
fn unknown_attribute(#[config(defualt = 1)] _speed: f64) {}

#[node_executor(action)]
fn given_twice(#[config(min = 1, min = 2)] _speed: f64) {}

#[node_executor(action)]
fn skipped_with_a_default(#[config(skip, default = 1)] _speed: f64) {}

#[node_executor(action)]
fn same_name_twice(_speed: f64, #[config(alias = "speed")] _pace: f64) {}

#[node_executor(service)]
fn field_of_every_service(_tick_interval: f64) {}

#[node_executor(action)]
fn bind_inside(_speeds: Vec<Bind<f64>>) {}

#[node_executor(action)]
fn bound_twice(#[config(bind)] _speed: Bind<f64>) {}

#[node_executor(action)]
fn bound_key(#[config(bind)] _target: Key<Entity>) {}

#[node_executor(action)]
fn multiple_without_a_list(#[config(bind, multiple)] _speed: f64) {}

#[node_executor(action)]
fn multiple_without_a_binding(#[config(multiple)] _speeds: Vec<f64>) {}

#[node_executor(action)]
struct BindInAStruct {
    #[config(bind)]
    speed: f64,
}

fn main() {}
