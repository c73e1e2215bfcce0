//! What stands in the brackets of `#[node_executor(…)]`.

use bt_core::prelude::*;

#[node_executor]
fn no_kind() {}

#[node_executor(action, condition)]
fn two_kinds() {}

#[node_executor(action, catgory = "Combat")]
fn unknown_attribute() {}

#[node_executor(action, name = "A", name = "B")]
fn given_twice() {}

#[node_executor(action, name = "")]
fn empty_name() {}

#[node_executor(action, name = "bt:Wait")]
fn name_with_a_prefix() {}

#[node_executor(action, category = Combat)]
fn text_without_quotes() {}

#[node_executor(action, chance = true)]
fn flag_with_a_value() {}

#[node_executor(action, decides)]
fn action_that_decides() {}

#[node_executor(action, pure)]
fn pure_action() {}

#[node_executor(condition, pure, chance)]
fn pure_chance() -> bool {
    true
}

#[node_executor(condition, keeps_state)]
fn condition_with_state() -> bool {
    true
}

#[node_executor(composite, observes = "self")]
fn observing_composite() {}

#[node_executor(decorator, observes = "others")]
struct UnknownAbortType;

#[node_executor(decorator, observes = "self")]
fn observing_function() {}

#[node_executor(decorator, flow = Sequence)]
struct WrongFlow;

#[node_executor(decorator, flow = Pass)]
fn flow_with_code() {}

fn main() {}
