use bt_core::prelude::*;

/// Succeeds at random with the given probability, and fails otherwise.
#[node_executor(condition, manual, category = "Condition", chance)]
pub fn random_probability(
    ctx: &Context,
    /// The probability of success, from 0 (never) to 1 (always).
    #[config(default = 0.5, min = 0, max = 1, bind)]
    probability: f64,
) -> bool {
    ctx.rng().unit() < probability
}
