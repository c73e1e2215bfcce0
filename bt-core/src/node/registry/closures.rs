//! Closures that ExecuteAction and ExecuteCondition call by name.

use std::sync::Arc;

use super::Registry;
use crate::format::meta::{NodeKind, NodeMeta};
use crate::{Condition, Context, NodeDefinition, NodeExecutor, NodeResult};

struct Closure<F>(Arc<F>);

impl<F: Fn(&mut Context) -> NodeResult + Send + Sync + 'static> NodeExecutor for Closure<F> {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        (self.0)(ctx)
    }
}

impl<F: Fn(&Context) -> NodeResult<bool> + Send + Sync + 'static> Condition for Closure<F> {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        (self.0)(ctx)
    }
}

impl Registry {
    /// Registers what ExecuteAction calls by this name, in place of any earlier closure.
    pub fn set_action(
        &mut self,
        name: &str,
        action: impl Fn(&mut Context) -> NodeResult + Send + Sync + 'static,
    ) {
        let (meta, action) = (NodeMeta::new(name, NodeKind::Action), Arc::new(action));
        self.closures.insert(
            (NodeKind::Action, name.into()),
            NodeDefinition::executor(meta, move |_| Some(Closure(action.clone()))),
        );
    }

    /// Registers what ExecuteCondition calls by this name, in place of any earlier closure.
    pub fn set_condition(
        &mut self,
        name: &str,
        test: impl Fn(&Context) -> NodeResult<bool> + Send + Sync + 'static,
    ) {
        let (meta, test) = (NodeMeta::new(name, NodeKind::Condition), Arc::new(test));
        self.closures.insert(
            (NodeKind::Condition, name.into()),
            NodeDefinition::condition(meta, move |_| Some(Closure(test.clone()))),
        );
    }
}
