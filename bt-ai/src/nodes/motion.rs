use bt_core::prelude::*;

use super::fields::check_place;
use super::{own, own_body, own_mut, scene, target};
use crate::motion::Wish;
use crate::{Claim, Motion, Place};

/// Replaces or removes the request that `claim` refers to.
fn hold(ctx: &mut Context, claim: &mut Option<Claim>, wish: Option<Wish>) -> NodeResult<()> {
    if claim.is_some() || wish.is_some() {
        *claim = own_mut::<Motion>(ctx)?.replace(*claim, wish);
    }
    Ok(())
}

/// Moves to a point, or follows an entity.
///
/// Runs while it moves, and succeeds on arrival. Fails if the target is unset, dead or despawned,
/// or if there is no path to it.
#[node_executor(action, category = "Motion", manual)]
pub(super) struct MoveTo {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// The movement speed.
    #[config(default = 3.0, min = 0)]
    speed: Bind<f64>,
    /// The distance that counts as arrival: from the agent's center to a point, or from edge to
    /// edge for an entity.
    #[config(default = 0.25, min = 0.001)]
    within: Bind<f64>,
}

impl NodeExecutor for MoveTo {
    type State = Option<Claim>;

    fn execute(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult {
        let Some((place, position)) = target(ctx, self.target)? else { return Ok(Status::Failure) };
        if gap(ctx, place, position)? <= ctx.value(&self.within)? {
            return Ok(Status::Success);
        }
        if let Some(claim) = *claim
            && own::<Motion>(ctx)?.is_blocked(claim)
        {
            return Ok(Status::Failure);
        }
        hold(ctx, claim, Some(Wish::Go(place, ctx.value(&self.speed)?)))?;
        Ok(Status::Running)
    }

    fn on_end(&self, ctx: &mut Context, claim: &mut Self::State, _: Ending) -> NodeResult<()> {
        hold(ctx, claim, None)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        check_place(loader, "target", self.target);
    }
}

/// Returns the remaining distance to a place.
fn gap(ctx: &Context, place: Place, position: Vec3) -> NodeResult<f64> {
    let (body, scene) = (own_body(ctx)?, scene(ctx)?);
    let offset = position - body.position;
    let Some(other) = place.entity().and_then(|other| scene.body(other)) else {
        return Ok(offset.length());
    };
    // A step may use only half of the gap ahead, so a fleeing target can never be closer than this.
    let two_steps = 2.0 * ctx.dt() * other.velocity.dot(offset.normalize_or_zero()).max(0.0);
    Ok(offset.length() - body.radius - other.radius - two_steps)
}

/// Turns to face a target.
///
/// Runs while it turns, and succeeds once it faces the target. Fails if the target is unset, dead
/// or despawned.
#[node_executor(action, category = "Motion", manual)]
pub(super) struct RotateToFace {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// The turn speed in degrees per second.
    #[config(default = 360.0, min = 0)]
    speed: Bind<f64>,
    /// The maximum angle to the target, in degrees, that counts as facing it.
    #[config(default = 5.0, min = 0, max = 180)]
    precision: Bind<f64>,
}

impl NodeExecutor for RotateToFace {
    type State = Option<Claim>;

    fn execute(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult {
        let Some((place, position)) = target(ctx, self.target)? else { return Ok(Status::Failure) };
        // The tolerance lets a precision of 0 succeed despite rounding.
        if own_body(ctx)?.angle_to(position).abs() <= ctx.value(&self.precision)? + 1e-9 {
            return Ok(Status::Success);
        }
        hold(ctx, claim, Some(Wish::Face(place, ctx.value(&self.speed)?)))?;
        Ok(Status::Running)
    }

    fn on_end(&self, ctx: &mut Context, claim: &mut Self::State, _: Ending) -> NodeResult<()> {
        hold(ctx, claim, None)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        check_place(loader, "target", self.target);
    }
}

/// Keeps the agent facing a target while its child runs, whichever way it moves.
///
/// Succeeds, fails and runs when its child does.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct OrientToTarget {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// The turn speed in degrees per second.
    #[config(default = 360.0, min = 0)]
    speed: Bind<f64>,
}

impl Service for OrientToTarget {
    type State = Option<Claim>;

    fn tick(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult<()> {
        let speed = ctx.value(&self.speed)?;
        hold(ctx, claim, target(ctx, self.target)?.map(|(place, _)| Wish::Face(place, speed)))
    }

    fn end(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult<()> {
        hold(ctx, claim, None)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        check_place(loader, "target", self.target);
    }
}

/// Keeps a named warp target up to date while its child runs, so that an attack animation can be
/// warped toward it.
///
/// Succeeds, fails and runs when its child does.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct UpdateWarpTarget {
    /// The name under which the game looks the warp target up.
    warp_name: Text,
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
}

impl Service for UpdateWarpTarget {
    type State = Option<Claim>;

    fn tick(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult<()> {
        let place = target(ctx, self.target)?;
        hold(ctx, claim, place.map(|(place, _)| Wish::Warp(self.warp_name.clone(), place)))
    }

    fn end(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult<()> {
        hold(ctx, claim, None)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        check_place(loader, "target", self.target);
    }
}

/// Writes the distance to a target, from center to center, while its child runs. Unsets the
/// variable while the target is unset, dead or despawned.
///
/// Succeeds, fails and runs when its child does.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct DistanceToTarget {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// The variable that receives the distance.
    #[config(default = "distance")]
    distance: Out<f64>,
}

impl Service for DistanceToTarget {
    type State = ();

    fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        match target(ctx, self.target)? {
            Some((_, there)) => ctx.set(self.distance, own_body(ctx)?.position.distance(there)),
            None => ctx.unset(self.distance),
        }
    }

    fn prepare(&mut self, loader: &mut Loader) {
        check_place(loader, "target", self.target);
    }
}
