//! A checked and compiled tree.

mod node_info;
mod node_ref;
pub(crate) mod outline;

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Weak};

pub(crate) use node_info::{Declared, NodeInfo};
pub use node_ref::NodeRef;

use super::block::StateType;
use super::program::{Instruction, Op, Program};
use super::variables::{TOP_SCOPE, VarRef, VariableTable};
use super::{AnyState, ResolveSubtree};
use crate::base::data::{Data, DataError};
use crate::{AnyVar, ChildMoves, Diagnostics, Text};

/// A checked and compiled behavior tree, loaded by a [`Library`](crate::Library).
///
/// A tree is immutable, and all its agents share it. Cloning it is cheap: a clone is another handle
/// to the same tree.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// let tree = bt_nodes::library().load_str(r#"{
///     "name": "guard",
///     "root": { "type": "Sequence", "children": [{ "type": "Wait" }, { "type": "Idle" }] }
/// }"#)?;
///
/// assert_eq!((tree.name(), tree.nodes().len()), ("guard", 3));
/// assert!(Agent::new(&tree).tree().is_same(&tree));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Tree(pub(in crate::vm) Arc<Program>);

impl Tree {
    /// Returns the tree's `name`, or else the name or path that it was loaded by.
    pub fn name(&self) -> &str {
        &self.0.about.name
    }

    /// Returns the warnings from loading the tree.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.about.warnings
    }

    /// Returns the root node, or `None` if no node is enabled.
    pub fn root(&self) -> Option<NodeRef<'_>> {
        self.node(0)
    }

    /// Returns all enabled nodes, parents before children, with fixed subtrees expanded.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeRef<'_>> {
        (0..self.0.nodes.len() as u32).map(|index| self.node_at(index))
    }

    /// Returns the node at the given [`NodeRef::position`].
    pub fn node(&self, position: usize) -> Option<NodeRef<'_>> {
        (position < self.0.nodes.len()).then(|| self.node_at(position as u32))
    }

    /// Returns a handle for reading and writing a variable without a lookup by name.
    ///
    /// Returns `None` if the tree neither declares the name nor has a field that uses it. This
    /// catches misspellings, which a write by name cannot.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bt_core::prelude::*;
    /// let tree = bt_nodes::library().load_str(r#"{
    ///     "blackboard": { "hp": 100 },
    ///     "root": { "type": "Idle" }
    /// }"#)?;
    /// let hp = tree.variable("hp").unwrap();
    /// assert!(tree.variable("ph").is_none());
    ///
    /// let mut agent = Agent::new(&tree);
    /// agent.set(&hp, 50)?;
    /// assert_eq!(agent.get(&hp), Some(50));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let Variable { name, .. } = name.into();
        let resolved = self.0.variables.find(self.0.variables.locate(TOP_SCOPE, &name))?;
        Some(Variable { name, resolved: Some(resolved), tree: Arc::downgrade(&self.0) })
    }

    /// Checks that the tree or its globals have each of these variables, with a matching type.
    /// [`Var`](crate::Var) has an example.
    ///
    /// # Errors
    ///
    /// Returns a diagnostic for each variable that [`Agent::set_var`](crate::Agent::set_var) would
    /// reject.
    pub fn check_vars(&self, vars: &[&AnyVar]) -> Result<(), Diagnostics> {
        let mut problems = Diagnostics::new();
        for error in vars.iter().filter_map(|var| var.check_in_tree(self.table()).err()) {
            problems.push(error.into_diagnostic());
        }
        if problems.has_errors() { Err(problems) } else { Ok(()) }
    }

    /// Returns the names of the variables that the tree declares or its nodes use. Subtrees'
    /// private variables are not included.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        let shared =
            self.0.variables.variables().filter(|(_, variable)| variable.scope == TOP_SCOPE);
        shared.map(|(_, variable)| &*variable.name)
    }

    /// Returns whether both are handles to the same compiled tree.
    pub fn is_same(&self, other: &Tree) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

// For the rest of the crate. A `node` is a position.
impl Tree {
    #[inline]
    pub(crate) fn node_infos(&self) -> &[NodeInfo] {
        &self.0.nodes
    }

    #[inline]
    pub(crate) fn table(&self) -> &VariableTable {
        &self.0.variables
    }

    /// Returns the variables that a node names, each with the scope that it is private to.
    pub(crate) fn variables_of(&self, node: u32) -> impl Iterator<Item = (&str, &str)> {
        let (uses, table) = (&self.0.about.uses, self.table());
        let own = uses[uses.partition_point(|(user, _)| *user < node)..].iter();
        let own = own.take_while(move |(user, _)| *user == node).map(|(_, slot)| &table[*slot]);
        own.map(|info| (table.private_scope(info), &*info.name))
    }

