use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;
use std::sync::Arc;

use super::{Field, ListedChild, Mention, Setting, Status, VariableField};
use crate::base::diagnostic::Span;
use crate::base::json::Reader;
use crate::base::names::normalize;
use crate::format::meta::NodeMeta;
use crate::vm::expr::Test;
use crate::vm::tree::Declared;
use crate::{AbortType, Bind, Comparison, Diagnostic, Expression, Key, Value, ValueType};

/// Game data that nodes can validate their config against, by type.
#[derive(Clone, Default)]
pub(crate) struct Resources(HashMap<TypeId, Arc<dyn Any + Send + Sync>>);

impl Resources {
    pub(crate) fn insert<T: Any + Send + Sync>(&mut self, resource: T) {
        self.0.insert(TypeId::of::<T>(), Arc::new(resource));
    }
}

/// What a node has declared about its results. The compiler uses it to find unreachable branches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Promises {
    pub never_succeeds: bool,
    pub never_fails: bool,
    pub goes_on_after: Option<Status>,
}

/// A node's access to its config and its surroundings while its tree loads.
///
/// In `prepare`, a node uses it to validate its config and to make declarations about itself.
/// Declarations are optional: they allow warnings and optimizations, and must be true.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// use bt_core::Diagnostic;
///
/// #[node_executor(condition)]
/// struct IsTimeBetween {
///     from: f64,
///     to: f64,
/// }
///
/// impl Condition for IsTimeBetween {
///     fn check(&self, ctx: &Context) -> NodeResult<bool> {
///         Ok((self.from..self.to).contains(&ctx.time()))
///     }
///
///     fn prepare(&mut self, loader: &mut Loader) {
///         if self.to < self.from {
///             let error = Diagnostic::error("empty-range", "`to` is less than `from`");
///             loader.report(loader.span_of("to"), error);
///         }
///     }
/// }
///
/// let node = NodeSpec::new("IsTimeBetween").set("from", 5).set("to", 1);
/// let problems = bt_nodes::library().load(Document::new(node)).unwrap_err();
/// assert!(problems.to_string().contains("`to` is less than `from`"));
/// ```
pub struct Loader<'a> {
    pub(crate) reader: Reader<'a>,
    pub(crate) resources: &'a Resources,
    pub(crate) config: &'a Setting,
    pub(crate) children: &'a [&'a NodeMeta],
    pub(crate) listed_children: &'a [ListedChild<'a>],
    pub(crate) parent: Option<&'a NodeMeta>,
    /// Whether a node such as ExecuteAction or Service names it.
    pub(crate) is_named: bool,
    pub(crate) abort_type: AbortType,
    pub(crate) promises: Promises,
    /// The test that a condition has declared itself equivalent to.
    pub(crate) test: Option<Test>,
    pub(crate) forwards_ticks: bool,
    pub(crate) declared: Declared,
    pub(crate) option_fields: Vec<(String, String)>,
    /// The slot that [`Loader::match_by_variable`] was given.
    pub(crate) matched_slot: Option<u32>,
    pub(crate) mentions: Vec<(Mention, String, Span)>,
}

