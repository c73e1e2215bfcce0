//! Variable declarations, in the short and the long form.

use std::collections::HashSet;

use crate::base::diagnostic::Span;
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::base::names::{self, normalize, quote};
use crate::{Diagnostic, Text, Value, ValueType};

/// The declaration of a blackboard variable.
///
/// # Examples
/// ```
/// use bt_core::document::{Declaration, Parameter};
/// use bt_core::{Document, ValueType};
///
/// let mood = Declaration::new("mood", ValueType::String)
///     .with_options(["calm", "angry"])
///     .with_default("calm")
///     .with_parameter(Parameter::In);
/// let json = Document::default().declare(mood).to_json().to_serde();
/// assert_eq!(json["blackboard"][0]["parameter"], "in");
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, in Unicode NFC.
    pub name: String,
    /// Its type.
    pub value_type: ValueType,
    /// Its initial value. Without one it starts unset.
    pub default: Option<Value>,
    /// Whether nodes are forbidden to write it. The game always can.
    pub readonly: bool,
    /// A description for designers.
    pub description: Option<String>,
    /// The allowed values of a string variable. If this is empty, any string is allowed.
    pub options: Vec<Text>,
    /// The direction, if the variable is a parameter. Each SubTree node that includes the tree has
    /// its own copy of a parameter.
    pub parameter: Option<Parameter>,
    /// The location of its name.
    pub span: Span,
}

/// The direction of a subtree's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// An input, which gets its value from `args`, `remap` or its default.
    In,
    /// An output, which needs no value and cannot be in `args`.
    Out,
}

impl Parameter {
    pub(crate) const ALL: [Parameter; 2] = [Parameter::In, Parameter::Out];

    /// Returns its name in files.
    pub fn name(self) -> &'static str {
        ["in", "out"][self as usize]
    }
}

impl Declaration {
    /// The keys of a declaration in the long form, where the blackboard is a list.
    pub const KEYS: &[&str] =
        &["name", "type", "default", "readonly", "description", "options", "parameter"];

    /// Creates a declaration for a variable that starts unset.
    pub fn new(name: impl Into<String>, value_type: ValueType) -> Self {
        let name = normalize(&name.into()).into_owned();
        Declaration {
            name,
            value_type,
            default: None,
            readonly: false,
            description: None,
            options: Vec::new(),
            parameter: None,
            span: Span::NONE,
        }
    }

    /// Sets the initial value.
    pub fn with_default(mut self, initial: impl Into<Value>) -> Self {
        self.default = Some(initial.into());
        self
    }

    /// Forbids nodes to write the variable.
    pub fn readonly(mut self) -> Self {
        self.readonly = true;
        self
    }

    /// Restricts a string variable to these values.
    pub fn with_options(mut self, options: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        self.options = options.into_iter().map(Into::into).collect();
        self
    }

    /// Makes the variable a parameter of its tree.
    pub fn with_parameter(mut self, direction: Parameter) -> Self {
        self.parameter = Some(direction);
        self
    }

    /// Reads a blackboard: an object of name to initial value, or a list of declarations.
    pub(crate) fn read_all(json: &Json, reader: &mut Reader) -> Vec<Declaration> {
        let mut declared: Vec<_> = match &json.kind {
            _ if json.is_blank() => Vec::new(),
            JsonKind::Object(members) => {
                members.iter().filter_map(|m| read_short(m, reader)).collect()
            }
            JsonKind::List(items) => {
                items.iter().filter_map(|item| read_long(item, reader)).collect()
            }
            _ => reader.wrong_type(json, "a blackboard", "an object or a list").unwrap_or_default(),
        };
        let mut seen = HashSet::new();
        declared.retain(|declaration| {
            let is_new = seen.insert(declaration.name.clone());
            if !is_new {
                let message =
                    format!("the variable {} is declared twice", quote(&declaration.name));
                let error = Diagnostic::error("duplicate-variable", message);
                reader.report(declaration.span, error.with_help("remove one of them"));
            }
            is_new
        });
        declared
    }

    /// Converts declarations to the JSON of a blackboard. Uses the short form, an object of names
    /// and initial values, if that loses nothing.
    pub fn write_all(declared: &[Declaration]) -> Json {
        let short: Option<Vec<Member>> = declared.iter().map(Declaration::short_form).collect();
        match short {
            Some(members) => JsonKind::Object(members).into(),
            None => declared.iter().map(Declaration::long_form).collect::<Vec<_>>().into(),
        }
    }

    fn short_form(&self) -> Option<Member> {
        let default = Json::from(self.default.clone()?);
        let is_plain = !self.readonly
            && self.description.is_none()
            && self.options.is_empty()
            && self.parameter.is_none();
        (is_plain && default.to_value().value_type() == self.value_type)
            .then(|| Member::new(&self.name, default))
    }

