use crate::variables::{Slot, VarRef};
use crate::{Comparison, Value};

/// A condition that only compares a variable with a literal, as data. The engine answers it in its
/// own loop, without a call, while the variable is of the literal's type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shortcut {
    /// Holds if whether the number is in `least..=most` equals `inside`.
    Number {
        slot: u32,
        least: f64,
        most: f64,
        inside: bool,
    },
    Flag {
        slot: u32,
        wanted: bool,
    },
}

impl Shortcut {
    pub fn new(
        VarRef { slot, .. }: VarRef,
        operator: Comparison,
        literal: &Value,
    ) -> Option<Shortcut> {
        use Comparison::{Equals, GreaterOrEqual, GreaterThan, LessOrEqual, LessThan, NotEquals};
        if let Some(flag) = literal.to::<bool>() {
            return matches!(operator, Equals | NotEquals)
                .then_some(Shortcut::Flag { slot, wanted: flag == (operator == Equals) });
        }
        let number = literal.as_number().filter(|number| number.is_finite())?;
        let (least, most) = match operator {
            Equals | NotEquals => (number, number),
            GreaterOrEqual | LessThan => (number, f64::INFINITY),
            LessOrEqual | GreaterThan => (f64::NEG_INFINITY, number),
        };
        Some(Shortcut::Number {
            slot,
            least,
            most,
            inside: matches!(operator, Equals | GreaterOrEqual | LessOrEqual),
        })
    }

    /// `None` if the condition's own code must answer.
    #[inline(always)]
    pub fn answer(&self, slots: &[Slot]) -> Option<bool> {
        match *self {
            Shortcut::Number { slot, least, most, inside } => match slots.get(slot as usize)? {
                Slot::Number(number) => Some(((least <= *number) & (*number <= most)) == inside),
                _ => None,
            },
            Shortcut::Flag { slot, wanted } => match slots.get(slot as usize)? {
                Slot::Bool(flag) => Some(*flag == wanted),
                _ => None,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::variables::{TOP_SCOPE, VariableTable};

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
                if let Some(answer) = Shortcut::new(variable, operator, right)
                    .and_then(|shortcut| shortcut.answer(&slots))
                {
                    assert_eq!(answer, operator.holds(left, right), "{left} {operator:?} {right}");
                    answered += 1;
                }
            }
        }
        assert_eq!(answered, 6 * 4 * 4 + 2 * 2 * 2);
    }
}
