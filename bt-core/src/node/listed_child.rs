use crate::NodeExecutor;
use crate::base::diagnostic::Span;
use crate::vm::Code;

/// A child as it is listed in its file, returned by
/// [`Loader::listed_children`](crate::Loader::listed_children).
#[derive(Clone, Copy)]
pub struct ListedChild<'a> {
    pub(crate) index: Option<usize>,
    pub(crate) name: Option<&'a str>,
    pub(crate) span: Span,
    pub(crate) is_test: bool,
    pub(crate) code: Option<&'a Code>,
}

opaque_debug!(ListedChild<'_>);

impl<'a> ListedChild<'a> {
    /// Returns the index to tick the child with, or `None` if it is disabled.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    /// Returns the child's `name`.
    pub fn name(&self) -> Option<&'a str> {
        self.name
    }

    /// Returns the child's location in the file, for diagnostics.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Returns whether the child is enabled and is a test: a condition, or a node such as a
    /// Sequence with only tests below it.
    pub fn is_test(&self) -> bool {
        self.is_test
    }

    /// Returns the child's config, if it is an enabled `T` that loaded without errors.
    pub fn config<T: NodeExecutor>(&self) -> Option<&'a T> {
        self.code?.as_executor()
    }
}
