//! Decorators and services.

use bt_core::Status::{self, Failure, Running, Success};
use bt_core::{Ending, ValueType};

use super::{Answer, Id, Reference};

impl Reference<'_> {
    pub(super) fn decorator(&mut self, node: Id, kind: &str, child: Id, is_start: bool) -> Answer {
        if let Some(answer) = self.before_child(node, kind, child, is_start)? {
            return Ok(answer);
        }
        loop {
            let began_earlier = self.is_running(child);
            let status = match self.tick_child(node, child)? {
                Running => return Ok(Running),
                status => self.after_child(node, kind, status)?,
            };
            let is_endless = self.run_of(node).passes.is_infinite();
            if status != Running
                || self.config(node, "sameTick") != true
                || (is_endless && !began_earlier)
            {
                return Ok(status);
            }
        }
    }

    /// The answer, if the node gives one without ticking its child.
    fn before_child(
        &mut self,
        node: Id,
        kind: &str,
        child: Id,
        is_start: bool,
    ) -> Answer<Option<Status>> {
        let since = self.run_of(node).since;
        match kind {
            "Conditional" if is_start || self.aborts(node, "self") => {
                return Ok(
                    (!self.compare(node, "blackboardKey", "expectedValue")?).then_some(Failure)
                );
            }
            "Cooldown" if is_start && !self.has_cooled(node)? => return Ok(Some(Failure)),
            "Cooldown" => self.run_of(node).count = 1,
            "Timeout" if self.is_due(since, self.seconds(node, "timeout")?) => {
                return Ok(Some(Failure));
            }
            "Delay"
                if !self.is_running(child)
                    && !self.is_due(since, self.seconds(node, "duration")?) =>
            {
                return Ok(Some(Running));
            }
            "RunLimit" if is_start => {
                let now = self.read(node, "resetOn").unwrap_or_default();
                if std::mem::replace(&mut self.nodes[node].life.reset_on, now.clone()) != now {
                    self.nodes[node].life.starts = 0;
                }
                if self.config(node, "limit") == self.nodes[node].life.starts {
                    return Ok(Some(Failure));
                }
                self.nodes[node].life.starts += 1;
            }
            "Repeater" if self.repeat_count(node)? == 0.0 => return Ok(Some(Success)),
            "ForEach" if !self.is_running(child) => {
                if is_start {
                    self.run_of(node).items =
                        self.typed(node, "items", ValueType::Array)?.to().unwrap();
                }
                let run = self.run_of(node);
                let Some(item) = run.items.get(run.count).cloned() else {
                    return Ok(Some(Success));
                };
                self.write(node, Some(item))?;
            }
            "RestartOnChange" => {
                let now = self.read(node, "key").unwrap_or_default();
                if std::mem::replace(&mut self.run_of(node).last, now.clone()) != now {
                    self.halt(child);
                }
            }
            "Service" | "Pulse" => self.service(node, is_start)?,
            "TakeToken" if is_start => {
                if !self.has_free_token(node)? {
                    return Ok(Some(Failure));
                }
                self.add_tokens(node, 1.0)?;
                self.run_of(node).count = 1;
            }
            "Every" if !self.is_running(child) => {
                let (interval, used) = (self.seconds(node, "interval")?, self.run_of(node).count);
                let due = (0..)
                    .take_while(|beat| self.is_due(since, f64::from(*beat) * interval))
                    .count();
                self.run_of(node).count = due;
                return Ok((due == used).then_some(Running));
            }
            "Wrap" if is_start => self.say(node, "start"),
            "EveryOther" => {
                self.run_of(node).count += 1;
                return Ok(self.run_of(node).count.is_multiple_of(2).then_some(Running));
            }
            _ => {}
        }
        Ok(None)
    }

    fn after_child(&mut self, node: Id, kind: &str, status: Status) -> Answer {
        Ok(match (kind, status) {
            ("Inverter", _) => (status == Failure).into(),
            ("AlwaysSucceed", _) => Success,
            ("AlwaysFail", _) => Failure,
            ("UntilSuccess", Failure) | ("UntilFail" | "Every", Success) => Running,
            ("Repeater", Failure) if self.config(node, "endOnFailure") == true => Failure,
            ("Repeater", _) => {
                let passes = self.run_of(node).passes;
                self.count_pass(node, passes, Success)
            }
            ("Retry", Failure) => {
                let attempts = self.number(node, "maxAttempts")?.floor();
                self.count_pass(node, attempts, Failure)
            }
            ("ForEach", Success) => {
                let items = self.run_of(node).items.len();
                self.count_pass(node, items as f64, Success)
            }
            _ => status,
        })
    }

    fn count_pass(&mut self, node: Id, passes: f64, after_the_last: Status) -> Status {
        self.run_of(node).count += 1;
        if self.run_of(node).count as f64 >= passes { after_the_last } else { Running }
    }

    /// Reads a Repeater's count, which then holds for the rest of the tick.
    fn repeat_count(&mut self, node: Id) -> Answer<f64> {
        let count = self.number(node, "repeatCount")?.floor();
        self.run_of(node).passes = if count == -1.0 { f64::INFINITY } else { count.max(0.0) };
        Ok(self.run_of(node).passes)
    }

    pub(super) fn has_free_token(&self, node: Id) -> Answer<bool> {
        Ok(self.key_as(node)?.unwrap_or(0.0)
            < self.number(node, "limit")?.floor().clamp(0.0, u32::MAX.into()))
    }

    pub(super) fn return_token(&mut self, node: Id) {
        if self.run_of(node).count > 0 && self.add_tokens(node, -1.0).is_err() {
            self.say(node, "fault");
        }
    }

    fn add_tokens(&mut self, node: Id, tokens: f64) -> Answer<()> {
        self.write(node, Some((self.key_as(node)?.unwrap_or(0.0) + tokens).into()))
    }

    pub(super) fn has_cooled(&self, node: Id) -> Answer<bool> {
        let Some(since) = self.nodes[node].life.cooling_since else { return Ok(true) };
        Ok(self.is_due(since, self.seconds(node, "cooldownTime")?))
    }

    pub(super) fn end_cooldown(&mut self, node: Id, ending: Ending) {
        let let_child_start = self.run_of(node).count > 0;
        if let_child_start && (ending == Ending::Success || self.config(node, "startOn") == "end") {
            self.nodes[node].life.cooling_since = Some(self.time);
        }
    }

    fn service(&mut self, node: Id, is_start: bool) -> Answer<()> {
        if is_start {
            self.say(node, "start");
        }
        let interval = self.seconds(node, "tickInterval")?;
        let (since, deviation) = (self.run_of(node).since, self.run_of(node).deviation);
        let is_due = match is_start {
            true => self.kind(node) == "Pulse" || interval == 0.0,
            false => self.is_due(since, (interval + deviation).max(0.0)),
        };
        if !is_due {
            return Ok(());
        }
        let reach = self.config(node, "randomDeviation").as_f64().unwrap_or(0.0);
        let (time, deviation) = (self.time, self.rng.deviation(reach));
        let run = self.run_of(node);
        (run.since, run.deviation, run.count) = (time, deviation, run.count + 1);
        let line = format!("pulse {}", run.count);
        self.say(node, &line);
        self.write(node, Some(self.any(node, "value")?))
    }
}
