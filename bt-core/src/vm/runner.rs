//! Calls a node whose type is not known, and takes it through its start and its end.

use std::any::Any;

use super::AnyState;
use super::block::{Entered, StateType};
use crate::vm::tracer::HaltCause;
use crate::vm::tree::Op;
use crate::{ChildMoves, Condition, Context, Ending, NodeExecutor, NodeResult, Status};

/// What came of a call. The first three index [`Op::next`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Success,
    Failure,
    Fault,
    Running,
}

/// In each method, the context's current node is the runner's own.
pub(crate) trait Runner: Any + Send + Sync {
    fn state_type(&self) -> &'static StateType;
    fn call(&self, ctx: &mut Context, op: &Op) -> Outcome;
    /// Ends a run whose children have been halted.
    fn halt(&self, ctx: &mut Context, op: &Op);
    fn holds(&self, ctx: &Context) -> NodeResult<bool>;
    fn score(&self, ctx: &Context) -> NodeResult<f64>;

    fn follow_children(&self, _: &mut dyn AnyState, _: &ChildMoves) -> bool {
        true
    }
}

pub(crate) struct Executes<T>(pub T);

impl<T: NodeExecutor> Executes<T> {
    #[inline]
    fn close(&self, ctx: &mut Context, run: Entered<T::State>, ending: Ending) {
        if run.begin_closing() {
            ctx.current.has_children = false;
            if ending == Ending::Halted
                && let Err(error) = self.0.on_halt(ctx, run.state)
            {
                ctx.fail(error);
            }
            if let Err(error) = self.0.on_end(ctx, run.state, ending) {
                ctx.fail(error);
            }
        }
        run.leave();
    }
}

impl<T: NodeExecutor> Runner for Executes<T> {
    fn state_type(&self) -> &'static StateType {
        StateType::of::<T::State>()
    }

    fn call(&self, ctx: &mut Context, op: &Op) -> Outcome {
        if ctx.interrupted.is_some() && op.acts {
            ctx.halt_interrupted();
        }
        let run = ctx.frame.enter::<T::State>(ctx.current.node, op);
        let (outcome, ending) = match self.0.execute(ctx, run.state) {
            Ok(Status::Running) => return Outcome::Running,
            Ok(Status::Success) => (Outcome::Success, Ending::Success),
            Ok(Status::Failure) => (Outcome::Failure, Ending::Failure),
            Err(error) => (ctx.fail(error), Ending::Failure),
        };
        if !op.children.is_empty() {
            ctx.halt_children(op, None);
        }
        self.close(ctx, run, ending);
        outcome
    }

    fn halt(&self, ctx: &mut Context, op: &Op) {
        let run = ctx.frame.enter::<T::State>(ctx.current.node, op);
        self.close(ctx, run, Ending::Halted);
    }

    fn holds(&self, ctx: &Context) -> NodeResult<bool> {
        ctx.frame.peek(ctx.current.node, |state| match state {
            Some(state) => self.0.allows(ctx, state),
            None => self.0.allows(ctx, &T::State::default()),
        })
    }

    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        self.0.score(ctx)
    }

    fn follow_children(&self, state: &mut dyn AnyState, moves: &ChildMoves) -> bool {
        let state = (state as &mut dyn Any).downcast_mut();
        state.is_some_and(|state| self.0.follow_children(state, moves))
    }
}

pub(crate) struct Tests<T>(pub T);

impl<T: Condition> Runner for Tests<T> {
    fn state_type(&self) -> &'static StateType {
        StateType::of::<()>()
    }

    fn call(&self, ctx: &mut Context, _: &Op) -> Outcome {
        match self.0.check(ctx) {
            Ok(true) => Outcome::Success,
            Ok(false) => Outcome::Failure,
            Err(error) => ctx.fail(error),
        }
    }

    fn halt(&self, _: &mut Context, _: &Op) {}

    fn holds(&self, ctx: &Context) -> NodeResult<bool> {
        self.0.check(ctx)
    }

    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        self.0.score(ctx)
    }
}

/// The answer of a routing node that has no child to ask.
pub(crate) struct Constant(pub bool);

impl Condition for Constant {
    fn check(&self, _: &Context) -> NodeResult<bool> {
        Ok(self.0)
    }
}

impl<'a> Context<'a> {
    /// Halts the running children of the current node, left to right. Without a cause, the node is it.
    pub(super) fn halt_children(&mut self, op: &Op, cause: Option<HaltCause<'a>>) {
        let tree = self.frame.tree;
        let cause = cause.unwrap_or(HaltCause::Parent(tree.node_at(self.current.node)));
        for region in &tree.0.regions[op.children.start as usize..op.children.end as usize] {
            self.halt_region(region, cause);
        }
    }
}
