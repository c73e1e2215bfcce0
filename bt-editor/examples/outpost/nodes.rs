//! The game's own nodes. Their doc comments and fields become the editor's palette and forms.

use bt_core::prelude::*;

/// The length of the wall, in metres.
pub const WALL: f64 = 40.0;

/// A guard's place on the wall, and its view of the world.
pub struct Body {
    position: f64,
    post: f64,
    pub intruder: f64,
}

impl Body {
    pub fn at(post: f64) -> Body {
        Body { position: post, post, intruder: 0.0 }
    }

    fn walk(&mut self, goal: f64, stride: f64, reach: f64) -> Status {
        self.position += (goal - self.position).clamp(-stride, stride);
        if (goal - self.position).abs() <= reach { Status::Success } else { Status::Running }
    }
}

impl Host for Body {
    fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
        request.offer(self);
    }
}

/// The damage of a blow.
pub struct Hit(pub f64);

/// Keeps an eye out for the intruder.
#[node_executor(service, category = "Outpost")]
struct Lookout {
    /// How far the guard sees, in metres.
    #[config(default = 7, min = 0, max = 40)]
    range: Bind<f64>,
    /// Is set to whether the intruder is in range.
    #[config(default = "seen")]
    seen: Out<bool>,
    /// Is set to how far away the intruder is.
    #[config(default = "distance")]
    distance: Out<f64>,
}

impl Service for Lookout {
    type State = ();

    fn tick(&self, ctx: &mut Context, _: &mut ()) -> NodeResult<()> {
        let distance =
            ctx.component_mut::<Body>().map(|body| (body.intruder - body.position).abs())?;
        ctx.set(self.distance, distance.round())?;
        ctx.set(self.seen, distance <= ctx.value(&self.range)?)
    }
}

/// Walks to a spot near the guard's post.
#[node_executor(action, category = "Outpost")]
fn patrol(
    ctx: &Context,
    #[component] body: &mut Body,
    /// Metres a second.
    #[config(default = 1.5, min = 0, max = 10, bind)]
    speed: f64,
    #[state] offset: &mut f64,
) -> Status {
    if ctx.is_start() {
        *offset = ctx.rng().deviation(3.0);
    }
    body.walk(body.post + *offset, speed * ctx.dt(), 0.01)
}

/// Runs at the intruder, and succeeds within reach.
#[node_executor(action, category = "Outpost")]
fn chase(
    ctx: &Context,
    #[component] body: &mut Body,
    /// Metres a second.
    #[config(default = 3, min = 0, max = 10, bind)]
    speed: f64,
) -> Status {
    body.walk(body.intruder, speed * ctx.dt(), 2.0)
}

/// Winds up, and strikes the intruder.
#[node_executor(action, category = "Outpost")]
fn attack(
    ctx: &mut Context,
    /// Damage per hit.
    #[config(default = 10, min = 0, max = 100, bind)]
    damage: f64,
    /// Seconds before the blow lands.
    #[config(default = 0.4, min = 0)]
    wind_up: f64,
    #[state] waited: &mut f64,
) -> Status {
    *waited += ctx.dt();
    if *waited < wind_up {
        return Status::Running;
    }
    ctx.emit(Hit(damage));
    Status::Success
}
