//! This module lowers WGSL's built-in functions of numbers.

use naga::ScalarKind::{Float, Sint};
use naga::{BinaryOperator, MathFunction, ScalarKind};

use super::shape::Shape;
use super::state::{Data, Lowering, MISTYPED};
use crate::bytecode::builder::Builder;
use crate::bytecode::graph::Value;
use crate::bytecode::operation::Operation;
use crate::bytecode::unsupported::{Result, Unsupported};

impl Lowering<'_> {
    /// A function with fewer than three arguments is given its first one again for the others.
    pub fn math(&mut self, function: MathFunction, [a, b, c]: [Data; 3]) -> Result<Data> {
        use MathFunction as M;
        let kind = a.shape.kind();
        Ok(match function {
            M::Dot => {
                let product = self.dot(a, b);
                self.scalar(kind, product)
            }
            M::Length => self.length(a),
            M::Distance => {
                let difference = self.binary(BinaryOperator::Subtract, a, b);
                self.length(difference)
            }
            M::Normalize => {
                let squared = self.dot(a, a);
                let scale = self.builder.function(Operation::InverseSquareRoot, squared);
                self.zip(Float, [a], |builder, [word]| builder.multiply(word, scale))
            }
            M::Pow => {
                let is_of_vector = self.shapes.words(a.shape) > 1;
                self.zip(Float, [a, b], |builder, [base, exponent]| builder.power(base, exponent, is_of_vector))
            }
            M::Cross => self.cross(a, b),
            M::Reflect => {
                let cosine = self.dot(a, b);
                let twice = self.builder.add(cosine, cosine);
                self.zip(Float, [a, b], |builder, [incident, normal]| {
                    let along_normal = builder.multiply(normal, twice);
                    builder.subtract(incident, along_normal)
                })
            }
            M::Refract => self.refract(a, b, self.first_word(c)),
            M::FaceForward => {
                let cosine = self.dot(b, c);
                let faces_forward = self.builder.binary(Operation::Less, cosine, self.builder.zero);
                self.zip(Float, [a], |builder, [word]| {
                    let flipped = builder.negate(word);
                    builder.select(faces_forward, word, flipped)
                })
            }
            M::Transpose => {
                let [columns, rows] = a.shape.as_matrix().ok_or(MISTYPED)?;
                self.make(Shape::matrix(rows, columns), |lowering, index| {
                    lowering.words[(a.start + index % columns * rows + index / columns) as usize]
                })
            }
            M::Determinant => {
                let words = self.words_of(a).to_vec();
                let determinant = determinant(&mut self.builder, &words);
                self.scalar(Float, determinant)
            }
            M::Modf => self.modf(a)?,
            _ => {
                let mut is_known = true;
                let result = self.zip(kind, [a, b, c], |builder, words| {
                    let word = componentwise(builder, function, kind, words);
                    is_known &= word.is_some();
                    word.unwrap_or(Value::UNUSED)
                });
                is_known.then_some(result).ok_or(Unsupported::Feature("a function that packs or splits numbers"))?
            }
        })
    }

    fn dot(&mut self, left: Data, right: Data) -> Value {
        let count = self.shapes.words(left.shape) as usize;
        let [left_words, right_words] = [left, right].map(|data| &self.words[data.start as usize..][..count]);
        if left.shape.kind() == Float {
            return self.builder.dot(left_words, right_words);
        }
        let pairs = left_words.iter().zip(right_words);
        pairs.fold(self.builder.zero, |sum, (&left, &right)| self.builder.multiply_add_int(left, right, sum))
    }

    fn length(&mut self, vector: Data) -> Data {
        let count = self.shapes.words(vector.shape) as usize;
        let length = self.builder.length(&self.words[vector.start as usize..][..count]);
        self.scalar(Float, length)
    }

    fn cross(&mut self, left: Data, right: Data) -> Data {
        self.make(left.shape, |lowering, index| {
            let word = |data: Data, step: u32| lowering.words[(data.start + (index + step) % 3) as usize];
            let factors = [[word(left, 1), word(right, 2)], [word(left, 2), word(right, 1)]];
            let [plus, minus] = factors.map(|[left, right]| lowering.builder.multiply(left, right));
            lowering.builder.subtract(plus, minus)
        })
    }

    fn refract(&mut self, incident: Data, normal: Data, ratio: Value) -> Data {
        let cosine = self.dot(incident, normal);
        let builder = &mut self.builder;
        let cosine_squared = builder.multiply(cosine, cosine);
        let sine_squared = builder.subtract(builder.one, cosine_squared);
        let ratio_squared = builder.multiply(ratio, ratio);
        let new_sine_squared = builder.multiply(ratio_squared, sine_squared);
        let new_cosine_squared = builder.subtract(builder.one, new_sine_squared);
        let is_reflected = builder.binary(Operation::Less, new_cosine_squared, builder.zero);
        let new_cosine = builder.function(Operation::SquareRoot, new_cosine_squared);
        let scaled_cosine = builder.multiply(ratio, cosine);
        let along_normal = builder.add(scaled_cosine, new_cosine);
        self.zip(Float, [incident, normal], |builder, [incident, normal]| {
            let straight = builder.multiply(incident, ratio);
            let bend = builder.multiply(normal, along_normal);
            let refracted = builder.subtract(straight, bend);
            builder.select(is_reflected, builder.zero, refracted)
        })
    }

    fn modf(&mut self, number: Data) -> Result<Data> {
        let count = self.shapes.words(number.shape);
        let mut results = self.module.special_types.predeclared_types.iter();
        let (_, &ty) = results
            .find(|(kind, _)| matches!(kind, naga::PredeclaredType::ModfResult { size, .. } if size.map_or(1, u32::from) == count))
            .ok_or(MISTYPED)?;
        let whole = self.zip(Float, [number], |builder, [word]| builder.function(Operation::Trunc, word));
        let fraction = self.binary(BinaryOperator::Subtract, number, whole);
        let words = [self.words_of(fraction), self.words_of(whole)].concat();
        Ok(self.make_from(self.shapes.of(ty), &words))
    }
}

