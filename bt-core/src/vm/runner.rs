//! Calls a type-erased node, and handles its start and its end.

use std::any::Any;

use super::block::{Entered, StateType};
use super::program::Op;
use super::{AnyState, halt, run};
use crate::{ChildMoves, Condition, Context, Ending, NodeExecutor, NodeResult, Status};

/// The outcome of a call. The first three index [`Op::next`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Success,
    Failure,
    Fault,
    Running,
}

impl From<bool> for Outcome {
    #[inline]
    fn from(success: bool) -> Outcome {
        if success { Outcome::Success } else { Outcome::Failure }
    }
}

/// In each method, `op` is the runner's own, and the context's current node.
pub(super) trait Runner: Any + Send + Sync {
    /// It belongs to the runner, so that a layout can be chosen at run time.
    fn state_type(&self) -> &StateType;
    fn call(&self, ctx: &mut Context, op: &Op) -> Outcome;
    /// Continues after a child has finished that was ticked without calling this node.
    fn child_finished(&self, ctx: &mut Context, op: &Op, child: usize, status: Status) -> Outcome;
    /// Ends a run whose children have been halted.
    fn halt(&self, ctx: &mut Context, op: &Op);
    fn allows(&self, ctx: &Context, op: &Op) -> NodeResult<bool>;
    fn score(&self, ctx: &Context) -> NodeResult<f64>;
    fn deadline(&self, ctx: &Context, op: &Op) -> Option<f64>;
    fn follow_children(&self, state: &mut dyn AnyState, moves: &ChildMoves) -> bool;
    fn on_restore(&self, state: &mut dyn AnyState) -> NodeResult<()>;
}

/// A condition. The run loop calls `test`, whose result fits in a register.
pub(super) trait Tester: Condition {
    fn test(&self, ctx: &mut Context) -> Outcome;
}

impl<T: Condition> Tester for T {
    fn test(&self, ctx: &mut Context) -> Outcome {
        match self.check(ctx) {
            Ok(holds) => holds.into(),
            Err(error) => run::fail(ctx, error),
        }
    }
}

pub(super) struct Executes<T>(pub T);

impl<T: NodeExecutor> Executes<T> {
    #[inline(always)]
    fn conclude(
        &self,
        ctx: &mut Context,
        op: &Op,
        run: Entered<T::State>,
        result: NodeResult,
    ) -> Outcome {
        let (outcome, ending) = match result {
            Ok(Status::Running) => return Outcome::Running,
            Ok(Status::Success) => (Outcome::Success, Ending::Success),
            Ok(Status::Failure) => (Outcome::Failure, Ending::Failure),
            Err(error) => (run::fail(ctx, error), Ending::Failure),
        };
        if op.has_children {
            halt::children_of_finished(ctx, op);
        }
        self.close(ctx, run, ending);
        outcome
    }

    #[inline(always)]
    fn close(&self, ctx: &mut Context, run: Entered<T::State>, ending: Ending) {
        ctx.current.has_children = false;
        if run.begin_closing() {
            if ending == Ending::Halted
                && let Err(error) = self.0.on_halt(ctx, run.state)
            {
                run::fail(ctx, error);
            }
            if let Err(error) = self.0.on_end(ctx, run.state, ending) {
                run::fail(ctx, error);
            }
        }
        run.leave();
    }
}

impl<T: NodeExecutor> Runner for Executes<T> {
    fn state_type(&self) -> &StateType {
        StateType::of::<T::State>()
    }

    fn call(&self, ctx: &mut Context, op: &Op) -> Outcome {
        let (run, is_start) = ctx.view.enter::<T::State>(op);
        if !is_start {
            ctx.current.is_start = false;
        }
        let result = self.0.execute(ctx, run.state);
        self.conclude(ctx, op, run, result)
    }

    fn child_finished(&self, ctx: &mut Context, op: &Op, child: usize, status: Status) -> Outcome {
        let (run, _) = ctx.view.enter::<T::State>(op);
        let result = self.0.child_finished(ctx, run.state, child, status);
        self.conclude(ctx, op, run, result)
    }

    fn halt(&self, ctx: &mut Context, op: &Op) {
        let (run, _) = ctx.view.enter::<T::State>(op);
        self.close(ctx, run, Ending::Halted);
    }

    fn allows(&self, ctx: &Context, op: &Op) -> NodeResult<bool> {
        ctx.view.peek(op, |state| match state {
            Some(state) => self.0.allows(ctx, state),
            None => self.0.allows(ctx, &T::State::default()),
        })
    }

    fn score(&self, ctx: &Context) -> NodeResult<f64> {
        self.0.score(ctx)
    }

    fn deadline(&self, ctx: &Context, op: &Op) -> Option<f64> {
        ctx.view.peek(op, |state| self.0.deadline(ctx, state?))
    }

    fn follow_children(&self, state: &mut dyn AnyState, moves: &ChildMoves) -> bool {
        let state = (state as &mut dyn Any).downcast_mut();
        state.is_some_and(|state| self.0.follow_children(state, moves))
    }

    fn on_restore(&self, state: &mut dyn AnyState) -> NodeResult<()> {
        (state as &mut dyn Any).downcast_mut().map_or(Ok(()), |state| self.0.on_restore(state))
    }
}
