use bt_core::Diagnostic;
use bt_core::meta::{Flow, NodeKind, NodeMeta};
use bt_core::prelude::*;

macro_rules! reactive {
    ($(#[doc = $doc:literal])* $name:ident goes on after $status:expr) => {
        $(#[doc = $doc])*
        #[node_executor(composite, manual, category = "Composite", decides)]
        pub struct $name {
            /// Halt the running child just before an action or a service in an earlier child
            /// starts. If the halted child is reached again, it starts from the beginning.
            #[config(default = true)]
            halt_first: bool,
        }

        impl NodeExecutor for $name {
            type State = ();

            fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
                Ok(tick_from_the_first(ctx, $status, self.halt_first))
            }

            fn prepare(&mut self, loader: &mut Loader) {
                loader.goes_on_after($status);
                if self.halt_first {
                    warn_of_early_action(loader);
                }
            }
        }
    };
}

reactive! {
    /// Runs its children in order until one fails, starting from the first child in every tick.
    ///
    /// Succeeds when every child succeeds in the same tick. Fails as soon as one fails. Runs if a
    /// child returns running. Any other child that was running is then halted.
    ReactiveSequence goes on after Status::Success
}

reactive! {
    /// Tries its children in order until one succeeds, starting from the first child in every tick.
    ///
    /// Succeeds as soon as a child succeeds. Fails when every child fails in the same tick. Runs if
    /// a child returns running. Any other child that was running is then halted.
    ReactiveSelector goes on after Status::Failure
}

fn tick_from_the_first(ctx: &mut Context, goes_on: Status, halt_first: bool) -> Status {
    let running = ctx.running_child();
    for child in 0..ctx.child_count() {
        let status = match running {
            Some(running) if halt_first => ctx.try_child(child, running),
            _ => ctx.tick_child(child),
        };
        if status != goes_on {
            if let Some(other) = running.filter(|running| *running != child) {
                ctx.halt_child(other);
            }
            return status;
        }
    }
    goes_on
}

fn warn_of_early_action(loader: &mut Loader) {
    let acts =
        |child: &&&NodeMeta| child.kind == NodeKind::Action && child.flow != Some(Flow::SubTree);
    if let Some(action) =
        loader.children().split_last().and_then(|(_, earlier)| earlier.iter().find(acts))
    {
        let message = format!(
            "the action `{}` runs on every tick, and each time halts the children after it",
            action.name
        );
        let help = "set `haltFirst` to false, or use a plain Sequence or Selector";
        loader.report(
            Default::default(),
            Diagnostic::warning("action-restarts-siblings", message).with_help(help),
        );
    }
}
