//! A spatial index of the bodies.

use bt_core::{Entity, Vec3};

use super::Body;

/// About √n strips along x with equally many bodies each, sorted by x.
///
/// Strips adapt to the crowd, so there is no cell size to tune and a distant body costs nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    spots: Vec<Spot>,
    /// The minimum and maximum y in each strip.
    strips: Vec<(f64, f64)>,
    strip_length: usize,
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    position: Vec3,
    body: usize,
}

impl Index {
    /// Indexes the living bodies.
    pub fn rebuild(&mut self, bodies: &[(Entity, Body)]) {
        let living = bodies.iter().enumerate().filter(|(_, (_, body))| body.alive);
        self.spots.clear();
        self.spots.extend(living.map(|(body, (_, at))| Spot { position: at.position, body }));
        let sort = |spots: &mut [Spot], axis: fn(Vec3) -> f64| {
            spots.sort_unstable_by(|a, b| {
                axis(a.position).total_cmp(&axis(b.position)).then(a.body.cmp(&b.body))
            });
        };
        sort(&mut self.spots, |position| position.y);
        self.strip_length = (2 * self.spots.len().isqrt()).max(1);
        self.strips.clear();
        for strip in self.spots.chunks_mut(self.strip_length) {
            self.strips.push((strip[0].position.y, strip[strip.len() - 1].position.y));
            sort(strip, |position| position.x);
        }
    }

    /// Returns the indices of the bodies within `radius`.
    pub fn within(&self, center: Vec3, radius: f64) -> impl Iterator<Item = usize> {
        self.candidates(center, radius)
            .filter(move |spot| spot.position.distance(center) <= radius)
            .map(|spot| spot.body)
    }

    fn candidates(&self, center: Vec3, radius: f64) -> impl Iterator<Item = &Spot> {
        let first = self.strips.partition_point(|(_, greatest)| *greatest < center.y - radius);
        let end = self.strips.partition_point(|(least, _)| *least <= center.y + radius);
        let strips = self.spots.chunks(self.strip_length.max(1)).take(end).skip(first);
        strips.flat_map(move |strip| {
            let start = strip.partition_point(|spot| spot.position.x < center.x - radius);
            strip[start..].iter().take_while(move |spot| spot.position.x <= center.x + radius)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Team;

    fn candidates_per_search(side: u64) -> f64 {
        let at = |n: u64| Vec3::new((n % side) as f64, (n / side) as f64, 0.0);
        let body = |n| (Entity::from_bits(n), Body::new(at(n), Team(0)));
        let bodies: Vec<_> = (0..side * side).map(body).collect();
        let mut index = Index::default();
        index.rebuild(&bodies);
        let looked_at: usize = (0..side * side).map(|n| index.candidates(at(n), 2.5).count()).sum();
        looked_at as f64 / bodies.len() as f64
    }

    #[test]
    fn a_search_looks_at_no_more_bodies_in_a_larger_crowd() {
        let (small, large) = (candidates_per_search(20), candidates_per_search(100));
        assert!(large < small * 1.25, "{small} candidates among 400, {large} among 10,000");
    }
}
