use std::fmt;

use bt_core::prelude::*;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Limits how many times its child can start in the agent's lifetime.
///
/// Fails without running its child once the limit is reached. Until then it succeeds, fails or runs
/// as its child does.
#[node_executor(decorator, manual, category = "Decorator", decides, keeps_state)]
pub struct RunLimit {
    /// The maximum number of starts.
    #[config(default = 1)]
    limit: u64,
    /// A variable that resets the count. If its value has changed since this node last started, the
    /// count begins again at 0.
    reset_on: Option<Key>,
}

#[derive(Clone, Default)]
pub struct Starts {
    count: u64,
    /// What `resetOn` held at the last start, unless that was null. Boxed, since most nodes have none.
    seen: Option<Box<Value>>,
}

impl NodeExecutor for RunLimit {
    type State = Starts;

    fn execute(&self, ctx: &mut Context, starts: &mut Starts) -> NodeResult {
        if ctx.is_start() {
            if let Some(key) = self.reset_on {
                let now = ctx.get(key)?.filter(|value| !value.is_null());
                if now.as_ref() != starts.seen.as_deref() {
                    *starts = Starts { count: 0, seen: now.map(Box::new) };
                }
            }
            if starts.count >= self.limit {
                return Ok(Status::Failure);
            }
            starts.count += 1;
        }
        ctx.sleep();
        Ok(ctx.tick_child(0))
    }

    fn prepare(&mut self, loader: &mut Loader) {
        loader.forwards_ticks();
    }
}

/// The count alone if there is no value, which is the form in the first release's saves.
impl Serialize for Starts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.seen {
            Some(seen) => (self.count, seen).serialize(serializer),
            None => self.count.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Starts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Starts, D::Error> {
        deserializer.deserialize_any(StartsVisitor)
    }
}

struct StartsVisitor;

impl<'de> Visitor<'de> for StartsVisitor {
    type Value = Starts;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a count, or a count and a value")
    }

    fn visit_u64<E: de::Error>(self, count: u64) -> Result<Starts, E> {
        Ok(Starts { count, seen: None })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, pair: A) -> Result<Starts, A::Error> {
        let (count, seen) =
            <(u64, Value)>::deserialize(de::value::SeqAccessDeserializer::new(pair))?;
        Ok(Starts { count, seen: (!seen.is_null()).then(|| Box::new(seen)) })
    }
}
