//! The ground: one walled yard, or many alike side by side.

use bt_ai::NavMesh;
use bt_core::{Diagnostic, Vec2, Vec3};

/// Left, bottom, right and top, from the middle of a yard.
pub type Block = [f64; 4];

pub const YARD: Block = [-14.0, -8.0, 14.0, 8.0];
pub const WALLS: [Block; 7] = [
    [-10.5, -4.5, -9.7, 4.5],
    [9.7, -4.5, 10.5, 4.5],
    [-6.0, 2.5, -4.0, 4.5],
    [-5.5, -5.0, -3.0, -3.8],
    [3.5, -4.5, 5.5, -2.5],
    [3.0, 3.8, 6.0, 4.8],
    [-0.6, 5.5, 0.6, 8.0],
];
/// Behind the two long walls.
pub const HIDEOUTS: [Vec3; 2] = [Vec3::new(-12.2, 0.0, 0.0), Vec3::new(12.2, 0.0, 0.0)];
pub const BODY_RADIUS: f64 = 0.4;

/// From one yard's middle to the next. What lies between yards is wall.
const PITCH: Vec2 = Vec2::new(29.0, 17.0);

pub struct Level {
    yards: usize,
    columns: usize,
}

impl Level {
    pub fn new(yards: usize) -> Level {
        Level { yards, columns: yards.isqrt().max(1) }
    }

    pub fn middle(&self, yard: usize) -> Vec3 {
        let (column, row) = (yard % self.columns, yard / self.columns);
        Vec3::new(column as f64 * PITCH.x, row as f64 * PITCH.y, 0.0)
    }

    /// The middle of the yard that a point is in.
    pub fn middle_near(&self, point: Vec3) -> Vec3 {
        Vec3::new((point.x / PITCH.x).round() * PITCH.x, (point.y / PITCH.y).round() * PITCH.y, 0.0)
    }

    /// One mesh for all the yards.
    pub fn mesh(&self) -> Result<NavMesh, Diagnostic> {
        let shape = |[left, bottom, right, top]: Block, middle: Vec3| {
            let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
            corners.map(|[x, y]| Vec2::new(middle.x + x, middle.y + y)).to_vec()
        };
        let [left, bottom, right, top] = YARD;
        let partitions =
            [[right, bottom, right + 1.0, top + 1.0], [left, top, right + 1.0, top + 1.0]];
        let last = self.middle(self.yards.next_multiple_of(self.columns) - 1);
        let outline = shape([left, bottom, right + last.x, top + last.y], Vec3::ZERO);
        let in_yard =
            |yard| WALLS.iter().chain(&partitions).map(move |it| shape(*it, self.middle(yard)));
        let walls: Vec<_> = (0..self.yards).flat_map(in_yard).collect();
        NavMesh::floor(&outline, &walls, BODY_RADIUS)
    }

    /// The game's line-of-sight test.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let middle = self.middle_near(from);
        middle == self.middle_near(to)
            && !WALLS.iter().any(|wall| crosses(*wall, from - middle, to - middle))
    }
}

/// Clips the line to the block on each axis, and sees whether any of it is left.
fn crosses([left, bottom, right, top]: Block, from: Vec3, to: Vec3) -> bool {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for (start, end, low, high) in [(from.x, to.x, left, right), (from.y, to.y, bottom, top)] {
        let (a, b) = ((low - start) / (end - start), (high - start) / (end - start));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    enters <= leaves
}
