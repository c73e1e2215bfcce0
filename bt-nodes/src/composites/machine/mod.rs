//! State machines whose states are trees.

mod table;
mod transition;

use bt_core::prelude::*;
use bt_core::{ChildMoves, Diagnostic};
use table::{Edge, Table};
use transition::{StateName, Transition};

use super::child_set::ChildSet;

/// Runs one of its State children at a time, and follows the transitions between them.
///
/// Succeeds or fails when the current state does and no transition applies. Runs until then.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct StateMachine {
    /// The name of the state to start in. The default is the first state.
    initial: Option<StateName>,
    /// Transitions from any state. The first one that applies is taken.
    #[config(default)]
    transitions: Vec<Transition>,
    #[config(skip)]
    table: Table,
}

/// One state of a StateMachine. Transitions refer to it by its `name`.
///
/// Succeeds, fails or runs as its child does.
#[node_executor(decorator, manual, category = "Decorator", decides)]
pub struct State {
    /// Transitions from this state. The first one that applies is taken.
    #[config(default)]
    transitions: Vec<Transition>,
}

fn first_holding<'e>(
    ctx: &Context,
    edges: &'e [Edge],
    status: Status,
) -> NodeResult<Option<&'e Edge>> {
    for edge in edges {
        if edge.transition.holds(ctx, status)? {
            return Ok(Some(edge));
        }
    }
    Ok(None)
}

impl StateMachine {
    /// Returns the transition to take before the current state is ticked.
    fn interruption(&self, ctx: &Context, current: usize) -> NodeResult<Option<&Edge>> {
        match first_holding(ctx, &self.table.edges, Status::Running)? {
            Some(edge) => Ok(Some(edge).filter(|edge| edge.target != current)),
            None => first_holding(ctx, &self.table.edges_of_states[current], Status::Running),
        }
    }

    /// Returns the transition to take after the current state has finished.
    fn sequel(&self, ctx: &Context, current: usize, status: Status) -> NodeResult<Option<&Edge>> {
        match first_holding(ctx, &self.table.edges_of_states[current], status)? {
            None => first_holding(ctx, &self.table.edges, status),
            found => Ok(found),
        }
    }

    /// Continues from the current state's status, through each state that finishes in this tick.
    fn go_on(&self, ctx: &mut Context, current: &mut usize, mut status: Status) -> NodeResult {
        let mut ticked = ChildSet::default();
        while status != Status::Running
            && let Some(edge) = self.sequel(ctx, *current, status)?
        {
            ticked.insert(*current);
            take(ctx, edge, current);
            status =
                if ticked.contains(*current) { Status::Running } else { ctx.tick_child(*current) };
        }
        Ok(status)
    }
}

fn take(ctx: &mut Context, edge: &Edge, current: &mut usize) {
    ctx.trace_choice(edge.choice);
    ctx.halt_child(*current);
    *current = edge.target;
}

impl NodeExecutor for StateMachine {
    /// The current state.
    type State = usize;

    fn execute(&self, ctx: &mut Context, current: &mut usize) -> NodeResult {
        let states = self.table.edges_of_states.len();
        if states == 0 {
            return Ok(Status::Failure);
        }
        if ctx.is_start() || *current >= states {
            *current = self.table.initial;
        }
        let interruption = self.interruption(ctx, *current)?;
        if let Some(edge) = interruption {
            take(ctx, edge, current);
        }
        let status = ctx.tick_child(*current);
        // After a transition it stays awake, to check the new state's transitions.
        if status == Status::Running && interruption.is_none() {
            ctx.watch_child(*current);
        }
        self.go_on(ctx, current, status)
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        current: &mut usize,
        _: usize,
        status: Status,
    ) -> NodeResult {
        self.go_on(ctx, current, status)
    }

    fn follow_children(&self, current: &mut usize, moves: &ChildMoves) -> bool {
        moves.new_index(*current).map(|moved| *current = moved).is_some()
    }

    fn prepare(&mut self, loader: &mut Loader) {
        let initial = self.initial.as_ref().filter(|initial| !initial.name.is_empty());
        self.table = Table::load(initial, &self.transitions, loader);
        loader.match_children_by_name();
        loader.forwards_ticks();
    }
}

impl NodeExecutor for State {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        if loader.parent().is_none_or(|parent| parent.name != "StateMachine") {
            let message = "a State must be a child of a StateMachine";
            let help = "move it into one, or use its child alone";
            loader.report(
                Default::default(),
                Diagnostic::error("state-outside-machine", message).with_help(help),
            );
        }
    }
}
