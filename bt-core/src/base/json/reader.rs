//! Reads typed values from [`Json`], and reports each one that is invalid.

use std::sync::Arc;

use super::{Json, JsonKind, Member};
use crate::base::diagnostic::{Severity, Source, Span};
use crate::base::names::{self, printable, quote};
use crate::{Diagnostic, Diagnostics, Entity, Limits, Value, ValueType, Vec2, Vec3};

/// Reads typed values from one JSON file.
///
/// Each method reports an invalid value and returns `None`, so the caller can continue and find
/// every problem in one pass. The `what` argument names the value in messages, as in "`speed`".
///
/// # Examples
/// ```
/// use bt_core::diagnostic::Source;
/// use bt_core::json::{Json, Reader};
/// use bt_core::{Diagnostics, Limits};
///
/// let source = Source::new("guard.json", r#"{ "Speed": "fast" }"#);
/// let (limits, mut problems) = (Limits::default(), Diagnostics::new());
/// let json = Json::parse(&source, &limits, &mut problems).unwrap();
///
/// let mut reader = Reader::new(&source, &limits, &mut problems);
/// let members = reader.members(&json, "a guard", &["speed"]).unwrap();
/// assert_eq!(reader.number(members.get("speed").unwrap(), "`speed`"), None);
/// assert!(problems.to_string().contains("`speed` must be a number"));
/// ```
pub struct Reader<'a> {
    source: &'a Arc<Source>,
    limits: &'a Limits,
    problems: &'a mut Diagnostics,
    decorate: Option<&'a dyn Fn(Diagnostic) -> Diagnostic>,
}

/// The members of an object, by the known names that [`Reader::members`] matched them to.
#[derive(Default)]
pub struct Members<'j>(Vec<(&'j str, &'j Member)>);

impl<'j> Members<'j> {
    /// Returns the value of a member, unless it is missing, null or empty.
    pub fn get(&self, name: &str) -> Option<&'j Json> {
        self.member(name).map(|member| &member.value).filter(|value| !value.is_blank())
    }

    /// Returns a member, even if its value is null or empty.
    pub fn member(&self, name: &str) -> Option<&'j Member> {
        self.0.iter().find(|(matched, _)| *matched == name).map(|(_, member)| *member)
    }
}

impl<'a> Reader<'a> {
    /// Creates a reader that reports to `problems`.
    pub fn new(source: &'a Arc<Source>, limits: &'a Limits, problems: &'a mut Diagnostics) -> Self {
        Reader { source, limits, problems, decorate: None }
    }

