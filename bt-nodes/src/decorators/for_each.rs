use bt_core::List;
use bt_core::prelude::*;

use super::loops::tick_loop;

/// Runs its child once for each item of a list, at most one item per tick.
///
/// Succeeds when the child has succeeded for the last item, or immediately if the list is empty.
/// Fails as soon as the child fails. Runs otherwise.
#[node_executor(decorator, manual, category = "Decorator")]
pub struct ForEach {
    /// The list. It is read once, when this node starts.
    #[config(default, multiple)]
    items: Bind<List>,
    /// The variable that is set to each item in turn.
    key: Out,
}

#[node_data]
pub struct Progress {
    items: List,
    done: usize,
}

impl NodeExecutor for ForEach {
    type State = Progress;

    fn execute(&self, ctx: &mut Context, state: &mut Progress) -> NodeResult {
        if ctx.is_start() {
            state.items = ctx.value(&self.items)?;
        }
        let Some(item) = state.items.get(state.done) else { return Ok(Status::Success) };
        if !ctx.is_child_running(0) {
            ctx.set(self.key, item.clone())?;
        }
        let status = tick_loop(ctx);
        self.child_finished(ctx, state, 0, status)
    }

    fn child_finished(
        &self,
        _: &mut Context,
        state: &mut Progress,
        _: usize,
        status: Status,
    ) -> NodeResult {
        if status != Status::Success {
            return Ok(status);
        }
        state.done += 1;
        Ok(if state.done < state.items.len() { Status::Running } else { Status::Success })
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}
