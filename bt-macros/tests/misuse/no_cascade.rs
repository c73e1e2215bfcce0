//! Each item has one mistake, and its uses add no error.

use bt_core::prelude::*;

#[node_data]
#[derive(Copy)]
#[serde(rename_all = "kebab-case")]
enum Gait {
    #[config(nmae = "stroll")]
    Walk,
    #[default]
    Run,
}

#[node_data]
struct Stride {
    #[config(defualt = 1)]
    length: f64,
}

#[node_executor(action)]
fn step(
    ctx: &mut Context,
    #[config(default, bind)] gait: Gait,
    #[config(default)] stride: &Stride,
    #[state] last: &mut Stride,
    out: Out<Gait>,
) -> NodeResult<()> {
    *last = stride.clone();
    ctx.set(out, gait)
}

#[node_executor(action, catgory = "Combat")]
struct Attack {
    /// Damage per hit.
    #[config(default = 10)]
    damage: Bind<f64>,
}

impl NodeExecutor for Attack {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        Ok((ctx.value(&self.damage)? > 0.0).into())
    }
}

#[node_executor(action)]
fn flee(
    /// How fast.
    #[config(mni = 0)]
    _speed: f64,
) {
}

pub fn plugin() -> bt_core::Plugin {
    bt_core::plugin![Step, Attack, Flee]
}

fn main() {}
