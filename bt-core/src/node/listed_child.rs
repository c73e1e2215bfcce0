use crate::NodeExecutor;
use crate::base::diagnostic::Span;
use crate::vm::Code;

/// One of a node's children as its file lists it, from [`Loader::listed_children`](crate::Loader::listed_children).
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
    /// Returns the index by which it is ticked, or `None` if it is disabled.
    pub fn index(&self) -> Option<usize> {
        self.index
    }

    /// Returns the `name` that its file gave it.
    pub fn name(&self) -> Option<&'a str> {
        self.name
    }

    /// Returns where a problem with it should point.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Returns whether it is enabled and is a test: a condition, or a node that only routes among tests.
    pub fn is_test(&self) -> bool {
        self.is_test
    }

    /// Returns its config, if it is an enabled `T` that has loaded.
    pub fn config<T: NodeExecutor>(&self) -> Option<&'a T> {
        self.code?.as_executor()
    }
}
