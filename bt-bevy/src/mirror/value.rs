//! Converts a reflected value to a blackboard value.

use std::borrow::Cow;
use std::time::Duration;

use bevy_ecs::entity::Entity;
use bevy_reflect::{PartialReflect, ReflectRef};
use bt_core::names::quote;
use bt_core::{Value, Vec2, Vec3};

use crate::ToBt;

pub(super) fn to_value(value: &dyn PartialReflect) -> Result<Value, String> {
    match value.reflect_ref() {
        ReflectRef::Struct(members) => {
            // A position is mirrored in every frame, and this way allocates nothing.
            let axis = |name| plain(members.field(name)?)?.to::<f64>();
            match (members.field_len(), axis("x"), axis("y"), axis("z")) {
                (2, Some(x), Some(y), _) => Ok(Vec2::new(x, y).into()),
                (3, Some(x), Some(y), Some(z)) => Ok(Vec3::new(x, y, z).into()),
                _ => {
                    let members =
                        members.iter_fields().map(|(name, one)| Ok((name, to_value(one)?)));
                    members.collect::<Result<Vec<_>, String>>().map(Value::map)
                }
            }
        }
        ReflectRef::TupleStruct(items) => match (items.field_len(), items.field(0)) {
            (1, Some(only)) => to_value(only),
            _ => items.iter_fields().map(to_value).collect(),
        },
        ReflectRef::Tuple(items) => items.iter_fields().map(to_value).collect(),
        ReflectRef::List(items) => items.iter().map(to_value).collect(),
        ReflectRef::Array(items) => items.iter().map(to_value).collect(),
        ReflectRef::Enum(choice) if value.reflect_module_path() == Some("core::option") => {
            choice.field_at(0).map_or(Ok(Value::NULL), to_value)
        }
        ReflectRef::Enum(choice) => Ok(choice.variant_name().into()),
        _ => plain(value).ok_or_else(|| {
            format!("a variable cannot hold a {}", quote(value.reflect_short_type_path()))
        }),
    }
}

fn plain(value: &dyn PartialReflect) -> Option<Value> {
    let value = value.try_as_reflect()?.as_any();
    macro_rules! first_of {
        ($($rust:ty),+ => |$found:ident| $convert:expr) => {$(
            if let Some($found) = value.downcast_ref::<$rust>() {
                return Some($convert.into());
            }
        )+};
    }
    first_of!(f32, f64, bool => |found| (*found));
    first_of!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |number| (*number as f64));
    first_of!(String, Cow<'static, str>, &'static str => |text| (&text[..]));
    first_of!(Entity => |entity| entity.to_bt());
    first_of!(Duration => |duration| duration.as_secs_f64());
    None
}
