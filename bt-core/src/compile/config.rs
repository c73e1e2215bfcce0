//! Checks a node's config against its metadata. One checker serves every node, however registered.

use super::typos::Notes;
use super::{Compiler, Use};
use crate::base::diagnostic::{Severity, Span};
use crate::base::json::{Json, Member, Members, Reader};
use crate::base::names::{self, normalize, quote};
use crate::format::document::{Format, ImportedFields};
use crate::format::meta::{FieldMeta, FieldType, NodeMeta, VariantMeta};
use crate::node::SettingKind;
use crate::vm::variables::{Access, ScopeId, VarRef, VariableTable};
use crate::{Diagnostic, Setting, Text, Value, ValueType};

/// Past this many items, a problem with one of them points at the whole list.
const LONG_LIST: usize = 10_000;

pub(super) struct Checker<'k> {
    pub reader: Reader<'k>,
    pub table: &'k mut VariableTable,
    pub notes: &'k mut Notes,
    scope: ScopeId,
    pub uses: Vec<Use>,
    /// The severity of an unknown field.
    unknown: Severity,
}

impl Compiler<'_> {
    /// Checks a node against `meta`. Without `with_fields`, as if its file gave it no config.
    pub(super) fn check_config(
        &mut self,
        node: u32,
        meta: &NodeMeta,
        with_fields: bool,
    ) -> Option<Setting> {
        let draft = &self.expanded.drafts[node as usize];
        let (spec, scope) = (draft.spec, self.expanded.nodes[node as usize].scope);
        let is_native = draft.document.get().format == Format::Native;
        let imported = (with_fields && !is_native).then(|| {
            let type_of = |name: &str| self.table.resolve(scope, &normalize(name)).value_type;
            ImportedFields::read(spec, meta, type_of, &self.environment.limits)
        });
        let (config, bindings) = match &imported {
            Some(fields) => (&fields.config[..], &fields.bindings[..]),
            None if with_fields => (&spec.config[..], &spec.bindings[..]),
            None => Default::default(),
        };
        let unknown = if is_native { Severity::Error } else { Severity::Warning };
        self.expanded.reading(node, self.environment, &mut self.problems, |reader| {
            let mut checker = Checker {
                unknown,
                ..Checker::new(reader, &mut self.table, &mut self.notes, scope)
            };
            let span = spec.spans.type_name.or(spec.spans.node);
            let setting = checker.fields(
                &meta.fields,
                &quote(&meta.name),
                [config, bindings],
                meta.any_config,
                span,
            );
            self.uses.extend(checker.uses.into_iter().map(|one| (node, one)));
            setting
        })
    }
}

impl<'k> Checker<'k> {
    pub(super) fn new(
        reader: Reader<'k>,
        table: &'k mut VariableTable,
        notes: &'k mut Notes,
        scope: ScopeId,
    ) -> Self {
        Checker { reader, table, notes, scope, uses: Vec::new(), unknown: Severity::Error }
    }

