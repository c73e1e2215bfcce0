//! Actions that always return the same status.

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
    /// Does nothing, and succeeds immediately.
    Succeed answers Status::Success
}

constant! {
    /// Does nothing, and fails immediately.
    Fail answers Status::Failure
}

constant! {
    /// Does nothing, and keeps running until it is halted. It never succeeds or fails.
    Idle answers Status::Running
}