    /// Returns the key that identifies its document in the library.
    pub(crate) fn key(&self) -> &Text {
        &self.0.about.key
    }

    /// Returns the declaration of the node type with this name or alias.
    pub(crate) fn missed_halt_of(&self, type_name: &str) -> Option<crate::MissedHalt> {
        let declared = self.0.about.missed_halts.iter().find(|(meta, _)| {
            meta.name == type_name || meta.aliases.iter().any(|alias| alias == type_name)
        });
        declared.map(|(_, missed_halt)| *missed_halt)
    }

    /// Returns a hash that is equal for two trees that behave the same.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self.0.about.fingerprint
    }

    pub(crate) fn outline(&self) -> &outline::Outline {
        self.0.outline.get_or_init(|| outline::Outline::of(self))
    }

    /// Returns an address that no other live tree has.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Returns whether it has another handle.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(crate) fn downgrade(&self) -> WeakTree {
        WeakTree(Arc::downgrade(&self.0))
    }

    fn op(&self, node: u32) -> &Op {
        &self.0.ops[node as usize]
    }

    /// Returns whether ticks call a node. Routing nodes are jumped over.
    pub(crate) fn is_called(&self, node: u32) -> bool {
        self.op(node).is_called()
    }

    /// Returns whether a node only routes ticks to a child, and so has no state that a run depends
    /// on.
    pub(crate) fn only_routes(&self, node: u32) -> bool {
        !self.op(node).has_code() && self.subtree_resolver(node).is_none()
    }

    pub(crate) fn keeps_state(&self, node: u32) -> bool {
        self.op(node).keeps_state
    }

    /// Returns the function that finds a node's tree, if the node is a dynamic subtree.
    pub(crate) fn subtree_resolver(&self, node: u32) -> Option<&ResolveSubtree> {
        let Instruction::DynamicSubTree(subtree) = &self.op(node).instruction else { return None };
        Some(&*subtree.0.resolve)
    }

    /// Deserializes a node's state.
    pub(crate) fn load_state(
        &self,
        node: u32,
        data: &Data,
    ) -> Result<Box<dyn AnyState>, DataError> {
        let op = self.op(node);
        let mut state = (op.state_type().unwrap_or(StateType::of::<()>()).load)(data)?;
        let checked = op.runner().map_or(Ok(()), |runner| runner.on_restore(&mut *state));
        checked.map(|()| state).map_err(serde::de::Error::custom)
    }

    /// Returns whether a state is of a node's type.
    pub(crate) fn fits_state(&self, node: u32, state: &dyn AnyState) -> bool {
        let state: &dyn Any = state;
        self.op(node).state_type().map_or(state.is::<()>(), |wanted| wanted.id == state.type_id())
    }

    /// [`NodeExecutor::follow_children`](crate::NodeExecutor::follow_children)
    pub(crate) fn follow_children(
        &self,
        node: u32,
        state: &mut dyn AnyState,
        moves: &ChildMoves,
    ) -> bool {
        self.op(node).runner().is_none_or(|runner| runner.follow_children(state, moves))
    }

    #[inline]
    pub(crate) fn node_at(&self, index: u32) -> NodeRef<'_> {
        NodeRef { tree: self, index }
    }
}

/// A handle that does not keep its tree alive.
#[derive(Clone)]
pub(crate) struct WeakTree(Weak<Program>);

impl WeakTree {
    pub fn upgrade(&self) -> Option<Tree> {
        self.0.upgrade().map(Tree)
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

/// A handle to a variable, looked up once by [`Tree::variable`].
///
/// It also works with an agent of another tree, but is then looked up by name.
#[derive(Clone, Debug)]
pub struct Variable {
    name: Text,
    resolved: Option<VarRef>,
    tree: Weak<Program>,
}

impl Variable {
    /// Returns the variable's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the variable's type in the tree that created this handle.
    pub fn value_type(&self) -> crate::ValueType {
        self.resolved.map(|resolved| resolved.value_type).unwrap_or_default()
    }
}

/// Creates a handle that is always looked up by name.
impl From<&str> for Variable {
    fn from(name: &str) -> Self {
        let name = Text::from(&*crate::base::names::normalize(name));
        Variable { name, resolved: None, tree: Weak::new() }
    }
}

/// Identifies a variable for [`Agent::get`](crate::Agent::get) and similar methods: a string or a
/// [`Variable`].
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