opaque_debug!(Loader<'_>);

impl<'a> Loader<'a> {
    /// Loads one of the node's fields. Returns `None` if an error has been reported.
    pub fn field<T: Field>(&mut self, name: &str) -> Option<T> {
        self.config.member(name, self)
    }

    /// Returns the names of the node's fields.
    pub fn field_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.config.members().iter().map(|(name, _)| &**name)
    }

    /// Returns a field's location in the file, or the node's if the field is omitted.
    pub fn span_of(&self, field: &str) -> Span {
        self.config.find(field).map_or(Span::NONE, Setting::span).or(self.config.span)
    }

    /// Reports an error or a warning. With [`Span::NONE`] it points at the node.
    pub fn report(&mut self, span: Span, problem: Diagnostic) {
        self.reader.report(span.or(self.config.span), problem);
    }

    /// Returns the value of this type that was passed to
    /// [`Library::insert_resource`](crate::Library::insert_resource).
    pub fn resource<T: Any>(&self) -> Option<&'a T> {
        self.resources.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Returns the node types of the children.
    pub fn children(&self) -> &'a [&'a NodeMeta] {
        self.children
    }

    /// Returns the children as the file lists them, including disabled ones. Children are prepared
    /// before their parent.
    pub fn listed_children(&self) -> &'a [ListedChild<'a>] {
        self.listed_children
    }

    /// Returns the node type of the parent. The parent of a fixed subtree's root is the SubTree
    /// node.
    pub fn parent(&self) -> Option<&'a NodeMeta> {
        self.parent
    }

    /// Makes a reload or a restore match the node's children by `name`, or else by `id`, and never
    /// by position.
    pub fn match_children_by_name(&mut self) {
        self.declared.matches_children_by_name = true;
    }

    /// Makes a reload or a restore treat the node as a different node if `field` names a different
    /// variable.
    ///
    /// A reload then halts the node in the old tree, where it can undo what it did to the old
    /// variable.
    pub fn match_by_variable(&mut self, field: impl VariableField) {
        self.matched_slot = Some(field.resolved().0.slot);
    }

    /// Declares that the condition checks whether this event arrived in the current tick.
    ///
    /// A `lower-priority` observer that contains the condition then fires in every tick in which
    /// the event arrives and it is true, even if it was already true in the previous tick.
    pub fn reads_event(&mut self, name: &str) {
        self.declared.events.push((*normalize(name)).into());
    }

    /// Declares that the config contains `name` as plain text at `span`, so that a likely typo in
    /// it causes a warning.
    pub fn mention(&mut self, kind: Mention, name: &str, span: Span) {
        self.mentions.push((kind, normalize(name).into(), span));
    }

    /// Declares a choice that the node can make, such as a transition, so that coverage can list
    /// the choices that were never made.
    ///
    /// Returns the number to pass to [`Context::trace_choice`](crate::Context::trace_choice).
    pub fn add_choice(&mut self, span: Span, label: &str) -> usize {
        self.declared.choices.push((label.into(), span));
        self.declared.choices.len() - 1
    }

    /// Returns the node's `abortType`. A decorator that declares `observes` must implement `self`
    /// aborts itself.
    pub fn abort_type(&self) -> AbortType {
        self.abort_type
    }

    /// Returns the declared type of the variable that `field` names.
    pub fn declared_type(&self, field: impl VariableField) -> ValueType {
        field.resolved().0.value_type
    }

    /// Declares that the field `values` is written to, or compared with, the variable that the
    /// field `variable` names or is bound to.
    ///
    /// If that variable has `options`, a literal that is not among them is a load error.
    pub fn check_options(&mut self, variable: &str, values: &str) {
        self.option_fields.push((variable.into(), values.into()));
    }

    /// Declares that the node never returns `status`, except through a fault. Nodes that are
    /// unreachable as a result cause load warnings.
    pub fn never_answers(&mut self, status: Status) {
        self.promises.never_succeeds |= status == Status::Success;
        self.promises.never_fails |= status == Status::Failure;
    }

    /// Declares that the node ticks its children in order, and moves to the next only after one
    /// returns `status`.
    pub fn goes_on_after(&mut self, status: Status) {
        self.promises.goes_on_after = Some(status);
    }

    /// Declares that the condition is true exactly when
    /// [`Context::compare`](crate::Context::compare) with these arguments is. The VM may then
    /// evaluate it without calling the node.
    pub fn answers_by_comparing(&mut self, variable: Key, operator: Comparison, to: &Bind<Value>) {
        self.test = Test::comparing(variable.0, operator, to);
    }

    /// Declares that the condition succeeds exactly when `expression` is true, and fails when it is
    /// false or null. The VM may then evaluate it without calling the node.
    pub fn answers_by_evaluating(&mut self, expression: &Expression<bool>) {
        self.test = expression.0.to_test();
    }

    /// Declares that the node runs one child at a time, and ticks that child in each of its own
    /// ticks. While the node [sleeps](crate::Context::sleep), it must have nothing else to do, and
    /// return running for as long as the child does.
    ///
    /// The VM then ticks the child without calling the node, until its sleep ends. If the child
    /// finishes first, the node gets [`NodeExecutor::child_finished`](crate::NodeExecutor::child_finished).
    ///
    /// ```
    /// use bt_core::prelude::*;
    ///
    /// /// Fails at nightfall.
    /// #[node_executor(decorator, decides)]
    /// struct UntilDark {
    ///     nightfall: f64,
    /// }
    ///
    /// impl NodeExecutor for UntilDark {
    ///     type State = ();
    ///
    ///     fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
    ///         if ctx.time() >= self.nightfall {
    ///             return Ok(Status::Failure);
    ///         }
    ///         ctx.sleep_until(self.nightfall);
    ///         Ok(ctx.tick_child(0))
    ///     }
    ///
    ///     fn prepare(&mut self, loader: &mut Loader) {
    ///         loader.forwards_ticks();
    ///     }
    /// }
    ///
    /// let root = NodeSpec::new("UntilDark").set("nightfall", 2).child(NodeSpec::new("Idle"));
    /// let mut agent = Agent::new(&bt_nodes::library().load(Document::new(root))?);
    /// assert_eq!([1.0, 1.0].map(|dt| agent.tick(dt, &mut ())), [Status::Running, Status::Failure]);
    /// # Ok::<(), bt_core::Diagnostics>(())
    /// ```
    pub fn forwards_ticks(&mut self) {
        self.forwards_ticks = true;
    }

    /// Reports that the metadata does not match the Rust type, which is a bug in the node's
    /// definition.
    pub(crate) fn mismatch<T>(&mut self, setting: &Setting) -> Option<T> {
        let message = format!(
            "the node reads a `{}` here, but its metadata declares another type",
            type_name::<T>()
        );
        self.report(setting.span, Diagnostic::error("bad-definition", message));
        None
    }
}