    fn fields(
        &mut self,
        fields: &[FieldMeta],
        owner: &str,
        given: [&[Member]; 2],
        ignores_others: bool,
        span: Span,
    ) -> Option<Setting> {
        let spellings = fields.iter().flat_map(|field| {
            std::iter::once(&field.name)
                .chain(&field.aliases)
                .map(|spelling| (spelling.as_str(), field.name.as_str()))
        });
        let is_known = |member: &&Member| names::find(&member.key, spellings.clone()).is_some();
        let known = given.map(|members| {
            ignores_others.then(|| members.iter().filter(is_known).cloned().collect::<Vec<_>>())
        });
        let [literals, bindings]: [Members; 2] = [0, 1].map(|part| {
            self.reader.match_members(
                known[part].as_deref().unwrap_or(given[part]),
                owner,
                spellings.clone(),
                self.unknown,
            )
        });
        // A misspelled required field has already been reported as unknown.
        let near_miss = |field: &FieldMeta| {
            let mut unknown = given.into_iter().flatten().filter(|member| !is_known(member));
            let names = || fields.iter().map(|field| field.name.as_str());
            unknown.any(|member| names::nearest(&member.key, names()) == Some(&field.name))
        };
        let mut settings = Vec::with_capacity(fields.len());
        for field in fields {
            let literal = literals
                .member(&field.name)
                .filter(|member| !is_absent(&member.value, &field.field_type));
            let binding = bindings.member(&field.name).filter(|member| !member.value.is_blank());
            if literal.is_some() || binding.is_some() || field.default.is_some() {
                settings.extend(
                    self.field(field, literal, binding, span)
                        .map(|setting| (Text::from(&*field.name), setting)),
                );
            } else if ignores_others || self.unknown == Severity::Warning || !near_miss(field) {
                let or_bind = if field.bindable { ", or bind it in `bindings`" } else { "" };
                let error = Diagnostic::error(
                    "missing-field",
                    format!("{owner} needs the field `{}`", field.name),
                );
                self.reader.report(
                    span,
                    error.with_help(format!("set `{}` in `config`{or_bind}", field.name)),
                );
            }
        }
        (settings.len() == fields.len())
            .then_some(Setting { kind: SettingKind::Members(settings), span })
    }

    fn field(
        &mut self,
        field: &FieldMeta,
        literal: Option<&Member>,
        binding: Option<&Member>,
        span: Span,
    ) -> Option<Setting> {
        if let Some((advice, given)) = field.deprecated.as_ref().zip(literal.or(binding)) {
            let warning = Diagnostic::warning(
                "deprecated",
                format!("the field `{}` is deprecated", field.name),
            );
            self.reader.report(given.key_span, warning.with_help(advice));
        }
        if let Some(given) = literal.filter(|given| field.bindable && is_expression(&given.value)) {
            let warning = Diagnostic::warning(
                "expression-in-config",
                "in `config` this is a plain object, and is not evaluated",
            );
            self.reader.report(
                given.value.span,
                warning.with_help(format!("move `{}` to `bindings`", field.name)),
            );
        }
        let default = field
            .default
            .as_ref()
            .filter(|_| literal.is_none())
            .map(|default| Json::from(default).at(span));
        let json = literal.map(|member| &member.value).or(default.as_ref());
        let value = json.map(|json| self.value(json, &field.field_type, field));
        let Some(binding) = binding else { return value? };
        let (span, binding) = (binding.value.span.or(span), self.binding(field, binding));
        let fallback = match value {
            Some(checked) => Some(checked?),
            None => None,
        };
        Some(Setting { kind: SettingKind::Bound(Box::new((binding?, fallback))), span })
    }

