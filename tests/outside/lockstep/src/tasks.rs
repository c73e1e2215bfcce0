//! An async action, apart from the game, whose saves must go on exactly.

use bt_core::Task;
use bt_core::prelude::*;
use bt_core::testing::NodeTest;

use crate::platform::say;

#[node_executor(action, manual, chance)]
async fn dawdle(task: Task) {
    for _ in 0..3 {
        task.wait(task.with(|ctx| ctx.rng().between(0.1, 1.0))).await;
        task.next_tick().await;
        task.with(|ctx| ctx.emit(ctx.time()));
    }
}

pub fn play() {
    let mut test = NodeTest::new::<Dawdle>("{}");
    assert_eq!(test.run_to_end(1.0 / 60.0, 1000).unwrap(), Status::Success);
    say(&format!("task {:?}", Vec::from_iter(test.agent.drain::<f64>())));
}
