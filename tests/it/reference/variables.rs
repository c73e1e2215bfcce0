//! Variables, scopes and bindings.

use std::collections::{BTreeMap, BTreeSet};

use bt_core::{Entity, Value, ValueType, Vec2, Vec3};
use serde_json::Value as Json;

use super::{Answer, Id, Reference, Stop, expressions};
use crate::random::{MOODS, PARAMETERS, type_of};

/// A scope and a name in it.
pub type Home = (usize, String);

pub struct Variables {
    values: BTreeMap<Home, Value>,
    /// For each scope but the first: the one around it, and its SubTree's config.
    scopes: Vec<(usize, Json)>,
    pub dead: Vec<Entity>,
}

/// Returns the value as this variable holds it, if it fits.
fn admit(name: &str, value: Value) -> Option<Value> {
    match type_of(name) {
        _ if value.is_null() => Some(value),
        _ if name == "mood" => MOODS.contains(&value.as_str()?).then_some(value),
        ValueType::Any => Some(value),
        ValueType::Entity => value.to::<Entity>().map(Value::from),
        ValueType::Vector2 => value.to::<Vec2>().map(Value::from),
        ValueType::Vector3 => value.to::<Vec3>().map(Value::from),
        declared => (value.value_type() == declared).then_some(value),
    }
}

impl Variables {
    pub fn new() -> Self {
        let globals = crate::random::global_declarations().into_iter();
        let values = globals.filter_map(|one| Some(((0, one.name), one.default?))).collect();
        Variables { values, scopes: vec![(0, Json::Null)], dead: Vec::new() }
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
            None if PARAMETERS.iter().any(|(one, _)| *one == name) => (scope, name.into()),
            None if config["shareBlackboard"] == true => self.home(*outer, name),
            None => (scope, name.into()),
        }
    }

    /// Gives a variable its initial value, unless it has one. An expression gives it none.
    pub fn initialise(&mut self, scope: usize, name: &str, to: &Json, done: &mut BTreeSet<Home>) {
        let home = self.home(scope, name);
        if !home.1.starts_with("global") && done.insert(home.clone()) && to["expr"].is_null() {
            self.values.entry(home).or_insert(admit(name, to.clone().into()).unwrap());
        }
    }

    pub fn read(&self, scope: usize, name: &str) -> Option<Value> {
        self.values.get(&self.home(scope, name)).cloned()
    }

    pub fn store(&mut self, scope: usize, name: &str, value: Option<Value>) {
        match value {
            Some(value) => self.values.insert(self.home(scope, name), admit(name, value).unwrap()),
            None => self.values.remove(&self.home(scope, name)),
        };
    }

    /// A node's write.
    pub fn write(&mut self, scope: usize, name: &str, value: Option<Value>) -> Answer<()> {
        let (_, home) = self.home(scope, name);
        let value = value.map(|value| admit(&home, value).ok_or(Stop::Fault)).transpose()?;
        if home.ends_with("Readonly") {
            return Err(Stop::Fault);
        }
        self.store(scope, name, value.map(|value| self.without_dead(&value)));
        Ok(())
    }

    pub fn without_dead(&self, value: &Value) -> Value {
        value.map_entities(&mut |entity| (!self.dead.contains(&entity)).then_some(entity))
    }

    pub fn forget_dead(&mut self) {
        let values = std::mem::take(&mut self.values).into_iter();
        self.values = values.map(|(home, value)| (home, self.without_dead(&value))).collect();
    }

    pub fn of_the_host(&self) -> impl Iterator<Item = (String, Value)> {
        let outermost = self.values.iter().filter(|((scope, _), _)| *scope == 0);
        outermost.map(|((_, name), value)| (name.clone(), value.clone()))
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

    /// Gives a SubTree's variables their `args`, and its other parameters their defaults.
    pub(super) fn pass_arguments(&mut self, node: Id) -> Answer<()> {
        let (args, scope) = (self.config(node, "args").clone(), self.nodes[node].life.inner_scope);
        // A test changes nothing, so an entity among its `args` stays null once it has died.
        if self.is_test(node) && args["numberIn"]["expr"].is_null() {
            return Ok(());
        }
        for (name, value) in args.as_object().into_iter().flatten() {
            match value["expr"].as_str() {
                Some(text) => {
                    self.variables.write(scope, name, Some(self.evaluate(node, text)?))?
                }
                None => self.variables.store(scope, name, Some(value.clone().into())),
            }
        }
        let tree = &self.case.trees[&self.nodes[node].life.tree];
        for declared in tree["blackboard"].as_array().unwrap() {
            let name = declared["name"].as_str().unwrap();
            let is_given = args.get(name).or(self.config(node, "remap").get(name)).is_some();
            if let Some(default) = declared.get("parameter").and(declared.get("default"))
                && !is_given
            {
                self.variables.store(scope, name, Some(default.clone().into()));
            }
        }
        Ok(())
    }

    pub(super) fn evaluate(&self, node: Id, text: &str) -> Answer<Value> {
        let read =
            |name: &str| self.variables.read(self.nodes[node].scope, name).unwrap_or_default();
        expressions::evaluate(&self.case.formulas[text], &read).map_err(|_| Stop::Fault)
    }

    /// Evaluates an expression that must be a boolean. Null counts as false.
    pub(super) fn is_true(&self, node: Id, text: &str) -> Answer<bool> {
        let value = self.evaluate(node, text)?;
        if value.is_null() { Ok(false) } else { value.to().ok_or(Stop::Fault) }
    }

    pub(super) fn bound(&self, node: Id, field: &str) -> Answer<Option<Value>> {
        match &self.nodes[node].spec["bindings"][field] {
            Json::Null => Ok(None),
            Json::String(name) => Ok(self.variables.read(self.nodes[node].scope, name)),
            binding => self.evaluate(node, binding["expr"].as_str().unwrap()).map(Some),
        }
    }

    /// A field of any type, for which null is a value.
    pub(super) fn any(&self, node: Id, field: &str) -> Answer<Value> {
        Ok(self.bound(node, field)?.unwrap_or_else(|| self.config(node, field).clone().into()))
    }

    pub(super) fn typed(&self, node: Id, field: &str, wanted: ValueType) -> Answer<Value> {
        let bound = self.bound(node, field)?.filter(|value| !value.is_null());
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

    pub(super) fn compare(&self, node: Id, key: &str, to: &str) -> Answer<bool> {
        let (left, right) = (self.read(node, key).unwrap_or_default(), self.any(node, to)?);
        let numbers = left.to::<f64>().zip(right.to::<f64>()).and_then(|(l, r)| l.partial_cmp(&r));
        let order = numbers.or(left.as_str().zip(right.as_str()).map(|(l, r)| l.cmp(r)));
        Ok(match self.config(node, "operator").as_str().unwrap() {
            "equals" => left == right,
            "notEquals" => left != right,
            "greaterThan" => order.is_some_and(|order| order.is_gt()),
            "lessThan" => order.is_some_and(|order| order.is_lt()),
            "greaterOrEqual" => order.is_some_and(|order| order.is_ge()),
            _ => order.is_some_and(|order| order.is_le()),
        })
    }
}
