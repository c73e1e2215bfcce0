//! Leaves a very large literal in its file's text until its value is needed.
//!
//! Holding dense text as both [`Json`] and a [`Value`] would take thirty times its size. So a
//! *stub* replaces the JSON: an array or an object with the literal's span and a single marker
//! inside.

use std::collections::HashSet;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{Json, JsonKind, Member, parse};
use crate::base::diagnostic::{Source, Span};
use crate::{Diagnostics, Limits, Text, Value};

const MIN_VALUES: usize = 100_000;
/// A smaller object is kept, since it may be a struct or a SubTree's `args`. Its members can be
/// stubs.
const MIN_MEMBERS: usize = 10_000;
const MAX_SHARED_TEXTS: usize = 1 << 16;

impl Json {
    /// Replaces the largest parts of a literal with stubs. The literal must be unmodified, and have
    /// parsed without errors.
    pub(crate) fn stub_large_parts(&mut self, limits: &Limits) {
        if self.value_count() >= MIN_VALUES && self.depth() <= limits.value_depth {
            self.stub();
        }
    }

    fn stub(&mut self) {
        let count = self.value_count();
        let marker = || Json::from(count).at(Span::STUB);
        match &mut self.kind {
            _ if count < MIN_VALUES => {}
            JsonKind::List(items) => *items = vec![marker()],
            JsonKind::Object(members) if members.len() >= MIN_MEMBERS => {
                *members = vec![Member::new("", marker())];
            }
            JsonKind::Object(members) => members.iter_mut().for_each(|member| member.value.stub()),
            _ => {}
        }
    }

    /// Returns the [`Json::value_count`] of what this stands for, if it is a stub.
    pub(super) fn stubbed_count(&self) -> Option<usize> {
        let marker = match &self.kind {
            JsonKind::List(items) => items.first()?,
            JsonKind::Object(members) => &members.first()?.value,
            _ => return None,
        };
        (marker.span == Span::STUB).then(|| marker.to_u64()?.try_into().ok())?
    }

    pub(crate) fn is_stub(&self) -> bool {
        self.stubbed_count().is_some()
    }

    /// Parses a stub's text again.
    pub(crate) fn unstub(&self, source: &Source, limits: &Limits) -> Option<Json> {
        let text = Source::new("", source.text().get(self.span.range())?);
        let mut json = Json::parse(&text, limits, &mut Diagnostics::new())?;
        let shift = |at: usize| at + self.span.start();
        json.map_spans(&|span| Span::new(shift(span.start()), shift(span.range().end)));
        Some(json)
    }
}

/// Converts a stub's text to a value, without building [`Json`].
pub(super) fn value_of(text: &str) -> Value {
    // Lengths are counted first, so that each list is allocated once and never copied.
    let (mut lengths, mut open) = (Vec::<u32>::new(), Vec::new());
    for token in tokens(text) {
        if matches!(token, Token::CloseBracket | Token::CloseBrace) {
            open.pop();
            continue;
        }
        open.last().into_iter().for_each(|parent: &usize| lengths[*parent] += 1);
        if matches!(token, Token::OpenBracket | Token::OpenBrace) {
            open.push(lengths.len());
            lengths.push(0);
        }
    }
    Builder { tokens: tokens(text), lengths: lengths.into_iter(), texts: HashSet::new() }.value()
}

/// Returns the keys, values and brackets of valid JSON.
fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    std::iter::from_fn(move || scanner.scan().ok()?).filter(|token| {
        !matches!(
            token,
            Token::Comma | Token::Colon | Token::CommentLine(_) | Token::CommentBlock(_)
        )
    })
}

struct Builder<T> {
    tokens: T,
    /// For each list and object to come: how many keys and values it has.
    lengths: std::vec::IntoIter<u32>,
    texts: HashSet<Text>,
}

impl<'t, T: Iterator<Item = Token<'t>>> Builder<T> {
    fn value(&mut self) -> Value {
        let value = match self.tokens.next() {
            Some(Token::OpenBracket) => (0..self.length()).map(|_| self.value()).collect(),
            Some(Token::OpenBrace) => {
                Value::map((0..self.length() / 2).map(|_| (self.key(), self.value())))
            }
            Some(Token::String(text)) => return self.shared(&text).into(),
            Some(Token::Number(digits)) => {
                return parse::number(digits).and_then(|n| n.as_f64()).into();
            }
            Some(Token::Boolean(flag)) => return flag.into(),
            _ => return Value::NULL,
        };
        let _closer = self.tokens.next();
        value
    }

    fn length(&mut self) -> u32 {
        self.lengths.next().unwrap_or(0)
    }

    fn key(&mut self) -> Text {
        self.value().to().unwrap_or_default()
    }

    fn shared(&mut self, text: &str) -> Text {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let new = Text::from(text);
            if self.texts.len() < MAX_SHARED_TEXTS {
                self.texts.insert(new.clone());
            }
            new
        })
    }
}
