//! Defaults and bounds that disagree.

use bt_core::prelude::*;

const FAST: f64 = 20.0;
const SLOW: f64 = 1.0;

#[node_executor(action)]
fn min_above_max(#[config(min = 5, max = 1)] _speed: f64) {}

#[node_executor(action)]
fn constant_min_above_max(#[config(min = FAST, max = SLOW)] _speed: f64) {}

#[node_executor(action)]
fn default_above_max(#[config(default = 11, max = 10)] _speed: f64) {}

#[node_executor(action)]
fn constant_default_above_max(#[config(default = FAST, max = 10)] _speed: f64) {}

#[node_executor(action)]
fn computed_default_above_max(#[config(default = FAST * 2.0, max = 30)] _speed: f64) {}

#[node_executor(action)]
fn listed_default_above_max(#[config(default = vec![1.0, 11.0], max = 10)] _speeds: Vec<f64>) {}

#[node_executor(action)]
fn zero_below_min(#[config(default, min = 1)] _count: u32) {}

#[node_executor(action)]
fn default_too_large_for_its_type(#[config(default = 300)] _count: u8) {}

#[node_executor(action)]
fn min_too_small_for_its_type(#[config(min = -1)] _count: u32) {}

#[node_executor(action)]
fn range_of_text(#[config(min = 1)] _name: String) {}

fn main() {}
