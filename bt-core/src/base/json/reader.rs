//! Takes typed parts out of [`Json`], and reports each one that is wrong.

use std::sync::Arc;

use super::{Json, JsonKind, Member};
use crate::base::diagnostic::{Severity, Source, Span};
use crate::base::names::{self, printable, quote};
use crate::{Diagnostic, Diagnostics, Entity, Limits, Value, ValueType, Vec2, Vec3};

/// Reads parts of one file. Each method reports what is wrong and gives `None`, so that the caller
/// can go on and find every problem in one pass. `what` names the part in messages, as in "`speed`".
pub struct Reader<'a> {
    source: &'a Arc<Source>,
    limits: &'a Limits,
    problems: &'a mut Diagnostics,
    decorate: Option<&'a dyn Fn(Diagnostic) -> Diagnostic>,
}

/// The members of an object, under the names that they were matched to.
#[derive(Default)]
pub struct Members<'j>(Vec<(&'j str, &'j Member)>);

impl<'j> Members<'j> {
    /// The value of a member, unless it is absent, null or empty.
    pub fn get(&self, name: &str) -> Option<&'j Json> {
        self.member(name).map(|member| &member.value).filter(|value| !value.is_blank())
    }

    /// A member, whatever its value.
    pub fn member(&self, name: &str) -> Option<&'j Member> {
        self.0.iter().find(|(matched, _)| *matched == name).map(|(_, member)| *member)
    }
}

impl<'a> Reader<'a> {
    /// A reader that adds to `problems`.
    pub fn new(source: &'a Arc<Source>, limits: &'a Limits, problems: &'a mut Diagnostics) -> Self {
        Reader { source, limits, problems, decorate: None }
    }

    /// A reader that passes each problem through `decorate`, to name its node for instance.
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

    /// The file.
    pub fn source(&self) -> &'a Arc<Source> {
        self.source
    }

    /// The limits in force.
    pub fn limits(&self) -> &'a Limits {
        self.limits
    }

    /// Reports a problem at `span`.
    pub fn report(&mut self, span: Span, problem: Diagnostic) {
        self.report_with(span, problem.severity(), || problem);
    }

    /// [`Reader::report`] for a problem that is costly to word, such as one with "did you mean".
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

    /// Checks the `version` of a file. Gives `None` if it is newer than `newest`, since such a
    /// file's other keys would only give misleading errors.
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

    /// Reports that `json` is not what `what` must be.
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
                "a comma may mark decimals or thousands: write the number with a point and no comma"
                    .into()
            } else {
                format!("write {expected} here")
            };
            Diagnostic::error("wrong-type", format!("{what} must be {expected}, not {found}"))
                .with_help(help)
        });
        None
    }

    /// A number, also from text.
    pub fn number(&mut self, json: &Json, what: &str) -> Option<f64> {
        json.to_number().or_else(|| self.wrong_type(json, what, "a number"))
    }

    /// A whole number from 0 up, also as `2.0` or from text.
    pub fn count(&mut self, json: &Json, what: &str) -> Option<u64> {
        json.to_u64().or_else(|| self.wrong_type(json, what, "a whole number from 0 up"))
    }

    /// A boolean, also from text.
    pub fn boolean(&mut self, json: &Json, what: &str) -> Option<bool> {
        json.to_bool().or_else(|| self.wrong_type(json, what, "true or false"))
    }

    /// Text.
    pub fn text<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j str> {
        json.as_str().or_else(|| self.wrong_type(json, what, "text in quotes"))
    }

    /// The items of a list.
    pub fn list<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j [Json]> {
        json.as_list().or_else(|| self.wrong_type(json, what, "a list"))
    }

    /// The members of an object whose keys are free.
    pub fn object<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j [Member]> {
        json.as_object().or_else(|| self.wrong_type(json, what, "an object"))
    }

    /// One of some named options, in any letter case.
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

    /// The members of an object whose keys are `known`, in any letter case. Others are errors.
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
                    "`{name}` is given twice, as {} and as {}",
                    quote(&first.key),
                    quote(&member.key)
                );
                let error = Diagnostic::error("duplicate-key", message);
                self.report(member.key_span, error.with_help("keep the one that you mean"));
            } else {
                matched.0.push((name, member));
            }
        }
        matched
    }

    /// A value for a variable of this type. Null fits every type.
    pub fn value(&mut self, json: &Json, what: &str, wanted: ValueType) -> Option<Value> {
        if json.depth() > self.limits.value_depth {
            let message =
                format!("{what} is nested past the limit of {} levels", self.limits.value_depth);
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

/// Help for a key that is no slip of the pen, and belongs one level up or down in a node.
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
