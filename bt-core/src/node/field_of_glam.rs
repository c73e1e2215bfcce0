//! glam 0.33's vectors and quaternions, as values and as fields.

use crate::format::meta::{FieldMeta, FieldType};
use crate::json::Json;
use crate::{Field, FromValue, Loader, Setting, Value, ValueType, Vec2, Vec3};

/// Converts to `f32` and clamps to its range, as reading a variable as `f32` does.
#[inline]
fn narrow(axis: f64) -> f32 {
    axis.clamp(f32::MIN.into(), f32::MAX.into()) as f32
}

macro_rules! field {
    ($glam:ident: $field_type:expr) => {
        impl Field for glam::$glam {
            type Literal = Self;

            fn field_type() -> FieldType {
                $field_type
            }

            fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
                super::field::load_plain(setting, loader)
            }
        }

        impl From<glam::$glam> for Json {
            fn from(value: glam::$glam) -> Self {
                Json::of_checked_value(value.into())
            }
        }
    };
}

macro_rules! vectors {
    ($($glam:ident as $own:ident, $kind:ident: $convert:path;)+) => {$(
        impl From<glam::$glam> for $own {
            #[inline]
            fn from(vector: glam::$glam) -> Self {
                vector.to_array().map(f64::from).into()
            }
        }

        impl From<$own> for glam::$glam {
            #[inline]
            fn from(vector: $own) -> Self {
                Self::from_array(<[f64; _]>::from(vector).map($convert))
            }
        }

        impl From<glam::$glam> for Value {
            #[inline]
            fn from(vector: glam::$glam) -> Self {
                $own::from(vector).into()
            }
        }

        impl FromValue for glam::$glam {
            const TYPE: ValueType = ValueType::$kind;

            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                value.to::<$own>().map(Self::from)
            }
        }

        field!($glam: FieldType::$kind);
    )+};
}

vectors! {
    Vec2 as Vec2, Vector2: narrow;
    Vec3 as Vec3, Vector3: narrow;
    Vec3A as Vec3, Vector3: narrow;
    DVec2 as Vec2, Vector2: std::convert::identity;
    DVec3 as Vec3, Vector3: std::convert::identity;
}

const AXES: [&str; 4] = ["x", "y", "z", "w"];

macro_rules! of_four_axes {
    ($($glam:ident),+) => {$(
        /// An object of `x`, `y`, `z` and `w`.
        impl From<glam::$glam> for Value {
            fn from(value: glam::$glam) -> Self {
                Value::map(AXES.into_iter().zip(value.to_array().map(Value::from)))
            }
        }

        impl FromValue for glam::$glam {
            const TYPE: ValueType = ValueType::Object;

            fn from_value(value: &Value) -> Option<Self> {
                let [x, y, z, w] = AXES.map(|axis| value.member(axis)?.to());
                Some(Self::from_array([x?, y?, z?, w?]))
            }
        }

        field!($glam: FieldType::Struct { fields: AXES.map(|axis| FieldMeta::new(axis, FieldType::Number)).into() });
    )+};
}

of_four_axes!(Quat, DQuat, Vec4, DVec4);
