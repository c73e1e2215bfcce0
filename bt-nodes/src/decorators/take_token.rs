use bt_core::MissedHalt;
use bt_core::prelude::*;

/// Limits how many agents run a branch at once, like a semaphore. It takes a token when it starts,
/// and returns it when its child finishes or is halted.
///
/// Fails without running its child if no token is free. Otherwise it succeeds, fails or runs as its
/// child does.
#[node_executor(
    decorator,
    manual,
    category = "Decorator",
    decides,
    pure,
    observes = "lower-priority"
)]
pub struct TakeToken {
    /// The variable that counts the tokens in use, usually a global. If it is unset, it counts as
    /// 0.
    key: Out<f64>,
    /// The number of tokens.
    #[config(default = 1)]
    limit: Bind<u32>,
}

impl TakeToken {
    fn taken(&self, ctx: &Context) -> NodeResult<f64> {
        Ok(ctx.get(self.key)?.unwrap_or(0.0))
    }
}

impl NodeExecutor for TakeToken {
    /// Whether it holds a token.
    type State = bool;

    fn execute(&self, ctx: &mut Context, has_token: &mut bool) -> NodeResult {
        if ctx.is_start() {
            if !self.allows(ctx, has_token)? {
                return Ok(Status::Failure);
            }
            ctx.set(self.key, self.taken(ctx)? + 1.0)?;
            *has_token = true;
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn on_end(&self, ctx: &mut Context, has_token: &mut bool, _: Ending) -> NodeResult<()> {
        if *has_token { ctx.set(self.key, self.taken(ctx)? - 1.0) } else { Ok(()) }
    }

    fn missed_halt() -> Option<MissedHalt> {
        Some(MissedHalt::Decrement)
    }

    fn allows(&self, ctx: &Context, _: &bool) -> NodeResult<bool> {
        Ok(self.taken(ctx)? < f64::from(ctx.value(&self.limit)?))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        loader.match_by_variable(self.key);
    }
}
