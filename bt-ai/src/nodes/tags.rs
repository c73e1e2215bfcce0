use bt_core::Diagnostic;
use bt_core::prelude::*;

use super::{own, own_mut};
use crate::{Tag, Tags};

/// Checks whether the agent, or a target, has some tags. A tag also matches its descendants.
///
/// Succeeds if it has them. Fails if it does not, or if the target is unset or has no `Tags`
/// component.
#[node_executor(condition, category = "Tags", manual)]
pub(super) struct HasTag {
    /// The tags to look for.
    tags: Vec<Tag>,
    /// Whether it must have any or all of them.
    #[config(default)]
    require: Require,
    /// A variable that holds the entity to check. The default is the agent's own entity.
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

/// Adds a tag to the agent while its child runs, and removes it when the child finishes or is
/// halted.
///
/// Succeeds, fails and runs when its child does.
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
            "the agent still has its tag, so remove it from its `Tags`",
        ))
    }
}

/// Adds a tag to the agent, or to a target, for a limited time.
///
/// Succeeds at once. Fails if the target is unset or despawned, or has no `Tags` component. Never
/// returns running.
#[node_executor(action, category = "Tags", manual)]
pub(super) struct ApplyEffect {
    /// The tag to add.
    tag: Tag,
    /// The duration in seconds.
    #[config(default = 1.0, min = 0)]
    duration: Bind<f64>,
    /// A variable that holds the entity to add the tag to. The default is the agent's own entity.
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
