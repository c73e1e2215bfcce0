/// Where a composite's children are after a reload, for [`NodeExecutor::follow_children`](crate::NodeExecutor::follow_children).
#[derive(Clone, Debug)]
pub struct ChildMoves {
    pub(crate) new_indexes: Vec<Option<usize>>,
    pub(crate) child_count: usize,
}

impl ChildMoves {
    /// The index of the child that had the index `old`, unless it is gone.
    pub fn new_index(&self, old: usize) -> Option<usize> {
        *self.new_indexes.get(old)?
    }

    /// The old and the new index of each child that is still there, in their old order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.new_indexes.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }

    /// How many children the node has now.
    pub fn child_count(&self) -> usize {
        self.child_count
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.new_indexes.iter().copied().eq((0..self.child_count).map(Some))
    }
}
