use bt_core::prelude::*;
use bt_core::{Diagnostic, Rng, ValueType};

use super::blackboard::warn_if_unfit;

/// Sets a blackboard variable to a uniform random number between `min` and `max`.
///
/// Succeeds immediately. With `whole`, it is a fault if the range contains no whole number.
#[node_executor(action, manual, category = "Blackboard", chance)]
pub struct SetRandom {
    /// The variable to set.
    key: Out,
    /// The minimum value.
    #[config(default = 0)]
    min: Bind<f64>,
    /// The maximum value.
    #[config(default = 1)]
    max: Bind<f64>,
    /// Choose a whole number. Both ends of the range are included.
    #[config(default = false)]
    whole: bool,
}

impl SetRandom {
    /// Returns the minimum and the maximum that can be chosen.
    fn range(&self, min: f64, max: f64) -> Result<(f64, f64), String> {
        let (low, high) = if min <= max { (min, max) } else { (max, min) };
        match (low.ceil(), high.floor()) {
            _ if !self.whole => Ok((low, high)),
            (first, last) if first <= last => Ok((first, last)),
            _ => Err(format!("there is no whole number between {low} and {high}")),
        }
    }
}

impl NodeExecutor for SetRandom {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let range = self.range(ctx.value(&self.min)?, ctx.value(&self.max)?);
        let (low, high) = range.map_err(NodeError::new)?;
        let draw = if self.whole { whole_between } else { Rng::between };
        ctx.set(self.key.cast(), draw(ctx.rng(), low, high))?;
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        warn_if_unfit(loader, self.key, ValueType::Number);
        let (Some(min), Some(max)) = (self.min.literal(), self.max.literal()) else { return };
        let (message, help) = match self.range(*min, *max) {
            Err(problem) => {
                (problem + ", so this will fail", "widen the range, or set `whole` to false")
            }
            Ok(_) if min > max => (
                format!("`min` is {min}, which is greater than `max` ({max})"),
                "swap them, or set both",
            ),
            Ok(_) => return,
        };
        loader.report(
            loader.span_of("min"),
            Diagnostic::warning("bad-range", message).with_help(help),
        );
    }
}

/// Avoids `Rng::index`, whose range depends on the size of a pointer.
fn whole_between(rng: &Rng, first: f64, last: f64) -> f64 {
    let count = last - first + 1.0;
    if count.is_finite() {
        // `min` returns -0 on some platforms, and adding 0 turns that into 0.
        (first + (rng.unit() * count).floor()).min(last) + 0.0
    } else {
        rng.between(first, last).floor()
    }
}
