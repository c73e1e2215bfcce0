//! Builds [`Json`] from jsonc-parser's tokens. That crate's own parser recurses and has no size
//! limit.

use std::collections::HashSet;
use std::sync::Arc;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{Json, JsonKind, Member};
use crate::base::diagnostic::{Source, Span};
use crate::base::names::{normalize, quote};
use crate::{Diagnostic, Diagnostics, Limits};

impl Json {
    /// Parses JSON that may have comments and trailing commas, and adds any errors to `problems`.
    ///
    /// Returns `None` for a syntax error, or if the text exceeds `limits`. A duplicate key is an
    /// error too, but parsing continues and the first value is used.
    pub fn parse(
        source: &Arc<Source>,
        limits: &Limits,
        problems: &mut Diagnostics,
    ) -> Option<Json> {
        let options = ScannerOptions {
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let scanner = Scanner::new(source.text(), &options);
        let mut parser = Parser { source, limits, scanner, problems, open: Vec::new(), values: 0 };
        let parsed = source.check_size(limits).and_then(|()| parser.document());
        parsed.map_err(|error| problems.push(merge_conflict(&error).unwrap_or(error))).ok()
    }

    /// Parses a string that itself contains JSON, as saved from an editor's text box. Every part
    /// gets the span of the string.
    pub(crate) fn parse_text(&self, limits: &Limits) -> Option<Json> {
        let mut problems = Diagnostics::new();
        let mut parsed = Json::parse(&Source::new("", self.as_str()?), limits, &mut problems)?;
        parsed.map_spans(&|_| self.span);
        problems.is_empty().then_some(parsed)
    }

    /// Returns the span of the first comment in a file.
    pub(crate) fn first_comment(source: &Source) -> Option<Span> {
        let mut scanner = Scanner::new(source.text(), &ScannerOptions::default());
        while !matches!(scanner.scan().ok()??, Token::CommentLine(_) | Token::CommentBlock(_)) {}
        Some(Span::new(scanner.token_start(), scanner.token_end()))
    }

    pub(super) fn map_spans(&mut self, map: &impl Fn(Span) -> Span) {
        self.span = map(self.span);
        match &mut self.kind {
            JsonKind::List(items) => items.iter_mut().for_each(|item| item.map_spans(map)),
            JsonKind::Object(members) => members.iter_mut().for_each(|member| {
                member.key_span = map(member.key_span);
                member.value.map_spans(map);
            }),
            _ => {}
        }
    }
}

/// Returns a more helpful error if this one is on a line with a merge conflict marker.
fn merge_conflict(error: &Diagnostic) -> Option<Diagnostic> {
    let place = error.place().filter(|_| error.code() == "syntax")?;
    let (text, at) = (place.source().text(), place.span().start());
    let start =
        text.get(..at)?.trim_end_matches([' ', '\t']).rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let line = text[start..].trim_start_matches([' ', '\t']);
    let marker = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
        .into_iter()
        .find(|one| line.starts_with(one))?;
    let start = text.len() - line.len();
    let error = Diagnostic::error("syntax", "the file has an unresolved merge conflict")
        .with_help("keep one side, and remove the lines with <<<<<<<, ======= and >>>>>>>");
    Some(error.at(place.source(), Span::new(start, start + marker.len())))
}

/// Rust's own float parser rounds correctly; serde_json's default one does not.
pub(super) fn number(digits: &str) -> Option<serde_json::Number> {
    let whole =
        digits.parse::<u64>().map(Into::into).or_else(|_| digits.parse::<i64>().map(Into::into));
    whole.ok().or_else(|| serde_json::Number::from_f64(digits.parse().ok()?))
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    limits: &'a Limits,
    scanner: Scanner<'a>,
    problems: &'a mut Diagnostics,
    /// The arrays and objects that are not closed yet. An object's last member has no value yet.
    open: Vec<Json>,
    values: usize,
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Result<Json, Diagnostic> {
        let mut token = self.next()?;
        if token.is_none() {
            let empty = Diagnostic::error("syntax", "the file is empty");
            return Err(empty.at(self.source, Span::new(0, 1)));
        }
        loop {
            let finished = if self.closes(&token) {
                self.close()
            } else {
                let token = self.key_if_in_object(token)?;
                self.begin_value(token)?
            };
            token = self.next()?;
            let Some(finished) = finished else { continue };
            match self.open.last_mut().map(|parent| &mut parent.kind) {
                Some(JsonKind::List(items)) => {
                    // Growing to four and shrinking later would fragment the heap with each short
                    // list.
                    items.reserve_exact(usize::from(items.len() < 4));
                    items.push(finished);
                }
                Some(JsonKind::Object(members)) => {
                    if let Some(last) = members.last_mut() {
                        last.value = finished;
                    }
                }
                _ if token.is_none() => return Ok(finished),
                _ => return Err(self.expected("the end of the file", &token)),
            }
            if token == Some(Token::Comma) {
                token = self.next()?;
            } else if !self.closes(&token) {
                return Err(self
                    .expected(if self.in_object() { "`,` or `}`" } else { "`,` or `]`" }, &token));
            }
        }
    }

    fn next(&mut self) -> Result<Option<Token<'a>>, Diagnostic> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => {
                    let range = error.range();
                    let span = Span::new(range.start, range.end.max(range.start + 1));
                    let rest = self.source.text().get(range.start..).unwrap_or_default();
                    let help = rest
                        .starts_with(['“', '”', '‘', '’', '\''])
                        .then(|| "JSON needs straight double quotes: \"".into());
                    let mut message = error.kind().to_string();
                    if let Some(initial) = message.get_mut(..1) {
                        initial.make_ascii_lowercase();
                    }
                    return Err(Diagnostic::error("syntax", message)
                        .with_optional_help(help)
                        .at(self.source, span));
                }
            }
        }
    }

    fn span(&self) -> Span {
        Span::new(self.scanner.token_start(), self.scanner.token_end())
    }

    fn in_object(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.as_object().is_some())
    }

    fn closes(&self, token: &Option<Token>) -> bool {
        let closer = if self.in_object() { Token::CloseBrace } else { Token::CloseBracket };
        !self.open.is_empty() && *token == Some(closer)
    }

    fn close(&mut self) -> Option<Json> {
        let mut closed = self.open.pop()?;
        closed.span = Span::new(closed.span.start(), self.scanner.token_end());
        match &mut closed.kind {
            JsonKind::Object(members) => self.drop_repeated_keys(members),
            JsonKind::List(items) => items.shrink_to_fit(),
            _ => {}
        }
        Some(closed)
    }

    fn drop_repeated_keys(&mut self, members: &mut Vec<Member>) {
        if members.len() > 1 {
            let mut seen = HashSet::with_capacity(members.len());
            let is_first: Vec<_> =
                members.iter().map(|member| seen.insert(normalize(&member.key))).collect();
            let mut is_first = is_first.into_iter();
            members.retain(|member| {
                let keep = is_first.next().unwrap_or(true);
                if !keep {
                    self.problems.push_with(crate::base::diagnostic::Severity::Error, || {
                        Diagnostic::error(
                            "duplicate-key",
                            format!("{} appears twice", quote(&member.key)),
                        )
                        .with_help("remove one of them")
                        .at(self.source, member.key_span)
                    });
                }
                keep
            });
        }
        members.shrink_to_fit();
    }

    /// Reads `"key":` if inside an object, and returns the first token of the value.
    fn key_if_in_object(
        &mut self,
        token: Option<Token<'a>>,
    ) -> Result<Option<Token<'a>>, Diagnostic> {
        let key_span = self.span();
        let Some(Json { kind: JsonKind::Object(members), .. }) = self.open.last_mut() else {
            return Ok(token);
        };
        let Some(Token::String(key)) = token else {
            return Err(self.expected("a key in double quotes", &token));
        };
        members.push(Member { key: key.into_owned(), key_span, value: Json::default() });
        match self.next()? {
            Some(Token::Colon) => self.next(),
            other => Err(self.expected("`:`", &other)),
        }
    }

    /// Returns a scalar, or opens an array or an object.
    fn begin_value(&mut self, token: Option<Token<'a>>) -> Result<Option<Json>, Diagnostic> {
        let kind = match token {
            Some(Token::Null) => JsonKind::Null,
            Some(Token::Boolean(flag)) => JsonKind::Bool(flag),
            Some(Token::Number(digits)) => JsonKind::Number(self.number(digits)?),
            Some(Token::String(text)) => JsonKind::Text(text.into_owned()),
            Some(Token::OpenBracket) => JsonKind::List(Vec::new()),
            Some(Token::OpenBrace) => JsonKind::Object(Vec::new()),
            _ => return Err(self.expected("a value", &token)),
        };
        let json = Json { kind, span: self.span() };
        self.values += 1;
        if self.values > self.limits.json_values() {
            let message = format!(
                "the file has more values than a tree of {} nodes may have",
                self.limits.nodes
            );
            let error = Diagnostic::error("too-many-nodes", message);
            return Err(error
                .with_help("split it into subtrees, or raise `Limits::nodes`")
                .at(self.source, json.span));
        }
        if !matches!(json.kind, JsonKind::List(_) | JsonKind::Object(_)) {
            return Ok(Some(json));
        }
        if self.open.len() >= self.limits.json_depth() {
            let Limits { node_depth, value_depth, .. } = self.limits;
            let message = format!(
                "this is nested too deeply: the limit is {node_depth} levels of nodes, and {value_depth} levels in a value"
            );
            return Err(Diagnostic::error("too-deep", message).at(self.source, json.span));
        }
        self.open.push(json);
        Ok(None)
    }

    fn number(&self, digits: &str) -> Result<serde_json::Number, Diagnostic> {
        number(digits).ok_or_else(|| {
            Diagnostic::error("syntax", "this number is too large").at(self.source, self.span())
        })
    }

    fn expected(&self, wanted: &str, found: &Option<Token>) -> Diagnostic {
        let Some(found) = found else {
            let opener = self.open.last().map_or(Span::new(0, 1), |open| open.span);
            let error = Diagnostic::error("syntax", "the file ends before this is closed");
            return error
                .with_help(format!("{wanted} is missing at the end"))
                .at(self.source, opener);
        };
        let help = match found {
            Token::Word(_) => {
                Some("text goes in double quotes; `true`, `false` and `null` are in lower case")
            }
            Token::Number(_) if self.in_object() => Some("use a decimal point, as in 2.5"),
            _ if wanted.starts_with("`,`") => {
                Some("is a comma or a closing bracket missing before this?")
            }
            _ => None,
        };
        Diagnostic::error("syntax", format!("expected {wanted}, found {}", quote(found.as_str())))
            .with_optional_help(help.map(String::from))
            .at(self.source, self.span())
    }
}
