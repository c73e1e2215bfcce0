//! The SubTree nodes that have work of their own. All others are compiled to jumps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::agent_state::Flags;
use super::block::Block;
use super::observers::sleep_above;
use super::program::Op;
use super::runner::Outcome;
use super::tracer::HaltCause;
use super::variables::{Argument, BlackboardMut, Links, VariableTable, WriteError};
use super::{forward, halt, run};
use crate::{
    Bind, Context, Ending, NodeError, NodeExecutor, NodeRef, NodeResult, Status, Text, Tree,
};

/// The slots that a SubTree's `args` write at each start, with their values.
pub(super) struct Args {
    list: Box<[(u32, Argument)]>,
    /// Whether no field writes any of them, so that only a write by name needs undoing.
    are_constant: bool,
    /// Whether the SubTree is part of a test, which a fault below it fails as a whole.
    is_in_test: bool,
}

impl Args {
    pub fn new(list: Vec<(u32, Argument)>) -> Args {
        Args { list: list.into(), are_constant: false, is_in_test: false }
    }

    /// Checks whether all args are constant. `table` must be finished.
    pub fn noting_constants(self, table: &VariableTable) -> Args {
        Args { are_constant: self.list.iter().all(|(slot, _)| table.is_constant(*slot)), ..self }
    }

    pub fn in_test(self, is_in_test: bool) -> Args {
        Args { is_in_test, ..self }
    }

    pub fn write(&self, ctx: &mut Context) -> NodeResult<()> {
        let node = ctx.node();
        self.list.iter().try_for_each(|(slot, argument)| write_argument(ctx, *slot, argument, node))
    }

    #[inline(never)]
    pub fn execute(&self, ctx: &mut Context, op: &Op) -> Outcome {
        let (run, is_start) = ctx.view.enter::<()>(op);
        if !is_start {
            forward::wake(ctx, op);
        } else if (!self.are_constant || ctx.agent.flags.has(Flags::OVERRIDES))
            && let Err(error) = self.write(ctx)
        {
            let outcome = run::fail(ctx, error);
            run.leave();
            return outcome;
        }
        ctx.sleep.variables |= op.reads;
        if self.is_in_test {
            ctx.has_faulted = false;
        }
        let status = ctx.tick_child(0);
        if status == Status::Running {
            return sleep_above(ctx, op, 0, op.reads);
        }
        run.leave();
        if self.is_in_test && ctx.has_faulted {
            Outcome::Fault
        } else {
            (status == Status::Success).into()
        }
    }
}

#[inline]
fn write_argument(
    ctx: &mut Context,
    slot: u32,
    argument: &Argument,
    node: NodeRef,
) -> NodeResult<()> {
    match argument {
        Argument::Literal(value) => ctx.blackboard_mut().write_arg(slot, value, node)?,
        Argument::Expression(formula) => {
            let value = formula.evaluate(ctx)?;
            ctx.blackboard_mut().write(slot, Some(value), Some(node))?;
        }
    }
    Ok(())
}

/// Finds a loaded tree by name, and compiles it for use at one SubTree node.
pub(crate) type ResolveSubtree = dyn Fn(&str) -> Result<Tree, String> + Send + Sync;

/// A SubTree that chooses its tree each time it starts.
pub(super) struct DynamicSubTree {
    pub name: Bind<Text>,
    pub args: Args,
    pub resolve: Box<ResolveSubtree>,
}

/// A block for each tree that the node has run, so that their cooldowns and limits persist.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Instances {
    #[serde(skip)]
    pub list: Vec<Instance>,
    #[serde(skip)]
    pub running: Option<usize>,
}

/// One tree that a dynamic subtree has run.
#[derive(Clone)]
pub(crate) struct Instance {
    pub block: Block,
    /// The name that it was resolved by, and is resolved by again after a restore or a reload.
    pub name: Text,
    pub(super) links: Arc<Links>,
}

impl Instance {
    /// `outer` is the including tree's blackboard, and `node` is the SubTree.
    pub(super) fn new(
        name: &Text,
        block: Block,
        outer: BlackboardMut,
        node: Option<NodeRef>,
    ) -> Result<Instance, WriteError> {
        let links = outer.open_subtree(block.tree().table(), node)?;
        Ok(Instance { block, name: name.clone(), links })
    }

    fn tick(&mut self, ctx: &mut Context) -> Status {
        let (view, _) = self.block.open();
        let (status, has_acted) = ctx.nested(view, Some(&self.links), ctx.interrupted, |ctx| {
            run::child(ctx, &view.program().root)
        });
        if has_acted {
            ctx.interrupted = None;
        }
        status
    }

    fn halt<'a>(&mut self, ctx: &mut Context<'a>, cause: HaltCause<'a>) {
        let (view, _) = self.block.open();
        // A clean-up inside may act, and so halt the interrupted branch.
        let (is_clean, has_acted) = ctx.nested(view, Some(&self.links), ctx.interrupted, |ctx| {
            let halted = run::catching(ctx, |ctx| halt::region(ctx, &view.program().root, cause));
            if halted.is_none() {
                halt::all(ctx, cause);
            }
            halted.is_some()
        });
        if !is_clean {
            run::resume_reported_panic();
        }
        if has_acted {
            ctx.interrupted = None;
        }
    }
}

impl DynamicSubTree {
    fn start(&self, ctx: &mut Context, instances: &mut Instances) -> NodeResult<usize> {
        let (name, node) = (ctx.value(&self.name)?, ctx.node());
        let tree = (self.resolve)(&name).map_err(NodeError::new)?;
        let list = &mut instances.list;
        let index = match list.iter().position(|instance| instance.block.tree().is_same(&tree)) {
            Some(index) => index,
            None => {
                list.retain(|instance| instance.block.tree().key() != tree.key());
                let block = Block::new(&tree);
                list.push(Instance::new(&name, block, ctx.blackboard_mut(), Some(node))?);
                list.len() - 1
            }
        };
        let own = &tree.0.variables.dynamic_arguments;
        for (slot, argument) in
            self.args.list.iter().filter(|(slot, _)| own.iter().all(|(other, _)| other != slot))
        {
            write_argument(ctx, *slot, argument, node)?;
        }
        if !own.is_empty() {
            let Instance { block, links, .. } = &mut list[index];
            let write = |ctx: &mut Context| {
                own.iter()
                    .try_for_each(|(slot, argument)| write_argument(ctx, *slot, argument, node))
            };
            ctx.nested(block.open().0, Some(links), None, write).0?;
        }
        Ok(index)
    }
}

impl NodeExecutor for DynamicSubTree {
    type State = Instances;

    fn execute(&self, ctx: &mut Context, instances: &mut Instances) -> NodeResult {
        let index = match instances.running {
            Some(index) => index,
            None => self.start(ctx, instances)?,
        };
        instances.running = Some(index);
        ctx.sleep_watching(0);
        Ok(instances.list[index].tick(ctx))
    }

    fn on_end(
        &self,
        ctx: &mut Context,
        instances: &mut Instances,
        ending: Ending,
    ) -> NodeResult<()> {
        if let Some(index) = instances.running.take()
            && ending == Ending::Halted
        {
            instances.list[index].halt(ctx, ctx.cause);
        }
        Ok(())
    }
}
