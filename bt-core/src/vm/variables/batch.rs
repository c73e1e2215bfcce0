//! Reads and writes several number variables in one step.

use std::cell::Cell;

use super::{READONLY, VarRef, Word, WriteError, access};
use crate::{Context, Key, NodeResult, Out};

/// Copies of several of a node's number variables, which are read together and written back together.
///
/// It is for nodes in another language, where a call for each access would cost more than the rest of
/// the tick. A node in Rust should use [`Context::get`] and [`Context::set`].
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::NumberBatch;
///
/// #[node_executor(action)]
/// fn double(ctx: &mut Context, variable: Out<f64>) -> NodeResult<()> {
///     // A real binding would keep it, and give its script the cell's address.
///     let mut batch = NumberBatch::new();
///     let index = batch.add_out(variable);
///
///     batch.read(ctx);
///     batch.number(index).update(|number| number * 2.0);
///     batch.write(ctx)
/// }
///
/// let tree = bt_nodes::library().load_str(r#"{
///     "blackboard": { "hp": 4 },
///     "root": { "type": "Double", "config": { "variable": "hp" } }
/// }"#)?;
/// let mut agent = Agent::new(&tree);
/// agent.tick(0.1, &mut ());
/// assert_eq!(agent.get("hp"), Some(8));
/// # Ok::<(), bt_core::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NumberBatch(Vec<Entry>);

#[derive(Clone, Debug)]
struct Entry {
    variable: VarRef,
    is_written: bool,
    /// The variable's word if the node may write it with nothing more than a store, or else no word's index.
    quick_word: usize,
    as_read: Cell<f64>,
    number: Cell<f64>,
}

impl Entry {
    #[inline(always)]
    fn set(&self, number: f64) {
        self.as_read.set(number);
        self.number.set(number);
    }

    #[inline(always)]
    fn has_changed(&self) -> bool {
        let (old, new) = (self.as_read.get(), self.number.get());
        old.to_bits() != new.to_bits() && !(old.is_nan() && new.is_nan())
    }
}

impl NumberBatch {
    /// Creates an empty batch.
    pub fn new() -> NumberBatch {
        NumberBatch::default()
    }

    /// Adds a variable that the node reads, and returns its index in the batch. A variable that is
    /// already there keeps its index.
    pub fn add_key(&mut self, Key(variable, _): Key<f64>) -> usize {
        self.0.iter().position(|entry| entry.variable.slot == variable.slot).unwrap_or_else(|| {
            let (as_read, number) = (Cell::new(f64::NAN), Cell::new(f64::NAN));
            self.0.push(Entry {
                variable,
                is_written: false,
                quick_word: usize::MAX,
                as_read,
                number,
            });
            self.0.len() - 1
        })
    }

    /// Like [`NumberBatch::add_key`], for a variable that the node also writes.
    pub fn add_out(&mut self, Out(variable, item): Out<f64>) -> usize {
        let index = self.add_key(Key(variable, item));
        let entry = &mut self.0[index];
        (entry.variable, entry.is_written) = (variable, true);
        if variable.write_mask & !READONLY != 0 {
            entry.quick_word = variable.word as usize;
        }
        index
    }

    /// Returns the copy of a variable, which is [`f64::NAN`] if it held no number. Its address changes only
    /// when a variable is added.
    ///
    /// # Panics
    ///
    /// Panics if no variable has this index.
    pub fn number(&self, index: usize) -> &Cell<f64> {
        &self.0[index].number
    }

    /// Copies the variables.
    #[inline(always)]
    pub fn read(&self, ctx: &Context) {
        let words = ctx.storage.parts().0;
        for entry in &self.0 {
            match words.get(entry.variable.word as usize) {
                Some(word) if word.is_number() => entry.set(word.number()),
                _ => return self.read_slowly(ctx),
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn read_slowly(&self, ctx: &Context) {
        for entry in &self.0 {
            // A word's own NaN must not escape: a script engine such as LuaJIT takes it for a pointer.
            let word = ctx.word(&entry.variable);
            entry.set(if word.is_number() { word.number() } else { f64::NAN });
        }
    }

    /// Returns whether any copy has been changed since it was read.
    #[inline(always)]
    pub fn has_changed(&self) -> bool {
        self.0.iter().any(Entry::has_changed)
    }

    /// Writes the copies that have been changed. Read them again after any write to the variables,
    /// including this one.
    ///
    /// # Errors
    ///
    /// Returns an error as [`Context::set`] does, or if the copy of a variable that was added only as a
    /// key has been changed. The other variables are still written.
    #[inline(always)]
    pub fn write(&self, ctx: &mut Context) -> NodeResult<()> {
        let (is_traced, mut changes) = (ctx.is_traced(), 0);
        let words = ctx.storage.parts_mut().0;
        let write_quickly = |entry: &Entry| {
            if entry.number.get().to_bits() == entry.as_read.get().to_bits() {
                return true;
            }
            let number = entry.number.get();
            match words.get_mut(entry.quick_word) {
                Some(word) if word.is_number() && number.is_finite() => {
                    (*word, changes) =
                        (Word::of_finite(number), changes | entry.variable.write_mask);
                    true
                }
                _ => false,
            }
        };
        let is_done = !is_traced && self.0.iter().all(write_quickly);
        ctx.agent.dirty |= changes;
        if is_done { Ok(()) } else { self.write_slowly(ctx) }
    }

    #[cold]
    #[inline(never)]
    fn write_slowly(&self, ctx: &mut Context) -> NodeResult<()> {
        let write = |entry: &Entry| {
            let VarRef { slot, word, write_mask, .. } = entry.variable;
            if entry.is_written {
                return access::write(ctx, word, write_mask, Some(entry.number.get().into()));
            }
            let name = ctx.view.program().variables.name(slot);
            Err(WriteError::new(name, "changed, but this node has no field that writes it").into())
        };
        self.0.iter().filter(|entry| entry.has_changed()).map(write).fold(Ok(()), Result::and)
    }
}
