//! `#[param]` and `system`. These errors come before any of Bevy's types is looked up.

struct Packs;
struct Rising;

#[bt_core::node_executor(action)]
fn param_with_options(#[param(cached)] _packs: Packs) {}

#[bt_core::node_executor(action)]
fn param_and_component(#[param] #[component] _packs: &Packs) {}

#[bt_core::node_executor(action)]
fn param_as_config(#[param] #[config(default = 1)] _packs: Packs) {}

#[bt_core::node_executor(action)]
async fn param_across_await(#[param] _packs: Packs) {}

#[bt_core::node_executor(condition, pure)]
fn pure_param(#[param] _packs: Packs) -> bool {
    true
}

#[bt_core::node_executor(action)]
struct ParamAsField {
    #[param]
    packs: Packs,
}

#[bt_core::node_executor(condition, system)]
fn system_condition() -> Rising {
    Rising
}

#[bt_core::node_executor(action, system)]
struct SystemStruct;

#[bt_core::node_executor(action, system)]
fn system_without_component() {}

#[bt_core::node_executor(action, system)]
fn system_with_state(#[state] _height: &mut f64) -> Rising {
    Rising
}

#[bt_core::node_executor(action, system)]
async fn async_system() -> Rising {
    Rising
}

fn main() {}
