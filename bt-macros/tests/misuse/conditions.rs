//! A condition changes nothing, and never answers running.

use bt_core::prelude::*;

#[node_data]
struct Report {
    to: Out<f64>,
}

#[node_executor(condition)]
fn takes_a_mutable_context(_ctx: &mut Context) -> bool {
    true
}

#[node_executor(condition)]
fn has_state(#[state] _count: &mut u32) -> bool {
    true
}

#[node_executor(condition)]
fn has_an_out(_seen: Out<bool>) -> bool {
    true
}

#[node_executor(condition)]
fn has_a_nested_out(_reports: Vec<Report>) -> bool {
    true
}

#[node_executor(condition)]
fn answers_a_status() -> Status {
    Status::Running
}

fn main() {}
