//! The operators and functions that propagate null.
//!
//! All use only float operations that IEEE 754 defines to the bit, so runs agree across platforms.

use crate::base::value::Repr;
use crate::{Value, Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Index,
    Abs,
    Min,
    Max,
    Clamp,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Lerp,
    Len,
    Distance,
    Dot,
    MakeVec2,
    MakeVec3,
    Normalize,
    // These are implemented in `lists`.
    Append,
    Without,
    Slice,
    Contains,
    Str,
}

use Operation::*;

impl Operation {
    /// Returns its name and a description of its arguments.
    pub fn wording(self) -> (&'static str, &'static str) {
        const VECTORS: &str = "two vectors of one size";
        match self {
            Add => ("+", "two numbers, two strings, or two vectors of one size"),
            Subtract => ("-", "two numbers, or two vectors of one size"),
            Multiply => ("*", "two numbers, or a vector and a number"),
            Divide => ("/", "a number or a vector, and then a number"),
            Remainder => ("%", "two numbers"),
            Negate => ("-", "a number or a vector"),
            Index => ("[]", "an array and a number, or an object or a vector and a member's name"),
            Abs => ("abs", "one number"),
            Min => ("min", "two or more numbers"),
            Max => ("max", "two or more numbers"),
            Clamp => ("clamp", "three numbers: a value, the minimum and the maximum"),
            Floor => ("floor", "one number"),
            Ceil => ("ceil", "one number"),
            Round => ("round", "one number"),
            Sqrt => ("sqrt", "one number"),
            Lerp => ("lerp", "two numbers or two vectors of one size, and then a number"),
            Len => ("len", "one string, array, object or vector"),
            Distance => ("distance", VECTORS),
            Dot => ("dot", VECTORS),
            MakeVec2 => ("vec2", "two numbers"),
            MakeVec3 => ("vec3", "three numbers"),
            Normalize => ("normalize", "one vector"),
            Append => ("append", "an array and a value"),
            Without => ("without", "an array and a value"),
            Slice => {
                ("slice", "an array, the index to start at, and optionally the one to end before")
            }
            Contains => ("contains", "an array and a value, or two strings"),
            Str => ("str", "one value"),
        }
    }

    /// Returns the error message for arguments of the wrong types, given a description of each.
    pub fn refusal(self, arguments: &[String]) -> String {
        match (self, arguments) {
            (Index, [whole, part]) => format!("{part} cannot be used to index {whole}"),
            _ => format!("`{}` cannot take {}", self.wording().0, arguments.join(" and ")),
        }
    }

    /// Returns the result for two numbers, if it is a binary numeric operation. The result may not
    /// be finite.
    #[inline]
    pub(super) fn of_two_numbers(self, a: f64, b: f64) -> Option<f64> {
        Some(match self {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            Remainder => match a % b {
                rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => rest + b,
                rest => rest,
            },
            Min => a.min(b),
            Max => a.max(b),
            _ => return None,
        })
    }

    /// Returns the result, or `None` for arguments of the wrong types.
    pub fn apply(self, arguments: &[Value]) -> Option<Value> {
        if arguments.iter().any(Value::is_null) {
            return Some(Value::NULL);
        }
        let at = |index: usize| arguments[index].as_number();
        match (self, arguments) {
            (Index, [whole, part]) => part_of(whole, part),
            (Len, [Value(Repr::Text(text))]) => Some(text.chars().count().into()),
            (Len, [Value(Repr::List(items))]) => Some(items.len().into()),
            (Len, [Value(Repr::Map(members))]) => Some(members.len().into()),
            (Add, [Value(Repr::Text(a)), Value(Repr::Text(b))]) => Some([&**a, b].concat().into()),
            (MakeVec2, _) => Some(Vec2::new(at(0)?, at(1)?).into()),
            (MakeVec3, _) => Some(Vec3::new(at(0)?, at(1)?, at(2)?).into()),
            _ if arguments.iter().all(|one| one.as_number().is_some()) => {
                let or_zero =
                    |index| arguments.get(index).and_then(Value::as_number).unwrap_or(0.0);
                self.of_numbers([0, 1, 2].map(or_zero)).map(number)
            }
            _ => self.of_vectors(arguments),
        }
    }

