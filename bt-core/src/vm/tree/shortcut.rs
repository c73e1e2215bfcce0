use crate::vm::variables::{Slot, VarRef};
use crate::{Comparison, Value};

/// A condition that only compares a variable with a literal, as data. The engine answers it in its
/// own loop, without a call, while the variable is a number or a boolean.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortcut {
    /// The values that *match*: numbers in `least..=most`, and this flag.
    least: f64,
    most: f64,
    flag: Option<bool>,
    slot: u32,
    /// Whether the condition holds for the values that do not match.
    pub is_negated: bool,
}

impl Shortcut {
    /// That of a node that has none. No variable has its slot.
    pub const NONE: Shortcut = Shortcut {
        least: f64::INFINITY,
        most: f64::NEG_INFINITY,
        flag: None,
        slot: u32::MAX,
        is_negated: false,
    };

    pub fn new(
        VarRef { slot, .. }: VarRef,
        operator: Comparison,
        literal: &Value,
    ) -> Option<Shortcut> {
        use Comparison::{Equals, GreaterOrEqual, GreaterThan, LessOrEqual, LessThan, NotEquals};
        let no_match = Shortcut { slot, is_negated: operator == NotEquals, ..Shortcut::NONE };
        if let Some(flag) = literal.to::<bool>() {
            return Some(Shortcut {
                flag: matches!(operator, Equals | NotEquals).then_some(flag),
                ..no_match
            });
        }
        let number = literal.as_number().filter(|number| number.is_finite())?;
        let (least, most) = match operator {
            Equals | NotEquals => (number, number),
            GreaterOrEqual => (number, f64::INFINITY),
            GreaterThan => (number.next_up(), f64::INFINITY),
            LessOrEqual => (f64::NEG_INFINITY, number),
            LessThan => (f64::NEG_INFINITY, number.next_down()),
        };
        Some(Shortcut { least, most, ..no_match })
    }

    /// Gives the first of `answers` if the variable matches and the second if not, or `None` if the
    /// condition's own code must answer.
    #[inline(always)]
    pub fn choose<T: Copy>(&self, slots: &[Slot], answers: &[T; 2]) -> Option<T> {
        match slots.get(self.slot as usize)? {
            Slot::Number(number) if *number > self.most => Some(answers[1]),
            Slot::Number(number) if *number < self.least => Some(answers[1]),
            Slot::Number(_) => {
                // Forces a branch, which the processor runs ahead of. A select would have each
                // comparison wait for the one before.
                std::hint::cold_path();
                Some(answers[0])
            }
            Slot::Bool(flag) => Some(answers[usize::from(self.flag != Some(*flag))]),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::variables::{TOP_SCOPE, VariableTable};

    #[test]
    fn a_shortcut_answers_as_the_comparison_does_or_not_at_all() {
        use Comparison::*;
        let variable = VariableTable::new(Default::default()).resolve(TOP_SCOPE, "a");
        let values = [
            Value::from(-1),
            0.into(),
            (-0.0).into(),
            f64::MAX.into(),
            true.into(),
            false.into(),
            "0".into(),
            Value::NULL,
        ];
        let mut answered = 0;
        for operator in [Equals, NotEquals, GreaterThan, LessThan, GreaterOrEqual, LessOrEqual] {
            for (left, right) in
                values.iter().flat_map(|left| values.iter().map(move |right| (left, right)))
            {
                let slots = [Slot::new(Some(left.clone()))];
                if let Some(answer) =
                    Shortcut::new(variable, operator, right).and_then(|shortcut| {
                        shortcut.choose(&slots, &[!shortcut.is_negated, shortcut.is_negated])
                    })
                {
                    assert_eq!(answer, operator.holds(left, right), "{left} {operator:?} {right}");
                    answered += 1;
                }
            }
        }
        assert_eq!(answered, 6 * 6 * 6);
    }
}
