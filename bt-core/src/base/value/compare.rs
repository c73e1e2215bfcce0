//! Equality and order between values.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Entity, Repr, Value};

/// A comparison operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Comparison {
    /// `==`
    #[default]
    Equals,
    /// `!=`
    NotEquals,
    /// `>`
    GreaterThan,
    /// `<`
    LessThan,
    /// `>=`
    GreaterOrEqual,
    /// `<=`
    LessOrEqual,
}

impl Comparison {
    /// Returns `true` if the comparison is true for `left` and `right`.
    ///
    /// `<`, `<=`, `>` and `>=` are false unless both values are numbers or both are strings.
    ///
    /// # Examples
    /// ```
    /// use bt_core::{Comparison, Value};
    ///
    /// assert!(Comparison::LessThan.holds(&Value::from(1), &Value::from(2)));
    /// assert!(!Comparison::LessThan.holds(&Value::from(1), &Value::from("2")));
    /// ```
    #[inline]
    pub fn holds(self, left: &Value, right: &Value) -> bool {
        match (&left.0, &right.0) {
            (Repr::Number(left), Repr::Number(right)) => self.holds_for_numbers(*left, *right),
            _ => self.holds_for_others(left, right),
        }
    }

    /// Like [`Comparison::holds`], for two numbers.
    #[inline]
    pub fn holds_for_numbers(self, left: f64, right: f64) -> bool {
        // A table in place of a match: the operator differs from node to node and predicts badly.
        let [less, equal, greater] = self.accepts();
        (less & (left < right)) | (equal & (left == right)) | (greater & (left > right))
    }

    /// Returns the equivalent comparison for swapped operands.
    pub(crate) fn mirrored(self) -> Comparison {
        match self {
            Self::GreaterThan => Self::LessThan,
            Self::LessThan => Self::GreaterThan,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Equals | Self::NotEquals => self,
        }
    }

    fn holds_for_others(self, left: &Value, right: &Value) -> bool {
        match (self, left.as_str().zip(right.as_str())) {
            (Self::Equals, _) => left == right,
            (Self::NotEquals, _) => left != right,
            (_, Some((left, right))) => match (left.cmp(right), self.accepts()) {
                (Ordering::Less, [less, ..]) => less,
                (Ordering::Equal, [_, equal, _]) => equal,
                (Ordering::Greater, [.., greater]) => greater,
            },
            (_, None) => false,
        }
    }

    /// Returns the results for less, equal and greater.
    #[inline]
    fn accepts(self) -> [bool; 3] {
        const ACCEPTS: [[bool; 3]; 6] = [
            [false, true, false],
            [true, false, true],
            [false, false, true],
            [true, false, false],
            [false, true, true],
            [true, true, false],
        ];
        ACCEPTS[self as usize]
    }
}

/// Values of different types are not equal, except that an entity equals the integer that
/// represents it in files.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (&self.0, &other.0) {
            (Repr::Null, Repr::Null) => true,
            (Repr::Bool(a), Repr::Bool(b)) => a == b,
            (Repr::Number(a), Repr::Number(b)) => a == b,
            (Repr::Entity(a), Repr::Entity(b)) => a == b,
            (Repr::Entity(entity), Repr::Number(number))
            | (Repr::Number(number), Repr::Entity(entity)) => {
                Entity::from_number(*number) == Some(*entity)
            }
            (Repr::Vec2(a), Repr::Vec2(b)) => a == b,
            (Repr::Vec3(a), Repr::Vec3(b)) => a == b,
            (Repr::Text(a), Repr::Text(b)) => a == b,
            (Repr::List(a), Repr::List(b)) => a == b,
            (Repr::Map(a), Repr::Map(b)) => a == b,
            (Repr::Object(a), Repr::Object(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Comparison::*, *};

    #[test]
    fn numbers_and_strings_are_ordered_alike() {
        let cases = [
            (Equals, [false, true, false]),
            (NotEquals, [true, false, true]),
            (GreaterThan, [false, false, true]),
            (LessThan, [true, false, false]),
            (GreaterOrEqual, [false, true, true]),
            (LessOrEqual, [true, true, false]),
        ];
        for (operator, expected) in cases {
            assert_eq!([1, 2, 3].map(|n| operator.holds(&n.into(), &2.into())), expected);
            assert_eq!(["a", "b", "c"].map(|s| operator.holds(&s.into(), &"b".into())), expected);
        }
    }

    #[test]
    fn different_types_have_no_order_and_are_not_equal() {
        assert!(!GreaterOrEqual.holds(&Value::NULL, &Value::NULL));
        assert!(!LessThan.holds(&1.into(), &"2".into()));
        assert!(NotEquals.holds(&1.into(), &true.into()));
    }
}
