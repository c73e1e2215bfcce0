//! A uniform grid that finds the polygons near a point, in a time that does not grow with the mesh.

use std::ops::RangeInclusive;

use bt_core::Vec3;

/// The minimum and maximum corner of a box on the ground.
#[derive(Clone, Copy)]
pub(super) struct Bounds(Vec3, Vec3);

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Bounds {
        let far = Vec3::new(f64::MAX, f64::MAX, 0.0);
        points.into_iter().fold(Bounds(far, -far), |Bounds(low, high), at| {
            let low = Vec3::new(low.x.min(at.x), low.y.min(at.y), 0.0);
            Bounds(low, Vec3::new(high.x.max(at.x), high.y.max(at.y), 0.0))
        })
    }

    pub fn around(point: Vec3, reach: f64) -> Bounds {
        let offset = Vec3::new(reach, reach, 0.0);
        Bounds(point - offset, point + offset)
    }

    pub fn center(self) -> Vec3 {
        (self.0 + self.1) / 2.0
    }

    /// Rounding preserves order, so boxes that touch still touch.
    fn narrow(self) -> [f32; 4] {
        [self.0.x, self.0.y, self.1.x, self.1.y].map(|axis| axis as f32)
    }
}

/// Square cells, each with the boxes that touch it.
pub(super) struct Grid {
    origin: Vec3,
    cell_size: f64,
    columns: usize,
    rows: usize,
    /// All cells in one array, with the boxes inline, since a large mesh does not fit in the cache.
    entries: Vec<([f32; 4], u32)>,
    /// Where each cell's entries start, and where the last one's end.
    starts: Vec<usize>,
}

/// Long slanted polygons touch many cells. Cells grow until they take no more entries than this.
const MAX_ENTRIES_PER_BOX: usize = 32;

impl Grid {
    /// There is at least one box, and all are finite.
    pub fn new(boxes: &[Bounds]) -> Grid {
        let Bounds(origin, end) = Bounds::of(boxes.iter().flat_map(|it| [it.0, it.1]));
        let (size, count) = (end - origin, boxes.len() as f64);
        let mut cell_size = (size.x * size.y / count).sqrt().max(size.length() / count).max(1e-6);
        let mut grid = loop {
            let [columns, rows] = [size.x, size.y].map(|side| (side / cell_size) as usize + 1);
            let grid =
                Grid { origin, cell_size, columns, rows, entries: Vec::new(), starts: Vec::new() };
            let mut entries = boxes.iter().flat_map(|it| grid.cells_of(*it));
            if entries.nth(MAX_ENTRIES_PER_BOX * boxes.len()).is_none() {
                break grid;
            }
            cell_size *= 2.0;
        };
        let mut cells = vec![Vec::new(); grid.columns * grid.rows];
        for (index, bounds) in (0..).zip(boxes) {
            grid.cells_of(*bounds).for_each(|cell| cells[cell].push((bounds.narrow(), index)));
        }
        for cell in cells {
            grid.starts.push(grid.entries.len());
            grid.entries.extend(cell);
        }
        grid.starts.push(grid.entries.len());
        grid
    }

    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// Returns every box that touches `area`, some more than once.
    pub fn near(&self, area: Bounds) -> impl Iterator<Item = usize> {
        let [left, bottom, right, top] = area.narrow();
        self.cells_of(area)
            .flat_map(|cell| &self.entries[self.starts[cell]..self.starts[cell + 1]])
            .filter(move |(it, _)| {
                it[0] <= right && it[1] <= top && it[2] >= left && it[3] >= bottom
            })
            .map(|(_, index)| *index as usize)
    }

    fn cells_of(&self, Bounds(low, high): Bounds) -> impl Iterator<Item = usize> + use<> {
        let [low, high] = [low, high].map(|corner| (corner - self.origin) / self.cell_size);
        let span = |low: f64, high: f64, count: usize| -> RangeInclusive<usize> {
            (low as usize).min(count - 1)..=(high as usize).min(count - 1)
        };
        let (columns, across) = (self.columns, span(low.x, high.x, self.columns));
        span(low.y, high.y, self.rows)
            .flat_map(move |row| across.clone().map(move |x| row * columns + x))
    }
}
