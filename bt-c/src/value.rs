//! Values as C sees them, and the memory that their text and lists are lent from.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use bt_core::{Entity, Value, ValueType, Vec2, Vec3};
use bumpalo::Bump;

use crate::arguments::{null, slice, utf8};
use crate::error::{BT_ERROR_VALUE, Error, Result};

/// Which member of a `bt_value` is set. Treat a type that you do not know as `BT_NULL`.
pub type bt_type = i32;

/// No value. Writing this unsets a variable.
pub const BT_UNSET: bt_type = 0;
/// Null, which is also what a despawned entity becomes.
pub const BT_NULL: bt_type = 1;
/// `as.boolean`
pub const BT_BOOLEAN: bt_type = 2;
/// `as.number`
pub const BT_NUMBER: bt_type = 3;
/// `as.text`
pub const BT_TEXT: bt_type = 4;
/// The first two of `as.vector`
pub const BT_VECTOR2: bt_type = 5;
/// `as.vector`
pub const BT_VECTOR3: bt_type = 6;
/// `as.entity`
pub const BT_ENTITY: bt_type = 7;
/// `as.list`
pub const BT_LIST: bt_type = 8;
/// JSON in `as.text`. Any JSON can be written this way, and a JSON object is read this way.
pub const BT_JSON: bt_type = 9;
/// `as.pointer`: an object of the game's, which the library never reads, frees or saves.
pub const BT_POINTER: bt_type = 10;

/// The game's own id for a thing in its world.
pub type bt_entity = u64;

/// UTF-8 text. From the library it is also followed by a NUL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_text {
    /// The first byte.
    pub data: *const c_char,
    /// The number of bytes, without the NUL.
    pub length: usize,
}

/// A list of values.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_list {
    /// The first item.
    pub items: *const bt_value,
    /// The number of items.
    pub count: usize,
}

/// The content of a `bt_value`.
#[repr(C)]
#[derive(Clone, Copy)]
pub union bt_content {
    /// x, y and z.
    pub vector: [f64; 3],
    /// 0 is false. The library gives 1 for true.
    pub boolean: i32,
    /// It must be finite.
    pub number: f64,
    /// Text or JSON.
    pub text: bt_text,
    /// An entity.
    pub entity: bt_entity,
    /// A list.
    pub list: bt_list,
    /// An object of the game's.
    pub pointer: *mut c_void,
}

/// The value of a variable, a field or an event. It has 32 bytes in every release.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_value {
    /// Which member of `as` is set.
    pub r#type: bt_type,
    /// In a node's field of the type `options`, the index of the option. Otherwise it is unused.
    pub option: i32,
    /// The content.
    pub r#as: bt_content,
}

/// Bounds the stack, and ends a list that holds itself.
const MAX_LEVELS: usize = 128;
/// As many as fit in a variable.
const MAX_ITEMS: usize = (128 << 20) / 16;
/// An arena that has grown past this is freed, and not kept for the next call.
const MAX_KEPT_BYTES: usize = 1 << 20;

struct GamePointer(usize);

