//! Parses tokens into a syntax tree.

use super::lex::{Token, lex, syntax_error};
use super::{Infix, Operation, Problem, Spot};
use crate::base::names::quote;
use crate::{Comparison, Diagnostic, Value};

const MAX_CHARACTERS: usize = 4096;
const MAX_LEVELS: usize = 64;

pub(super) struct Syntax<'t> {
    pub kind: Kind<'t>,
    pub spot: Spot,
}

pub(super) enum Kind<'t> {
    Literal(Value),
    Name(&'t str),
    Not(Box<Syntax<'t>>),
    Negate(Box<Syntax<'t>>),
    Choice(Box<[Syntax<'t>; 3]>),
    /// Operators of equal precedence, or members and indexes.
    Chain(Box<Syntax<'t>>, Vec<Link<'t>>),
    Call(&'t str, Spot, Vec<Syntax<'t>>),
    List(Vec<Syntax<'t>>),
}

pub(super) struct Link<'t> {
    pub infix: Infix,
    /// The operator's location.
    pub spot: Spot,
    pub right: Syntax<'t>,
}

/// A chain whose last operator still waits for its right operand.
struct OpenChain<'t> {
    first: Syntax<'t>,
    links: Vec<Link<'t>>,
    last: (Infix, Spot),
    tightness: u8,
}

type Parsed<'t> = Result<Syntax<'t>, Problem>;

pub(super) fn parse(text: &str) -> Parsed<'_> {
    if let Some((excess, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        let message =
            format!("the expression is longer than the limit of {MAX_CHARACTERS} characters");
        return Err((excess..text.ceil_char_boundary(excess + 1), too_much("too-long", message)));
    }
    let mut parser = Parser { text, tokens: lex(text)?, next: 0, level: 0 };
    let syntax = parser.expression()?;
    if *parser.peek() == Token::End { Ok(syntax) } else { Err(parser.expected("an operator")) }
}

fn too_much(code: &'static str, message: String) -> Diagnostic {
    Diagnostic::error(code, message)
        .with_help("compute part of it in a SetBlackboardValue, and use that variable")
}

/// Returns a binary operator and its precedence.
fn infix(token: &Token) -> Option<(Infix, u8)> {
    let (Token::Symbol(text) | Token::Word(text)) = token else { return None };
    Some(match *text {
        "??" => (Infix::OrElse, 0),
        "||" | "or" => (Infix::Or, 1),
        "&&" | "and" => (Infix::And, 2),
        "==" => (Infix::Compare(Comparison::Equals), 3),
        "!=" => (Infix::Compare(Comparison::NotEquals), 3),
        "<" => (Infix::Compare(Comparison::LessThan), 3),
        "<=" => (Infix::Compare(Comparison::LessOrEqual), 3),
        ">" => (Infix::Compare(Comparison::GreaterThan), 3),
        ">=" => (Infix::Compare(Comparison::GreaterOrEqual), 3),
        "+" => (Infix::Apply(Operation::Add), 4),
        "-" => (Infix::Apply(Operation::Subtract), 4),
        "*" => (Infix::Apply(Operation::Multiply), 5),
        "/" => (Infix::Apply(Operation::Divide), 5),
        "%" => (Infix::Apply(Operation::Remainder), 5),
        _ => return None,
    })
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<(Token<'t>, Spot)>,
    next: usize,
    level: usize,
}

impl<'t> Parser<'t> {
    fn peek(&self) -> &Token<'t> {
        &self.tokens[self.next].0
    }

    fn spot(&self) -> Spot {
        self.tokens[self.next].1.clone()
    }

    /// Returns the location of the last consumed token.
    fn taken(&self) -> Spot {
        self.tokens[self.next - 1].1.clone()
    }

    fn take(&mut self, wanted: &str) -> bool {
        let is_next =
            matches!(self.peek(), Token::Symbol(text) | Token::Word(text) if *text == wanted);
        self.next += usize::from(is_next);
        is_next
    }

    /// Returns a syntax node that spans from `start` to the last consumed token.
    fn since(&self, start: usize, kind: Kind<'t>) -> Syntax<'t> {
        Syntax { kind, spot: start..self.taken().end }
    }

    /// Parses one level deeper, inside what the last token opened.
    fn nested(&mut self, parse: fn(&mut Self) -> Parsed<'t>) -> Parsed<'t> {
        if self.level == MAX_LEVELS {
            let message =
                format!("the expression is nested deeper than the limit of {MAX_LEVELS} levels");
            return Err((self.taken(), too_much("too-deep", message)));
        }
        self.level += 1;
        let inner = parse(self);
        self.level -= 1;
        inner
    }

    fn expression(&mut self) -> Parsed<'t> {
        let condition = self.binary()?;
        if self.take("?") { self.choice(condition) } else { Ok(condition) }
    }

    fn choice(&mut self, condition: Syntax<'t>) -> Parsed<'t> {
        let (start, opener) = (condition.spot.start, self.taken());
        let then = self.nested(Self::expression)?;
        self.close(opener, ":")?;
        let otherwise = self.nested(Self::expression)?;
        Ok(self.since(start, Kind::Choice(Box::new([condition, then, otherwise]))))
    }

    /// Parses operands joined by binary operators. Recursing for each level of precedence would
    /// take more than the 1 MB of stack that Windows gives a main thread.
    fn binary(&mut self) -> Parsed<'t> {
        let mut open = Vec::new();
        loop {
            let operand = self.unary()?;
            if let Some(whole) = self.add_operand(&mut open, operand)? {
                return Ok(whole);
            }
        }
    }

    /// Adds an operand to the open chains, of which the last binds tightest, and takes the operator
    /// after it. Returns the whole expression if there is none.
    fn add_operand(
        &mut self,
        open: &mut Vec<OpenChain<'t>>,
        mut right: Syntax<'t>,
    ) -> Result<Option<Syntax<'t>>, Problem> {
        let next = infix(self.peek());
        let ends = |chain: &mut OpenChain| next.is_none_or(|(_, next)| next < chain.tightness);
        while let Some(OpenChain { first, mut links, last: (infix, spot), .. }) = open.pop_if(ends)
        {
            links.push(Link { infix, spot, right });
            right = self.since(first.spot.start, Kind::Chain(Box::new(first), links));
        }
        let Some((infix, tightness)) = next else { return Ok(Some(right)) };
        let last = (infix, self.spot());
        match open.last_mut().filter(|chain| chain.tightness == tightness) {
            Some(_) if matches!(infix, Infix::Compare(_)) => {
                let error = syntax_error("comparisons cannot be chained");
                return Err((
                    last.1,
                    error.with_help("write `a < b and b < c`, or add parentheses"),
                ));
            }
            Some(chain) => {
                let (infix, spot) = std::mem::replace(&mut chain.last, last);
                chain.links.push(Link { infix, spot, right });
            }
            None => open.push(OpenChain { first: right, links: Vec::new(), last, tightness }),
        }
        self.next += 1;
        Ok(None)
    }

    fn unary(&mut self) -> Parsed<'t> {
        let start = self.spot().start;
        let kind = if self.take("-") {
            Kind::Negate
        } else if self.take("!") || self.take("not") {
            Kind::Not
        } else {
            let operand = self.operand()?;
            return self.parts_of(operand);
        };
        let operand = self.nested(Self::unary)?;
        Ok(self.since(start, kind(Box::new(operand))))
    }

    /// Takes the `.name` and `[index]` that follow a value. The first is short for `['name']`.
    fn parts_of(&mut self, whole: Syntax<'t>) -> Parsed<'t> {
        let mut links = Vec::new();
        loop {
            let opener = self.spot();
            let right = if self.take(".") {
                let Token::Word(name) = *self.peek() else {
                    return Err(self.expected("the name of a member"));
                };
                self.next += 1;
                Syntax { kind: Kind::Literal(name.into()), spot: self.taken() }
            } else if self.take("[") {
                self.enclosed("]")?
            } else if links.is_empty() {
                return Ok(whole);
            } else {
                return Ok(self.since(whole.spot.start, Kind::Chain(Box::new(whole), links)));
            };
            let spot = opener.start..self.taken().end;
            links.push(Link { infix: Infix::Apply(Operation::Index), spot, right });
        }
    }

    fn operand(&mut self) -> Parsed<'t> {
        let start = self.spot().start;
        if self.take("(") {
            let inner = self.enclosed(")")?;
            return Ok(self.since(start, inner.kind));
        }
        if self.take("[") {
            let items = self.items("]")?;
            return Ok(self.since(start, Kind::List(items)));
        }
        let kind = match self.peek() {
            Token::Literal(value) => Kind::Literal(value.clone()),
            Token::Word("true") => Kind::Literal(true.into()),
            Token::Word("false") => Kind::Literal(false.into()),
            Token::Word("null") => Kind::Literal(Value::NULL),
            Token::Word(name) if !matches!(*name, "and" | "or") => Kind::Name(name),
            _ => return Err(self.expected("a value")),
        };
        self.next += 1;
        let spot = self.taken();
        match kind {
            Kind::Name(name) if self.take("(") => self.call(name, spot),
            _ => Ok(Syntax { kind, spot }),
        }
    }

    fn call(&mut self, name: &'t str, spot: Spot) -> Parsed<'t> {
        let arguments = self.items(")")?;
        Ok(self.since(spot.start, Kind::Call(name, spot, arguments)))
    }

    /// Parses expressions with commas between them, and the bracket that ends them.
    fn items(&mut self, closer: &str) -> Result<Vec<Syntax<'t>>, Problem> {
        let (opener, mut items) = (self.taken(), Vec::new());
        if !self.take(closer) {
            while items.is_empty() || self.take(",") {
                items.push(self.nested(Self::expression)?);
            }
            self.close(opener, closer)?;
        }
        Ok(items)
    }

    fn enclosed(&mut self, closer: &str) -> Parsed<'t> {
        let opener = self.taken();
        let inner = self.nested(Self::expression)?;
        self.close(opener, closer)?;
        Ok(inner)
    }

    fn close(&mut self, opener: Spot, closer: &str) -> Result<(), Problem> {
        if self.take(closer) {
            Ok(())
        } else if *self.peek() == Token::End {
            let message = format!("this `{}` has no `{closer}`", &self.text[opener.clone()]);
            Err((opener, syntax_error(message).with_help(format!("add the `{closer}`"))))
        } else {
            Err(self.expected(&format!("an operator or `{closer}`")))
        }
    }

    fn expected(&self, wanted: &str) -> Problem {
        let found = &self.text[self.spot()];
        let last = self.next.checked_sub(1).map(|last| &self.tokens[last]);
        let help = match (last, self.peek()) {
            (None, Token::End) => return (self.spot(), syntax_error("the expression is empty")),
            (Some((_, spot)), Token::End) => {
                let message =
                    format!("expected {wanted} after {}", quote(&self.text[spot.clone()]));
                return (spot.clone(), syntax_error(message));
            }
            _ if ["AND", "And", "OR", "Or"].contains(&found) => {
                Some(format!("did you mean `{}`?", found.to_lowercase()))
            }
            (Some((Token::Word(_), _)), Token::Word(_)) => {
                Some("for a name with spaces in it, write var('its name')".into())
            }
            (Some((Token::Literal(_), _)), Token::Symbol(",")) => {
                Some("use a decimal point, as in 2.5".into())
            }
            _ => None,
        };
        let error = syntax_error(format!("expected {wanted}, found {}", quote(found)));
        (self.spot(), error.with_optional_help(help))
    }
}
