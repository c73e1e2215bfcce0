//! Runs a node type's callbacks as one of the core's nodes.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use bt_core::diagnostic::Span;
use bt_core::meta::NodeKind;
use bt_core::{
    ChildMoves, Condition, Context, Diagnostic, Ending, Loader, NodeDefinition, NodeError,
    NodeExecutor, NodeResult, Service, Status,
};

use super::call::{Access, Call, THREAD, bt_call, bt_context};
use super::fields::Fields;
use super::numbers::Room;
use super::state::{Header, Inline, OnHeap, State, Storage};
use super::{BT_FAILURE, BT_HALTED, BT_NO_STATUS, BT_RUNNING, BT_SUCCESS, NodeType, bt_status};
use crate::arguments::UserData;
use crate::error::callback;

type Callback<R> = unsafe extern "C" fn(bt_context, *const bt_call) -> R;

/// One node of a tree. The fields are dropped in this order.
struct Node {
    prepared: UserData,
    fields: Fields,
    node_type: Arc<NodeType>,
    tick: Callback<bt_status>,
    header: Header,
    child_count: u32,
    aborts_self: bool,
}

/// An action has a type of its own, which leaves out the checks for children.
struct Stateful<S, const IS_ACTION: bool>(Node, PhantomData<S>);

impl<S, const IS_ACTION: bool> Stateful<S, IS_ACTION> {
    fn loader(node_type: Arc<NodeType>) -> impl Fn(&mut Loader) -> Option<Self> {
        move |loader| Some(Stateful(Node::load(&node_type, loader)?, PhantomData))
    }
}

pub(super) fn definition(node_type: Arc<NodeType>) -> NodeDefinition {
    fn with<S: Storage>(node_type: Arc<NodeType>) -> NodeDefinition {
        let meta = node_type.meta.clone();
        match meta.kind {
            NodeKind::Action => {
                NodeDefinition::executor(meta, Stateful::<S, true>::loader(node_type))
            }
            NodeKind::Service => {
                NodeDefinition::service(meta, Stateful::<S, false>::loader(node_type))
            }
            _ => NodeDefinition::executor(meta, Stateful::<S, false>::loader(node_type)),
        }
    }
    match node_type.callbacks.state_size {
        _ if node_type.meta.kind == NodeKind::Condition => {
            NodeDefinition::condition(node_type.meta.clone(), move |loader| {
                Node::load(&node_type, loader)
            })
        }
        _ if node_type.callbacks.create_state.is_some() => with::<OnHeap>(node_type),
        0 => with::<Inline<0>>(node_type),
        1..=8 => with::<Inline<1>>(node_type),
        9..=32 => with::<Inline<4>>(node_type),
        33..=128 => with::<Inline<16>>(node_type),
        _ => with::<OnHeap>(node_type),
    }
}

#[cold]
fn outside_the_game() -> NodeError {
    NodeError::new("this node's code runs only in the game")
}

#[cold]
fn unexpected(status: bt_status, wanted: &str) -> NodeError {
    NodeError::new(format!("the node returned {status}, and must return {wanted}"))
}

fn holds(status: bt_status) -> NodeResult<bool> {
    match status {
        BT_SUCCESS | BT_FAILURE => Ok(status == BT_SUCCESS),
        _ => Err(unexpected(status, "`BT_SUCCESS` or `BT_FAILURE`")),
    }
}

/// The parts of a `bt_call` that differ between a node's callbacks.
struct Moment {
    is_start: bool,
    is_end: bool,
    ending: bt_status,
}

impl Moment {
    const ASKED: Moment = Moment { is_start: false, is_end: false, ending: BT_NO_STATUS };
}

impl Node {
    fn load(node_type: &Arc<NodeType>, loader: &mut Loader) -> Option<Node> {
        let (fields, callbacks) =
            (Fields::load(&node_type.meta.fields, loader)?, &node_type.callbacks);
        let mut prepared = null_mut();
        if let Some(prepare) = callbacks.prepare {
            let (user, values) = (node_type.user.pointer, &fields.literals);
            let call = || unsafe { prepare(user, values.as_ptr(), values.len(), &mut prepared) };
            if let Err(error) = callback("prepare", call) {
                loader.report(Span::NONE, Diagnostic::error("rejected-config", error.message()));
                return None;
            }
        }
        Some(Node {
            prepared: UserData { pointer: prepared, release: callbacks.release_node },
            fields,
            node_type: node_type.clone(),
            tick: callbacks.tick?,
            header: Header::begun(node_type),
            child_count: loader.children().len() as u32,
            aborts_self: loader.abort_type().aborts_self(),
        })
    }

