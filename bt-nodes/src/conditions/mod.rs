mod blackboard;
mod check;
mod game;
mod random;

use bt_core::Plugin;

pub fn add(plugin: Plugin) -> Plugin {
    plugin
        .with::<blackboard::BlackboardCompare>()
        .with::<blackboard::BlackboardExists>()
        .with::<check::Check>()
        .with::<game::ReceivedEvent>()
        .with::<game::ExecuteCondition>()
        .with::<random::RandomProbability>()
}
