/// Weights that can be removed, and searched by their running total, in logarithmic time.
pub struct SumTree {
    /// A binary heap's layout from index 1: each entry is the sum of its two children.
    sums: Vec<f64>,
}

/// Up to this many children a scan is quick enough, and it allocates nothing.
const MAX_SCANNED_CHILDREN: usize = 256;
/// A few scans cost less than building an index, whatever the width.
const MAX_SCANS: usize = 8;

/// Returns whether a composite that has scanned its children this often in a tick should index them.
pub fn is_worth_indexing(children: usize, scans: usize) -> bool {
    children > MAX_SCANNED_CHILDREN && scans >= MAX_SCANS
}

impl SumTree {
    pub fn new(weights: impl ExactSizeIterator<Item = f64>) -> SumTree {
        let leaves = weights.len().next_power_of_two();
        let mut sums = vec![0.0; 2 * leaves];
        sums[leaves..].iter_mut().zip(weights).for_each(|(leaf, weight)| *leaf = weight);
        (1..leaves).rev().for_each(|at| sums[at] = sums[2 * at] + sums[2 * at + 1]);
        SumTree { sums }
    }

    pub fn total(&self) -> f64 {
        self.sums[1]
    }

    /// Removes the first weight at which the running total passes `point`, and returns its index.
    pub fn take(&mut self, mut point: f64) -> usize {
        let (sums, mut at) = (&mut self.sums, 1);
        let leaves = sums.len() / 2;
        while at < leaves {
            at *= 2;
            // A rounding error must not select an empty half.
            if point >= sums[at] && sums[at + 1] > 0.0 {
                point -= sums[at];
                at += 1;
            }
        }
        let index = at - leaves;
        sums[at] = 0.0;
        // Adding again, unlike subtracting, leaves no rounding error behind.
        while at > 1 {
            at /= 2;
            sums[at] = sums[2 * at] + sums[2 * at + 1];
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_each_weight_once_and_never_a_zero() {
        let mut tree = SumTree::new([1.0, 0.0, 1e300, 1e-300, 0.0].into_iter());
        assert_eq!((tree.take(1.0), tree.total()), (2, 1.0));
        assert_eq!((tree.take(5.0), tree.take(5.0), tree.total()), (3, 0, 0.0));
    }
}
