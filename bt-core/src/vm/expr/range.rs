//! A test of one variable against a literal, as a range of numbers.

use super::Operation;
use crate::vm::variables::{Kind, VarRef, VariableTable, Word};
use crate::{Comparison, Context, Entity, Value};

/// A range test, which the run loop evaluates without a call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeTest {
    /// The numbers that *match*. With NaN for both, a number is looked up in `others`.
    low: f64,
    high: f64,
    word: u32,
    /// Whether each other [`Kind`] of word matches, or `None` if the word alone does not decide it.
    others: [Option<bool>; 7],
    /// Whether the test is true for the values that do not match.
    pub is_negated: bool,
}

/// An operation on a number and a literal, that keeps or reverses the order of numbers.
#[derive(Clone, Copy)]
pub(super) struct Monotone {
    operation: Operation,
    literal: f64,
    is_literal_first: bool,
}

impl Monotone {
    pub fn new(operation: Operation, literal: f64, is_literal_first: bool) -> Option<Monotone> {
        let is_monotone = match operation {
            Operation::Add | Operation::Subtract => true,
            Operation::Multiply => literal != 0.0,
            Operation::Divide => literal != 0.0 && !is_literal_first,
            _ => false,
        };
        is_monotone.then_some(Monotone { operation, literal, is_literal_first })
    }

    /// Once a result has overflowed, it stays infinite.
    fn apply(self, number: f64) -> f64 {
        let (a, b) =
            if self.is_literal_first { (self.literal, number) } else { (number, self.literal) };
        self.operation.of_two_numbers(a, b).unwrap_or(f64::NAN)
    }

    fn reverses(self) -> bool {
        match self.operation {
            Operation::Subtract => self.is_literal_first,
            Operation::Add => false,
            _ => self.literal < 0.0,
        }
    }
}

impl RangeTest {
    /// Creates a test of whether a variable is true. Null counts as false, and other types are left
    /// to the caller.
    pub(super) fn flag(variable: VarRef) -> RangeTest {
        let others = [None, Some(false), Some(false), Some(false), Some(true), None, None];
        RangeTest { low: f64::NAN, high: f64::NAN, word: variable.word, others, is_negated: false }
    }

    /// Compares a variable, after these steps, with a number, a boolean or null.
    pub(super) fn new(
        variable: VarRef,
        steps: &[Monotone],
        operator: Comparison,
        literal: &Value,
    ) -> Option<RangeTest> {
        use Comparison::{Equals, GreaterOrEqual, GreaterThan, LessOrEqual, LessThan, NotEquals};
        let number = literal.as_number().filter(|number| number.is_finite());
        let (low, high) = match (number, operator) {
            (Some(number), Equals | NotEquals) => (number, number),
            (Some(number), GreaterOrEqual) => (number, f64::MAX),
            (Some(number), GreaterThan) => (number.next_up(), f64::MAX),
            (Some(number), LessOrEqual) => (f64::MIN, number),
            (Some(number), LessThan) => (f64::MIN, number.next_down()),
            _ if steps.is_empty() && (literal.is_null() || literal.to::<bool>().is_some()) => {
                NOTHING
            }
            _ => return None,
        };
        let (low, high) = if steps.is_empty() { (low, high) } else { solve(steps, low, high) };
        let is_negated = operator == NotEquals;
        let matches = |value: Value| Some(operator.holds(&value, literal) != is_negated);
        // Arithmetic on these is a fault, and an entity may equal a number.
        let flag = |flag: bool| matches(flag.into()).filter(|_| steps.is_empty());
        let other = matches(Entity::PLACEHOLDER.into()).filter(|_| number.is_none());
        let null = matches(Value::NULL);
        let others = [None, null, null, flag(false), flag(true), other, other];
        Some(RangeTest { low, high, word: variable.word, others, is_negated })
    }

    /// Updates the test for the finished table, in which the variable may have been assigned a word
    /// since.
    pub(in crate::vm) fn in_table(self, table: &VariableTable) -> RangeTest {
        let slot = table.slot_of(self.word);
        let word = table.info(slot).map_or(self.word, |_| table.reference(slot, false).word);
        RangeTest { word, ..self }
    }

