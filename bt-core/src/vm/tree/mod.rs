//! A checked and compiled tree.

mod node_ref;
mod program;
mod route;
mod shortcut;

use std::fmt;
use std::sync::{Arc, Weak};

pub use node_ref::NodeRef;
pub(crate) use program::{NodeInfo, Op, Program, Region, Role, Size};
pub(crate) use route::{EXIT_FAILURE, EXIT_SUCCESS, Move, Passed, route};
pub(crate) use shortcut::Shortcut;

use crate::vm::variables::{TOP_SCOPE, VarRef};
use crate::{Diagnostics, Text};

/// A tree that is checked and ready to run. All its agents share it, and a clone is another handle.
#[derive(Clone)]
pub struct Tree(pub(crate) Arc<Program>);

impl Tree {
    /// Its `name`, or else what it was loaded as.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The warnings that loading it gave.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

    /// The top node, unless nothing is enabled.
    pub fn root(&self) -> Option<NodeRef<'_>> {
        self.node(0)
    }

    /// Every enabled node, parents before children, with fixed subtrees expanded.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeRef<'_>> {
        (0..self.0.nodes.len() as u32).map(|index| self.node_at(index))
    }

    /// The node at this [`NodeRef::position`].
    pub fn node(&self, position: usize) -> Option<NodeRef<'_>> {
        (position < self.0.nodes.len()).then(|| self.node_at(position as u32))
    }

    /// A handle with which the host reads and writes a variable without a lookup by name.
    ///
    /// `None` if the tree neither declares that name nor has a field that names it, so this also
    /// catches a misspelling, which a write by name cannot.
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let Variable { name, .. } = name.into();
        let resolved = self.0.variables.find(self.0.variables.locate(TOP_SCOPE, &name))?;
        Some(Variable { name, resolved: Some(resolved), tree: Arc::downgrade(&self.0) })
    }

    /// The variables that it declares or that its nodes name, without subtrees' private ones.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        let shared = self.0.variables.list.iter().filter(|variable| variable.scope == TOP_SCOPE);
        shared.map(|variable| &*variable.name)
    }

    /// Whether both are handles to one compiled tree.
    pub fn is_same(&self, other: &Tree) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn node_at(&self, index: u32) -> NodeRef<'_> {
        NodeRef { tree: self, index }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("name", &self.name())
            .field("nodes", &self.0.nodes.len())
            .finish()
    }
}

/// A variable's name, looked up once by [`Tree::variable`]. With an agent of another tree it still
/// works, at the speed of a name.
#[derive(Clone, Debug)]
pub struct Variable {
    name: Text,
    resolved: Option<VarRef>,
    tree: Weak<Program>,
}

impl Variable {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that it has in the tree that made this handle.
    pub fn value_type(&self) -> crate::ValueType {
        self.resolved.map(|resolved| resolved.value_type).unwrap_or_default()
    }
}

/// A handle for any name, which works at the speed of a name.
impl From<&str> for Variable {
    fn from(name: &str) -> Self {
        let name = Text::from(&*crate::base::names::normalize(name));
        Variable { name, resolved: None, tree: Weak::new() }
    }
}

/// What names a variable for the host: text, or a [`Variable`].
pub trait VariableName: sealed::Sealed {}

pub(crate) mod sealed {
    #[derive(Debug)]
    pub struct Lookup<'n>(pub(crate) &'n str, pub(crate) Option<crate::vm::variables::VarRef>);

    pub trait Sealed {
        fn look_up(&self, tree: &super::Tree) -> Lookup<'_>;
    }
}

impl VariableName for Variable {}

impl sealed::Sealed for Variable {
    #[inline]
    fn look_up(&self, tree: &Tree) -> sealed::Lookup<'_> {
        sealed::Lookup(
            &self.name,
            self.resolved.filter(|_| self.tree.as_ptr() == Arc::as_ptr(&tree.0)),
        )
    }
}

macro_rules! named_by_text {
    ($($text:ty),+) => {$(
        impl VariableName for $text {}

        impl sealed::Sealed for $text {
            fn look_up(&self, _: &Tree) -> sealed::Lookup<'_> {
                sealed::Lookup(self, None)
            }
        }
    )+};
}

named_by_text!(str, &str, String, Text);