impl bt_value {
    pub(crate) const UNSET: bt_value =
        bt_value { r#type: BT_UNSET, option: 0, r#as: bt_content { vector: [0.0; 3] } };

    pub(crate) fn of_text(text: &str, arena: &mut Arena) -> bt_value {
        let mut out = bt_value { r#type: BT_TEXT, ..bt_value::UNSET };
        out.r#as.text = arena.text(text);
        out
    }

    /// Text and lists go in `arena`.
    pub(crate) fn of(value: Option<&Value>, arena: &mut Arena) -> bt_value {
        let mut out = bt_value::UNSET;
        let Some(value) = value else { return out };
        out.r#type = match value.value_type() {
            ValueType::Boolean => {
                out.r#as.boolean = i32::from(value.to() == Some(true));
                BT_BOOLEAN
            }
            ValueType::Number => {
                out.r#as.number = value.to().unwrap_or_default();
                BT_NUMBER
            }
            ValueType::String => {
                return bt_value::of_text(value.as_str().unwrap_or_default(), arena);
            }
            ValueType::Vector2 => {
                let Vec2 { x, y } = value.to().unwrap_or_default();
                out.r#as.vector = [x, y, 0.0];
                BT_VECTOR2
            }
            ValueType::Vector3 => {
                let Vec3 { x, y, z } = value.to().unwrap_or_default();
                out.r#as.vector = [x, y, z];
                BT_VECTOR3
            }
            ValueType::Entity => {
                out.r#as.entity = value.to::<Entity>().unwrap_or_default().to_bits();
                BT_ENTITY
            }
            ValueType::Array => {
                let values = value.as_list().unwrap_or_default();
                let items = arena.values(values.len());
                for (index, value) in values.iter().enumerate() {
                    // SAFETY: the arena has room for that many, and never moves what it holds.
                    unsafe { items.add(index).write(bt_value::of(Some(value), arena)) }
                }
                out.r#as.list = bt_list { items, count: values.len() };
                BT_LIST
            }
            _ if value.is_null() => BT_NULL,
            _ => match value.to::<Arc<GamePointer>>() {
                Some(pointer) => {
                    out.r#as.pointer = std::ptr::with_exposed_provenance_mut(pointer.0);
                    BT_POINTER
                }
                None => {
                    out.r#as.text = arena.text(&value.to_string());
                    BT_JSON
                }
            },
        };
        out
    }

    /// Copies the value that `pointer` names. `None` is `BT_UNSET`.
    #[inline]
    pub(crate) unsafe fn read(pointer: *const bt_value) -> Result<Option<Value>> {
        let value = unsafe { pointer.as_ref() }.ok_or_else(|| null("value"))?;
        match value.r#type {
            BT_UNSET => Ok(None),
            BT_NUMBER => Ok(Some(unsafe { value.r#as.number }.into())),
            _ => unsafe { value.copy(0, &mut 0) }.map(Some),
        }
    }

    /// As [`bt_value::read`], for an event, whose payload may be left out.
    pub(crate) unsafe fn read_payload(pointer: *const bt_value) -> Result<Value> {
        if pointer.is_null() { Ok(Value::NULL) } else { Ok(unsafe { Self::read(pointer) }?.into()) }
    }

    unsafe fn copy(&self, level: usize, items: &mut usize) -> Result<Value> {
        let content = &self.r#as;
        let text = |items: &mut usize| unsafe {
            let bytes = slice(content.text.data.cast(), content.text.length, "as.text.data")?;
            count(items, bytes.len() / 16)?;
            utf8(bytes, "as.text")
        };
        // SAFETY: only the member that the type names is read.
        Ok(unsafe {
            match self.r#type {
                BT_UNSET | BT_NULL => Value::NULL,
                BT_BOOLEAN => (content.boolean != 0).into(),
                BT_NUMBER => content.number.into(),
                BT_TEXT => text(items)?.into(),
                BT_VECTOR2 => Vec2::new(content.vector[0], content.vector[1]).into(),
                BT_VECTOR3 => {
                    Vec3::new(content.vector[0], content.vector[1], content.vector[2]).into()
                }
                BT_ENTITY => Entity::from_bits(content.entity).into(),
                BT_LIST if level == MAX_LEVELS => {
                    let message = format!("the list is nested more than {MAX_LEVELS} levels deep");
                    return Err(Error::new(BT_ERROR_VALUE, message));
                }
                BT_LIST => {
                    count(items, content.list.count)?;
                    let list = slice(content.list.items, content.list.count, "as.list.items")?;
                    list.iter().map(|item| item.copy(level + 1, items)).collect::<Result<_>>()?
                }
                BT_JSON => serde_json::from_str::<Value>(text(items)?).map_err(|error| {
                    Error::new(BT_ERROR_VALUE, format!("the value is not JSON: {error}"))
                })?,
                BT_POINTER if content.pointer.is_null() => Value::NULL,
                BT_POINTER => Arc::new(GamePointer(content.pointer.expose_provenance())).into(),
                other => return Err(Error::argument(format!("{other} is not a `bt_type`"))),
            }
        })
    }
}

fn count(items: &mut usize, more: usize) -> Result {
    *items = items.saturating_add(more);
    if *items > MAX_ITEMS {
        return Err(Error::new(BT_ERROR_VALUE, "the value is larger than 128 MiB"));
    }
    Ok(())
}

thread_local! {
    /// Arenas to use again, so that a steady tick allocates nothing.
    #[expect(clippy::vec_box, reason = "an arena is lent as one pointer")]
    static SPARE: RefCell<Vec<Box<Bump>>> = const { RefCell::new(Vec::new()) };
    static RETURNED: RefCell<[Arena; ResultOf::COUNT]> = RefCell::default();
}

/// The functions that return text or lists. Each keeps its last result.
pub(crate) enum ResultOf {
    AgentGet,
    AgentSave,
    Drain,
    EditorUrl,
    Export,
    GetGlobal,
    ManagerSave,
}

impl ResultOf {
    const COUNT: usize = ResultOf::ManagerSave as usize + 1;

    /// Creates a result, which stays valid until the function's next one on this thread.
    pub fn keep<R>(self, create: impl FnOnce(&mut Arena) -> R) -> R {
        let mut arena = Arena::default();
        let result = create(&mut arena);
        if arena.0.is_some() {
            let swap = |kept: &RefCell<[Arena; ResultOf::COUNT]>| {
                std::mem::swap(&mut kept.borrow_mut()[self as usize], &mut arena);
            };
            // Once the thread's storage is gone, nothing else could keep the result alive.
            if RETURNED.try_with(swap).is_err() {
                std::mem::forget(arena);
            }
        }
        result
    }
}

/// Memory for what is lent to C. It takes none until it is used.
#[derive(Default)]
pub(crate) struct Arena(Option<Box<Bump>>);

impl Arena {
    fn bump(&mut self) -> &Bump {
        self.0.get_or_insert_with(|| {
            SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default()
        })
    }

    pub fn text(&mut self, text: &str) -> bt_text {
        let bytes = self.bump().alloc_slice_fill_copy(text.len() + 1, 0_u8);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        bt_text { data: bytes.as_ptr().cast(), length: text.len() }
    }

    pub fn values(&mut self, count: usize) -> *mut bt_value {
        self.bump().alloc_slice_fill_copy(count, bt_value::UNSET).as_mut_ptr()
    }
}

impl Drop for Arena {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn keep(mut bump: Box<Bump>) {
            if bump.allocated_bytes() <= MAX_KEPT_BYTES {
                bump.reset();
                _ = SPARE.try_with(|spare| spare.borrow_mut().push(bump));
            }
        }
        self.0.take().into_iter().for_each(keep);
    }
}
