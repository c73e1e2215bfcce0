//! behavior-tree-lite. Its leaves hold their guard directly, which spares them its blackboard's hashing.

use std::cell::RefCell;
use std::rc::Rc;

use behavior_tree_lite::{
    BehaviorCallback, BehaviorNode, BehaviorNodeContainer as Node, BehaviorResult, Context,
    FallbackNode, SequenceNode,
};

use super::{Action, Guard, Test};
use crate::{Case, Subject};

type Shared = Rc<RefCell<Guard>>;

struct TestLeaf(Shared, Test);

impl BehaviorNode for TestLeaf {
    fn tick(&mut self, _: BehaviorCallback, _: &mut Context) -> BehaviorResult {
        if self.0.borrow().test(self.1) { BehaviorResult::Success } else { BehaviorResult::Fail }
    }
}

struct ActionLeaf(Shared, Action);

impl BehaviorNode for ActionLeaf {
    fn tick(&mut self, _: BehaviorCallback, _: &mut Context) -> BehaviorResult {
        if self.0.borrow_mut().act(self.1) {
            BehaviorResult::Success
        } else {
            BehaviorResult::Running
        }
    }
}

fn composite<C: BehaviorNode + Default + 'static>(children: Vec<Node>) -> Node {
    let mut node = Node::new_node(C::default());
    children
        .into_iter()
        .for_each(|child| node.add_child(child).expect("a composite takes any number"));
    node
}

fn tree(guard: &Shared) -> Node {
    let act = |action| Node::new_node(ActionLeaf(guard.clone(), action));
    let when = |test, then| {
        composite::<SequenceNode>(vec![Node::new_node(TestLeaf(guard.clone(), test)), then])
    };
    composite::<FallbackNode>(vec![
        when(Test::IsHurt, act(Action::Flee)),
        when(
            Test::IsClose,
            composite::<FallbackNode>(vec![
                when(Test::HasAmmo, act(Action::Shoot)),
                act(Action::Reload),
            ]),
        ),
        when(Test::IsNear, act(Action::Chase)),
        act(Action::Patrol),
    ])
}

struct Lite(Vec<(Node, Shared)>, Context);

pub fn lite(case: &Case) -> Box<dyn Subject> {
    let guards = (0..case.agents).map(|index| Rc::new(RefCell::new(Guard::new(index))));
    Box::new(Lite(guards.map(|guard| (tree(&guard), guard)).collect(), Context::default()))
}

impl Subject for Lite {
    fn frame(&mut self) {
        for (tree, _) in &mut self.0 {
            tree.tick(&mut |_| None, &mut self.1);
        }
    }

    fn checksum(&self) -> u64 {
        self.0.iter().map(|(_, guard)| u64::from(guard.borrow().acts)).sum()
    }
}