    fn value(&mut self, json: &Json, field_type: &FieldType, field: &FieldMeta) -> Option<Setting> {
        let what = &format!("`{}`", field.name);
        let kind = match field_type {
            FieldType::Optional { .. } if json.is_null() => SettingKind::Value(Value::NULL),
            FieldType::Optional { item } => return self.value(json, item, field),
            FieldType::Number | FieldType::Integer => {
                SettingKind::Value(self.number(json, field_type, field)?.into())
            }
            FieldType::Options { options } => {
                let spellings = options.iter().flat_map(|option| {
                    std::iter::once(&option.name)
                        .chain(&option.aliases)
                        .map(|spelling| (spelling.as_str(), option.name.as_str()))
                });
                SettingKind::Value(self.reader.option(json, what, spellings)?.into())
            }
            // A setting for each item would take more memory than the items.
            FieldType::List { item }
                if **item == FieldType::Any
                    && json
                        .as_list()
                        .is_some_and(|items| items.len() > LONG_LIST || json.is_stub()) =>
            {
                SettingKind::Value(self.reader.value(json, what, ValueType::Array)?)
            }
            FieldType::List { .. } | FieldType::Map { .. } | FieldType::Struct { .. }
                if json.is_stub() =>
            {
                let whole = json.unstub(self.reader.source(), self.reader.limits())?;
                return self.value(&whole, field_type, field);
            }
            FieldType::List { item } => {
                self.check_depth(json, what)?;
                let items = self.reader.list(json, what)?.iter();
                let items: Vec<_> = items.map(|one| self.value(one, item, field)).collect();
                SettingKind::List(items.into_iter().collect::<Option<_>>()?)
            }
            FieldType::Map { item } => {
                let members = self.reader.object(json, what)?.iter();
                let members: Vec<_> = members
                    .map(|one| Some((Text::from(&*one.key), self.value(&one.value, item, field)?)))
                    .collect();
                SettingKind::Members(members.into_iter().collect::<Option<_>>()?)
            }
            FieldType::Struct { fields } => {
                let members = self.reader.object(json, what)?;
                return self.fields(fields, what, [members, &[]], false, json.span);
            }
            FieldType::Tuple { items: types } => {
                let items = self.reader.list(json, what)?;
                if items.len() != types.len() {
                    let (wanted, given) = (types.len(), items.len());
                    let message = format!("{what} must be a list of length {wanted}, not {given}");
                    self.reader.report(json.span, Diagnostic::error("wrong-type", message));
                    return None;
                }
                let items: Vec<_> = items
                    .iter()
                    .zip(types)
                    .map(|(one, item)| self.value(one, item, field))
                    .collect();
                SettingKind::List(items.into_iter().collect::<Option<_>>()?)
            }
            FieldType::Variants { variants } => self.variant(json, variants, field)?,
            FieldType::Object => {
                return self.reader.wrong_type(
                    json,
                    what,
                    "bound to a variable that holds a game object",
                );
            }
            FieldType::Variable { holds, writes } => {
                let name = self.variable_name(json, what)?;
                let variable = self.variable(name, json.span, what, *holds, *writes)?;
                if let Some(info) = self.table.own_info_mut(variable.slot) {
                    info.of_fields.add_options(&field.variable_options);
                }
                SettingKind::Variable(variable)
            }
            FieldType::Expression { gives } => {
                SettingKind::Expression(self.expression(json, what, *gives)?)
            }
            FieldType::Any | FieldType::Schema { .. } => {
                SettingKind::Value(self.reader.value(json, what, ValueType::Any)?)
            }
            plain if json.is_null() => {
                return self.reader.wrong_type(json, what, &plain.value_type().with_article());
            }
            plain => SettingKind::Value(self.reader.value(json, what, plain.value_type())?),
        };
        Some(Setting { kind, span: json.span })
    }

    /// Checks a variant's name, or an object with that name and the variant's data.
    fn variant(
        &mut self,
        json: &Json,
        variants: &[VariantMeta],
        field: &FieldMeta,
    ) -> Option<SettingKind> {
        let what = &format!("`{}`", field.name);
        let (name, data) = match (json.as_str(), json.as_object()) {
            (Some(_), _) => (json.clone(), None),
            (_, Some([only])) => (Json::from(&*only.key).at(only.key_span), Some(&only.value)),
            _ => {
                let expected = "a variant's name, or an object of one variant and its data";
                return self.reader.wrong_type(json, what, expected);
            }
        };
        let variant =
            &variants[self.reader.option(&name, what, VariantMeta::spellings(variants))?];
        let (name, written) = (Text::from(&*variant.name), Value::from(&*variant.name));
        let (problem, form) = match (&variant.data, data) {
            (None, None) => return Some(SettingKind::Value(written)),
            (Some(holds), Some(data)) => {
                let owner = FieldMeta::new(&*name, FieldType::Any);
                return Some(SettingKind::Members(vec![(name, self.value(data, holds, &owner)?)]));
            }
            (Some(_), None) => ("needs its data", format!("{{ {written}: … }}")),
            (None, Some(_)) => ("has no data", written.to_string()),
        };
        let error =
            Diagnostic::error("wrong-type", format!("the variant {} {problem}", quote(&name)));
        self.reader.report(json.span, error.with_help(format!("write {form}")));
        None
    }

    fn check_depth(&mut self, json: &Json, what: &str) -> Option<()> {
        if json.depth() > self.reader.limits().value_depth {
            self.reader.value(json, what, ValueType::Any)?;
        }
        Some(())
    }