/// Expands a square matrix along its first column.
fn determinant(builder: &mut Builder, words: &[Value]) -> Value {
    let side = words.len().isqrt();
    if side == 1 {
        return words[0];
    }
    (0..side).fold(builder.zero, |sum, row| {
        let minor: Vec<_> = (side..words.len()).filter(|index| index % side != row).map(|index| words[index]).collect();
        let minor = determinant(builder, &minor);
        let term = builder.multiply(words[row], minor);
        if row % 2 == 0 { builder.add(sum, term) } else { builder.subtract(sum, term) }
    })
}

/// Returns one component of a function's result, or `None` for a function that is not interpreted.
fn componentwise(builder: &mut Builder, function: MathFunction, kind: ScalarKind, words: [Value; 3]) -> Option<Value> {
    if kind == Float {
        of_floats(builder, function, words)
    } else {
        of_integers(builder, function, kind == Sint, words)
    }
}

fn of_floats(builder: &mut Builder, function: MathFunction, [a, b, c]: [Value; 3]) -> Option<Value> {
    use MathFunction as M;
    Some(match function {
        M::Min => builder.extreme(Operation::Minimum, a, b),
        M::Max => builder.extreme(Operation::Maximum, a, b),
        M::Step => builder.binary(Operation::Step, a, b),
        M::Atan2 => builder.binary(Operation::Atan2, a, b),
        M::Clamp => builder.clamp(a, b, c),
        M::Mix => builder.apply(Operation::Mix, [c, a, b]),
        M::SmoothStep => builder.smooth_step(a, b, c),
        M::Fma => {
            let product = builder.multiply(a, b);
            builder.add(product, c)
        }
        M::Radians | M::Degrees => {
            let factor = builder.float(if function == M::Radians { 1_f32.to_radians() } else { 1_f32.to_degrees() });
            builder.multiply(a, factor)
        }
        M::Ldexp => {
            let exponent = builder.unary(Operation::FromInt, b);
            let factor = builder.function(Operation::Exp2, exponent);
            builder.multiply(a, factor)
        }
        M::Asinh | M::Acosh => {
            let square = builder.multiply(a, a);
            let offset = builder.float(if function == M::Asinh { 1.0 } else { -1.0 });
            let radicand = builder.add(square, offset);
            let root = builder.function(Operation::SquareRoot, radicand);
            let sum = builder.add(a, root);
            builder.function(Operation::Log, sum)
        }
        M::Atanh => {
            let above = builder.add(builder.one, a);
            let below = builder.subtract(builder.one, a);
            let ratio = builder.divide(above, below);
            let root = builder.function(Operation::SquareRoot, ratio);
            builder.function(Operation::Log, root)
        }
        _ => builder.function(function_of_one_float(function)?, a),
    })
}