    fn long_form(&self) -> Json {
        let members = [
            Some(Member::new("name", self.name.as_str())),
            Some(Member::new("type", self.value_type.name())),
            self.default.clone().map(|default| Member::new("default", default)),
            (!self.options.is_empty()).then(|| {
                Member::new(
                    "options",
                    self.options.iter().map(|option| &**option).collect::<Vec<_>>(),
                )
            }),
            self.parameter.map(|direction| Member::new("parameter", direction.name())),
            self.readonly.then(|| Member::new("readonly", true)),
            self.description.as_deref().map(|text| Member::new("description", text)),
        ];
        JsonKind::Object(members.into_iter().flatten().collect()).into()
    }
}

fn read_short(member: &Member, reader: &mut Reader) -> Option<Declaration> {
    let initial = reader.value(&member.value, &quote(&member.key), ValueType::Any)?;
    let declaration = Declaration::new(&member.key, initial.value_type()).with_default(initial);
    Some(Declaration { span: member.key_span, ..declaration })
}

fn read_long(json: &Json, reader: &mut Reader) -> Option<Declaration> {
    let members = reader.members(json, "a variable", Declaration::KEYS)?;
    let Some(name_json) = members.get("name") else {
        let error = Diagnostic::error("missing-field", "this variable has no `name`");
        reader.report(
            json.span,
            error.with_help(r#"write it as { "name": "hp", "type": "number" }"#),
        );
        return None;
    };
    let name = reader.text(name_json, "`name`")?;
    let types = ValueType::ALL.iter().map(|value_type| (value_type.name(), *value_type));
    let stated =
        members.get("type").map(|json| reader.option(json, "`type`", types).unwrap_or_default());

    let options =
        members.get("options").map(|json| read_options(json, stated, reader)).unwrap_or_default();
    let stated = stated.or((!options.is_empty()).then_some(ValueType::String));
    let directions = Parameter::ALL.map(|direction| (direction.name(), direction));
    let parameter =
        members.get("parameter").and_then(|json| reader.option(json, "`parameter`", directions));

    let holds_text = matches!(stated, None | Some(ValueType::String | ValueType::Any));
    let default = members.member("default").map(|member| &member.value);
    let default = default.filter(|json| holds_text || json.as_str() != Some(""));
    let what = format!("the default of {}", quote(name));
    let default = default.and_then(|json| {
        let value = reader.value(json, &what, stated.unwrap_or_default())?;
        check_option(name, &options, &value)
            .map_err(|error| reader.report(json.span, error))
            .ok()?;
        Some(value)
    });

    let value_type = stated.or(default.as_ref().map(Value::value_type)).unwrap_or_default();
    Some(Declaration {
        default,
        options,
        parameter,
        readonly: members
            .get("readonly")
            .and_then(|json| reader.boolean(json, "`readonly`"))
            .unwrap_or(false),
        description: members
            .get("description")
            .and_then(|json| reader.text(json, "`description`"))
            .map(String::from),
        span: name_json.span,
        ..Declaration::new(name, value_type)
    })
}

fn read_options(json: &Json, stated: Option<ValueType>, reader: &mut Reader) -> Vec<Text> {
    if let Some(other) = stated.filter(|stated| *stated != ValueType::String) {
        let message =
            format!("only a string can have `options`, and this is {}", other.with_article());
        let error = Diagnostic::error("wrong-type", message);
        reader.report(json.span, error.with_help("remove them, or make the type `string`"));
        return Vec::new();
    }
    let items = reader.list(json, "`options`").unwrap_or_default();
    items.iter().filter_map(|item| reader.text(item, "each of `options`").map(Text::from)).collect()
}

/// Returns whether a variable with these options may hold `value`. Null fits every variable.
pub(crate) fn is_option(options: &[Text], value: &Value) -> bool {
    options.is_empty()
        || value.is_null()
        || value.as_str().is_some_and(|text| options.iter().any(|option| &**option == text))
}

/// Checks that a literal is one of the options of the variable `name`.
pub(crate) fn check_option(
    name: &str,
    options: &[Text],
    literal: &Value,
) -> Result<(), Diagnostic> {
    if is_option(options, literal) {
        return Ok(());
    }
    let text = literal.as_str().map_or_else(|| literal.to_string(), String::from);
    let message = format!("{} is not an option of the variable {}", quote(&text), quote(name));
    let help = names::suggest(&text, options.iter().take(2000).map(|option| &**option));
    Err(Diagnostic::error("unknown-option", message).with_optional_help(help))
}
