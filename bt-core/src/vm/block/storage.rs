//! A tick's borrow of a block's variables.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use crate::Value;
use crate::vm::variables::Word;

/// Where a variable keeps a value that does not fit in its word. Later writes reuse the box.
pub(in crate::vm) type Boxed = Option<Box<Value>>;

/// A block's words and the boxes after them, as one pointer, since every tick begins by copying it.
pub(in crate::vm) struct Storage<'a> {
    first: NonNull<Word>,
    words: u32,
    boxes: u32,
    borrow: PhantomData<&'a mut (Word, Boxed)>,
}

impl<'a> Storage<'a> {
    /// # Safety
    /// `first` leads to this many live words and then boxes. Nothing else writes them during `'a`,
    /// and nothing else reads them if they are written through the result.
    #[inline]
    pub(super) unsafe fn new(first: NonNull<Word>, words: u32, boxes: u32) -> Self {
        Storage { first, words, boxes, borrow: PhantomData }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Storage<'_> {
        Storage { ..*self }
    }

    #[inline]
    pub fn parts(&self) -> (&[Word], &[Boxed]) {
        Storage { ..*self }.into_parts()
    }

    #[inline]
    pub fn parts_mut(&mut self) -> (&mut [Word], &mut [Boxed]) {
        self.reborrow().into_parts_mut()
    }

    #[inline]
    pub(super) fn into_parts(self) -> (&'a [Word], &'a [Boxed]) {
        // SAFETY: `new` was promised both.
        unsafe {
            let boxes = self.first.add(self.words as usize).cast();
            (
                slice::from_raw_parts(self.first.as_ptr(), self.words as usize),
                slice::from_raw_parts(boxes.as_ptr(), self.boxes as usize),
            )
        }
    }

    #[inline]
    pub fn into_parts_mut(self) -> (&'a mut [Word], &'a mut [Boxed]) {
        // SAFETY: `new` was promised both, and they do not overlap.
        unsafe {
            let boxes = self.first.add(self.words as usize).cast();
            (
                slice::from_raw_parts_mut(self.first.as_ptr(), self.words as usize),
                slice::from_raw_parts_mut(boxes.as_ptr(), self.boxes as usize),
            )
        }
    }
}