    /// Returns the result for numeric arguments. Those that it does not take are ignored.
    #[inline]
    pub(super) fn of_numbers(self, [a, b, c]: [f64; 3]) -> Option<f64> {
        Some(match self {
            Negate => -a,
            Abs => a.abs(),
            Floor => a.floor(),
            Ceil => a.ceil(),
            Round => a.round(),
            Sqrt => a.sqrt(),
            Clamp => a.max(b).min(c),
            Lerp => lerp(a, b, c),
            _ => return self.of_two_numbers(a, b),
        })
    }

    fn of_vectors(self, arguments: &[Value]) -> Option<Value> {
        let (first, rest) = match arguments {
            [Value(Repr::Number(_)), vector] if self == Multiply => (vector, &arguments[..1]),
            _ => arguments.split_first()?,
        };
        let (a, size) = axes(first)?;
        let other = || axes(&rest[0]).filter(|(_, other)| *other == size).map(|(b, _)| b);
        let factor = || rest.last()?.as_number();
        let result = match self {
            Len => return Some(number(a.length())),
            Distance => return Some(number(a.distance(other()?))),
            Dot => return Some(number(a.dot(other()?))),
            Normalize => normalize(a),
            Negate => -a,
            Add => a + other()?,
            Subtract => a - other()?,
            Multiply => a * factor()?,
            Divide => a / factor()?,
            Lerp => {
                let (b, t) = (other()?, factor()?);
                Vec3::new(lerp(a.x, b.x, t), lerp(a.y, b.y, t), lerp(a.z, b.z, t))
            }
            _ => return None,
        } + Vec3::ZERO;
        Some(match size {
            _ if !result.is_finite() => Value::NULL,
            2 => Vec2::new(result.x, result.y).into(),
            _ => result.into(),
        })
    }
}

/// Adding 0 turns -0 into 0. Platforms differ in which of the two `min` and `max` return.
#[inline]
pub(super) fn number(result: f64) -> Value {
    if result.is_finite() { (result + 0.0).into() } else { Value::NULL }
}

/// The result is not finite for a zero vector.
fn normalize(vector: Vec3) -> Vec3 {
    // The squares of very large or very small axes would overflow or vanish.
    let largest = vector.x.abs().max(vector.y.abs()).max(vector.z.abs());
    let scaled = if (1e-150..1e150).contains(&largest) { vector } else { vector / largest };
    scaled / scaled.length()
}

fn lerp(from: f64, to: f64, share: f64) -> f64 {
    // The formula is exact at 0, and may miss `to` by a rounding at 1.
    if share == 1.0 { to } else { from + (to - from) * share }
}

/// Returns a 2D or 3D vector's components, and how many it has.
fn axes(value: &Value) -> Option<(Vec3, u8)> {
    let flat = value.to::<Vec2>().map(|Vec2 { x, y }| (Vec3::new(x, y, 0.0), 2));
    flat.or_else(|| Some((value.to()?, 3)))
}

fn part_of(whole: &Value, part: &Value) -> Option<Value> {
    let found = match (&whole.0, &part.0) {
        (Repr::List(_), Repr::Number(index)) if *index < 0.0 => None,
        (Repr::List(items), Repr::Number(index)) => items.get(*index as usize).cloned(),
        (Repr::List(_), Repr::Text(name)) => {
            let vector = whole.to::<Vec2>().map(Value::from);
            vector.or_else(|| whole.to::<Vec3>().map(Value::from))?.member(name)
        }
        (Repr::Map(_) | Repr::Object(_) | Repr::Vec2(_) | Repr::Vec3(_), Repr::Text(name)) => {
            whole.member(name)
        }
        _ => return None,
    };
    Some(found.into())
}
