use bt_core::prelude::*;

/// Holds by chance.
#[node_executor(condition, manual, category = "Condition", chance)]
pub fn random_probability(
    ctx: &Context,
    /// The odds that it holds, from 0 (never) to 1 (always).
    #[config(default = 0.5, min = 0, max = 1, bind)]
    probability: f64,
) -> bool {
    ctx.rng().unit() < probability
}
