//! bonsai-bt, with a struct as its blackboard and `Copy` enums as its actions.

use bonsai_bt::{Action as Leaf, BT, Behavior, Event, Select, Sequence, Status, UpdateArgs};

use super::{Action, Guard, Test};
use crate::{Case, DT, Subject};

#[derive(Clone, Copy, Debug)]
enum Node {
    Test(Test),
    Act(Action),
}

struct Bonsai(Vec<BT<Node, Guard>>);

pub fn bonsai(case: &Case) -> Box<dyn Subject> {
    let act = |action| Leaf(Node::Act(action));
    let when = |test, then: Behavior<Node>| Sequence(vec![Leaf(Node::Test(test)), then]);
    let tree = Select(vec![
        when(Test::IsHurt, act(Action::Flee)),
        when(
            Test::IsClose,
            Select(vec![when(Test::HasAmmo, act(Action::Shoot)), act(Action::Reload)]),
        ),
        when(Test::IsNear, act(Action::Chase)),
        act(Action::Patrol),
    ]);
    Box::new(Bonsai(
        (0..case.agents).map(|index| BT::new(tree.clone(), Guard::new(index))).collect(),
    ))
}

impl Subject for Bonsai {
    fn frame(&mut self) {
        let event = Event::from(UpdateArgs { dt: DT });
        for tree in &mut self.0 {
            tree.tick(&event, &mut |arguments, guard| match *arguments.action {
                Node::Test(test) => {
                    (if guard.test(test) { Status::Success } else { Status::Failure }, arguments.dt)
                }
                Node::Act(action) => {
                    (if guard.act(action) { Status::Success } else { Status::Running }, 0.0)
                }
            });
            if tree.is_finished() {
                tree.reset_bt();
            }
        }
    }

    fn checksum(&self) -> u64 {
        self.0.iter().map(|tree| u64::from(tree.blackboard().acts)).sum()
    }
}
