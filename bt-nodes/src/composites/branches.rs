//! The composites that choose one child, and never fall through to another.

use bt_core::Diagnostic;
use bt_core::prelude::*;

use super::places::Places;

const CONDITION: usize = 0;
const THEN: usize = 1;
const ELSE: usize = 2;

/// Chooses between two branches. Its children are a condition, a "then" branch and an optional
/// "else" branch.
///
/// Runs while the condition runs, and then succeeds, fails or runs as the chosen branch does. Fails
/// if the condition fails and there is no "else" branch.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct If {
    /// Check the condition in every tick, and switch branches when its result changes. The
    /// condition must then be a test: a condition node, or an Inverter, Sequence or Selector of
    /// conditions.
    #[config(default = false)]
    recheck: bool,
    #[config(skip)]
    places: Places,
}

impl If {
    /// Ticks the branch for the condition's result, in place of the one that is `running`.
    fn follow(&self, ctx: &mut Context, answer: Status, running: Option<usize>) -> Status {
        match answer {
            Status::Running => Status::Running,
            Status::Success => self.places.switch_to(ctx, THEN, running),
            Status::Failure => self.places.switch_to(ctx, ELSE, running),
        }
    }
}

impl NodeExecutor for If {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let condition = self.places.index(CONDITION);
        let branch = ctx.running_child().filter(|running| Some(*running) != condition);
        ctx.sleep();
        if let Some(branch) = branch.filter(|_| !self.recheck) {
            return Ok(ctx.tick_child(branch));
        }
        if let Some(test) = condition.filter(|_| self.recheck) {
            ctx.watch_child(test);
        }
        let answer = self.places.tick(ctx, CONDITION);
        Ok(self.follow(ctx, answer, branch))
    }

    fn child_finished(
        &self,
        ctx: &mut Context,
        _: &mut (),
        child: usize,
        status: Status,
    ) -> NodeResult {
        if self.places.index(CONDITION) != Some(child) {
            return Ok(status);
        }
        ctx.sleep();
        Ok(self.follow(ctx, status, None))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        let roles = "a condition, a child for success, and optionally one for failure";
        self.places = Places::load(loader, 2, true, roles);
        if let Some(first) = loader.listed_children().first()
            && self.recheck
            && first.index().is_some()
            && !first.is_test()
        {
            let message = "with `recheck`, the first child may contain only conditions";
            let help = "use a condition, or an Inverter, Sequence or Selector of conditions";
            loader.report(first.span(), Diagnostic::error("not-a-test", message).with_help(help));
        }
    }
}

/// Runs the child of the first case that equals a value. An optional last child is the default.
///
/// Succeeds, fails or runs as the chosen child does. Fails if no case matches and there is no
/// default.
#[node_executor(composite, manual, category = "Composite", decides)]
pub struct Switch {
    /// The value to match against the cases. It is usually bound to a variable.
    value: Bind<Value>,
    /// One value for each child, in order. One extra child runs for any other value.
    cases: Vec<Value>,
    /// Match the value in every tick, and halt the running child if another one is chosen.
    #[config(default = false)]
    recheck: bool,
    #[config(skip)]
    places: Places,
}

impl NodeExecutor for Switch {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let running = ctx.running_child();
        ctx.sleep();
        if let Some(running) = running.filter(|_| !self.recheck) {
            return Ok(ctx.tick_child(running));
        }
        let value = ctx.value(&self.value)?;
        let case = self.cases.iter().position(|case| *case == value);
        Ok(self.places.switch_to(ctx, case.unwrap_or(self.cases.len()), running))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
        loader.check_options("value", "cases");
        if let Some(text) = self.value.literal().and_then(Value::as_str) {
            loader.mention(bt_core::Mention::UnboundText, text, loader.span_of("value"));
        }
        let roles = "a child for each case, and optionally one for any other value";
        self.places = Places::load(loader, self.cases.len(), true, roles);
        let mut seen = std::collections::HashSet::new();
        if let Some(again) = self.cases.iter().find(|case| !seen.insert(case.to_string())) {
            let case = bt_core::names::quote(&again.to_string());
            let message =
                format!("the case {case} is listed twice, so its second child is never reached");
            let warning = Diagnostic::warning("unreachable", message);
            loader
                .report(loader.span_of("cases"), warning.with_help("change or remove one of them"));
        }
    }
}
