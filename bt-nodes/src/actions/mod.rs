mod blackboard;
mod calls;
mod constants;
mod emit_event;
mod log;
mod raise_event;
mod set_random;
mod waits;

use bt_core::Plugin;

pub fn add(plugin: Plugin) -> Plugin {
    plugin
        .with::<waits::Wait>()
        .with::<waits::WaitForEvent>()
        .with::<log::Log>()
        .with::<blackboard::SetBlackboardValue>()
        .with::<blackboard::ClearBlackboardValue>()
        .with::<blackboard::ModifyBlackboardValue>()
        .with::<set_random::SetRandom>()
        .with::<emit_event::EmitEvent>()
        .with::<raise_event::RaiseEvent>()
        .with::<constants::Succeed>()
        .with::<constants::Fail>()
        .with::<constants::Idle>()
        .with::<calls::ExecuteAction>()
        .with::<calls::SubTree>()
}
