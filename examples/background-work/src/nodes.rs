//! Two actions that ask, sleep until they are woken, and write the answer.

use std::pin::Pin;
use std::task::{self, Poll};

use bt_core::prelude::*;

use crate::pathfinder::{Path, Pathfinder, Search};

/// Asks another thread for a path. Fails if there is none.
#[node_executor(action, category = "Movement")]
struct FindPath {
    /// Where it begins.
    from: Bind<Vec2>,
    /// Where it ends.
    to: Bind<Vec2>,
    /// The variable that gets its points.
    #[config(default = "path")]
    path: Out<Path>,
}

impl NodeExecutor for FindPath {
    /// No save can hold a search, so after a restore the node starts again and asks anew.
    type State = Transient<Search>;

    fn execute(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult {
        let search = match &mut **state {
            Some(search) => search,
            empty => empty.insert(ask(ctx, ctx.value(&self.from)?, ctx.value(&self.to)?)?),
        };
        let answer = search.answer(ctx.waker());
        conclude(ctx, answer, self.path)
    }

    fn on_halt(&self, _: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        // Dropping the search cancels it.
        state.take();
        Ok(())
    }
}

/// Finds a path there and back. Any future can be driven this way, with no async runtime.
#[node_executor(action, category = "Movement")]
struct FindRoundTrip {
    /// Where it begins and ends.
    from: Bind<Vec2>,
    /// Where it turns.
    to: Bind<Vec2>,
    /// The variable that gets its points.
    #[config(default = "path")]
    path: Out<Path>,
}

impl NodeExecutor for FindRoundTrip {
    type State = Transient<Pin<Box<dyn Future<Output = Option<Path>> + Send + Sync>>>;

    fn execute(&self, ctx: &mut Context, state: &mut Self::State) -> NodeResult {
        let future = match &mut **state {
            Some(future) => future,
            empty => {
                let (from, to) = (ctx.value(&self.from)?, ctx.value(&self.to)?);
                let (there, back) = (ask(ctx, from, to)?, ask(ctx, to, from)?);
                empty.insert(Box::pin(async { Some([there.await?, back.await?].concat()) }))
            }
        };
        let answer = future.as_mut().poll(&mut task::Context::from_waker(&ctx.waker()));
        conclude(ctx, answer, self.path)
    }

    fn on_halt(&self, _: &mut Context, state: &mut Self::State) -> NodeResult<()> {
        state.take();
        Ok(())
    }
}

fn ask(ctx: &Context, from: Vec2, to: Vec2) -> NodeResult<Search> {
    let pathfinder = ctx.resource::<Pathfinder>();
    Ok(pathfinder.ok_or_else(|| NodeError::new("the host has no pathfinder"))?.search(from, to))
}

fn conclude(ctx: &mut Context, answer: Poll<Option<Path>>, path: Out<Path>) -> NodeResult {
    match answer {
        Poll::Pending => {
            ctx.sleep();
            Ok(Status::Running)
        }
        Poll::Ready(Some(points)) => ctx.set(path, points).map(|()| Status::Success),
        Poll::Ready(None) => Ok(Status::Failure),
    }
}
