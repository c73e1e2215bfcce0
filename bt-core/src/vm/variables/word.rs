//! A variable in 8 bytes.

use std::mem::ManuallyDrop;

use crate::base::value::Repr;
use crate::{Comparison, Entity, FromValue, Value};

/// A NaN-boxed value: a finite number is stored as itself, and anything else as a tagged NaN.
/// Arithmetic on words needs no type check, since it results in NaN unless all operands were
/// numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Word(u64);

/// The type of a word. Each discriminant is its offset from the first tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Number,
    Unset,
    Null,
    False,
    True,
    /// An entity whose bits fit in the payload. Any other is boxed.
    Entity,
    /// The payload is the index of its box.
    Boxed,
}

const PAYLOAD_BITS: u32 = 48;
const PAYLOAD: u64 = (1 << PAYLOAD_BITS) - 1;
/// The top bits of a quiet NaN, which are above those of every finite number.
const FIRST_TAG: u64 = 0xFFF8;

impl Word {
    pub const UNSET: Word = Word::tagged(Kind::Unset, 0);
    const NULL: Word = Word::tagged(Kind::Null, 0);
    const FALSE: Word = Word::tagged(Kind::False, 0);
    const TRUE: Word = Word::tagged(Kind::True, 0);

    const fn tagged(kind: Kind, payload: u64) -> Word {
        Word((FIRST_TAG + kind as u64) << PAYLOAD_BITS | payload)
    }

    #[inline(always)]
    pub fn boxed(index: u32) -> Word {
        Word::tagged(Kind::Boxed, index.into())
    }

    /// Returns `None` for a value that needs a box.
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Word> {
        match value.0 {
            Repr::Number(number) if number.is_finite() => Some(Word(number.to_bits())),
            Repr::Bool(flag) => Some(if flag { Word::TRUE } else { Word::FALSE }),
            Repr::Null => Some(Word::NULL),
            Repr::Entity(entity) if entity.to_bits() <= PAYLOAD => {
                Some(Word::tagged(Kind::Entity, entity.to_bits()))
            }
            _ => None,
        }
    }

    /// Returns a word of the right kind for any value. For a boxed value, its index is not valid.
    pub fn standing_for(value: Option<&Value>) -> Word {
        value.map_or(Word::UNSET, |value| Word::of(value).unwrap_or(Word::boxed(u32::MAX)))
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match (self.0 >> PAYLOAD_BITS).saturating_sub(FIRST_TAG) {
            0 => Kind::Number,
            1 => Kind::Unset,
            2 => Kind::Null,
            3 => Kind::False,
            4 => Kind::True,
            5 => Kind::Entity,
            _ => Kind::Boxed,
        }
    }

    /// Returns the number, or NaN for any other kind.
    #[inline(always)]
    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// It needs no float instruction, unlike a test of [`Word::number`].
    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.0 < FIRST_TAG << PAYLOAD_BITS
    }

    #[inline(always)]
    pub fn of_finite(number: f64) -> Word {
        debug_assert!(number.is_finite());
        Word(number.to_bits())
    }

    #[inline(always)]
    pub fn is_null_or_unset(self) -> bool {
        matches!(self, Word::NULL | Word::UNSET)
    }

    #[inline(always)]
    pub fn entity(self) -> Option<Entity> {
        (self.0 & !PAYLOAD == Word::tagged(Kind::Entity, 0).0)
            .then_some(Entity::from_bits(self.0 & PAYLOAD))
    }

    #[inline(always)]
    pub fn box_index(self) -> Option<usize> {
        (self.0 >= Word::boxed(0).0).then_some(self.0 as u32 as usize)
    }

    /// Returns `None` if it is unset or boxed.
    #[inline(always)]
    pub fn value(self) -> Option<Value> {
        if !self.number().is_nan() {
            return Some(self.number().into());
        }
        match self {
            Word::TRUE => Some(true.into()),
            Word::FALSE => Some(false.into()),
            Word::NULL => Some(Value::NULL),
            _ => self.entity().map(Value::from),
        }
    }

    /// Converts it to a `T`. The branches for other types are optimized away.
    #[inline(always)]
    pub fn to<T: FromValue>(self) -> Option<T> {
        // None of these has anything to drop, and a drop would cost a call.
        let read = |value: Value| T::from_value(&ManuallyDrop::new(value));
        match self {
            _ if !self.number().is_nan() => read(self.number().into()),
            Word::TRUE => read(true.into()),
            Word::FALSE => read(false.into()),
            _ => read(self.entity()?.into()),
        }
    }

    /// Like [`Comparison::holds`], with unset as null. Returns `None` if the words alone do not
    /// decide it.
    #[inline(always)]
    pub fn compare(self, operator: Comparison, other: Word) -> Option<bool> {
        let (left, right) = (self.number(), other.number());
        if !left.is_nan() && !right.is_nan() {
            return Some(operator.holds_for_numbers(left, right));
        }
        let plain = |word| if word == Word::UNSET { Word::NULL } else { word };
        (self.0.max(other.0) < Word::tagged(Kind::Entity, 0).0).then(|| match operator {
            Comparison::Equals => plain(self) == plain(other),
            Comparison::NotEquals => plain(self) != plain(other),
            _ => false,
        })
    }
}

