//! Inspects defaults and types by their tokens alone.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, ExprUnary, Lit, Token, Type, UnOp};

/// Returns the items of a `vec![…]`, or else the expression itself.
pub fn items(expr: &Expr) -> Vec<Expr> {
    if let Expr::Macro(call) = expr
        && call.mac.path.is_ident("vec")
        && let Ok(items) = call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
    {
        return items.into_iter().collect();
    }
    vec![expr.clone()]
}

pub fn number(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Int(whole), .. }) => whole.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) => float.base10_parse().ok(),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => number(expr).map(|number| -number),
        Expr::Group(group) => number(&group.expr),
        _ => None,
    }
}

pub fn is_whole(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Int(_), .. }) => true,
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => is_whole(expr),
        Expr::Group(group) => is_whole(&group.expr),
        _ => false,
    }
}

pub fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Group(inner) => is_constant(&inner.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        _ => false,
    }
}

/// Returns whether a type is `Option<T>` or `Bind<Option<T>>`, whose default is null.
pub fn is_optional(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string();
    let mut outer = text.split('<').map(|path| path.rsplit(':').next().unwrap_or(path).trim());
    outer.find(|name| *name != "Bind") == Some("Option")
}
