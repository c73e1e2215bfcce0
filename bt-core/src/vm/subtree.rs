//! The SubTree nodes that have work of their own. All others are compiled to jumps.

use serde::{Deserialize, Serialize};

use super::{AgentState, Blackboard, Block};
use crate::vm::tracer::HaltCause;
use crate::vm::variables::{Slot, VarRef, WriteError};
use crate::{
    Bind, Context, Ending, NodeError, NodeExecutor, NodeRef, NodeResult, Status, Text, Tree, Value,
};

/// A fixed SubTree that writes its `args` at each start.
pub(crate) struct WithArgs(pub Box<[(VarRef, Value)]>);

impl WithArgs {
    fn write(&self, ctx: &mut Context) -> NodeResult<()> {
        let node = ctx.node();
        for (variable, value) in &self.0 {
            ctx.blackboard_mut().write(*variable, Some(value.clone()), Some(node))?;
        }
        Ok(())
    }
}

impl NodeExecutor for WithArgs {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        if ctx.is_start() {
            self.write(ctx)?;
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }
}

/// Finds a loaded tree by name, and compiles it to stand at one SubTree node.
pub(crate) type Pick = dyn Fn(&str) -> Result<Tree, String> + Send + Sync;

/// A SubTree that picks its tree at each start.
pub(crate) struct DynamicSubTree {
    pub name: Bind<Text>,
    pub args: WithArgs,
    pub pick: Box<Pick>,
}

/// A block for each tree that the node has run, so that their cooldowns and limits last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Instances {
    #[serde(skip)]
    pub list: Vec<Instance>,
    #[serde(skip)]
    pub running: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Instance {
    pub block: Block,
    /// The name by which it was picked, and is picked again after a restore or a reload.
    pub name: Text,
    /// Where its variables beyond the agent's slots are, among the unlisted ones.
    pub(super) links: Box<[u32]>,
}

impl Instance {
    /// `outer` is the variables as the tree that picks it has them, and `node` the SubTree.
    pub fn new(
        name: &Text,
        tree: &Tree,
        outer: Blackboard<&mut [Slot], &mut AgentState>,
        node: Option<NodeRef>,
    ) -> Result<Instance, WriteError> {
        let (table, Blackboard { table: outer, slots, mind, .. }) = (&tree.0.variables, outer);
        let mut links = Vec::new();
        for info in &table.list[slots.len()..] {
            let unlisted = &mut mind.extras().unlisted;
            let index = unlisted.find_or_add(table.scope_key(info.scope), &info.name);
            let value_type = &mut unlisted.list[index as usize].value_type;
            *value_type = info.declared_type.unwrap_or(*value_type);
            links.push(index);
        }
        // What the outer tree gave a value was the host's or a node's to unset since.
        for (slot, info) in table.list.iter().enumerate() {
            let is_new = info.initial.is_some()
                && outer.list.get(slot).is_none_or(|outer| outer.initial.is_none());
            let variable = table.reference(slot as u32, false);
            let blackboard = Blackboard { table, links: &links, slots: &*slots, mind: &*mind };
            if is_new && blackboard.slot(variable).get().is_none() {
                let mut blackboard =
                    Blackboard { table, links: &links, slots: &mut *slots, mind: &mut *mind };
                blackboard.write(variable, info.initial.clone(), node)?;
            }
        }
        Ok(Instance { block: Block::new(tree), name: name.clone(), links: links.into() })
    }

    fn tick(&mut self, ctx: &mut Context) -> Status {
        let (frame, _) = self.block.open();
        let (status, has_acted) =
            ctx.nested(frame, &self.links, ctx.interrupted, |ctx| ctx.run(&frame.tree.0.root));
        if has_acted {
            ctx.interrupted = None;
        }
        status
    }

    fn halt<'a>(&mut self, ctx: &mut Context<'a>, cause: HaltCause<'a>) {
        let (frame, _) = self.block.open();
        if !ctx.nested(frame, &self.links, None, |ctx| ctx.halt_all(cause)).0 {
            std::panic::resume_unwind(Box::new(super::run::ReportedPanic));
        }
    }
}

impl DynamicSubTree {
    fn start(&self, ctx: &mut Context, instances: &mut Instances) -> NodeResult<usize> {
        let (name, node) = (ctx.value(&self.name)?, ctx.node());
        let tree = (self.pick)(&name).map_err(NodeError::new)?;
        let list = &mut instances.list;
        let index = match list.iter().position(|instance| instance.block.tree().is_same(&tree)) {
            Some(index) => index,
            None => {
                list.retain(|instance| instance.block.tree().0.key != tree.0.key);
                list.push(Instance::new(&name, &tree, ctx.blackboard_mut(), Some(node))?);
                list.len() - 1
            }
        };
        self.args.write(ctx)?;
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
