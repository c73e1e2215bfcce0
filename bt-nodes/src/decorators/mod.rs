mod conditional;
mod cooldown;
mod every;
mod for_each;
mod loops;
mod restart_on_change;
mod routing;
mod run_limit;
mod score;
mod take_token;
mod timers;

use bt_core::Plugin;

pub fn add(plugin: Plugin) -> Plugin {
    plugin
        .with::<routing::Root>()
        .with::<routing::Inverter>()
        .with::<routing::AlwaysSucceed>()
        .with::<routing::AlwaysFail>()
        .with::<routing::NamedService>()
        .with::<loops::Repeater>()
        .with::<loops::UntilSuccess>()
        .with::<loops::UntilFail>()
        .with::<loops::Retry>()
        .with::<conditional::Conditional>()
        .with::<cooldown::Cooldown>()
        .with::<timers::Timeout>()
        .with::<timers::Delay>()
        .with::<run_limit::RunLimit>()
        .with::<for_each::ForEach>()
        .with::<restart_on_change::RestartOnChange>()
        .with::<score::Score>()
        .with::<every::Every>()
        .with::<take_token::TakeToken>()
}
