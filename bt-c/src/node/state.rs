//! A node's state for one agent: plain bytes, or an object of the game's.
//!
//! The core lays out states by their Rust type, so small ones are rounded up to a few sizes.

use std::borrow::Cow;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::Arc;

use bt_core::{NodeError, NodeResult, Transient};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::NodeType;
use super::ticket::Ticket;
use crate::error::{BT_ERROR_CALLBACK, Error, Result, callback};
use crate::files::collect;

const WORD: usize = size_of::<u64>();

/// What a state was made for. It is written in one store at each call.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(super) struct Header {
    size: u32,
    version: u16,
    /// False until a callback has seen the state.
    is_used: bool,
    /// Whether `tick` has been called in this run.
    pub has_begun: bool,
}

impl Header {
    pub fn begun(node_type: &NodeType) -> Header {
        let (size, version) = (node_type.callbacks.state_size, node_type.callbacks.state_version);
        Header { size, version: version as u16, is_used: true, has_begun: true }
    }
}

#[derive(Clone, Default)]
pub(super) struct State<S> {
    pub header: Header,
    pub ticket: Transient<Ticket>,
    pub storage: S,
}

/// The form in a snapshot, which is the same for every storage. It is a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Saved<B> {
    has_begun: bool,
    /// It holds something while the node has a ticket, or an object that cannot be saved.
    left_out: Transient<()>,
    bytes: Option<Bytes<B>>,
}

#[derive(Serialize, Deserialize)]
struct Bytes<B> {
    version: u16,
    size: u32,
    /// Eight bytes each, little-endian.
    words: B,
}

struct LittleEndian<'w>(Cow<'w, [u64]>);

impl Serialize for LittleEndian<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().map(|word| word.to_le()))
    }
}

/// A state's size in bytes, and those bytes.
type Content<'s> = (u32, Cow<'s, [u64]>);

pub(super) trait Storage: Clone + Default + Send + Sync + 'static {
    /// Returns the address that callbacks are given.
    fn address(&mut self, node_type: &Arc<NodeType>) -> NodeResult<*mut c_void>;

    /// Returns `None` for an object that cannot be saved. `size` is that of plain bytes.
    fn save(&self, size: u32) -> Result<Option<Content<'_>>>;

    /// Words beyond its room are cut off, and the header's size then fails the restore.
    fn of_words(words: Vec<u64>) -> Self;

    /// Lends an address that must not be written.
    fn peek<R>(
        &self,
        node_type: &Arc<NodeType>,
        read: impl FnOnce(*mut c_void) -> NodeResult<R>,
    ) -> NodeResult<R> {
        read(self.clone().address(node_type)?)
    }

    fn load_object(&mut self, _: &Arc<NodeType>, _: Header) -> Result {
        Ok(())
    }
}

impl<S: Storage> State<S> {
    pub fn on_restore(&mut self, node_type: &Arc<NodeType>) -> NodeResult<()> {
        let (saved, now) = (self.header, Header::begun(node_type));
        if !saved.is_used {
            Ok(())
        } else if node_type.callbacks.create_state.is_some() {
            self.header.version = now.version;
            self.storage
                .load_object(node_type, saved)
                .map_err(|error| NodeError::new(error.message()))
        } else if (saved.size, saved.version) == (now.size, now.version) {
            Ok(())
        } else {
            Err(NodeError::new(format!(
                "it had {} bytes and version {}, and now has {} bytes and version {}",
                saved.size, saved.version, now.size, now.version
            )))
        }
    }
}

impl<S: Storage> Serialize for State<S> {
    fn serialize<T: Serializer>(&self, to: T) -> std::result::Result<T::Ok, T::Error> {
        let Header { size, version, is_used, has_begun } = self.header;
        let content = if is_used { self.storage.save(size) } else { Ok(None) };
        let content = content.map_err(|error| ser::Error::custom(error.message()))?;
        let is_whole = self.ticket.is_none() && is_used == content.is_some();
        let left_out = if is_whole { Transient::default() } else { Transient::new(()) };
        let bytes =
            content.map(|(size, words)| Bytes { version, size, words: LittleEndian(words) });
        Saved { has_begun, left_out, bytes }.serialize(to)
    }
}

impl<'de, S: Storage> Deserialize<'de> for State<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        let Saved::<Vec<u64>> { has_begun, bytes, .. } = Saved::deserialize(from)?;
        let Some(Bytes { version, size, mut words }) = bytes else { return Ok(State::default()) };
        if words.len() != (size as usize).div_ceil(WORD) {
            return Err(de::Error::custom("its bytes are not of its size"));
        }
        words.iter_mut().for_each(|word| *word = u64::from_le(*word));
        let header = Header { size, version, is_used: true, has_begun };
        Ok(State { header, ticket: Transient::default(), storage: S::of_words(words) })
    }
}

/// Plain bytes in the agent's own memory.
#[derive(Clone)]
pub(super) struct Inline<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for Inline<WORDS> {
    fn default() -> Self {
        Inline([0; WORDS])
    }
}

impl<const WORDS: usize> Storage for Inline<WORDS> {
    #[inline(always)]
    fn address(&mut self, _: &Arc<NodeType>) -> NodeResult<*mut c_void> {
        Ok(self.0.as_mut_ptr().cast())
    }

