mod branches;
mod child_set;
mod finally;
mod machine;
mod ordered;
mod parallel;
mod places;
mod quorum;
mod random;
mod reactive;
mod resumable;
mod sum_tree;
mod utility;
mod weighted;

use bt_core::Plugin;

pub fn add(plugin: Plugin) -> Plugin {
    plugin
        .with::<ordered::Sequence>()
        .with::<ordered::Selector>()
        .with::<reactive::ReactiveSequence>()
        .with::<reactive::ReactiveSelector>()
        .with::<random::RandomSequence>()
        .with::<random::RandomSelector>()
        .with::<weighted::WeightedSelector>()
        .with::<utility::UtilitySelector>()
        .with::<parallel::Parallel>()
        .with::<parallel::ParallelSelector>()
        .with::<quorum::Quorum>()
        .with::<resumable::ResumableSequence>()
        .with::<branches::If>()
        .with::<branches::Switch>()
        .with::<finally::Finally>()
        .with::<machine::StateMachine>()
        .with::<machine::State>()
}