    /// Returns a reader that passes each diagnostic through `decorate`, for example to add a node's
    /// path.
    pub(crate) fn decorated<'b>(
        &'b mut self,
        decorate: &'b dyn Fn(Diagnostic) -> Diagnostic,
    ) -> Reader<'b> {
        Reader {
            source: self.source,
            limits: self.limits,
            problems: self.problems,
            decorate: Some(decorate),
        }
    }

    /// Returns the file that is being read.
    pub fn source(&self) -> &'a Arc<Source> {
        self.source
    }

    /// Returns the limits that apply.
    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    /// Reports a problem at `span`.
    pub fn report(&mut self, span: Span, problem: Diagnostic) {
        self.report_with(span, problem.severity(), || problem);
    }

    /// Like [`Reader::report`], for a message that is expensive to build, such as one with "did you
    /// mean".
    pub(crate) fn report_with(
        &mut self,
        span: Span,
        severity: Severity,
        make: impl FnOnce() -> Diagnostic,
    ) {
        self.problems.push_with(severity, || {
            let problem = make().at(self.source, span);
            if let Some(decorate) = self.decorate { decorate(problem) } else { problem }
        });
    }

    /// Checks the `version` of a file. If it is newer than `newest`, reports `newer-version` and
    /// returns `None`. Stop reading then, since the other keys would only cause misleading errors.
    pub fn check_version(&mut self, file: &Json, newest: u64) -> Option<()> {
        let members = file.as_object().unwrap_or_default();
        let stated = members.iter().find(|member| names::fold(&member.key) == "version");
        let Some(json) = stated.map(|member| &member.value).filter(|json| !json.is_blank()) else {
            return Some(());
        };
        match json.to_u64() {
            Some(0) | None => {
                _ = self.wrong_type::<()>(json, "`version`", &format!("the number {newest}"))
            }
            Some(version) if version <= newest => {}
            Some(newer) => {
                let message = format!(
                    "the file has format version {newer}, and this release reads up to {newest}"
                );
                let error = Diagnostic::error("newer-version", message);
                self.report(json.span, error.with_help("open it with a newer release of bt"));
                return None;
            }
        }
        Some(())
    }

    /// Reports that `what` must be `expected`, and that `json` is not. Always returns `None`.
    pub fn wrong_type<T>(&mut self, json: &Json, what: &str, expected: &str) -> Option<T> {
        self.report_with(json.span, Severity::Error, || {
            let found = match &json.kind {
                JsonKind::List(_) => "a list".into(),
                JsonKind::Object(_) => "an object".into(),
                JsonKind::Text(_) => format!("the text {}", printable(&json.to_string(), 40)),
                _ => json.to_string(),
            };
            let has_comma = json.as_str().is_some_and(|text| {
                text.contains(',') && text.replace([',', '.'], "").trim().parse::<f64>().is_ok()
            });
            let help = if has_comma && expected.contains("number") {
                "a comma is ambiguous: write the number with a decimal point and no comma".into()
            } else {
                format!("write {expected} here")
            };
            Diagnostic::error("wrong-type", format!("{what} must be {expected}, not {found}"))
                .with_help(help)
        });
        None
    }

    /// Reads a number. Also accepts a string such as `"0.5"`.
    pub fn number(&mut self, json: &Json, what: &str) -> Option<f64> {
        json.to_number().or_else(|| self.wrong_type(json, what, "a number"))
    }

    /// Reads a non-negative integer. Also accepts `2.0` and `"2"`.
    pub fn count(&mut self, json: &Json, what: &str) -> Option<u64> {
        json.to_u64().or_else(|| self.wrong_type(json, what, "a whole number from 0 up"))
    }

    /// Reads a boolean. Also accepts a string such as `"true"`.
    pub fn boolean(&mut self, json: &Json, what: &str) -> Option<bool> {
        json.to_bool().or_else(|| self.wrong_type(json, what, "true or false"))
    }

    /// Reads a string.
    pub fn text<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j str> {
        json.as_str().or_else(|| self.wrong_type(json, what, "text in quotes"))
    }

    /// Reads an array, and returns its items.
    pub fn list<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j [Json]> {
        json.as_list().or_else(|| self.wrong_type(json, what, "a list"))
    }

    /// Reads an object with any keys, and returns its members.
    pub fn object<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j [Member]> {
        json.as_object().or_else(|| self.wrong_type(json, what, "an object"))
    }

    /// Reads the name of one of `options`, and returns that option's value. Names match as in
    /// [`names::find`].
    pub fn option<'n, T: PartialEq>(
        &mut self,
        json: &Json,
        what: &str,
        options: impl IntoIterator<Item = (&'n str, T), IntoIter: Clone>,
    ) -> Option<T> {
        let (text, options) = (self.text(json, what)?, options.into_iter());
        let found = names::find(text, options.clone());
        if found.is_none() {
            self.report_with(json.span, Severity::Error, || {
                Diagnostic::error(
                    "unknown-option",
                    format!("{} is not an option of {what}", quote(text)),
                )
                .with_optional_help(names::suggest(text, options.map(|(name, _)| name)))
            });
        }
        found
    }

    /// Reads an object whose keys must be among `known`, and reports any other key as an error.
    /// Keys match as in [`names::find`].
    pub fn members<'j>(
        &mut self,
        json: &'j Json,
        what: &str,
        known: &[&'j str],
    ) -> Option<Members<'j>> {
        let members = self.object(json, what)?;
        Some(self.match_members(
            members,
            what,
            known.iter().map(|name| (*name, *name)),
            Severity::Error,
        ))
    }

    /// Matches keys to names. `known` pairs each accepted spelling with the name that it stands for.
    pub(crate) fn match_members<'j>(
        &mut self,
        members: &'j [Member],
        what: &str,
        known: impl Iterator<Item = (&'j str, &'j str)> + Clone,
        unknown: Severity,
    ) -> Members<'j> {
        let mut matched = Members::default();
        for member in members {
            let Some(name) = names::find(&member.key, known.clone()) else {
                self.report_with(member.key_span, unknown, || {
                    let current = known.clone().filter(|(spelling, name)| spelling == name);
                    let current = current.map(|(_, name)| name);
                    let help = misplaced(&member.key, what, current.clone())
                        .or_else(|| names::suggest(&member.key, current));
                    Diagnostic::error(
                        "unknown-field",
                        format!("{what} has no field {}", quote(&member.key)),
                    )
                    .with_help(help.unwrap_or_else(|| "remove it".into()))
                });
                continue;
            };
            if let Some(first) = matched.member(name) {
                let message = format!(
                    "`{name}` appears twice, as {} and as {}",
                    quote(&first.key),
                    quote(&member.key)
                );
                let error = Diagnostic::error("duplicate-key", message);
                self.report(member.key_span, error.with_help("remove one of them"));
            } else {
                matched.0.push((name, member));
            }
        }
        matched
    }

    /// Reads a value for a variable of the type `wanted`. Null is valid for every type.
    pub fn value(&mut self, json: &Json, what: &str, wanted: ValueType) -> Option<Value> {
        if json.depth() > self.limits.value_depth {
            let message = format!(
                "{what} is nested deeper than the limit of {} levels",
                self.limits.value_depth
            );
            self.report(json.span, Diagnostic::error("too-deep", message));
            return None;
        }
        match wanted {
            _ if json.is_null() => Some(Value::NULL),
            ValueType::Boolean => self.boolean(json, what).map(Value::from),
            ValueType::Number => self.number(json, what).map(Value::from),
            ValueType::String => self.text(json, what).map(Value::from),
            ValueType::Entity => self.count(json, what).map(|bits| Entity::from_bits(bits).into()),
            ValueType::Vector2 => {
                self.axes(json, what, ["x", "y"]).map(|axes| Vec2::from(axes).into())
            }
            ValueType::Vector3 => {
                self.axes(json, what, ["x", "y", "z"]).map(|axes| Vec3::from(axes).into())
            }
            ValueType::Array => self.list(json, what).map(|_| json.to_value_in(self.source)),
            ValueType::Object => self.object(json, what).map(|_| json.to_value_in(self.source)),
            ValueType::Any => Some(json.to_value_in(self.source)),
        }
    }

    fn axes<const N: usize>(
        &mut self,
        json: &Json,
        what: &str,
        names: [&str; N],
    ) -> Option<[f64; N]> {
        let axis = |index: usize| match &json.kind {
            JsonKind::List(items) if items.len() == N => items[index].to_number(),
            JsonKind::Object(members) if members.len() == N => members
                .iter()
                .find(|member| names::fold(&member.key) == names[index])?
                .value
                .to_number(),
            _ => None,
        };
        let axes: Option<Vec<f64>> = (0..N).map(axis).collect();
        axes.and_then(|axes| axes.try_into().ok())
            .or_else(|| self.wrong_type(json, what, &format!("a vector of {}", names.join(", "))))
    }
}

/// Returns help for a key that is not a typo, but belongs one level up or down in a node.
fn misplaced<'k>(key: &str, what: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let is_field_list = what.starts_with('`');
    if is_field_list && ["aborttype", "children", "bindings"].contains(&&*names::fold(key)) {
        Some(format!("{} goes beside `type`, not in `config`", quote(key)))
    } else if what == "a node" && names::nearest(key, known).is_none() {
        Some("a node's own fields go in `config`, and its children in `children`".into())
    } else {
        None
    }
}

opaque_debug!(Reader<'_>, Members<'_>);
