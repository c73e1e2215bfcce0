use bt_core::prelude::*;

use super::{own_body, scene};
use crate::kit::Callbacks;
use crate::{Attitude, Contact, Sight};

/// Looks and listens for a target while its child runs. Keeps the target in a variable until it is
/// lost, and then unsets the variable.
///
/// Succeeds, fails and runs when its child does.
#[node_executor(service, category = "Senses", keeps_state, manual)]
pub(super) struct SenseTarget {
    /// The variable that receives the target. An entity that something else writes there becomes
    /// the target.
    #[config(default = "target")]
    target: Out<Entity>,
    /// The distance within which it notices a new target.
    #[config(default = 10.0, min = 0)]
    radius: Bind<f64>,
    /// The distance within which it still sees its current target. A smaller value than `radius`
    /// counts as `radius`.
    #[config(default = 12.0, min = 0)]
    lose_radius: Bind<f64>,
    /// The full angle of its view, in degrees.
    #[config(default = 120.0, min = 0, max = 360)]
    field_of_view: Bind<f64>,
    /// The attitudes of the entities that it notices.
    #[config(default = vec![Attitude::Hostile])]
    notices: Vec<Attitude>,
    /// Seconds until it forgets a target that it no longer senses.
    #[config(default = 3.0, min = 0)]
    forget_after: Bind<f64>,
    /// A variable that receives whether the target is currently visible.
    visible: Option<Out<bool>>,
    /// A variable that receives the target's last known position. It keeps its value after the
    /// target is forgotten.
    last_position: Option<Out<Vec3>>,
    #[config(skip)]
    game: Callbacks,
}

/// Kept between runs, so that restarting the tree does not forget the target.
#[node_data]
#[derive(Default)]
pub(super) struct Memory {
    contact: Option<Contact>,
    looked_at: Option<f64>,
}

impl Service for SenseTarget {
    type State = Memory;

    fn tick(&self, ctx: &mut Context, memory: &mut Memory) -> NodeResult<()> {
        let elapsed = memory.looked_at.map_or(ctx.dt(), |then| ctx.time() - then);
        let contact = self.look(ctx, memory.contact, elapsed)?;
        *memory = Memory { contact, looked_at: Some(ctx.time()) };
        match contact {
            Some(contact) => ctx.set(self.target, contact.target)?,
            None => ctx.unset(self.target)?,
        }
        if let Some(visible) = self.visible {
            ctx.set(visible, contact.is_some_and(|contact| contact.visible))?;
        }
        if let Some((last_position, contact)) = self.last_position.zip(contact) {
            let up = scene(ctx)?.up_axis();
            ctx.set(last_position, up.to_game(contact.position))?;
        }
        Ok(())
    }

    fn prepare(&mut self, loader: &mut Loader) {
        self.game = Callbacks::of(loader);
    }
}

impl SenseTarget {
    fn look(
        &self,
        ctx: &Context,
        last: Option<Contact>,
        elapsed: f64,
    ) -> NodeResult<Option<Contact>> {
        let sight = Sight {
            radius: ctx.value(&self.radius)?,
            lose_radius: ctx.value(&self.lose_radius)?,
            field_of_view: ctx.value(&self.field_of_view)?,
            notices: self.notices.iter().copied().collect(),
            forget_after: ctx.value(&self.forget_after)?,
        };
        // Without a body it would silently see nothing, so that is a fault.
        own_body(ctx)?;
        let scene = scene(ctx)?;
        let known = ctx.get(self.target)?.and_then(|target| {
            // A target set from outside has age 0 now, not at the previous look.
            let told = || {
                Some(Contact {
                    age: -elapsed,
                    ..Contact::new(target, scene.body(target)?.position)
                })
            };
            last.filter(|last| last.target == target).or_else(told)
        });
        Ok(sight.look(&scene, ctx.entity(), known, elapsed, |from, to| {
            self.game.is_clear(ctx, scene.up_axis().to_game(from), scene.up_axis().to_game(to))
        }))
    }
}
