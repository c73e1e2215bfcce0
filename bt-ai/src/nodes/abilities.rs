use bt_core::prelude::*;

use super::{own, own_mut};
use crate::{Abilities, Activation, Tag, Tags};

/// Starts a random ability among those that match a tag and can start now.
///
/// Fails if none can start. With `wait`, runs while the ability does, then succeeds if it completed
/// and fails if it was cancelled. Without `wait`, succeeds at once. Halting the node while it waits
/// cancels the ability.
#[node_executor(action, category = "Abilities", chance, manual)]
pub(super) struct ActivateAbilityByTag {
    /// The tag of the abilities, or an ancestor of it.
    tag: Tag,
    /// Whether to keep running until the ability ends.
    #[config(default = true)]
    wait: bool,
}

impl NodeExecutor for ActivateAbilityByTag {
    type State = Option<Activation>;

    fn execute(&self, ctx: &mut Context, started: &mut Self::State) -> NodeResult {
        if started.is_none() {
            let draw = ctx.rng().unit();
            *started = with_both(ctx, |abilities, tags| abilities.activate(&self.tag, tags, draw))?;
        }
        let abilities = own::<Abilities>(ctx)?;
        Ok(match *started {
            None => Status::Failure,
            Some(_) if !self.wait => Status::Success,
            Some(run) if abilities.is_running(run) => Status::Running,
            Some(run) => abilities.has_completed(run).into(),
        })
    }

    fn on_halt(&self, ctx: &mut Context, started: &mut Self::State) -> NodeResult<()> {
        let Some(run) = *started else { return Ok(()) };
        with_both(ctx, |abilities, tags| abilities.cancel(run, tags))
    }
}

/// A host lends one component at a time, so the tags are moved out temporarily.
fn with_both<R>(
    ctx: &mut Context,
    work: impl FnOnce(&mut Abilities, &mut Tags) -> R,
) -> NodeResult<R> {
    let mut tags = std::mem::take(&mut *own_mut::<Tags>(ctx)?);
    let result = own_mut::<Abilities>(ctx).map(|mut abilities| work(&mut abilities, &mut tags));
    *own_mut::<Tags>(ctx)? = tags;
    result
}

/// Succeeds if any ability that matches a tag can start now, and fails otherwise.
#[node_executor(condition, category = "Abilities", manual)]
pub(super) struct CanActivateAbility {
    /// The tag of the abilities, or an ancestor of it.
    tag: Tag,
}

impl Condition for CanActivateAbility {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        Ok(own::<Abilities>(ctx)?.can_activate(&self.tag, &*own::<Tags>(ctx)?))
    }
}
