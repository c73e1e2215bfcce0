use bt_core::prelude::*;

use super::{own_body, scene};
use crate::kit::Callbacks;
use crate::{Attitude, Contact, Sight};

/// Looks and listens for a target, keeps it in a variable while it is valid, and then unsets that.
#[node_executor(service, category = "Senses", keeps_state, manual)]
pub(super) struct SenseTarget {
    /// The variable for the target. An entity that something else puts there is taken as the target.
    #[config(default = "target")]
    target: Out<Entity>,
    /// How far it notices someone.
    #[config(default = 10.0, min = 0)]
    radius: Bind<f64>,
    /// How far it still sees its target. Never less than `radius`.
    #[config(default = 12.0, min = 0)]
    lose_radius: Bind<f64>,
    /// The whole width of its view, in degrees.
    #[config(default = 120.0, min = 0, max = 360)]
    field_of_view: Bind<f64>,
    /// Whom it notices.
    #[config(default = vec![Attitude::Hostile])]
    notices: Vec<Attitude>,
    /// Seconds for which it keeps a target that it does not sense.
    #[config(default = 3.0, min = 0)]
    forget_after: Bind<f64>,
    /// A variable for whether it sees the target now.
    visible: Option<Out<bool>>,
    /// A variable for where it last sensed the target. It stays when the target is forgotten.
    last_position: Option<Out<Vec3>>,
    #[config(skip)]
    game: Callbacks,
}

/// Kept between runs, since a tree that starts again has not forgotten.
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
        // Without a body it would see nothing, and nobody would know why.
        own_body(ctx)?;
        let scene = scene(ctx)?;
        let known = ctx.get(self.target)?.and_then(|target| {
            // One that it was told of is new as of this look, not the last.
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
