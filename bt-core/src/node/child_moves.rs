/// Maps a composite's old child indexes to its new ones after a reload or a restore.
///
/// It is passed to [`NodeExecutor::follow_children`](crate::NodeExecutor::follow_children).
#[derive(Clone, Debug)]
pub struct ChildMoves {
    pub(crate) new_indexes: Vec<Option<usize>>,
    pub(crate) child_count: usize,
}

impl ChildMoves {
    /// Returns the new index of the child that was at `old`, or `None` if it was removed.
    pub fn new_index(&self, old: usize) -> Option<usize> {
        *self.new_indexes.get(old)?
    }

    /// Returns the old and new index of each remaining child, in the old order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.new_indexes.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }

    /// Returns the number of children that the node has now.
    pub fn child_count(&self) -> usize {
        self.child_count
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.new_indexes.iter().copied().eq((0..self.child_count).map(Some))
    }
}
