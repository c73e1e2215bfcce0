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

use super::call::{Access, Call, Lent, THREAD, bt_call, bt_context};
use super::fields::Fields;
use super::frames::FrameKey;
use super::numbers::Numbers;
use super::state::{Header, Inline, OnHeap, State, Storage};
use super::{BT_FAILURE, BT_HALTED, BT_NO_STATUS, BT_RUNNING, BT_SUCCESS, NodeType, bt_status};
use crate::arguments::UserData;
use crate::error::callback;
use crate::value::{Arena, bt_value};

type Callback<R> = unsafe extern "C" fn(bt_context, *const bt_call) -> R;

/// One node of a tree. The fields are dropped in this order.
struct Node {
    prepared: UserData,
    /// It is boxed, since frames point to it.
    fields: Box<Fields>,
    is_literal: bool,
    node_type: Arc<NodeType>,
    tick: Callback<bt_status>,
    end: Option<Callback<()>>,
    header: Header,
    /// It is 0 if the type has no state, whose address must then be NULL. Otherwise all its bits are set.
    state_mask: usize,
    child_count: u32,
    aborts_self: bool,
    frame: FrameKey,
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
        // With one type for these, the VM's call of most nodes has one target, which is easy to predict.
        0..=8 => with::<Inline<1>>(node_type),
        9..=32 => with::<Inline<4>>(node_type),
        33..=128 => with::<Inline<16>>(node_type),
        _ => with::<OnHeap>(node_type),
    }
}

/// Keeps a rare case's code apart, so that the common case need not prepare its arguments.
#[cold]
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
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
            frame: FrameKey::new(),
            is_literal: fields.are_literal(),
            fields: Box::new(fields),
            node_type: node_type.clone(),
            tick: callbacks.tick?,
            end: callbacks.end,
            header: Header::begun(node_type),
            state_mask: if callbacks.has_state() { !0 } else { 0 },
            child_count: loader.children().len() as u32,
            aborts_self: loader.abort_type().aborts_self(),
        })
    }

    fn new_frame(&self) -> (bt_call, Call<'static>) {
        let numbers = Numbers::new(&self.fields.numbers);
        let given = bt_call {
            size: size_of::<bt_call>() as u32,
            is_start: 0,
            ending: BT_NO_STATUS,
            child_count: self.child_count,
            entity: 0,
            dt: 0.0,
            time: 0.0,
            fields: self.fields.literals.as_ptr(),
            numbers: numbers.pointers.as_ptr(),
            state: null_mut(),
            world: null_mut(),
            user: self.node_type.user.pointer,
            node: self.prepared.pointer,
        };
        (given, Call::idle(&self.fields, numbers))
    }

    /// `state` is asked for last, so that it is not touched unless the callback is called.
    #[inline(always)]
    fn call<R>(
        &self,
        callback: Callback<R>,
        lent: Lent,
        moment: Moment,
        state: impl FnOnce() -> NodeResult<*mut c_void>,
    ) -> NodeResult<R> {
        if self.is_literal {
            return self.call_with(callback, lent, moment, None, state);
        }
        self.evaluate_and_call(callback, lent, moment, state)
    }

    #[inline(never)]
    fn evaluate_and_call<R>(
        &self,
        callback: Callback<R>,
        lent: Lent,
        moment: Moment,
        state: impl FnOnce() -> NodeResult<*mut c_void>,
    ) -> NodeResult<R> {
        if !is_in_game() {
            return Err(outside_the_game());
        }
        let mut arena = Arena::default();
        let fields = self.fields.values(lent.context(), &mut arena, moment.is_end)?;
        self.call_with(callback, lent, moment, Some(fields), state)
    }

    /// `fields` is `None` if they are all literal.
    #[inline(always)]
    fn call_with<R>(
        &self,
        callback: Callback<R>,
        lent: Lent,
        moment: Moment,
        fields: Option<*const bt_value>,
        state: impl FnOnce() -> NodeResult<*mut c_void>,
    ) -> NodeResult<R> {
        // SAFETY: the thread's storage has no destructor, so it outlives this call.
        let thread = unsafe { &*THREAD.with(std::ptr::from_ref) };
        let world = thread.world.get().ok_or_else(outside_the_game)?;
        // This may call the game, which could use the node's frame, so it comes first.
        let (state, context) = (state()?, lent.context());
        let frame = thread.frames.idle(&self.frame, || self.new_frame());
        // SAFETY: the frame is idle, of this thread, and this node's.
        unsafe {
            let given = &mut (*frame.as_ptr()).given;
            given.state = state.map_addr(|address| address & self.state_mask);
            (given.world, given.ending) = (world, moment.ending);
            (given.is_start, given.entity) = (moment.is_start.into(), context.entity().to_bits());
            (given.dt, given.time) = (context.dt(), context.time());
            given.fields = fields.unwrap_or(given.fields);
            Call::run(frame, thread, lent, |handle| callback(handle, given))
        }
    }

    #[inline(always)]
    fn tick<S: Storage>(
        &self,
        context: &mut Context,
        state: &mut State<S>,
        is_action: bool,
    ) -> NodeResult<bt_status> {
        match self.is_literal {
            true => self.call_tick(context, state, is_action),
            false => out_of_line(move || self.call_tick(context, state, is_action)),
        }
    }

    #[inline(always)]
    fn call_tick<S: Storage>(
        &self,
        context: &mut Context,
        state: &mut State<S>,
        is_action: bool,
    ) -> NodeResult<bt_status> {
        let State { header, ticket, storage } = state;
        let access = if is_action { Access::Defer(ticket.into()) } else { Access::Write };
        let moment = Moment { is_start: !header.has_begun, ..Moment::ASKED };
        self.call(self.tick, Lent::writing(context, access), moment, || {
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
        match self.end {
            Some(end) if has_begun => self.call_end(end, context, &mut state.storage, ending),
            _ => Ok(()),
        }
    }

    #[cold]
    #[inline(never)]
    fn call_end(
        &self,
        end: Callback<()>,
        context: &mut Context,
        storage: &mut impl Storage,
        ending: bt_status,
    ) -> NodeResult<()> {
        let lent = Lent::writing(context, Access::Write);
        let moment = Moment { is_start: false, is_end: true, ending };
        self.call(end, lent, moment, || storage.address(&self.node_type))
    }

    #[inline(never)]
    fn call_allows(
        &self,
        allows: Callback<bt_status>,
        context: &Context,
        storage: &impl Storage,
    ) -> NodeResult<bool> {
        storage.peek(&self.node_type, |address| {
            let lent = Lent::reading(context);
            holds(self.call(allows, lent, Moment::ASKED, || Ok(address))?)
        })
    }
}

fn is_in_game() -> bool {
    THREAD.with(|thread| thread.world.get().is_some())
}

impl Condition for Node {
    fn check(&self, context: &Context) -> NodeResult<bool> {
        let lent = Lent::reading(context);
        holds(self.call(self.tick, lent, Moment::ASKED, || Ok(null_mut()))?)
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
