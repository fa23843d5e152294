//! Writes the value in place of a constant expression that naga cannot work out, such as `mix(SKY, FOG, 0.5)`.

use crate::semantics::{Semantics, Shape, Value};
use crate::syntax::splice::Change;
use crate::syntax::{ExpressionId, ExpressionKind, Span, VariableKind};

/// The built-in functions that naga's constant evaluator lacks or gets wrong, other than those that pack and unpack.
const UNEVALUATED: &[&str] = &[
    "bitcast",
    "determinant",
    "extractBits",
    "faceForward",
    "frexp",
    "insertBits",
    "ldexp",
    "mix",
    "modf",
    "quantizeToF16",
    "reflect",
    "refract",
    "select",
    "smoothstep",
    "transpose",
];

pub fn changes(semantics: &Semantics) -> Vec<Change> {
    let tree = semantics.tree;
    let has_splits = tree.text.contains("modf") || tree.text.contains("frexp");
    let mut changes = if has_splits { split_constants(semantics) } else { Vec::new() };
    let mut folded = Span::default();
    // In this order each expression comes right before its operands, so the outermost is folded.
    for expression in tree.expressions().rev() {
        let span = tree[expression].span;
        let is_lacking = match tree[expression].kind {
            _ if folded.contains(span) => false,
            ExpressionKind::Call { callee, ref arguments } => is_unevaluated(semantics, callee, arguments.len()),
            ExpressionKind::Name { .. } => has_splits && is_split(semantics, expression),
            ExpressionKind::Member { base, .. } => has_splits && is_split(semantics, base),
            _ => false,
        };
        if is_lacking && let Some(text) = semantics.evaluate(expression).and_then(spelling) {
            changes.push(Change::new(span.range(), text));
            folded = span;
        }
    }
    changes
}

fn is_unevaluated(semantics: &Semantics, callee: ExpressionId, arguments: usize) -> bool {
    let ExpressionKind::Name { name, .. } = semantics.tree[callee].kind else { return false };
    let name = semantics.tree.text_of(name);
    match Shape::named(name) {
        // naga miscounts the components of a column such as `vec3(xy, z)`, and of a zero vector inside another.
        Some((Shape::Matrix { columns, .. }, _)) => arguments == columns,
        Some(_) => arguments == 0,
        None => UNEVALUATED.contains(&name) || name.starts_with("pack") || name.starts_with("unpack"),
    }
}

/// Whether it is a constant result of `modf` or `frexp`.
fn is_split(semantics: &Semantics, expression: ExpressionId) -> bool {
    let kind = &semantics.tree[semantics.tree.without_parentheses(expression)].kind;
    matches!(kind, ExpressionKind::Name { .. } | ExpressionKind::Call { .. })
        && matches!(semantics.evaluate(expression), Some(Value::Split { .. }))
}

/// A `const` cannot hold such a result for naga. Each of its uses is folded, so any value will do for it.
fn split_constants(semantics: &Semantics) -> Vec<Change> {
    let constants = semantics.names.variables().filter(|variable| variable.kind == VariableKind::Const);
    let values = constants.filter_map(|constant| constant.value).filter(|&value| is_split(semantics, value));
    values.map(|value| Change::new(semantics.tree[value].span.range(), "0")).collect()
}

fn spelling(value: Value) -> Option<String> {
    match value {
        Value::Numeric(numeric) => Some(numeric.to_string()),
        Value::Split { function, argument } => {
            Some(format!("{function}({})", argument.converted(argument.scalar.concrete())?))
        }
        Value::Array(_) | Value::Struct { .. } => None,
    }
}
