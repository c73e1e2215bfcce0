use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::service::Scheduled;
use super::{Condition, Loader, MissedHalt, NodeExecutor, Service};
use crate::format::meta::{NodeKind, NodeMeta, PluginMeta};
use crate::vm::Code;

/// A node type. [`#[node_executor]`](crate::node_executor) implements this trait.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::Node;
///
/// #[node_executor(action, category = "Social")]
/// fn wave_hand() {}
///
/// assert_eq!(WaveHand::definition().meta().name, "WaveHand");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a node",
    note = "put `#[node_executor(…)]` on it",
    note = "a generic node needs a name for each type: `#[node_executor] type IsStunned = Has<Stunned>;`"
)]
pub trait Node {
    /// Returns the node's metadata, and the function that builds it from a file's config.
    fn definition() -> NodeDefinition;
}

/// A generic node, which becomes a node type once a type alias supplies its type arguments.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a generic node",
    note = "`#[node_executor]` on a type alias names a generic node with its types"
)]
pub trait GenericNode {
    /// Fails to compile if the type arguments are invalid for this node.
    const CHECKS: ();

    /// Returns the definition, after passing its metadata to `rename`.
    fn definition(rename: fn(&mut NodeMeta)) -> NodeDefinition;
}

type Build = dyn Fn(&mut Loader) -> Option<Code> + Send + Sync;

/// The definition of a node type, which can be added to a [`Registry`](crate::Registry).
///
/// `#[node_executor]` generates these. To define a node at run time, supply its metadata and a
/// function that builds it from its config.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::NodeDefinition;
/// use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
///
/// struct After(f64);
///
/// impl Condition for After {
///     fn check(&self, ctx: &Context) -> NodeResult<bool> {
///         Ok(ctx.time() > self.0)
///     }
/// }
///
/// let meta = NodeMeta::new("After", NodeKind::Condition)
///     .with_field(FieldMeta::new("time", FieldType::Number));
/// let mut registry = Registry::new();
/// registry.insert(NodeDefinition::condition(meta, |loader| loader.field("time").map(After)))?;
///
/// let tree = Library::new(registry).load(Document::new(NodeSpec::new("After").set("time", 1)))?;
/// assert_eq!(Agent::new(&tree).tick(2.0, &mut ()), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct NodeDefinition {
    pub(crate) meta: Arc<NodeMeta>,
    pub(crate) build: Option<Arc<Build>>,
    pub(crate) location: &'static Location<'static>,
    /// Set by the macro. Registering the same Rust type twice is harmless, so it is not an error.
    pub(crate) rust_type: Option<std::any::TypeId>,
    pub(crate) missed_halt: Option<MissedHalt>,
    pub(crate) has_open_fields: bool,
}

impl NodeDefinition {
    /// Defines an action, decorator or composite. `build` returns `None` if it has reported an
    /// error.
    #[track_caller]
    pub fn executor<T: NodeExecutor>(
        mut meta: NodeMeta,
        build: impl Fn(&mut Loader) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        if meta.kind == NodeKind::Condition {
            meta.kind = NodeKind::Action;
        }
        let definition = Self::with_code(meta, move |loader| {
            let mut node = build(loader)?;
            node.prepare(loader);
            Some(Code::executor(node, loader.forwards_ticks))
        });
        NodeDefinition { missed_halt: T::missed_halt(), ..definition }
    }

    /// Defines a condition. `build` returns `None` if it has reported an error.
    #[track_caller]
    pub fn condition<T: Condition>(
        mut meta: NodeMeta,
        build: impl Fn(&mut Loader) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        (meta.kind, meta.keeps_state) = (NodeKind::Condition, false);
        Self::with_code(meta, move |loader| {
            let mut node = build(loader)?;
            node.prepare(loader);
            Some(Code::condition(node, loader.test.take()))
        })
    }

    /// Defines a service. `build` returns `None` if it has reported an error.
    #[track_caller]
    pub fn service<T: Service>(
        mut meta: NodeMeta,
        build: impl Fn(&mut Loader) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        meta.kind = NodeKind::Service;
        Self::executor(meta, move |loader| Scheduled::load(build(loader), loader))
    }

    /// Defines a node that has no code, and behaves as its metadata's `flow` says.
    #[track_caller]
    pub fn flow(meta: NodeMeta) -> Self {
        NodeDefinition {
            meta: Arc::new(meta),
            build: None,
            location: Location::caller(),
            rust_type: None,
            missed_halt: None,
            has_open_fields: false,
        }
    }

    #[track_caller]
    fn with_code(
        mut meta: NodeMeta,
        build: impl Fn(&mut Loader) -> Option<Code> + Send + Sync + 'static,
    ) -> Self {
        meta.flow = None;
        NodeDefinition { build: Some(Arc::new(build)), ..Self::flow(meta) }
    }

    /// Makes the node accept fields that its metadata does not declare, as a mock needs to.
    ///
    /// Each such field is a `Bind<Value>`. [`Loader::field_names`] lists them.
    #[must_use]
    pub fn with_open_fields(mut self) -> Self {
        self.has_open_fields = true;
        self
    }

    /// Returns the node type's metadata.
    pub fn meta(&self) -> &NodeMeta {
        &self.meta
    }

    pub(crate) fn in_plugin(mut self, plugin: &PluginMeta) -> Self {
        Arc::make_mut(&mut self.meta).plugin = Some(plugin.clone());
        self
    }
}

impl fmt::Debug for NodeDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.meta.name, self.location)
    }
}