    /// `state` is asked for last, so that it is not touched unless the callback is called.
    #[inline(always)]
    fn call<'c, R>(
        &'c self,
        callback: Callback<R>,
        call: &mut Call<'c>,
        moment: Moment,
        state: impl FnOnce() -> NodeResult<*mut c_void>,
    ) -> NodeResult<R> {
        // SAFETY: the thread's storage has no destructor, so it outlives this call.
        let thread = unsafe { &*THREAD.with(std::ptr::from_ref) };
        let world = thread.world.get().ok_or_else(outside_the_game)?;
        let (context, arena) = call.context_and_arena();
        let mut room = Room::new();
        // SAFETY: both last until `run` has returned.
        let (numbers, addresses) = unsafe { self.fields.numbers.lend(context, &mut room, arena) };
        let given = bt_call {
            fields: self.fields.values(context, arena, moment.is_end)?,
            numbers: addresses,
            size: size_of::<bt_call>() as u32,
            is_start: moment.is_start.into(),
            ending: moment.ending,
            child_count: self.child_count,
            entity: context.entity().to_bits(),
            dt: context.dt(),
            time: context.time(),
            state: state()?,
            world,
            user: self.node_type.user.pointer,
            node: self.prepared.pointer,
        };
        call.numbers = numbers;
        call.run(thread, |context| unsafe { callback(context, &given) })
    }

    #[inline(always)]
    fn tick<S: Storage>(
        &self,
        context: &mut Context,
        state: &mut State<S>,
        is_action: bool,
    ) -> NodeResult<bt_status> {
        let State { header, ticket, storage } = state;
        let access = if is_action { Access::Defer(ticket) } else { Access::Write };
        let moment = Moment { is_start: !header.has_begun, ..Moment::ASKED };
        self.call(self.tick, &mut Call::writing(context, access, &self.fields), moment, || {
            let address = storage.address(&self.node_type)?;
            *header = self.header;
            Ok(address)
        })
    }

    #[inline(always)]
    fn end<S: Storage>(
        &self,
        context: &mut Context,
        state: &mut State<S>,
        ending: bt_status,
    ) -> NodeResult<()> {
        *state.ticket = None;
        let has_begun = std::mem::take(&mut state.header.has_begun);
        match self.node_type.callbacks.end {
            Some(end) if has_begun => self.call_end(end, context, &mut state.storage, ending),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn call_end(
        &self,
        end: Callback<()>,
        context: &mut Context,
        storage: &mut impl Storage,
        ending: bt_status,
    ) -> NodeResult<()> {
        let call = &mut Call::writing(context, Access::Write, &self.fields);
        let moment = Moment { is_start: false, is_end: true, ending };
        self.call(end, call, moment, || storage.address(&self.node_type))
    }

    #[inline(never)]
    fn call_allows(
        &self,
        allows: Callback<bt_status>,
        context: &Context,
        storage: &impl Storage,
    ) -> NodeResult<bool> {
        storage.peek(&self.node_type, |address| {
            let call = &mut Call::reading(context, &self.fields);
            holds(self.call(allows, call, Moment::ASKED, || Ok(address))?)
        })
    }
}

fn is_in_game() -> bool {
    THREAD.with(|thread| thread.world.get().is_some())
}

impl Condition for Node {
    fn check(&self, context: &Context) -> NodeResult<bool> {
        let call = &mut Call::reading(context, &self.fields);
        holds(self.call(self.tick, call, Moment::ASKED, || Ok(null_mut()))?)
    }
}

impl<S: Storage, const IS_ACTION: bool> NodeExecutor for Stateful<S, IS_ACTION> {
    type State = State<S>;

    #[inline(always)]
    fn execute(&self, context: &mut Context, state: &mut State<S>) -> NodeResult {
        if context.is_start() {
            // A state that is kept between runs may come from a run that a restore dropped.
            (state.header.has_begun, *state.ticket) = (false, None);
        } else if let Some(ticket) = &*state.ticket {
            return Ok(ticket.poll(context));
        }
        // The editor's simulation has no game, and there a decorator stands for its child.
        if !IS_ACTION && self.0.child_count == 1 && !is_in_game() {
            return Ok(context.tick_child(0));
        }
        let is_asked = !IS_ACTION && (context.is_start() || self.0.aborts_self);
        if is_asked && !self.allows(context, state)? {
            return Ok(Status::Failure);
        }
        match self.0.tick(context, state, IS_ACTION)? {
            BT_SUCCESS => Ok(Status::Success),
            BT_FAILURE => Ok(Status::Failure),
            BT_RUNNING => {
                Ok(state.ticket.as_ref().map_or(Status::Running, |ticket| ticket.poll(context)))
            }
            other => Err(unexpected(other, "`BT_SUCCESS`, `BT_FAILURE` or `BT_RUNNING`")),
        }
    }

    #[inline(always)]
    fn on_end(
        &self,
        context: &mut Context,
        state: &mut State<S>,
        ending: Ending,
    ) -> NodeResult<()> {
        let ending = match ending {
            Ending::Success => BT_SUCCESS,
            Ending::Failure => BT_FAILURE,
            Ending::Halted => BT_HALTED,
        };
        self.0.end(context, state, ending)
    }

    #[inline(always)]
    fn allows(&self, context: &Context, state: &State<S>) -> NodeResult<bool> {
        match self.0.node_type.callbacks.allows {
            Some(allows) if is_in_game() => self.0.call_allows(allows, context, &state.storage),
            _ => Ok(true),
        }
    }

    fn follow_children(&self, _: &mut State<S>, _: &ChildMoves) -> bool {
        // Only a composite could have the index of a child in its state.
        self.0.node_type.meta.kind != NodeKind::Composite
    }

    fn on_restore(&self, state: &mut State<S>) -> NodeResult<()> {
        state.on_restore(&self.0.node_type)
    }
}

impl<S: Storage> Service for Stateful<S, false> {
    type State = State<S>;

    fn start(&self, _: &mut Context, state: &mut State<S>) -> NodeResult<()> {
        state.header.has_begun = false;
        Ok(())
    }

    fn tick(&self, context: &mut Context, state: &mut State<S>) -> NodeResult<()> {
        self.0.tick(context, state, false).map(drop)
    }

    fn end(&self, context: &mut Context, state: &mut State<S>) -> NodeResult<()> {
        self.0.end(context, state, BT_NO_STATUS)
    }

    fn on_restore(&self, state: &mut State<S>) -> NodeResult<()> {
        state.on_restore(&self.0.node_type)
    }
}