fn function_of_one_float(function: MathFunction) -> Option<Operation> {
    use MathFunction as M;
    Some(match function {
        M::Abs => Operation::Absolute,
        M::Saturate => Operation::Saturate,
        M::Sign => Operation::Sign,
        M::Floor => Operation::Floor,
        M::Fract => Operation::Fract,
        M::Ceil => Operation::Ceil,
        M::Round => Operation::Round,
        M::Trunc => Operation::Trunc,
        M::Sqrt => Operation::SquareRoot,
        M::InverseSqrt => Operation::InverseSquareRoot,
        M::Exp => Operation::Exp,
        M::Exp2 => Operation::Exp2,
        M::Log => Operation::Log,
        M::Log2 => Operation::Log2,
        M::Sin => Operation::Sine,
        M::Cos => Operation::Cosine,
        M::Tan => Operation::Tan,
        M::Asin => Operation::Asin,
        M::Acos => Operation::Acos,
        M::Atan => Operation::Atan,
        M::Sinh => Operation::Sinh,
        M::Cosh => Operation::Cosh,
        M::Tanh => Operation::Tanh,
        _ => return None,
    })
}

fn of_integers(builder: &mut Builder, function: MathFunction, is_signed: bool, [a, b, c]: [Value; 3]) -> Option<Value> {
    use MathFunction as M;
    let minimum = if is_signed { Operation::MinimumInt } else { Operation::MinimumUint };
    let maximum = if is_signed { Operation::MaximumInt } else { Operation::MaximumUint };
    Some(match function {
        M::Min => builder.binary(minimum, a, b),
        M::Max => builder.binary(maximum, a, b),
        M::Clamp => {
            let raised = builder.binary(maximum, a, b);
            builder.binary(minimum, raised, c)
        }
        M::Sign => {
            let limits = [u32::MAX, 1].map(|limit| builder.word(limit));
            return of_integers(builder, M::Clamp, true, [a, limits[0], limits[1]]);
        }
        M::Abs if is_signed => {
            let negated = builder.subtract_int(builder.zero, a);
            builder.binary(maximum, a, negated)
        }
        M::Abs => a,
        M::CountOneBits => builder.unary(Operation::CountOneBits, a),
        M::ReverseBits => builder.unary(Operation::ReverseBits, a),
        M::CountLeadingZeros => builder.unary(Operation::CountLeadingZeros, a),
        M::CountTrailingZeros => {
            let reversed = builder.unary(Operation::ReverseBits, a);
            builder.unary(Operation::CountLeadingZeros, reversed)
        }
        M::FirstTrailingBit => {
            let zeros = of_integers(builder, M::CountTrailingZeros, is_signed, [a; 3])?;
            let none = builder.word(u32::MAX);
            builder.select(a, zeros, none)
        }
        M::FirstLeadingBit => {
            let last_bit = builder.word(31);
            let sign = if is_signed { builder.binary(Operation::ShiftRightInt, a, last_bit) } else { builder.zero };
            let unlike_sign = builder.xor(a, sign);
            let zeros = builder.unary(Operation::CountLeadingZeros, unlike_sign);
            builder.subtract_int(last_bit, zeros)
        }
        _ => return None,
    })
}
