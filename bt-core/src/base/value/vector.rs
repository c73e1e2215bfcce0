//! Simple vector types. They convert to and from arrays, and so to any math library's vectors.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

macro_rules! vector {
    ($(#[$doc:meta])* $name:ident, $size:literal: $($axis:ident),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct $name {
            $(#[doc = concat!("The ", stringify!($axis), " axis.")] pub $axis: f64,)+
        }

        impl $name {
            /// The zero vector.
            pub const ZERO: Self = Self { $($axis: 0.0),+ };

            /// Creates a vector from its components.
            pub const fn new($($axis: f64),+) -> Self {
                Self { $($axis),+ }
            }

            /// Returns the dot product.
            pub fn dot(self, other: Self) -> f64 {
                0.0 $(+ self.$axis * other.$axis)+
            }

            /// Returns the length.
            pub fn length(self) -> f64 {
                self.dot(self).sqrt()
            }

            /// Returns the distance between two points.
            pub fn distance(self, other: Self) -> f64 {
                (self - other).length()
            }

            /// Returns this vector scaled to length 1, or zero if it has no direction.
            pub fn normalize_or_zero(self) -> Self {
                Some(self / self.length()).filter(|unit| unit.is_finite()).unwrap_or(Self::ZERO)
            }

            /// Returns `true` if every component is finite.
            pub fn is_finite(self) -> bool {
                $(self.$axis.is_finite())&&+
            }
        }

        impl Add for $name {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),+ }
            }
        }

        impl Sub for $name {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),+ }
            }
        }

        impl Mul<f64> for $name {
            type Output = Self;
            fn mul(self, factor: f64) -> Self {
                Self { $($axis: self.$axis * factor),+ }
            }
        }

        impl Div<f64> for $name {
            type Output = Self;
            fn div(self, divisor: f64) -> Self {
                Self { $($axis: self.$axis / divisor),+ }
            }
        }

        impl Neg for $name {
            type Output = Self;
            fn neg(self) -> Self {
                self * -1.0
            }
        }

        impl AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $name {
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl From<[f64; $size]> for $name {
            fn from([$($axis),+]: [f64; $size]) -> Self {
                Self { $($axis),+ }
            }
        }

        impl From<$name> for [f64; $size] {
            fn from(vector: $name) -> Self {
                [$(vector.$axis),+]
            }
        }
    };
}

vector! {
    /// A 2D point or direction.
    Vec2, 2: x, y
}
vector! {
    /// A 3D point or direction.
    Vec3, 3: x, y, z
}