    fn number(&mut self, json: &Json, field_type: &FieldType, field: &FieldMeta) -> Option<f64> {
        let what = &format!("`{}`", field.name);
        let is_variable = |name: &&str| {
            let name = normalize(name);
            let home = self.table.locate(self.scope, &name);
            field.bindable && (home.global.is_some() || self.table.find(home).is_some())
        };
        if let Some(name) = json.as_str().filter(|_| json.to_number().is_none()).filter(is_variable)
        {
            let message =
                format!("{what} must be a number, and {} is a variable's name", quote(name));
            let help = format!("to read that variable, put {what} in `bindings`");
            self.reader.report(json.span, Diagnostic::error("wrong-type", message).with_help(help));
            return None;
        }
        let number = self.reader.number(json, what)?;
        if *field_type == FieldType::Integer && number.fract() != 0.0 {
            return self.reader.wrong_type(json, what, "a whole number");
        }
        let rule = match (field.min.map(Value::from), field.max.map(Value::from)) {
            _ if field.min.is_none_or(|min| number >= min)
                && field.max.is_none_or(|max| number <= max) =>
            {
                return Some(number);
            }
            (Some(min), Some(max)) => format!("from {min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, max) => format!("at most {}", max.unwrap_or_default()),
        };
        let error = Diagnostic::error(
            "out-of-range",
            format!("{what} must be {rule}, not {}", Value::from(number)),
        );
        self.reader.report(json.span, error.with_help(format!("write a number that is {rule}")));
        None
    }

    pub(super) fn variable_name<'j>(&mut self, json: &'j Json, what: &str) -> Option<&'j str> {
        let name = json.as_str().filter(|name| !name.is_empty());
        name.or_else(|| self.reader.wrong_type(json, what, "the name of a variable"))
    }

    /// Resolves a variable that `what` reads or writes as a `wanted`.
    pub(super) fn variable(
        &mut self,
        name: &str,
        span: Span,
        what: &str,
        wanted: ValueType,
        writes: bool,
    ) -> Option<VarRef> {
        self.notes.mention(self.scope, &normalize(name));
        let mut variable = self.table.resolve(self.scope, &normalize(name));
        if writes {
            self.table.store_in_agents(variable.slot);
            variable = self.table.reference(variable.slot, variable.access == Access::Readonly);
        }
        if let Some(info) = self.table.own_info_mut(variable.slot) {
            info.of_fields.add_type(wanted);
        }
        let declared = variable.value_type;
        self.uses.push(Use { variable, writes, span });
        self.table.writes_globals |= writes && variable.access == Access::Global;
        if writes && variable.access == Access::Readonly {
            let warning = Diagnostic::warning(
                "readonly-variable",
                format!("{} is readonly, so writing it will fail", quote(name)),
            );
            self.reader.report(
                span,
                warning.with_help("write to another variable, or remove `readonly` from this one"),
            );
        }
        if if writes { wanted.can_fit(declared) } else { declared.can_fit(wanted) } {
            return Some(variable);
        }
        let (verb, wanted) = (if writes { "writes" } else { "needs" }, wanted.with_article());
        let message = format!(
            "{what} {verb} {wanted}, but the variable {} is {}",
            quote(name),
            declared.with_article()
        );
        let error = Diagnostic::error("wrong-variable-type", message);
        self.reader.report(span, error.with_help(format!("use a variable that holds {wanted}")));
        None
    }
}

fn is_expression(json: &Json) -> bool {
    matches!(json.as_object(), Some([only]) if only.key == "expr")
}

/// Returns whether a value counts as absent: it is null or empty, and that is not a valid value for
/// the field.
fn is_absent(json: &Json, field_type: &FieldType) -> bool {
    json.is_blank()
        && match field_type {
            FieldType::Any | FieldType::Schema { .. } => false,
            FieldType::Optional { item } => !json.is_null() && is_absent(json, item),
            FieldType::String => json.as_str().is_none(),
            FieldType::List { .. } => json.as_list().is_none(),
            FieldType::Map { .. } | FieldType::Struct { .. } => json.as_object().is_none(),
            _ => true,
        }
}
