//! Actions that always give one answer.

use bt_core::prelude::*;

macro_rules! constant {
    ($(#[doc = $doc:literal])* $name:ident answers $answer:expr) => {
        $(#[doc = $doc])*
        #[node_executor(action, manual, category = "Action")]
        pub struct $name;

        impl NodeExecutor for $name {
            type State = ();

            fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
                ctx.sleep();
                Ok($answer)
            }

            fn prepare(&mut self, loader: &mut Loader) {
                for other in [Status::Success, Status::Failure].into_iter().filter(|other| *other != $answer) {
                    loader.never_answers(other);
                }
            }
        }
    };
}

constant! {
    /// Succeeds at once.
    Succeed answers Status::Success
}

constant! {
    /// Fails at once.
    Fail answers Status::Failure
}

constant! {
    /// Runs for ever, and does nothing.
    Idle answers Status::Running
}
