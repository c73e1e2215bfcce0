//! Actions and conditions.

use bt_core::Status::{Failure, Running, Success};
use bt_core::{FromValue, Value};

use super::{Answer, Id, Reference, Stop};

pub const CONDITIONS: [&str; 8] = [
    "Check",
    "BlackboardCompare",
    "BlackboardExists",
    "ReceivedEvent",
    "RandomProbability",
    "ExecuteCondition",
    "IsRaining",
    "IsTrue",
];

impl Reference<'_> {
    pub(super) fn condition(&mut self, node: Id, kind: &str) -> Answer<bool> {
        Ok(match kind {
            "BlackboardCompare" => self.compare(node, "key", "compareValue")?,
            "Check" => self.is_true(node, self.config(node, "expr").as_str().unwrap())?,
            "BlackboardExists" => self
                .read(node, "key")
                .is_some_and(|value| !value.is_null() || self.config(node, "checkNull") == false),
            "ReceivedEvent" => self.payload(self.event_of(node)).is_some(),
            "RandomProbability" => self.number(node, "probability")? > self.rng.unit(),
            "IsTrue" => self.key_as(node)? == Some(true),
            _ => self.is_raining,
        })
    }

    pub(super) fn action(&mut self, node: Id, kind: &str, is_start: bool) -> Answer {
        match kind {
            "Succeed" => {}
            "Fail" => return Ok(Failure),
            "Idle" => return Ok(Running),
            "Wait" => {
                let (since, duration) = (self.run_of(node).since, self.seconds(node, "duration")?);
                if is_start || !self.is_due(since, duration) {
                    return Ok(Running);
                }
            }
            "WaitForEvent" => {
                let Some(payload) = self.payload(self.event_of(node)) else { return Ok(Running) };
                self.write(node, Some(payload))?;
            }
            "RaiseEvent" => {
                self.raised.push((self.event_of(node).into(), self.any(node, "payload")?))
            }
            "Log" => self.log(node),
            "SetBlackboardValue" => self.write(node, Some(self.any(node, "value")?))?,
            "ClearBlackboardValue" => self.write(node, None)?,
            "ModifyBlackboardValue" => self.modify(node)?,
            "ExecuteAction" => {
                self.variables.write(self.nodes[node].scope, "flag0", Some(true.into()))?
            }
            "Nap" => {
                if is_start {
                    self.say(node, "start");
                }
                if self.key_as(node)? != Some(true) {
                    return Ok(Running);
                }
            }
            "Drip" => return self.drip(node, is_start),
            "Work" => return self.work(node, is_start),
            _ => panic!("the reference has no rule for {kind}"),
        }
        Ok(Success)
    }

    pub(super) fn key_as<T: FromValue>(&self, node: Id) -> Answer<Option<T>> {
        let value = self.read(node, "key").filter(|value| !value.is_null());
        value.map(|value| value.to().ok_or(Stop::Fault)).transpose()
    }

    pub(super) fn event_of(&self, node: Id) -> &str {
        self.config(node, "event").as_str().unwrap()
    }

    pub(super) fn payload(&self, event: &str) -> Option<Value> {
        self.events.iter().rfind(|(name, _)| name == event).map(|(_, payload)| payload.clone())
    }

    fn log(&mut self, node: Id) {
        let fill_in = |word: &str| {
            let name = word.strip_prefix('{').and_then(|word| word.strip_suffix('}'));
            match name.and_then(|name| self.variables.read(self.nodes[node].scope, name)) {
                Some(value) => value.to().unwrap_or_else(|| value.to_string()),
                None => word.to_owned(),
            }
        };
        let words: Vec<_> =
            self.config(node, "message").as_str().unwrap().split(' ').map(fill_in).collect();
        self.say(node, &words.join(" "));
    }

    fn modify(&mut self, node: Id) -> Answer<()> {
        let (value, old) = (self.number(node, "value")?, self.key_as::<f64>(node)?.unwrap_or(0.0));
        let new = match self.config(node, "operation").as_str().unwrap() {
            "add" => old + value,
            "subtract" => old - value,
            "multiply" => old * value,
            "divide" if value == 0.0 => old,
            "divide" => old / value,
            _ => value,
        };
        if new.is_finite() { self.write(node, Some(new.into())) } else { Err(Stop::Fault) }
    }

    fn drip(&mut self, node: Id, is_start: bool) -> Answer {
        let (time, since, count) = (self.time, self.run_of(node).since, self.run_of(node).count);
        if is_start {
            self.say(node, "start");
        } else if self.is_due(since, self.seconds(node, "period")?) {
            let values = self.config(node, "values").as_array().unwrap();
            self.write(node, Some(values[count % values.len()].clone().into()))?;
            (self.run_of(node).since, self.run_of(node).count) = (time, count + 1);
            if self.config(node, "writes") == count + 1 {
                return Ok((self.config(node, "succeeds") == true).into());
            }
        }
        Ok(Running)
    }

    fn work(&mut self, node: Id, is_start: bool) -> Answer {
        self.say(node, if is_start { "start" } else { "tick" });
        self.run_of(node).count += 1;
        let ticks = self.run_of(node).count;
        if self.config(node, "ticks") != ticks {
            return Ok(Running);
        }
        self.write(node, Some(self.any(node, "value")?))?;
        Ok((self.config(node, "succeeds") == true).into())
    }
}
