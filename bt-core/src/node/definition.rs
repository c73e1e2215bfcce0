use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::service::Scheduled;
use super::{Condition, Loader, MissedHalt, NodeExecutor, Service};
use crate::format::meta::{NodeKind, NodeMeta, PluginMeta};
use crate::vm::Code;

/// A type that `#[node_executor]` made into a node.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a node",
    note = "put `#[node_executor(…)]` on it",
    note = "a generic node needs a name for each type: `#[node_executor] type IsStunned = Has<Stunned>;`"
)]
pub trait Node {
    /// Its metadata, and how to make one from a file's config.
    fn definition() -> NodeDefinition;
}

/// A generic type that `#[node_executor]` made into a pattern for nodes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a generic node",
    note = "`#[node_executor]` on a type alias names a generic node with its types"
)]
pub trait GenericNode {
    /// Fails to compile if the node cannot have these types.
    const CHECKS: ();

    /// Its definition, once `rename` has had its metadata.
    fn definition(rename: fn(&mut NodeMeta)) -> NodeDefinition;
}

type Build = dyn Fn(&mut Loader) -> Option<Code> + Send + Sync;

/// A node type, ready for a [`Registry`](crate::Registry).
///
/// `#[node_executor]` makes these. To make one at run time, describe it and say how to build it:
///
/// ```
/// use bt_core::meta::{FieldMeta, FieldType, NodeKind, NodeMeta};
/// use bt_core::{Condition, Context, NodeDefinition, NodeResult, Registry};
///
/// struct After(f64);
/// impl Condition for After {
///     fn check(&self, ctx: &Context) -> NodeResult<bool> {
///         Ok(ctx.time() > self.0)
///     }
/// }
///
/// let meta = NodeMeta::new("After", NodeKind::Condition).with_field(FieldMeta::new("time", FieldType::Number));
/// let mut registry = Registry::new();
/// registry.insert(NodeDefinition::condition(meta, |loader| loader.field("time").map(After)))?;
/// # Ok::<(), bt_core::RegistryError>(())
/// ```
#[derive(Clone)]
pub struct NodeDefinition {
    pub(crate) meta: Arc<NodeMeta>,
    pub(crate) build: Option<Arc<Build>>,
    pub(crate) location: &'static Location<'static>,
    /// Set by the macro. Registering one Rust type twice is harmless, and so no error.
    pub(crate) rust_type: Option<std::any::TypeId>,
    pub(crate) missed_halt: Option<MissedHalt>,
    pub(crate) has_open_fields: bool,
}

impl NodeDefinition {
    /// An action, decorator or composite. `build` gives `None` after it has reported an error.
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

    /// A condition. `build` gives `None` after it has reported an error.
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

    /// A service. `build` gives `None` after it has reported an error.
    #[track_caller]
    pub fn service<T: Service>(
        mut meta: NodeMeta,
        build: impl Fn(&mut Loader) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        meta.kind = NodeKind::Service;
        Self::executor(meta, move |loader| Scheduled::load(build(loader), loader))
    }

    /// A node without code, whose rule is its metadata's `flow`.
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

    /// Makes a `Bind<Value>` field of whatever else a file gives the node, as a mock needs.
    /// [`Loader::field_names`] lists them.
    #[must_use]
    pub fn with_open_fields(mut self) -> Self {
        self.has_open_fields = true;
        self
    }

    /// What it says of itself.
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
