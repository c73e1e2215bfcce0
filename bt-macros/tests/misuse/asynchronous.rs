//! Async actions.

use bt_core::Task;
use bt_core::prelude::*;

#[node_executor(condition)]
async fn no_action() -> bool {
    true
}

#[node_executor(action)]
async fn holds_the_context(_ctx: &mut Context<'_>) {}

#[node_executor(action)]
async fn holds_a_component(#[component] _health: &f64) {}

#[node_executor(action)]
async fn has_state(#[state] _count: &mut u32) {}

#[node_executor(action, keeps_state)]
async fn keeps_its_future() {}

#[node_executor(action)]
async fn borrows_the_task(_task: &Task) {}

#[node_executor(action)]
async fn two_tasks(_task: Task, _again: Task) {}

#[node_executor(action)]
fn not_async(_task: Task) {}

#[node_executor(action)]
async fn wrong_answer() -> u32 {
    1
}

#[node_executor(action)]
async fn not_send(task: Task) {
    let _shared = std::rc::Rc::new(1);
    task.next_tick().await;
}

fn main() {}
