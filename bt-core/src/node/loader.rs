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

/// The game's things that nodes may check their config against, by type.
#[derive(Clone, Default)]
pub(crate) struct Resources(HashMap<TypeId, Arc<dyn Any + Send + Sync>>);

impl Resources {
    pub(crate) fn insert<T: Any + Send + Sync>(&mut self, resource: T) {
        self.0.insert(TypeId::of::<T>(), Arc::new(resource));
    }
}

/// What a node has promised about its answers, from which the compiler finds dead branches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Promises {
    pub never_succeeds: bool,
    pub never_fails: bool,
    pub goes_on_after: Option<Status>,
}

/// What a node is given while its tree loads.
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
    /// What a condition has promised to answer as.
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
    /// Loads one of the node's fields. `None` means that an error has been reported.
    pub fn field<T: Field>(&mut self, name: &str) -> Option<T> {
        self.config.member(name, self)
    }

    /// Returns the names of the node's fields.
    pub fn field_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.config.members().iter().map(|(name, _)| &**name)
    }

    /// Where a field stood in the file. For one that is left out, the node's place.
    pub fn span_of(&self, field: &str) -> Span {
        self.config.find(field).map_or(Span::NONE, Setting::span).or(self.config.span)
    }

    /// Reports an error or a warning. With [`Span::NONE`] it points at the node.
    pub fn report(&mut self, span: Span, problem: Diagnostic) {
        self.reader.report(span.or(self.config.span), problem);
    }

    /// What the game gave to [`Library::insert_resource`](crate::Library::insert_resource).
    pub fn resource<T: Any>(&self) -> Option<&'a T> {
        self.resources.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// The types of the node's children.
    pub fn children(&self) -> &'a [&'a NodeMeta] {
        self.children
    }

    /// Returns the node's children as its file lists them, the disabled ones included. They are
    /// prepared before it is.
    pub fn listed_children(&self) -> &'a [ListedChild<'a>] {
        self.listed_children
    }

    /// Returns the type of the node's parent. That of a fixed subtree's root is SubTree.
    pub fn parent(&self) -> Option<&'a NodeMeta> {
        self.parent
    }

    /// Has a reload or a restore find the node's children by `name`, and else by `id`, but never by place.
    pub fn match_children_by_name(&mut self) {
        self.declared.matches_children_by_name = true;
    }

    /// Has a reload or a restore take the node for another if this field names another variable. A
    /// reload then halts it through the old tree, where it can undo what it did to the old variable.
    pub fn match_by_variable(&mut self, field: impl VariableField) {
        self.matched_slot = Some(field.resolved().0.slot);
    }

    /// Declares that the condition asks whether the tick sees this event. A `lower-priority` test with
    /// it inside then fires in each such tick in which it holds, even if it held in the tick before.
    pub fn reads_event(&mut self, name: &str) {
        self.declared.events.push((*normalize(name)).into());
    }

    /// Declares a name that the config has at `span` as plain text, so that a likely mistake in it gets a warning.
    pub fn mention(&mut self, kind: Mention, name: &str, span: Span) {
        self.mentions.push((kind, normalize(name).into(), span));
    }

    /// Declares a choice that the node can make, such as a transition, so that coverage can list
    /// those never made. Returns its number for [`Context::trace_choice`](crate::Context::trace_choice).
    pub fn add_choice(&mut self, span: Span, label: &str) -> usize {
        self.declared.choices.push((label.into(), span));
        self.declared.choices.len() - 1
    }

    /// The node's `abortType`. A decorator that declares `observes` carries out `self` on its own.
    pub fn abort_type(&self) -> AbortType {
        self.abort_type
    }

    /// The declared type of the variable that a field names.
    pub fn declared_type(&self, field: impl VariableField) -> ValueType {
        field.resolved().0.value_type
    }

    /// Declares that the field `values` is written to or compared with the variable that the field
    /// `variable` names or is bound to. If that has `options`, any other literal is a load error.
    pub fn check_options(&mut self, variable: &str, values: &str) {
        self.option_fields.push((variable.into(), values.into()));
    }

    /// Promises that, faults aside, the node never gives this answer. Children that can therefore
    /// never be reached are load warnings.
    pub fn never_answers(&mut self, status: Status) {
        self.promises.never_succeeds |= status == Status::Success;
        self.promises.never_fails |= status == Status::Failure;
    }

    /// Promises that the node ticks its children in order, and gets to the next only after this answer.
    pub fn goes_on_after(&mut self, status: Status) {
        self.promises.goes_on_after = Some(status);
    }

    /// Promises that the condition holds exactly when [`Context::compare`](crate::Context::compare)
    /// of these does. The VM may then answer it without calling it.
    pub fn answers_by_comparing(&mut self, variable: Key, operator: Comparison, to: &Bind<Value>) {
        self.test = Test::comparing(variable.0, operator, to);
    }

    /// Promises that the condition holds exactly when the expression is true, and fails when it is
    /// false or null. The VM may then answer it without calling it.
    pub fn answers_by_evaluating(&mut self, expression: &Expression<bool>) {
        self.test = expression.0.to_test();
    }

    /// Promises that the node runs one child at a time, and ticks it in each of its own ticks. While it
    /// [sleeps](crate::Context::sleep) above that child, it would do nothing else, and return running
    /// as long as the child does.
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
    /// ```
    pub fn forwards_ticks(&mut self) {
        self.forwards_ticks = true;
    }

    /// Reports metadata that does not describe the Rust type, which is the programmer's to mend.
    pub(crate) fn mismatch<T>(&mut self, setting: &Setting) -> Option<T> {
        let message = format!(
            "the node reads a `{}` here, and its metadata says otherwise",
            type_name::<T>()
        );
        self.report(setting.span, Diagnostic::error("bad-definition", message));
        None
    }
}
