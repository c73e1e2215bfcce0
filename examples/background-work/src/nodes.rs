//! Two async actions. The agent sleeps while they wait, and a halt drops their searches, which cancels them.

use bt_core::Task;
use bt_core::prelude::*;

use crate::pathfinder::{Path, Pathfinder, Search};

/// Asks another thread for a path. Fails if there is none.
#[node_executor(action, category = "Movement")]
async fn find_path(
    task: Task,
    /// The start of the path.
    #[config(bind)]
    from: Vec2,
    /// The end of the path.
    #[config(bind)]
    to: Vec2,
    /// The variable that receives the path's points.
    #[config(default = "path")]
    path: Out<Path>,
) -> NodeResult {
    let Some(points) = ask(&task, from, to)?.await else { return Ok(Status::Failure) };
    task.with(|ctx| ctx.set(path, points))?;
    Ok(Status::Success)
}

/// Finds a path there and back. Both searches are queued at once.
#[node_executor(action, category = "Movement")]
async fn find_round_trip(
    task: Task,
    /// The start and end of the path.
    #[config(bind)]
    from: Vec2,
    /// The point at which it turns back.
    #[config(bind)]
    to: Vec2,
    /// The variable that receives the path's points.
    #[config(default = "path")]
    path: Out<Path>,
) -> NodeResult {
    let (there, back) = (ask(&task, from, to)?, ask(&task, to, from)?);
    let Some((there, back)) = there.await.zip(back.await) else { return Ok(Status::Failure) };
    task.with(|ctx| ctx.set(path, [there, back].concat()))?;
    Ok(Status::Success)
}

fn ask(task: &Task, from: Vec2, to: Vec2) -> NodeResult<Search> {
    task.with(|ctx| {
        Ok(ctx.resource::<Pathfinder>().ok_or("the host has no pathfinder")?.search(from, to))
    })
}
