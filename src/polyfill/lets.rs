//! naga's validator takes a `let` for a constant, so it refuses `let n = 0; x / n`, which WGSL defines.

use naga::BinaryOperator as Op;
use naga::{Expression, Function, Literal, Module, ScalarKind, Span};

use crate::ir::{self, Value};

/// Casts each such divisor, shift or index to its own type, which hides its value from the validator.
pub fn hide_values(module: &mut Module) {
    let mut found: Vec<Vec<(Value, ScalarKind)>> = Vec::new();
    for function in ir::functions(module) {
        let uses = function.expressions.iter().filter_map(|(handle, expression)| {
            let operand = *checked_operand(&mut expression.clone())?;
            let kind = integer_kind(module, function, operand).filter(|_| holds_let(function, operand))?;
            Some((handle, kind))
        });
        let uses: Vec<_> = uses.collect();
        found.push(if uses.is_empty() || ir::types_of(module, function).is_none() { Vec::new() } else { uses });
    }
    for (function, uses) in ir::functions_mut(module).zip(found).filter(|(_, uses)| !uses.is_empty()) {
        for (handle, kind) in uses {
            let mut expression = function.expressions[handle].clone();
            if let Some(operand) = checked_operand(&mut expression) {
                let cast = Expression::As { expr: *operand, kind, convert: None };
                *operand = function.expressions.append(cast, Span::UNDEFINED);
            }
            function.expressions[handle] = expression;
        }
        ir::restore_order(function);
    }
}

fn checked_operand(expression: &mut Expression) -> Option<&mut Value> {
    match expression {
        Expression::Binary { op: Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight, right, .. } => Some(right),
        Expression::Access { index, .. } => Some(index),
        _ => None,
    }
}

/// The kind of an integer whose value, or that of a component, the validator can see.
fn integer_kind(module: &Module, function: &Function, value: Value) -> Option<ScalarKind> {
    let ty = match function.expressions[value] {
        Expression::Literal(literal @ (Literal::I32(_) | Literal::U32(_))) => return Some(literal.scalar_kind()),
        Expression::Splat { value, .. } => return integer_kind(module, function, value),
        Expression::Constant(constant) => module.constants[constant].ty,
        Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => ty,
        _ => return None,
    };
    module.types[ty].inner.scalar_kind().filter(|kind| matches!(kind, ScalarKind::Sint | ScalarKind::Uint))
}

fn holds_let(function: &Function, value: Value) -> bool {
    function.named_expressions.contains_key(&value)
        || match &function.expressions[value] {
            Expression::Splat { value, .. } => holds_let(function, *value),
            Expression::Compose { components, .. } => components.iter().any(|&part| holds_let(function, part)),
            _ => false,
        }
}
