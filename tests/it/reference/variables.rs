//! Variables, scopes and bindings.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::{Value, ValueType};
use serde_json::Value as Json;

use super::{Answer, Id, Reference, Stop};

/// A scope and a name in it.
pub type Home = (usize, String);

pub struct Variables {
    values: BTreeMap<Home, Value>,
    /// For each scope but the first: the one around it, and its SubTree's config.
    scopes: Vec<(usize, Json)>,
}

impl Variables {
    pub fn new() -> Self {
        let globals = crate::random::global_declarations().into_iter();
        let values = globals.filter_map(|one| Some(((0, one.name), one.default?))).collect();
        Variables { values, scopes: vec![(0, Json::Null)] }
    }

    pub fn open_scope(&mut self, outer: usize, config: &Json) -> usize {
        self.scopes.push((outer, config.clone()));
        self.scopes.len() - 1
    }

    fn home(&self, scope: usize, name: &str) -> Home {
        let (outer, config) = &self.scopes[scope];
        match config["remap"][name].as_str() {
            _ if scope == 0 || name.starts_with("global") => (0, name.into()),
            _ if config["args"].get(name).is_some() => (scope, name.into()),
            Some(outside) => self.home(*outer, outside),
            None if config["shareBlackboard"] == true => self.home(*outer, name),
            None => (scope, name.into()),
        }
    }

    /// Gives a variable its initial value, unless it has one.
    pub fn initialise(&mut self, scope: usize, name: &str, to: &Json, done: &mut BTreeSet<Home>) {
        let home = self.home(scope, name);
        if !home.1.starts_with("global") && done.insert(home.clone()) {
            self.values.entry(home).or_insert(to.clone().into());
        }
    }

    pub fn read(&self, scope: usize, name: &str) -> Option<Value> {
        self.values.get(&self.home(scope, name)).cloned()
    }

    pub fn store(&mut self, scope: usize, name: &str, value: Option<Value>) {
        match value {
            Some(value) => self.values.insert(self.home(scope, name), value),
            None => self.values.remove(&self.home(scope, name)),
        };
    }

    /// A node's write.
    pub fn write(&mut self, scope: usize, name: &str, value: Option<Value>) -> Answer<()> {
        let home = self.home(scope, name).1.to_lowercase();
        let types = [
            ("flag", ValueType::Boolean),
            ("number", ValueType::Number),
            ("list", ValueType::Array),
        ];
        let declared = types.iter().find(|(word, _)| home.contains(word));
        let is_unfit = declared.zip(value.as_ref()).is_some_and(|((_, declared), value)| {
            !value.is_null() && value.value_type() != *declared
        });
        if is_unfit || home.ends_with("readonly") {
            return Err(Stop::Fault);
        }
        self.store(scope, name, value);
        Ok(())
    }

    pub fn of_the_host(&self) -> BTreeMap<String, Value> {
        let outermost = self.values.iter().filter(|((scope, _), _)| *scope == 0);
        outermost.map(|((_, name), value)| (name.clone(), value.clone())).collect()
    }
}

impl Reference<'_> {
    /// The variable that a field names.
    pub(super) fn read(&self, node: Id, field: &str) -> Option<Value> {
        self.variables.read(self.nodes[node].scope, self.config(node, field).as_str()?)
    }

    /// Writes the variable that the field `key` names, if it names one.
    pub(super) fn write(&mut self, node: Id, value: Option<Value>) -> Answer<()> {
        let Some(name) = self.config(node, "key").as_str().map(String::from) else { return Ok(()) };
        self.variables.write(self.nodes[node].scope, &name, value)
    }

    fn bound(&self, node: Id, field: &str) -> Option<Value> {
        let name = self.nodes[node].spec["bindings"][field].as_str()?;
        self.variables.read(self.nodes[node].scope, name)
    }

    /// A field of any type, for which null is a value.
    pub(super) fn any(&self, node: Id, field: &str) -> Value {
        self.bound(node, field).unwrap_or_else(|| self.config(node, field).clone().into())
    }

    pub(super) fn typed(&self, node: Id, field: &str, wanted: ValueType) -> Answer<Value> {
        let bound = self.bound(node, field).filter(|value| !value.is_null());
        match bound.unwrap_or_else(|| self.config(node, field).clone().into()) {
            value if value.is_null() => Err(Stop::NoValue),
            value if value.value_type() == wanted => Ok(value),
            _ => Err(Stop::Fault),
        }
    }

    pub(super) fn number(&self, node: Id, field: &str) -> Answer<f64> {
        Ok(self.typed(node, field, ValueType::Number)?.to().unwrap())
    }

    pub(super) fn seconds(&self, node: Id, field: &str) -> Answer<f64> {
        Ok(self.number(node, field)?.max(0.0))
    }

    pub(super) fn compare(&self, node: Id, key: &str, to: &str) -> bool {
        let (left, right) = (self.read(node, key).unwrap_or_default(), self.any(node, to));
        let numbers = left.to::<f64>().zip(right.to::<f64>()).and_then(|(l, r)| l.partial_cmp(&r));
        let order = numbers.or(left.as_str().zip(right.as_str()).map(|(l, r)| l.cmp(r)));
        match self.config(node, "operator").as_str().unwrap() {
            "equals" => left == right,
            "notEquals" => left != right,
            "greaterThan" => order.is_some_and(|order| order.is_gt()),
            "lessThan" => order.is_some_and(|order| order.is_lt()),
            "greaterOrEqual" => order.is_some_and(|order| order.is_ge()),
            _ => order.is_some_and(|order| order.is_le()),
        }
    }
}
