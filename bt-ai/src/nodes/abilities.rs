use bt_core::prelude::*;

use super::{own, own_mut};
use crate::{Abilities, Activation, Tag, Tags};

/// Starts one of the abilities under a tag, at random among those that can start now.
///
/// Fails if none can. While it waits, a halt cancels the ability.
#[node_executor(action, category = "Abilities", chance, manual)]
pub(super) struct ActivateAbilityByTag {
    /// The abilities' tag, or one above it.
    tag: Tag,
    /// Runs until the ability ends, and fails if that is cancelled. Otherwise it succeeds at once.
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

/// A host lends one component at a time, so the tags are taken out meanwhile.
fn with_both<R>(
    ctx: &mut Context,
    work: impl FnOnce(&mut Abilities, &mut Tags) -> R,
) -> NodeResult<R> {
    let mut tags = std::mem::take(&mut *own_mut::<Tags>(ctx)?);
    let result = own_mut::<Abilities>(ctx).map(|mut abilities| work(&mut abilities, &mut tags));
    *own_mut::<Tags>(ctx)? = tags;
    result
}

/// Whether any ability under a tag could start now.
#[node_executor(condition, category = "Abilities", manual)]
pub(super) struct CanActivateAbility {
    /// The abilities' tag, or one above it.
    tag: Tag,
}

impl Condition for CanActivateAbility {
    fn check(&self, ctx: &Context) -> NodeResult<bool> {
        Ok(own::<Abilities>(ctx)?.can_activate(&self.tag, &*own::<Tags>(ctx)?))
    }
}
