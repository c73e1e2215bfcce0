//! The offsets of the parts of a block.

use std::alloc::Layout;

use super::Boxed;
use crate::vm::forward::Shortcut;
use crate::vm::variables::Word;

/// The size in bytes of a cursor, and of a word of notes.
pub(in crate::vm) const CELL: u32 = size_of::<u32>() as u32;

/// The size of each part of a block.
pub(in crate::vm) struct Counts {
    pub words: u32,
    pub boxes: u32,
    pub cursors: u32,
    /// Words in which Selectors record their observers' last results.
    pub notes: u32,
    pub has_shortcut: bool,
    /// All the nodes' states together.
    pub states: Layout,
}

/// Offsets are in bytes from the start of the block, where the variables' words are.
pub(in crate::vm) struct BlockLayout {
    pub counts: Counts,
    pub cursors_at: u32,
    pub(super) notes_at: u32,
    pub(super) shortcut_at: u32,
    pub states_at: u32,
    pub(super) whole: Layout,
}

impl BlockLayout {
    /// Returns `None` if the offsets would not fit in 31 bits.
    pub fn new(counts: Counts) -> Option<BlockLayout> {
        let words = Layout::array::<Word>(counts.words as usize).ok()?;
        let (whole, _) = words.extend(Layout::array::<Boxed>(counts.boxes as usize).ok()?).ok()?;
        let (whole, cursors_at) =
            whole.extend(Layout::array::<u32>(counts.cursors as usize).ok()?).ok()?;
        let (whole, notes_at) =
            whole.extend(Layout::array::<u32>(counts.notes as usize).ok()?).ok()?;
        let shortcut =
            if counts.has_shortcut { Layout::new::<Shortcut>() } else { Layout::new::<()>() };
        let (whole, shortcut_at) = whole.extend(shortcut).ok()?;
        let (whole, states_at) = whole.extend(counts.states).ok()?;
        (counts.cursors > 0 && whole.size() <= i32::MAX as usize).then_some(BlockLayout {
            counts,
            cursors_at: cursors_at as u32,
            notes_at: notes_at as u32,
            shortcut_at: shortcut_at as u32,
            states_at: states_at as u32,
            whole,
        })
    }
}