/// Overwrites a number, a boolean or a vector with one of the same type, which needs no type check.
/// Returns whether the value changed, or `None` for any other write.
#[inline(always)]
pub(crate) fn overwrite(
    (words, boxes): (&mut [Word], &mut [Option<Box<Value>>]),
    index: u32,
    value: &Value,
) -> Option<bool> {
    let word = words.get_mut(index as usize)?;
    match value.0 {
        Repr::Number(new) => {
            let old = word.number();
            // A number minus itself is zero only if it is finite, so this tests both at once.
            #[expect(clippy::eq_op)]
            let old = (new - new) + old;
            if old.is_nan() {
                return None;
            }
            *word = Word(new.to_bits());
            #[expect(clippy::double_comparisons, reason = "`!=` takes one more instruction")]
            Some(old < new || old > new)
        }
        Repr::Bool(new) if matches!(*word, Word::TRUE | Word::FALSE) => {
            let new = if new { Word::TRUE } else { Word::FALSE };
            Some(std::mem::replace(word, new) != new)
        }
        Repr::Vec2(_) | Repr::Vec3(_) => {
            match (&mut boxes.get_mut(word.box_index()?)?.as_mut()?.0, &value.0) {
                (Repr::Vec2(old), Repr::Vec2(new)) if new.is_finite() => {
                    Some(std::mem::replace(old, *new) != *new)
                }
                (Repr::Vec3(old), Repr::Vec3(new)) if new.is_finite() => {
                    Some(std::mem::replace(old, *new) != *new)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Returns whether a write changes a variable. Unlike `==`, it distinguishes an entity from the
/// equal number, since readers can.
pub(in crate::vm) fn differs(old: Option<&Value>, new: Option<&Value>) -> bool {
    match (old.map(|old| &old.0), new.map(|new| &new.0)) {
        (Some(Repr::List(old)), Some(Repr::List(new))) if old.0.is_same(&new.0) => false,
        (Some(Repr::Map(old)), Some(Repr::Map(new))) if old.is_same(new) => false,
        (Some(Repr::List(old)), Some(Repr::List(new))) => {
            old.len() != new.len()
                || old.iter().zip(new.iter()).any(|(old, new)| differs(Some(old), Some(new)))
        }
        (Some(Repr::Map(old)), Some(Repr::Map(new))) => {
            old.len() != new.len()
                || old
                    .iter()
                    .zip(new.iter())
                    .any(|(old, new)| old.0 != new.0 || differs(Some(&old.1), Some(&new.1)))
        }
        _ => old != new || old.map(Value::value_type) != new.map(Value::value_type),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entity_differs_from_its_number_at_any_depth() {
        let nested = |item: Value| Value::map([("all", Value::from(vec![item]))]);
        let [entity, number] = [Entity::from_bits(1).into(), 1.into()].map(nested);
        assert!(
            differs(Some(&entity), Some(&number)) && !differs(Some(&entity), Some(&entity.clone()))
        );
    }

    #[test]
    fn a_value_comes_back_from_its_word_or_is_boxed() {
        let entity = |bits| Value::from(Entity::from_bits(bits));
        let numbers = [0.0, -0.0, f64::MIN, f64::MAX, 5e-324].map(Value::from);
        let others = [Value::NULL, true.into(), false.into(), entity(0), entity(PAYLOAD)];
        for value in numbers.iter().chain(&others) {
            let word = Word::of(value).unwrap();
            assert_eq!(format!("{:?}", word.value().unwrap()), format!("{value:?}"));
            assert_eq!(
                (word.box_index(), word.kind() == Kind::Number),
                (None, value.as_number().is_some())
            );
        }
        for value in [entity(PAYLOAD + 1), entity(u64::MAX), f64::NAN.into(), "a".into()] {
            assert_eq!(Word::of(&value), None);
        }
        assert_eq!((Word::boxed(7).box_index(), Word::boxed(7).value()), (Some(7), None));
    }
}
