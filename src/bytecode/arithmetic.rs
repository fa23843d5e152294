//! This module picks the fewest instructions for scalar arithmetic. Like a driver, it takes `x * 0` for 0, fuses a
//! product into the sum that follows it, and multiplies by a reciprocal where the divisor is a constant.

use super::builder::Builder;
use super::graph::{Kind, Test, Value};
use super::operation::Operation;

/// NVIDIA's driver turns `pow` with a whole exponent up to these into products, which work for negative bases too.
/// WGSL leaves that open, and Mesa does it for 2 and 4.
const LARGEST_EXPANDED_EXPONENT: f32 = 5.0;
const LARGEST_EXPANDED_VECTOR_EXPONENT: f32 = 2.0;

impl Builder {
    /// Applies an operation that reads `b` and `c`.
    pub fn binary(&mut self, operation: Operation, b: Value, c: Value) -> Value {
        self.apply(operation, [Value::UNUSED, b, c])
    }

    /// Applies an operation that reads `b` alone.
    pub fn unary(&mut self, operation: Operation, b: Value) -> Value {
        self.binary(operation, b, Value::UNUSED)
    }

    /// Applies an operation that reads `x`.
    pub fn function(&mut self, operation: Operation, x: Value) -> Value {
        let operands = self.nearby(x, Operation::MultiplyAdd).unwrap_or([x, self.one, self.negative_zero]);
        self.apply(operation, operands)
    }

    /// Returns the operands of a value that this block makes with `operation`. Using those of another block's value
    /// would keep three registers busy in place of one.
    fn nearby(&self, value: Value, operation: Operation) -> Option<[Value; 3]> {
        let node = &self.graph[value];
        (node.kind == Kind::Computed(operation) && node.block as usize == self.current_block()).then_some(node.operands)
    }

    fn factors(&self, value: Value) -> Option<[Value; 2]> {
        let [a, b, c] = self.nearby(value, Operation::MultiplyAdd)?;
        (c == self.negative_zero).then_some([a, b])
    }

    fn is_zero(&self, value: Value) -> bool {
        value == self.zero || value == self.negative_zero
    }

    /// Orders the operands of a commutative operation so that an immediate one comes second.
    fn register_first(&self, left: Value, right: Value) -> [Value; 2] {
        if self.graph.is_immediate(left) && self.graph.constant(right).is_none() {
            [right, left]
        } else {
            [left, right]
        }
    }

    pub fn multiply(&mut self, left: Value, right: Value) -> Value {
        let [a, b] = self.register_first(left, right);
        if b == self.one {
            return a;
        }
        if self.is_zero(b) && self.graph.constant(a).is_none() {
            return self.zero;
        }
        if self.graph.is_immediate(b)
            && let Some([negated, factor]) = self.factors(a)
            && self.graph.float_constant(factor) == Some(-1.0)
        {
            let b = self.negate(b);
            return self.multiply(negated, b);
        }
        self.apply(Operation::MultiplyAdd, [a, b, self.negative_zero])
    }

    pub fn negate(&mut self, value: Value) -> Value {
        if let Some([a, b]) = self.factors(value)
            && self.graph.is_immediate(b)
        {
            let b = self.negate(b);
            return self.multiply(a, b);
        }
        let minus_one = self.float(-1.0);
        self.apply(Operation::MultiplyAdd, [value, minus_one, self.negative_zero])
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        let [a, c] = self.register_first(left, right);
        if self.is_zero(c) && self.graph.constant(a).is_none() {
            return a;
        }
        let fused = self.with_addend(a, c).or_else(|| self.with_addend(c, a));
        fused.unwrap_or_else(|| self.apply(Operation::MultiplyAdd, [a, self.one, c]))
    }

    /// Returns `value + addend` as one instruction, if the one that makes `value` can add too.
    fn with_addend(&mut self, value: Value, addend: Value) -> Option<Value> {
        if let Some([a, b]) = self.factors(value) {
            return Some(self.apply(Operation::MultiplyAdd, [a, b, addend]));
        }
        if let Some([_, dividend, divisor]) = self.nearby(value, Operation::Divide) {
            return Some(self.apply(Operation::DivideAdd, [dividend, divisor, addend]));
        }
        let [a, factor, b] = self.nearby(value, Operation::Absolute)?;
        (factor == self.one).then(|| self.apply(Operation::AbsoluteAdd, [a, b, addend]))
    }

    /// Applies [`Operation::Minimum`] or [`Operation::Maximum`].
    pub fn extreme(&mut self, operation: Operation, left: Value, right: Value) -> Value {
        let [left, right] = self.register_first(left, right);
        let with_sum = |sum: Value, other: Value| {
            let [a, factor, b] = self.nearby(sum, Operation::MultiplyAdd)?;
            (factor == self.one).then_some([a, b, other])
        };
        let fused = with_sum(right, left).or_else(|| with_sum(left, right));
        self.apply(operation, fused.unwrap_or([left, self.negative_zero, right]))
    }

    pub fn subtract(&mut self, left: Value, right: Value) -> Value {
        // This is how GLSL's `mod` arrives.
        if let Some([quotient, divisor]) = self.factors(right)
            && let Some([dividend, reciprocal, addend]) = self.nearby(quotient, Operation::Floor)
            && [dividend, addend] == [left, self.negative_zero]
        {
            return self.apply(Operation::Modulo, [dividend, reciprocal, divisor]);
        }
        let is_negated_for_free = self.graph.is_immediate(self.factors(right).map_or(right, |[_, factor]| factor));
        if !is_negated_for_free && let Some([a, b]) = self.factors(right) {
            return self.apply(Operation::SubtractProduct, [a, b, left]);
        }
        if !is_negated_for_free && let Some([a, b]) = self.factors(left) {
            return self.apply(Operation::MultiplySubtract, [a, b, right]);
        }
        let negated = self.negate(right);
        self.add(negated, left)
    }

