//! The types that each operator and function takes and returns.

use super::Operation::{self, *};
use super::types::Types;
use crate::ValueType;

pub(super) const FUNCTIONS: &[Operation] = &[
    Abs, Min, Max, Clamp, Floor, Ceil, Round, Sqrt, Lerp, Len, Distance, Dot, MakeVec2, MakeVec3,
    Normalize, Append, Without, Slice, Contains, Str,
];

/// The types of the arguments, and of the result.
type Signature = (&'static [Types], Types);

impl Operation {
    fn signatures(self) -> &'static [Signature] {
        const N: Types = Types::NUMBER;
        const S: Types = Types::STRING;
        const IN2: Types = Types::serving_as(ValueType::Vector2);
        const IN3: Types = Types::serving_as(ValueType::Vector3);
        const V2: Types = Types::VECTOR2;
        const V3: Types = Types::VECTOR3;
        const VECTOR: Types = IN2.or(IN3);
        const SIZED: Types = S.or(Types::ARRAY).or(Types::OBJECT);
        const LIST: Types = Types::ARRAY;
        match self {
            Add => &[(&[N, N], N), (&[S, S], S), (&[IN2, IN2], V2), (&[IN3, IN3], V3)],
            Subtract => &[(&[N, N], N), (&[IN2, IN2], V2), (&[IN3, IN3], V3)],
            Multiply => {
                &[(&[N, N], N), (&[IN2, N], V2), (&[IN3, N], V3), (&[N, IN2], V2), (&[N, IN3], V3)]
            }
            Divide => &[(&[N, N], N), (&[IN2, N], V2), (&[IN3, N], V3)],
            Remainder | Min | Max => &[(&[N, N], N)],
            Negate => &[(&[N], N), (&[IN2], V2), (&[IN3], V3)],
            Index => &[
                (&[Types::ARRAY, N], Types::ANY),
                (&[Types::MAP, S], Types::ANY),
                (&[VECTOR, S], N),
            ],
            Abs | Floor | Ceil | Round | Sqrt => &[(&[N], N)],
            Clamp => &[(&[N, N, N], N)],
            Lerp => &[(&[N, N, N], N), (&[IN2, IN2, N], V2), (&[IN3, IN3, N], V3)],
            Len => &[(&[SIZED], N)],
            Distance | Dot => &[(&[IN2, IN2], N), (&[IN3, IN3], N)],
            MakeVec2 => &[(&[N, N], V2)],
            MakeVec3 => &[(&[N, N, N], V3)],
            Normalize => &[(&[IN2], V2), (&[IN3], V3)],
            Append | Without => &[(&[LIST, Types::ANY], LIST)],
            Slice => &[(&[LIST, N, N], LIST)],
            Contains => &[(&[LIST, Types::ANY], Types::BOOLEAN), (&[S, S], Types::BOOLEAN)],
            Str => &[(&[Types::ANY], S)],
        }
    }

    /// Returns the number of arguments. A longer `min` or `max` is a chain of pairs.
    pub(super) fn arity(self) -> usize {
        self.signatures()[0].0.len()
    }

    /// Returns the possible result types for these arguments, or `None` if no signature matches.
    pub(super) fn gives(self, arguments: &[Types]) -> Option<Types> {
        let fits = |takes: &[Types]| takes.iter().zip(arguments).all(|(a, b)| a.overlaps(*b));
        let fitting = self.signatures().iter().filter(|(takes, _)| fits(takes));
        fitting.map(|(_, gives)| *gives).reduce(Types::or)
    }
}
