use bt_core::ChildMoves;
use bt_core::prelude::*;

/// A set of children by index. It allocates only for a node with more than 64.
#[node_data]
pub struct ChildSet {
    first: u64,
    rest: Vec<u64>,
}

impl ChildSet {
    #[inline]
    pub fn contains(&self, child: usize) -> bool {
        let word = if child < 64 { Some(&self.first) } else { self.rest.get(child / 64 - 1) };
        word.is_some_and(|word| word & (1 << (child % 64)) != 0)
    }

    pub fn insert(&mut self, child: usize) {
        self.rest.resize(self.rest.len().max(child / 64), 0);
        let word = if child < 64 { &mut self.first } else { &mut self.rest[child / 64 - 1] };
        *word |= 1 << (child % 64);
    }

    #[inline]
    pub fn len(&self) -> usize {
        // Counting bits takes a dozen instructions on most targets, and the set is mostly empty.
        if self.first == 0 && self.rest.is_empty() { 0 } else { self.count() }
    }

    fn count(&self) -> usize {
        self.rest.iter().chain([&self.first]).map(|word| word.count_ones() as usize).sum()
    }

    /// Moves each child to its new index, and drops the removed ones. Always returns true.
    pub fn follow(&mut self, moves: &ChildMoves) -> bool {
        let before = std::mem::take(self);
        moves.iter().filter(|(old, _)| before.contains(*old)).for_each(|(_, new)| self.insert(new));
        true
    }

    pub fn clear(&mut self) {
        self.first = 0;
        self.rest.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_children_past_the_first_word() {
        let mut set = ChildSet::default();
        [200, 0, 63, 64].into_iter().for_each(|child| set.insert(child));
        assert_eq!(
            (0..300).filter(|child| set.contains(*child)).collect::<Vec<_>>(),
            [0, 63, 64, 200]
        );
        assert_eq!(set.len(), 4);
    }
}
