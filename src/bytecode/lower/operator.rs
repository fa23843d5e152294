//! This module lowers operators and conversions.

use naga::ScalarKind::{Bool, Float, Sint};
use naga::{BinaryOperator, ScalarKind, UnaryOperator};

use super::shape::Shape;
use super::state::{Data, Lowering};
use crate::bytecode::builder::Builder;
use crate::bytecode::graph::Value;
use crate::bytecode::operation::Operation;

impl Lowering<'_> {
    pub fn unary(&mut self, operator: UnaryOperator, operand: Data) -> Data {
        let kind = operand.shape.kind();
        self.zip(kind, [operand], |builder, [word]| match operator {
            UnaryOperator::Negate if kind == Float => builder.negate(word),
            UnaryOperator::Negate => builder.subtract_int(builder.zero, word),
            UnaryOperator::LogicalNot => builder.not(word),
            UnaryOperator::BitwiseNot => {
                let ones = builder.word(u32::MAX);
                builder.xor(word, ones)
            }
        })
    }

    pub fn binary(&mut self, operator: BinaryOperator, left: Data, right: Data) -> Data {
        use BinaryOperator as B;
        if operator == B::Multiply
            && let Some(product) = self.matrix_product(left, right)
        {
            return product;
        }
        let kind = left.shape.kind();
        let compares =
            matches!(operator, B::Equal | B::NotEqual | B::Less | B::LessEqual | B::Greater | B::GreaterEqual);
        self.zip(if compares { Bool } else { kind }, [left, right], |builder, [left, right]| {
            scalar_binary(builder, operator, kind, left, right)
        })
    }

    /// Returns `None` where the product is taken component by component.
    fn matrix_product(&mut self, left: Data, right: Data) -> Option<Data> {
        let counts = [left, right].map(|operand| self.shapes.words(operand.shape));
        let (shape, rows) = match (left.shape.as_matrix(), right.shape.as_matrix()) {
            _ if counts.contains(&1) => return None,
            (None, None) => return None,
            (Some([_, rows]), Some([columns, _])) => (Shape::matrix(columns, rows), rows),
            (Some([_, rows]), None) => (Shape::vector(Float, rows), rows),
            (None, Some([columns, _])) => (Shape::vector(Float, columns), 1),
        };
        let terms = counts[0] / rows;
        Some(self.make(shape, |lowering, index| {
            let mut row = [Value::UNUSED; 4];
            for term in 0..terms {
                row[term as usize] = lowering.words[(left.start + term * rows + index % rows) as usize];
            }
            let column = &lowering.words[(right.start + index / rows * terms) as usize..][..terms as usize];
            lowering.builder.dot(&row[..terms as usize], column)
        }))
    }

    pub fn convert(&mut self, operand: Data, to: ScalarKind) -> Data {
        let from = operand.shape.kind();
        self.zip(to, [operand], |builder, [word]| match (from, to) {
            _ if from == to => word,
            (_, Bool) => scalar_binary(builder, BinaryOperator::NotEqual, from, word, builder.zero),
            (Sint | Bool, Float) => builder.unary(Operation::FromInt, word),
            (_, Float) => builder.unary(Operation::FromUint, word),
            (Float, Sint) => builder.function(Operation::ToInt, word),
            (Float, _) => builder.function(Operation::ToUint, word),
            _ => word,
        })
    }
}

/// Applies an operator to two numbers, of which the left one is of `kind`.
pub fn scalar_binary(
    builder: &mut Builder,
    operator: BinaryOperator,
    kind: ScalarKind,
    left: Value,
    right: Value,
) -> Value {
    use BinaryOperator as B;
    let operation = match (operator, kind) {
        (B::Add, Float) => return builder.add(left, right),
        (B::Add, _) => return builder.add_int(left, right),
        (B::Subtract, Float) => return builder.subtract(left, right),
        (B::Subtract, _) => return builder.subtract_int(left, right),
        (B::Multiply, Float) => return builder.multiply(left, right),
        (B::Multiply, _) => return builder.multiply_add_int(left, right, builder.zero),
        (B::Divide, Float) => return builder.divide(left, right),
        (B::Divide, Sint) => Operation::DivideInt,
        (B::Divide, _) => Operation::DivideUint,
        (B::Modulo, Float) => Operation::Remainder,
        (B::Modulo, Sint) => Operation::RemainderInt,
        (B::Modulo, _) => Operation::RemainderUint,
        (B::Equal, Float) => Operation::Equal,
        (B::Equal, _) => Operation::EqualBits,
        (B::Less, Float) => Operation::Less,
        (B::Less, Sint) => Operation::LessInt,
        (B::Less, _) => Operation::LessUint,
        (B::LessEqual, Float) => Operation::LessEqual,
        (B::LessEqual | B::NotEqual, _) => {
            let opposite = if operator == B::NotEqual { B::Equal } else { B::Greater };
            let opposite = scalar_binary(builder, opposite, kind, left, right);
            return builder.not(opposite);
        }
        (B::Greater, _) => return scalar_binary(builder, B::Less, kind, right, left),
        (B::GreaterEqual, _) => return scalar_binary(builder, B::LessEqual, kind, right, left),
        (B::And | B::LogicalAnd, _) => Operation::And,
        (B::InclusiveOr | B::LogicalOr, _) => Operation::Or,
        (B::ExclusiveOr, _) => return builder.xor(left, right),
        (B::ShiftLeft, _) => Operation::ShiftLeft,
        (B::ShiftRight, Sint) => Operation::ShiftRightInt,
        (B::ShiftRight, _) => Operation::ShiftRight,
    };
    builder.binary(operation, left, right)
}
