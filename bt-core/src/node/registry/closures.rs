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
    /// Registers a closure that ExecuteAction nodes call by `name`. It replaces any earlier action
    /// closure of that name.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let mut library = bt_nodes::library();
    /// library.registry_mut().set_action("bark", |ctx| {
    ///     ctx.emit("Woof");
    ///     Ok(Status::Success)
    /// });
    /// let bark = NodeSpec::new("ExecuteAction").set("actionName", "bark");
    ///
    /// let mut dog = Agent::new(&library.load(Document::new(bark))?);
    /// dog.tick(0.1, &mut ());
    /// assert_eq!(dog.drain::<&str>().next(), Some("Woof"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    /// Registers a closure that ExecuteCondition nodes call by `name`. It replaces any earlier
    /// condition closure of that name.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let mut library = bt_nodes::library();
    /// library.registry_mut().set_condition("isLate", |ctx| Ok(ctx.time() > 60.0));
    /// let is_late = NodeSpec::new("ExecuteCondition").set("conditionName", "isLate");
    ///
    /// let mut agent = Agent::new(&library.load(Document::new(is_late))?);
    /// assert_eq!(agent.tick(1.0, &mut ()), Status::Failure);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
