use bt_core::prelude::*;

use super::fields::check_place;
use super::{own, own_body, own_mut, scene, target};
use crate::motion::Wish;
use crate::{Claim, Motion, Place};

/// Makes `claim` stand for this wish, or for none.
fn hold(ctx: &mut Context, claim: &mut Option<Claim>, wish: Option<Wish>) -> NodeResult<()> {
    if claim.is_some() || wish.is_some() {
        *claim = own_mut::<Motion>(ctx)?.replace(*claim, wish);
    }
    Ok(())
}

/// Walks to a point or after an entity. Fails when the target is gone or no way leads there.
#[node_executor(action, category = "Motion", manual)]
pub(super) struct MoveTo {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// How fast it walks.
    #[config(default = 3.0, min = 0)]
    speed: Bind<f64>,
    /// It has arrived when it is this near: to a point, or from its edge to an entity's edge.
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

/// How much of the way to a place is still to walk.
fn gap(ctx: &Context, place: Place, position: Vec3) -> NodeResult<f64> {
    let (body, scene) = (own_body(ctx)?, scene(ctx)?);
    let offset = position - body.position;
    let Some(other) = place.entity().and_then(|other| scene.body(other)) else {
        return Ok(offset.length());
    };
    // A step may take only half of the room ahead, so nobody gets nearer to a runner than this.
    let two_steps = 2.0 * ctx.dt() * other.velocity.dot(offset.normalize_or_zero()).max(0.0);
    Ok(offset.length() - body.radius - other.radius - two_steps)
}

/// Turns until it faces a target. Fails at once when the target is gone.
#[node_executor(action, category = "Motion", manual)]
pub(super) struct RotateToFace {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// Degrees a second.
    #[config(default = 360.0, min = 0)]
    speed: Bind<f64>,
    /// It faces the target when it is within this many degrees.
    #[config(default = 5.0, min = 0, max = 180)]
    precision: Bind<f64>,
}

impl NodeExecutor for RotateToFace {
    type State = Option<Claim>;

    fn execute(&self, ctx: &mut Context, claim: &mut Self::State) -> NodeResult {
        let Some((place, position)) = target(ctx, self.target)? else { return Ok(Status::Failure) };
        // A precision of 0 must not wait on rounding.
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

/// Keeps the agent facing a target while its child runs, whichever way it walks.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct OrientToTarget {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// Degrees a second.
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

/// Keeps a named warp target at a target while its child runs, for an attack to bend toward.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct UpdateWarpTarget {
    /// The name by which the game asks for it.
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

/// Writes the distance to a target, from center to center. Unsets it while the target is gone.
#[node_executor(service, category = "Motion", manual)]
pub(super) struct DistanceToTarget {
    /// A variable that holds an entity or a vector.
    #[config(default = "target")]
    target: Key<Value>,
    /// The variable for the distance.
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
