//! Copies a component's field into a variable before each tick.

mod field;
mod value;

use bevy_ecs::prelude::*;
use bt_core::names::quote;
use bt_core::{Agent, Variable};

use field::Field;

/// Inserted by [`BehaviorPlugin::mirror_declared`](crate::BehaviorPlugin::mirror_declared).
#[derive(Resource)]
pub(crate) struct MirrorsDeclared;

pub(crate) struct Mirror {
    path: String,
    field: Field,
    variable: Variable,
    /// Whether the last copy failed. Consecutive failures are reported once.
    is_failing: bool,
}

impl Mirror {
    pub fn new(variable: &str, path: &str, agent: &Agent, world: &World) -> Result<Mirror, String> {
        let registry = world.get_resource::<AppTypeRegistry>().cloned().unwrap_or_default();
        let field = Field::find(path, &registry.read()).map_err(|why| cannot_mirror(path, &why))?;
        let variable = agent.tree().variable(variable).unwrap_or_else(|| variable.into());
        Ok(Mirror { path: path.into(), field, variable, is_failing: false })
    }

    /// The variable is unset while the entity lacks the component, or the copy fails.
    pub fn copy(&mut self, entity: EntityRef, agent: &mut Agent) -> Result<(), String> {
        let copied = self.field.read(entity).and_then(|value| {
            match value {
                Some(value) => agent.set(&self.variable, value).map_err(|why| why.to_string())?,
                None => agent.unset(&self.variable),
            }
            Ok(())
        });
        let was_failing = std::mem::replace(&mut self.is_failing, copied.is_err());
        copied.or_else(|why| {
            agent.unset(&self.variable);
            if was_failing { Ok(()) } else { Err(cannot_mirror(&self.path, &why)) }
        })
    }
}

fn cannot_mirror(path: &str, why: &str) -> String {
    format!("{} cannot be mirrored: {why}", quote(path))
}