    fn save(&self, size: u32) -> Result<Option<Content<'_>>> {
        Ok(Some((size, self.0[..(size as usize).div_ceil(WORD)].into())))
    }

    fn of_words(words: Vec<u64>) -> Self {
        Inline(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
    }
}

/// Many plain bytes, or an object. It is created at the first call.
#[derive(Default)]
pub(super) enum OnHeap {
    #[default]
    Empty,
    Words(Vec<u64>),
    Object(Object),
}

pub(super) struct Object {
    address: *mut c_void,
    node_type: Arc<NodeType>,
}

// SAFETY: it is only passed back to the game, by the thread that is using its manager or checkpoint.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}

impl Object {
    fn new(
        name: &str,
        node_type: &Arc<NodeType>,
        create: impl FnOnce(*mut c_void, *mut *mut c_void) -> i32,
    ) -> Result<Object> {
        let mut address = null_mut();
        callback(name, || create(node_type.user.pointer, &mut address))?;
        Ok(Object { address, node_type: node_type.clone() })
    }

    fn load(node_type: &Arc<NodeType>, bytes: &[u8], version: u32) -> Result<Object> {
        let missing = || Error::new(BT_ERROR_CALLBACK, "the node type has no `load_state`");
        let load = node_type.callbacks.load_state.ok_or_else(missing)?;
        Object::new("load_state", node_type, |user, out| unsafe {
            load(user, bytes.as_ptr().cast(), bytes.len(), version, out)
        })
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        let Some(save) = self.node_type.callbacks.save_state else { return Ok(None) };
        let user = self.node_type.user.pointer;
        Ok(Some(collect("save_state", |sink| unsafe { save(user, self.address, sink) })?.bytes))
    }

    fn copy(&self) -> Result<Option<Object>> {
        let (node_type, callbacks) = (&self.node_type, &self.node_type.callbacks);
        let copied = match callbacks.copy_state {
            Some(copy) => Some(Object::new("copy_state", node_type, |user, out| unsafe {
                copy(user, self.address, out)
            })),
            None => {
                self.save()?.map(|bytes| Object::load(node_type, &bytes, callbacks.state_version))
            }
        };
        copied.transpose()
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let Some(drop_state) = self.node_type.callbacks.drop_state {
            unsafe { drop_state(self.node_type.user.pointer, self.address) }
        }
    }
}

/// What a failed copy unwinds with, since `Clone` cannot return an error. The core reports a
/// `String`, so the mark is in the text.
const COPY_FAILED: &str = "a state could not be copied: ";

/// Does work that clones states, and returns the error of a callback that failed in it.
pub(crate) fn copying<R>(work: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast_ref::<String>() {
        Some(message) if message.starts_with(COPY_FAILED) => Error::new(BT_ERROR_CALLBACK, message),
        _ => resume_unwind(payload),
    })
}

impl Clone for OnHeap {
    fn clone(&self) -> Self {
        match self {
            OnHeap::Empty => OnHeap::Empty,
            OnHeap::Words(words) => OnHeap::Words(words.clone()),
            OnHeap::Object(object) => match object.copy() {
                Ok(copy) => copy.map_or(OnHeap::Empty, OnHeap::Object),
                // Unlike a panic, this prints nothing.
                Err(error) => resume_unwind(Box::new(format!("{COPY_FAILED}{}", error.message()))),
            },
        }
    }
}

impl Storage for OnHeap {
    fn address(&mut self, node_type: &Arc<NodeType>) -> NodeResult<*mut c_void> {
        match self {
            OnHeap::Words(words) => return Ok(words.as_mut_ptr().cast()),
            OnHeap::Object(object) => return Ok(object.address),
            OnHeap::Empty => {}
        }
        *self = match node_type.callbacks.create_state {
            Some(create) => OnHeap::Object(
                Object::new("create_state", node_type, |user, out| unsafe { create(user, out) })
                    .map_err(|error| NodeError::new(error.message()))?,
            ),
            None => {
                OnHeap::Words(vec![0; (node_type.callbacks.state_size as usize).div_ceil(WORD)])
            }
        };
        self.address(node_type)
    }

    fn save(&self, size: u32) -> Result<Option<Content<'_>>> {
        let bytes = match self {
            OnHeap::Empty => None,
            OnHeap::Words(words) => return Ok(Some((size, words.into()))),
            OnHeap::Object(object) => object.save()?,
        };
        let Some(mut bytes) = bytes else { return Ok(None) };
        let size =
            u32::try_from(bytes.len()).map_err(|_| Error::argument("the state is over 4 GiB"))?;
        bytes.resize(bytes.len().next_multiple_of(WORD), 0);
        Ok(Some((size, bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect())))
    }

    fn of_words(words: Vec<u64>) -> Self {
        OnHeap::Words(words)
    }

    fn peek<R>(
        &self,
        node_type: &Arc<NodeType>,
        read: impl FnOnce(*mut c_void) -> NodeResult<R>,
    ) -> NodeResult<R> {
        match self {
            OnHeap::Object(object) => read(object.address),
            _ => read(self.clone().address(node_type)?),
        }
    }

    fn load_object(&mut self, node_type: &Arc<NodeType>, saved: Header) -> Result {
        if let OnHeap::Words(words) = self {
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
            let bytes = &bytes[..saved.size as usize];
            *self = OnHeap::Object(Object::load(node_type, bytes, saved.version.into())?);
        }
        Ok(())
    }
}
