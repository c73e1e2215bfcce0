//! Conversions between a game's axes and the kit's.

use bt_core::Vec3;
use serde::{Deserialize, Serialize};

/// The axis that points up in a game. See [`Scene::set_up_axis`](crate::Scene::set_up_axis).
///
/// # Examples
/// ```
/// use bt_ai::Up;
/// use bt_core::Vec3;
///
/// assert_eq!(Up::Y.to_kit(Vec3::new(1.0, 2.0, 3.0)), Vec3::new(1.0, -3.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Up {
    /// The kit's own axes, and those of a 2D game.
    #[default]
    Z,
    /// As in Bevy and Godot. The game's `(x, y, z)` is the kit's `(x, -z, y)`.
    Y,
}

// `0.0 - x`, since `-x` would show a designer a negative zero.
impl Up {
    /// Converts a game's vector to the kit's axes, in which z is up.
    pub fn to_kit(self, vector: Vec3) -> Vec3 {
        match self {
            Up::Z => vector,
            Up::Y => Vec3::new(vector.x, 0.0 - vector.z, vector.y),
        }
    }

    /// Converts a vector in the kit's axes to the game's.
    pub fn to_game(self, vector: Vec3) -> Vec3 {
        match self {
            Up::Z => vector,
            Up::Y => Vec3::new(vector.x, vector.z, 0.0 - vector.y),
        }
    }
}
