use bt_core::Diagnostic;
use bt_core::prelude::*;

use super::{own, own_mut};
use crate::{Tag, Tags};

/// Whether the agent, or a target, has some tags. A tag also matches those below it.
#[node_executor(condition, category = "Tags", manual)]
pub(super) struct HasTag {
    /// The tags to look for.
    tags: Vec<Tag>,
    /// How many of them it must have.
    #[config(default)]
    require: Require,
    /// A variable that holds the entity to look at. Without it, the agent's own.
    target: Option<Key<Entity>>,
}

#[node_data]
#[derive(Default)]
enum Require {
    /// At least one.
    #[default]
    Any,
    /// Every one.
    All,
}

impl Condition for HasTag {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        let tags = match self.target {
            Some(target) => ctx.get(target)?.and_then(|target| ctx.component_of::<Tags>(target)),
            None => Some(own::<Tags>(ctx)?),
        };
        Ok(tags.is_some_and(|tags| match self.require {
            Require::Any => self.tags.iter().any(|tag| tags.has(tag)),
            Require::All => self.tags.iter().all(|tag| tags.has(tag)),
        }))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        if self.tags.is_empty() {
            let error = Diagnostic::error("missing-field", "HasTag needs at least one tag");
            loader.report(loader.span_of("tags"), error.with_help("list one in `tags`"));
        }
    }
}

/// Gives the agent a tag while its child runs, and takes it back however that ends.
#[node_executor(decorator, category = "Tags", manual)]
pub(super) struct HoldTag {
    /// The tag to hold.
    tag: Tag,
}

impl NodeExecutor for HoldTag {
    /// The tag that it added, which after a reload may no longer be the one in its config.
    type State = Option<Tag>;

    fn execute(&self, ctx: &mut Context, held: &mut Self::State) -> NodeResult {
        if held.as_ref() != Some(&self.tag) {
            let mut tags = own_mut::<Tags>(ctx)?;
            tags.add(&self.tag);
            if let Some(old) = held.replace(self.tag.clone()) {
                tags.remove(&old);
            }
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn on_end(&self, ctx: &mut Context, held: &mut Self::State, _: Ending) -> NodeResult<()> {
        if let Some(held) = held.take() {
            own_mut::<Tags>(ctx)?.remove(&held);
        }
        Ok(())
    }

    fn missed_halt() -> Option<bt_core::MissedHalt> {
        Some(bt_core::MissedHalt::Report(
            "the agent still has its tag, so remove that from its `Tags`",
        ))
    }
}

/// Gives the agent, or a target, a tag for a time. Fails if the target is gone or has no tags.
#[node_executor(action, category = "Tags", manual)]
pub(super) struct ApplyEffect {
    /// The tag to give.
    tag: Tag,
    /// For how many seconds.
    #[config(default = 1.0, min = 0)]
    duration: Bind<f64>,
    /// A variable that holds the entity to give it to. Without it, the agent's own.
    target: Option<Key<Entity>>,
}

impl NodeExecutor for ApplyEffect {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let entity = match self.target {
            Some(target) => ctx.get(target)?.filter(|it| ctx.component_of::<Tags>(*it).is_some()),
            None => Some(ctx.entity()),
        };
        let Some(entity) = entity else { return Ok(Status::Failure) };
        let duration = ctx.value(&self.duration)?;
        ctx.component_of_mut::<Tags>(entity)?.add_for(&self.tag, duration);
        Ok(Status::Success)
    }
}
