//! A transition, as a file writes it and as a machine runs it.

use bt_core::diagnostic::Span;
use bt_core::meta::FieldType;
use bt_core::names::normalize;
use bt_core::prelude::*;
use bt_core::{Diagnostic, Field, Mention, Setting};

#[node_data]
#[derive(Copy, PartialEq)]
pub enum Outcome {
    /// The state succeeded.
    Success,
    /// The state failed.
    Failure,
    /// The state succeeded or failed.
    End,
}

#[node_data]
struct Fields {
    /// The name of the target state.
    to: Text,
    /// Take the transition only if this expression is true.
    when: Option<Expression<bool>>,
    /// Take the transition only in a tick that receives this event.
    event: Option<Text>,
    /// Take the transition only when the state finishes with this result.
    on: Option<Outcome>,
}

/// The name of a state, and where it was written.
#[derive(Clone)]
pub struct StateName {
    pub name: Text,
    pub span: Span,
}

impl Field for StateName {
    type Literal = String;

    fn field_type() -> FieldType {
        FieldType::String
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        let name = Text::from(&*normalize(&Text::load(setting, loader)?));
        Some(StateName { name, span: setting.span() })
    }
}

#[derive(Clone)]
pub struct Transition {
    pub to: StateName,
    when: Option<Expression<bool>>,
    event: Option<Text>,
    on: Option<Outcome>,
    pub span: Span,
}

impl Field for Transition {
    type Literal = ();

    fn field_type() -> FieldType {
        Fields::field_type()
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        let Fields { when, event, on, .. } = Fields::load(setting, loader)?;
        let event =
            event.filter(|name| !name.is_empty()).map(|name| Text::from(&*normalize(&name)));
        if let Some(event) = &event {
            loader.mention(Mention::AwaitedEvent, event, setting.span());
        }
        if when.is_none() && event.is_none() && on.is_none() {
            let error =
                Diagnostic::error("missing-field", "a transition needs `when`, `event` or `on`");
            let help = r#"to take it when the state finishes, add "on": "end""#;
            loader.report(setting.span(), error.with_help(help));
        }
        Some(Transition {
            to: setting.member("to", loader)?,
            when,
            event,
            on,
            span: setting.span(),
        })
    }
}

impl Transition {
    /// Returns whether it can be taken from a state with this status.
    pub fn holds(&self, ctx: &Context, status: Status) -> NodeResult<bool> {
        let is_its_turn = matches!(
            (self.on, status),
            (None, Status::Running)
                | (Some(Outcome::Success | Outcome::End), Status::Success)
                | (Some(Outcome::Failure | Outcome::End), Status::Failure)
        );
        let is_seen = |name: &Text| ctx.events().iter().any(|event| event.name == *name);
        if !is_its_turn || !self.event.as_ref().is_none_or(is_seen) {
            return Ok(false);
        }
        self.when.as_ref().map_or(Ok(true), |when| Ok(ctx.evaluate(when)? == Some(true)))
    }

    /// Describes it for traces, as in "to Flee on failure when health < 5".
    pub fn label(&self) -> String {
        let on = self.on.map(|on| match on {
            Outcome::Success => " on success",
            Outcome::Failure => " on failure",
            Outcome::End => " on end",
        });
        let mut label = format!("to {}{}", self.to.name, on.unwrap_or_default());
        label.extend(self.event.iter().map(|event| format!(" on event {event}")));
        label.extend(self.when.iter().map(|when| format!(" when {}", when.text())));
        label
    }
}
