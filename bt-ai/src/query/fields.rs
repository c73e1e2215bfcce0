//! Reads each kind of field in a query file.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bt_core::Text;
use bt_core::json::{Json, Members, Reader};
use bt_core::names::{self, quote};

use super::QueryLoader;
use super::format::{Absent, Field, Holds, Part};
use super::model::{Context, Line, Number};
use crate::Attitudes;
use crate::teams::ATTITUDES;

/// Each method returns `None` for a field that is absent or invalid, and reports an invalid one.
pub(super) struct FieldReader<'a> {
    pub reader: Reader<'a>,
    pub loader: &'a QueryLoader,
    pub variables: BTreeSet<Text>,
}

/// An object in the file, and the fields that it may have.
pub(super) struct Fields<'j> {
    pub owner: &'static str,
    pub json: &'j Json,
    pub members: Members<'j>,
    pub known: &'j [Field],
}

impl Fields<'_> {
    /// A misspelled key has already been reported, so the field that it leaves missing is not.
    pub fn has_stray_key(&self) -> bool {
        let matched = self.known.iter().filter(|it| self.members.member(it.name).is_some()).count();
        self.json.as_object().is_some_and(|members| members.len() > matched + 1)
    }
}

impl FieldReader<'_> {
    /// Reads an object whose `type` selects one of `parts`.
    pub fn part<'j>(&mut self, json: &'j Json, what: &str, parts: &[Part]) -> Option<Fields<'j>> {
        let members = self.reader.object(json, what)?;
        let Some(kind) = members.iter().find(|member| names::fold(&member.key) == "type") else {
            return self.missing(json, what, "type");
        };
        let options = parts.iter().enumerate().map(|(index, part)| (part.name, index));
        let part = &parts[self.reader.option(&kind.value, &format!("{what}'s `type`"), options)?];
        let keys: Vec<_> = part.fields.iter().map(|field| field.name).chain(["type"]).collect();
        let members = self.reader.members(json, part.name, &keys)?;
        Some(Fields { owner: part.name, json, members, known: part.fields })
    }

    pub fn missing<T>(&mut self, json: &Json, owner: &str, name: &str) -> Option<T> {
        self.fail(json, "missing-field", format!("{owner} needs `{name}`"), "add it")
    }

    /// Returns a field's value in the file, or else its default.
    fn given<'j>(&mut self, fields: &Fields<'j>, name: &str) -> Option<(Cow<'j, Json>, Holds)> {
        let field = fields.known.iter().find(|field| field.name == name)?;
        let json = match (fields.members.get(name), field.absent) {
            (Some(json), _) => Cow::Borrowed(json),
            (None, Absent::Error) if !fields.has_stray_key() => {
                return self.missing(fields.json, fields.owner, name);
            }
            (None, _) => Cow::Owned(field.default()?.into()),
        };
        Some((json, field.holds))
    }

    pub fn number(&mut self, fields: &Fields, name: &str) -> Option<Number> {
        let (json, Holds::Number { min, max, whole }) = self.given(fields, name)? else {
            return None;
        };
        let what = format!("`{name}`");
        let literal = |this: &mut Self, json: &Json| {
            let number = match whole {
                true => this.reader.count(json, &what)? as f64,
                false => this.reader.number(json, &what)?,
            };
            let (side, bound) = match number {
                _ if number < min => ("least", min),
                _ if number > max => ("most", max),
                _ => return Some(number),
            };
            let message = format!("{what} must be at {side} {bound}, not {number}");
            this.fail(json, "out-of-range", message, format!("write at {side} {bound}"))
        };
        if json.as_object().is_none() {
            return literal(self, &json).map(Number::Literal);
        }
        let members = self.reader.members(&json, &what, &["variable", "default"])?;
        let default = members.get("default").and_then(|json| literal(self, json));
        Some(Number::Variable { name: self.variable(&json, &members, &what)?, default, min, max })
    }

    fn variable(&mut self, json: &Json, members: &Members, what: &str) -> Option<Text> {
        let Some(name) = members.get("variable") else {
            return self.missing(json, what, "variable");
        };
        let name = Text::from(&*names::normalize(self.reader.text(name, "`variable`")?));
        self.variables.insert(name.clone());
        Some(name)
    }

    pub fn boolean(&mut self, fields: &Fields, name: &str) -> Option<bool> {
        let (json, _) = self.given(fields, name)?;
        self.reader.boolean(&json, &format!("`{name}`"))
    }

    pub fn attitudes(&mut self, fields: &Fields) -> Option<Attitudes> {
        let (json, _) = self.given(fields, "attitudes")?;
        let listed = self.reader.list(&json, "`attitudes`")?.iter();
        Some(listed.filter_map(|json| self.reader.option(json, "`attitudes`", ATTITUDES)).collect())
    }

    pub fn context(&mut self, fields: &Fields, name: &str) -> Option<Context> {
        let (json, _) = self.given(fields, name)?;
        self.context_of(&json, name, &["querier"])
    }

    fn context_of(&mut self, json: &Json, name: &str, built_in: &[&str]) -> Option<Context> {
        let what = format!("`{name}`");
        if json.as_object().is_some() {
            let members = self.reader.members(json, &what, &["variable"])?;
            return self.variable(json, &members, &what).map(Context::Variable);
        }
        let Some(text) = json.as_str() else {
            return self.reader.wrong_type(json, &what, r#"a name or { "variable": … }"#);
        };
        let known = built_in.iter().copied().chain(self.loader.contexts.iter().map(|it| &**it));
        match names::find(text, known.clone().map(|name| (name, name))) {
            Some("querier") => Some(Context::Querier),
            Some(own) => Some(Context::Game(own.into())),
            None => {
                let help = match names::nearest(text, known) {
                    Some(near) => format!("did you mean {}?", quote(near)),
                    None => r#"for a variable, write { "variable": "its name" }"#.into(),
                };
                self.fail(
                    json,
                    "unknown-context",
                    format!("there is no context {}", quote(text)),
                    help,
                )
            }
        }
    }

    pub fn line(&mut self, fields: &Fields, name: &str) -> Option<Line> {
        let (json, _) = self.given(fields, name)?;
        let members =
            self.reader.members(&json, &format!("`{name}`"), &["from", "to", "facing"])?;
        let ends = ["from", "to", "facing"].map(|key| {
            members.get(key).map(|json| match json.as_str().map(names::fold).as_deref() {
                Some("item") => Some(None),
                _ => self.context_of(json, key, &["querier", "item"]).map(Some),
            })
        });
        match ends {
            [Some(from), Some(to), None] => Some(Line::Between(from?, to?)),
            [None, None, Some(facing)] => Some(Line::Facing(facing?)),
            _ => {
                let message = format!("`{name}` needs either `from` and `to`, or `facing`");
                self.fail(
                    &json,
                    "missing-field",
                    message,
                    r#"as in { "from": "querier", "to": "item" }"#,
                )
            }
        }
    }

    pub fn game_test(&mut self, fields: &Fields) -> Option<Text> {
        let (json, _) = self.given(fields, "name")?;
        let (name, known) = (self.reader.text(&json, "`name`")?, self.loader.tests.iter());
        names::find(name, known.clone().map(|test| (&**test, test.clone()))).or_else(|| {
            let help = names::suggest(name, known.map(|test| &**test)).unwrap_or_else(|| {
                "the game must add the test with `Kit::add_test` before it loads the query".into()
            });
            self.fail(&json, "unknown-test", format!("the game has no test {}", quote(name)), help)
        })
    }
}
