//! GLSL leaves undefined what WGSL defines: the remainder of a negative number, division by zero, a shift by 32 or
//! more, and a float that is too large for an integer.

use naga::BinaryOperator as Op;
use naga::{Expression, Literal, MathFunction, Module, Scalar, ScalarKind, VectorSize};

use crate::ir::{self, Editor, Value};

pub fn define_edge_cases(module: &mut Module) {
    ir::edit_functions(module, |editor| {
        for (handle, expression) in editor.expressions() {
            let Some((size, scalar @ (Scalar::I32 | Scalar::U32))) = editor.type_of(handle).vector_size_and_scalar()
            else {
                continue;
            };
            let defined = match expression {
                Expression::Binary { op: op @ (Op::Divide | Op::Modulo), left, right } => {
                    let right = safe_divisor(editor, left, right, scalar, size);
                    if op == Op::Modulo && scalar == Scalar::I32 {
                        let quotient = editor.binary(left, Op::Divide, right);
                        Expression::Binary {
                            op: Op::Subtract,
                            left,
                            right: editor.binary(quotient, Op::Multiply, right),
                        }
                    } else {
                        Expression::Binary { op, left, right }
                    }
                }
                Expression::Binary { op: op @ (Op::ShiftLeft | Op::ShiftRight), left, right }
                    if literal(editor, right).is_none() =>
                {
                    let mask = editor.splat(Literal::U32(31), size);
                    Expression::Binary { op, left, right: editor.binary(right, Op::And, mask) }
                }
                Expression::As { expr, kind, convert: convert @ Some(_) }
                    if editor.type_of(expr).scalar() == Some(Scalar::F32) =>
                {
                    let range = match kind {
                        ScalarKind::Sint => [i32::MIN as f32, (i32::MAX as f32).next_down()],
                        _ => [0.0, (u32::MAX as f32).next_down()],
                    };
                    let range = range.map(|end| editor.splat(Literal::F32(end), size));
                    Expression::As { expr: editor.math(MathFunction::Clamp, expr, &range), kind, convert }
                }
                _ => continue,
            };
            editor.replace(handle, defined);
        }
    });
}

fn literal(editor: &Editor, value: Value) -> Option<Literal> {
    match editor.function.expressions[value] {
        Expression::Literal(literal) => Some(literal),
        Expression::Splat { value, .. } => literal(editor, value),
        _ => None,
    }
}

/// The divisor is 1 where the quotient would be undefined. Older GLSL cannot select among vectors of integers, so this adds.
fn safe_divisor(editor: &mut Editor, left: Value, right: Value, scalar: Scalar, size: Option<VectorSize>) -> Value {
    if matches!(literal(editor, right), Some(Literal::I32(1..) | Literal::U32(1..))) {
        return right;
    }
    let one_if = |editor: &mut Editor, value: Value, number: i32| {
        let number = if scalar == Scalar::I32 { Literal::I32(number) } else { Literal::U32(number.cast_unsigned()) };
        let number = editor.splat(number, size);
        let is_equal = editor.binary(value, Op::Equal, number);
        editor.convert(is_equal, scalar)
    };
    let is_zero = one_if(editor, right, 0);
    let divisor = editor.binary(right, Op::Add, is_zero);
    if scalar == Scalar::U32 {
        return divisor;
    }
    let is_least = one_if(editor, left, i32::MIN);
    let is_minus_one = one_if(editor, right, -1);
    let overflows = editor.binary(is_least, Op::And, is_minus_one);
    let two = editor.binary(overflows, Op::Add, overflows);
    editor.binary(divisor, Op::Add, two)
}
