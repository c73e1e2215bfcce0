//! Random variables and values. A variable's name gives its type, so that no two trees disagree.

use bt_core::{Entity, Rng, Value, ValueType};
use serde_json::{Value as Json, json};

pub const FLAGS: [&str; 4] = ["flag0", "flag1", "flag2", "globalFlag"];
pub const NUMBERS: [&str; 6] =
    ["number0", "number1", "globalNumber", "numberReadonly", "numberIn", "numberOut"];
/// The variables that every tree declares as parameters, and their directions.
pub const PARAMETERS: [(&str, &str); 2] = [("numberIn", "in"), ("numberOut", "out")];
/// The options of `mood`. A variable of any type can hold the first, and texts that are none.
pub const MOODS: [&str; 2] = ["a", "calm"];
/// Entities are numbered from 0, so that some of the random numbers stand for one.
const ENTITY_COUNT: usize = 6;

/// For each kind of value: its letter in formulas, its type, and the variables that have it.
pub const VARIABLES: [(char, ValueType, &[&str]); 9] = [
    ('b', ValueType::Boolean, &FLAGS),
    ('n', ValueType::Number, &NUMBERS),
    ('s', ValueType::String, &["pick"]),
    ('m', ValueType::String, &["mood"]),
    ('v', ValueType::Vector2, &["vector0", "vector1", "globalVector"]),
    ('w', ValueType::Vector3, &["position"]),
    ('e', ValueType::Entity, &["entity0", "entity1", "globalEntity"]),
    ('l', ValueType::Array, &["list", "list", "globalList"]),
    ('a', ValueType::Any, &["any0", "any1"]),
];

pub fn variables_of(kind: char) -> &'static [&'static str] {
    VARIABLES.iter().find(|(letter, ..)| *letter == kind).unwrap().2
}

pub fn kind_of(name: &str) -> char {
    VARIABLES.iter().find(|(.., names)| names.contains(&name)).unwrap().0
}

pub fn type_of(name: &str) -> ValueType {
    VARIABLES.iter().find(|(.., names)| names.contains(&name)).unwrap().1
}

pub struct Dice(pub Rng);

impl Dice {
    pub fn below(&self, count: usize) -> usize {
        self.0.index(count)
    }

    pub fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    pub fn variable(&self) -> &'static str {
        let kinds = ['b', 'b', 'b', 'b', 'n', 'n', 'n', 'a', 'a', 'e', 'e', 'l', 'v', 'w', 'm'];
        self.pick(variables_of(self.pick(&kinds)))
    }

    /// Mostly a variable of the kind that is wanted, and sometimes one that may hold anything.
    pub fn mostly(&self, kind: char) -> &'static str {
        self.pick(variables_of(if self.one_in(6) { 'a' } else { kind }))
    }

    pub fn event(&self) -> &'static str {
        self.pick(&["ping", "pong"])
    }

    pub fn entity(&self) -> Entity {
        Entity::from_bits(self.below(ENTITY_COUNT) as u64)
    }

    pub fn seconds(&self) -> f64 {
        self.pick(&[0.0, 0.25, 0.5, 0.75, 1.0, 2.0])
    }

    /// Returns a literal that fits the variable.
    pub fn value_for(&self, name: &str) -> Json {
        let number = || self.pick(&[-2.0, -1.0, 0.0, 0.25, 0.5, 1.0, 2.0, 2.5]);
        match kind_of(name) {
            _ if self.one_in(16) => Json::Null,
            'b' => json!(self.one_in(2)),
            'n' => json!(number()),
            's' => json!(self.pick(&["sub0", "sub1", "sub1", "sub2", "sub2", "missing"])),
            'm' => json!(self.pick(&MOODS)),
            'v' => json!({ "x": number(), "y": number() }),
            'w' => json!({ "x": number(), "y": number(), "z": number() }),
            'e' => json!(self.entity().to_bits()),
            'l' => (0..self.below(4)).map(|_| self.value_for("number0")).collect(),
            _ if self.one_in(6) => json!(self.pick(&["a", "b"])),
            _ => self
                .value_for(self.pick(&["flag0", "flag0", "number0", "number0", "list", "vector0"])),
        }
    }

    /// Returns a value that fits the variable. Unlike a literal, it can have entities inside it.
    pub fn host_value_for(&self, name: &str) -> Value {
        let entity = || Value::from(self.entity());
        match (kind_of(name), self.below(8)) {
            ('e', ..7) | ('a', ..2) => entity(),
            ('l', ..4) | ('a', 2) => (0..self.below(4)).map(|_| entity()).collect(),
            ('a', 3) => Value::map([("x", 1.into()), ("a", entity())]),
            _ => self.value_for(name).into(),
        }
    }
}
