//! Random expressions, printed with as few brackets as the manual allows.
//!
//! A letter stands for a kind of value: `n`umber, `b`oolean, `s`tring, `v` and `w` for vectors of
//! two and three axes, `l`ist, `o`bject and `e`ntity.

use std::fmt;

use bt_core::Rng;
use serde_json::{Value as Json, json};

use super::dice::{Dice, variables_of};

pub enum Formula {
    Literal(Json),
    Variable(&'static str),
    /// An operator or a function, by its name. `?` has three parts, `[` two, and `-` one or two.
    /// `list` is a list of its parts.
    Apply(&'static str, Vec<Formula>),
}

impl Formula {
    /// Returns an operator or a function of this kind, whose operands `part` makes.
    pub fn compound(rng: &Rng, kind: char, part: impl FnMut(char) -> Formula) -> Formula {
        let ways: Vec<_> = ways(kind).split(',').collect();
        let (name, kinds) = ways[rng.index(ways.len())].split_once(' ').unwrap();
        Formula::Apply(name, kinds.chars().map(part).collect())
    }

    /// Returns a formula over a random tree's variables. It always loads, since wrong types come
    /// only from the variables that have no declared type.
    pub fn random(dice: &Dice, kind: char, depth: usize) -> Formula {
        let part = |kind| Formula::random(dice, kind, dice.below(depth));
        if depth > 0 && kind == 'b' && dice.one_in(6) {
            return Formula::Apply(dice.pick(&["==", "!="]), vec![part('e'), part('e')]);
        }
        if depth > 0 && kind == 'l' && dice.one_in(4) {
            return Formula::Apply(dice.pick(&["append", "without"]), vec![part('l'), part('e')]);
        }
        if depth > 0 && kind != 'o' {
            return Formula::compound(&dice.0, kind, part);
        }
        let number = || json!(dice.pick(&[0.0, 0.0, 0.25, 0.5, 1.0, 1.0, 2.0, 3.0, 1e308]));
        match (dice.below(30), kind) {
            (0, _) | (..8, 'e') => Formula::Literal(Json::Null),
            (..3, _) | (_, 'o') => Formula::Variable(dice.pick(variables_of('a'))),
            (..14, 'n') => Formula::Literal(number()),
            (..6, 'b') => Formula::Literal(json!(dice.one_in(2))),
            (..24, 's') => Formula::Literal(json!(dice.pick(&["x", "y", "a", "sub1", "sub2"]))),
            _ => Formula::Variable(dice.pick(variables_of(kind))),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(self, 0))
    }
}

/// The ways to make a value of a kind: an operator or a function, and the kinds of its parts.
fn ways(kind: char) -> &'static str {
    match kind {
        'n' => {
            "+ nn,- nn,* nn,/ nn,% nn,+ nn,- nn,* nn,/ nn,- n,abs n,min nn,max nn,clamp nnn,floor n,\
             ceil n,round n,sqrt n,lerp nnn,len s,len v,len l,len o,distance vv,distance ww,dot vv,\
             dot ww,[ ln,[ os,[ vs,[ ws,? bnn,?? nn"
        }
        'b' => {
            "|| bb,or bb,&& bb,and bb,! b,not b,== nn,!= nn,< nn,<= nn,> nn,>= nn,== bb,< ss,== vv,\
                ? bbb,?? bb,contains ln,contains ss"
        }
        's' => "+ ss,? bss,?? ss,str n,str l,str s,str v",
        'v' => "+ vv,- vv,- v,* vn,* nv,/ vn,lerp vvn,vec2 nn,normalize v",
        'w' => "+ ww,- ww,- w,* wn,* nw,/ wn,lerp wwn,vec3 nnn,normalize w",
        'l' => "?? ll,? bll,list ,list nn,list nbl,append ln,without ln,slice ln,slice lnn",
        'e' => "?? ee,? bee,[ ln",
        _ => "? boo",
    }
}

const BINARY: [&str; 6] = ["??", "|| or", "&& and", "== != < <= > >=", "+ -", "* / %"];
const COMPARING: usize = 4;
const UNARY: usize = 7;
const TIGHTEST: usize = 8;

/// In brackets if it binds less tightly than its place needs.
fn print(formula: &Formula, needed: usize) -> String {
    let (name, parts) = match formula {
        Formula::Literal(number @ Json::Number(_)) if needed == TIGHTEST => {
            return format!("({number})");
        }
        Formula::Literal(value) => return value.to_string(),
        Formula::Variable(name) => return name.to_string(),
        Formula::Apply(name, parts) => (*name, &parts[..]),
    };
    let row = BINARY.iter().position(|row| row.split(' ').any(|operator| operator == name));
    let (tightness, text) = match (name, parts, row) {
        ("?", [a, b, c], _) => (0, format!("{}?{}:{}", print(a, 1), print(b, 0), print(c, 0))),
        ("-" | "!", [a], _) => (UNARY, format!("{name}{}", print(a, UNARY))),
        ("list", ..) => {
            let items: Vec<_> = parts.iter().map(|part| print(part, 0)).collect();
            (TIGHTEST, format!("[{}]", items.join(", ")))
        }
        ("not", [a], _) => (UNARY, format!("not {}", print(a, UNARY))),
        ("[", [a, Formula::Literal(Json::String(member))], _) if member.len() == 1 => {
            (TIGHTEST, format!("{}.{member}", print(a, TIGHTEST)))
        }
        ("[", [a, b], _) => (TIGHTEST, format!("{}[{}]", print(a, TIGHTEST), print(b, 0))),
        (_, [a, b], Some(row)) => {
            let (own, gap) = (row + 1, if matches!(name, "or" | "and") { " " } else { "" });
            let left = print(a, own + usize::from(own == COMPARING));
            (own, format!("{left}{gap}{name}{gap}{}", print(b, own + 1)))
        }
        _ => {
            let arguments: Vec<_> = parts.iter().map(|part| print(part, 0)).collect();
            (TIGHTEST, format!("{name}({})", arguments.join(", ")))
        }
    };
    if tightness < needed { format!("({text})") } else { text }
}