    pub fn divide(&mut self, dividend: Value, divisor: Value) -> Value {
        if self.graph.constant(divisor).is_some() && self.graph.constant(dividend).is_none() {
            let reciprocal = self.binary(Operation::Divide, self.one, divisor);
            return self.multiply(dividend, reciprocal);
        }
        self.binary(Operation::Divide, dividend, divisor)
    }

    /// `is_of_vector` says that the operands are components of vectors.
    pub fn power(&mut self, base: Value, exponent: Value, is_of_vector: bool) -> Value {
        let largest = if is_of_vector { LARGEST_EXPANDED_VECTOR_EXPONENT } else { LARGEST_EXPANDED_EXPONENT };
        match self.graph.float_constant(exponent).filter(|it| (1.0..=largest).contains(it) && it.fract() == 0.0) {
            Some(whole) => self.whole_power(base, whole as u32),
            None => self.binary(Operation::Power, base, exponent),
        }
    }

    fn whole_power(&mut self, base: Value, exponent: u32) -> Value {
        if exponent == 1 {
            return base;
        }
        let root = self.whole_power(base, exponent / 2);
        let square = self.multiply(root, root);
        if exponent % 2 == 1 { self.multiply(square, base) } else { square }
    }

    pub fn clamp(&mut self, value: Value, low: Value, high: Value) -> Value {
        if low == self.zero && high == self.one {
            return self.function(Operation::Saturate, value);
        }
        self.apply(Operation::Clamp, [value, low, high])
    }

    /// Where the edges meet, the sign of their zero distance decides which way the step goes. Drivers take `0 - low`
    /// for `-low`, as [`Self::subtract`] does, so `smoothstep(width, 0, x)` still falls when `width` reaches 0.
    pub fn smooth_step(&mut self, low: Value, high: Value, value: Value) -> Value {
        let distance = self.subtract(high, low);
        self.apply(Operation::SmoothStep, [value, low, distance])
    }

    pub fn length(&mut self, vector: &[Value]) -> Value {
        match *vector {
            [x] => self.function(Operation::Absolute, x),
            [x, y] => self.apply(Operation::Length, [x, y, self.zero]),
            [x, y, z] => self.apply(Operation::Length, [x, y, z]),
            _ => {
                let squared = self.dot(vector, vector);
                self.function(Operation::SquareRoot, squared)
            }
        }
    }

    /// Drivers round the second product and fuse the first, and hashes depend on that.
    pub fn dot(&mut self, left: &[Value], right: &[Value]) -> Value {
        left.iter().zip(right).fold(self.zero, |sum, (&left, &right)| {
            let product = self.multiply(left, right);
            self.add(sum, product)
        })
    }

    /// Returns `left * right + addend` of integers.
    pub fn multiply_add_int(&mut self, left: Value, right: Value, addend: Value) -> Value {
        let [a, b] = self.register_first(left, right);
        match self.graph.constant(b) {
            Some(0) => addend,
            Some(1) if addend == self.zero => a,
            _ if self.graph.is_immediate(a) && !self.graph.is_immediate(addend) => {
                let product = self.multiply_add_int(a, b, self.zero);
                self.add_int(addend, product)
            }
            _ => self.apply(Operation::MultiplyAddInt, [a, b, addend]),
        }
    }

    pub fn add_int(&mut self, left: Value, right: Value) -> Value {
        let [a, c] = self.register_first(left, right);
        let one = self.word(1);
        self.multiply_add_int(a, one, c)
    }

    pub fn subtract_int(&mut self, left: Value, right: Value) -> Value {
        let minus_one = self.word(u32::MAX);
        self.multiply_add_int(right, minus_one, left)
    }

    pub fn xor(&mut self, left: Value, right: Value) -> Value {
        let [b, c] = self.register_first(left, right);
        if c == self.zero { b } else { self.binary(Operation::Xor, b, c) }
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.binary(Operation::EqualBits, condition, self.zero)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        if let Some(known) = self.graph.constant(condition) {
            return if known != 0 { if_true } else { if_false };
        }
        if if_true == if_false {
            return if_true;
        }
        match self.compared_with_zero(condition) {
            Some(negated) => self.select(negated, if_false, if_true),
            None => self.apply(Operation::Select, [condition, if_true, if_false]),
        }
    }

    fn compared_with_zero(&self, condition: Value) -> Option<Value> {
        let node = &self.graph[condition];
        (node.kind == Kind::Computed(Operation::EqualBits) && node.operands[2] == self.zero).then_some(node.operands[1])
    }

    /// Returns a test for a branch, and the result that the test has when `condition` is not 0.
    pub fn test(&self, condition: Value) -> (Test, bool) {
        if let Some(negated) = self.compared_with_zero(condition) {
            let (test, result) = self.test(negated);
            return (test, !result);
        }
        let [_, b, c] = self.graph[condition].operands;
        match self.graph[condition].kind {
            Kind::Computed(comparison) if comparison.is_comparison() => (Test { comparison, operands: [b, c] }, true),
            _ => (Test { comparison: Operation::EqualBits, operands: [condition, self.zero] }, false),
        }
    }
}