    /// Returns `answers[0]` if the variable matches, and `answers[1]` if not. Returns `None` if it
    /// is not among these words, or the condition's own code must decide.
    #[inline(always)]
    pub(in crate::vm) fn choose_in<T: Copy>(&self, words: &[Word], answers: &[T; 2]) -> Option<T> {
        self.choose(*words.get(self.word as usize)?, answers)
    }

    #[inline(always)]
    fn choose<T: Copy>(&self, word: Word, answers: &[T; 2]) -> Option<T> {
        let number = word.number();
        if number > self.high {
            Some(answers[1])
        } else if number >= self.low {
            // Forces a branch, which the processor can predict. A conditional move would make each
            // comparison wait for the previous one.
            std::hint::cold_path();
            Some(answers[0])
        } else if number < self.low {
            Some(answers[1])
        } else {
            const { assert!(Kind::Boxed as usize == 6) };
            self.others[word.kind() as usize].map(|matches| answers[usize::from(!matches)])
        }
    }

    /// Returns `None` when [`RangeTest::choose_in`] does.
    #[inline(always)]
    pub(in crate::vm) fn holds_in(&self, words: &[Word]) -> Option<bool> {
        self.choose_in(words, &[true, false]).map(|matches| matches != self.is_negated)
    }

    #[inline(always)]
    pub(in crate::vm) fn holds(&self, ctx: &Context) -> Option<bool> {
        self.choose(ctx.word_at(self.word), &[!self.is_negated, self.is_negated])
    }
}

const NOTHING: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);

/// Returns the range of inputs that the steps map to `low..=high`. Rounding is monotone too, so a
/// binary search finds it exactly.
fn solve(steps: &[Monotone], low: f64, high: f64) -> (f64, f64) {
    let reverses = steps.iter().filter(|step| step.reverses()).count() % 2 == 1;
    let result = |number: f64| steps.iter().fold(number, |number, step| step.apply(number));
    let is_before = |number| if reverses { result(number) > high } else { result(number) < low };
    let is_after = |number| if reverses { result(number) < low } else { result(number) > high };
    (first_where(|number| !is_before(number)), first_where(is_after).next_down())
}

/// Returns the smallest finite number from which `holds` is true, or infinity if there is none.
fn first_where(holds: impl Fn(f64) -> bool) -> f64 {
    // As a signed magnitude, a float's bits are in the order of the numbers.
    let number = |place: i64| f64::from_bits(place.unsigned_abs()).copysign(place as f64);
    let (mut low, mut high) = (-(f64::MAX.to_bits() as i64), f64::INFINITY.to_bits() as i64);
    while low < high {
        let middle = ((i128::from(low) + i128::from(high)) >> 1) as i64;
        (low, high) = if holds(number(middle)) { (low, middle) } else { (middle + 1, high) };
    }
    number(low)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_solved_range_ends_exactly_where_the_arithmetic_does() {
        use Operation::{Add, Divide, Multiply, Subtract};
        let (rng, mut ranges) = (Rng::new(1), 0);
        let literals = [0.1, -0.3, 3.0, -7.0, 1e-300, 1e300, -1e308, 0.0];
        let literal = || literals[rng.index(literals.len())];
        for _ in 0..2000 {
            let step = |_| {
                Monotone::new(
                    [Add, Subtract, Multiply, Divide][rng.index(4)],
                    literal(),
                    rng.index(2) == 0,
                )
            };
            let steps: Vec<_> = (0..3).filter_map(step).collect();
            let bound = literal();
            let (low, high) = [(bound, bound), (f64::MIN, bound), (bound, f64::MAX)][rng.index(3)];
            let (from, to) = solve(&steps, low, high);
            ranges += usize::from(from <= to);
            for number in [from.next_down(), from, to, to.next_up(), 0.0, -0.0, literal()] {
                let result = steps.iter().fold(number, |number, step| step.apply(number));
                assert!(
                    !number.is_finite()
                        || (from..=to).contains(&number) == (low..=high).contains(&result)
                );
            }
        }
        assert!(ranges > 1000, "{ranges}");
    }
}
