//! This module translates unary and binary operators.

use super::constant;
use super::translator::{Language, Translated, Translator};
use super::types::{Scalar, Type};
use super::value::{Precedence, Purity, Value};
use crate::diagnostic::Place;
use crate::dialect::lex::Token;

impl<L: Language> Translator<'_, L> {
    pub fn unary(&mut self, operator: &Token, operand: Value) -> Translated<Value> {
        let (scalar, size, change): (_, _, fn(f64) -> f64) = match (&*operator.text, &operand.ty) {
            ("+", Type::Basic(..) | Type::Matrix(..)) => return Ok(operand),
            ("-", Type::Matrix(..)) => {
                return self.binary(operand, "*", Value::literal(Scalar::Float, -1.0), &operator.place);
            }
            ("-", Type::Basic(Scalar::Uint, _)) => {
                return self.binary(Value::literal(Scalar::Uint, 0.0), "-", operand, &operator.place);
            }
            ("-", &Type::Basic(scalar, size)) if scalar != Scalar::Bool => (scalar, size, |number| -number),
            ("~", &Type::Basic(scalar, size)) if scalar.is_integer() => (scalar, size, |number| -number - 1.0),
            ("!", &Type::BOOL) => (Scalar::Bool, 1, |number| 1.0 - number),
            (symbol, ty) => {
                return Err(operator.error(format!("`{symbol}` cannot work on `{}`", L::GRAMMAR.type_name(ty))));
            }
        };
        if operand.number() == Some(i32::MIN.into()) && scalar == Scalar::Int {
            return Ok(Value::literal(scalar, change(i32::MIN.into())));
        }
        let changed = |&number: &f64| Value::literal(scalar, change(number)).number();
        let numbers = operand.numbers.as_ref().and_then(|numbers| numbers.iter().map(changed).collect());
        let text = format!("{}{}", operator.text, operand.bracketed_text(Precedence::Primary));
        Ok(Value {
            precedence: Precedence::Unary,
            numbers,
            ..Value::new(text, Type::Basic(scalar, size), operand.purity)
        })
    }

    pub fn binary(&mut self, left: Value, operator: &str, right: Value, place: &Place) -> Translated<Value> {
        // People test for NaN like this, and naga's `!=` is false for one.
        if left.ty == Type::FLOAT && operator == "!=" && left.text == right.text && left.purity != Purity::Effectful {
            return Ok(self.test_bits("isnan", left, 1));
        }
        let types = [left.ty.clone(), right.ty.clone()];
        L::binary(self, left, operator, right)?.ok_or_else(|| {
            let [left, right] = types.map(|ty| L::GRAMMAR.type_name(&ty));
            place.clone().error(format!("`{operator}` cannot combine `{left}` and `{right}`"))
        })
    }

    /// Applies an arithmetic or a bitwise operator to scalars and vectors of numbers.
    pub fn arithmetic(&mut self, left: Value, operator: &str, right: Value) -> Option<Value> {
        let (&Type::Basic(a, left_size), &Type::Basic(b, right_size)) = (&left.ty, &right.ty) else { return None };
        let scalar = a.max(b);
        let size = left_size.max(right_size);
        let are_numbers = a.min(b) > Scalar::Bool;
        let are_integers = a.is_integer() && b.is_integer();
        if left_size != right_size && left_size.min(right_size) > 1 {
            return None;
        }
        let (left, right, ty) = match operator {
            "+" | "-" | "*" | "/" if are_numbers => (left.cast(scalar), right.cast(scalar), Type::Basic(scalar, size)),
            "%" | "&" | "|" | "^" if are_integers => {
                (left.cast(scalar).splat(size), right.cast(scalar).splat(size), Type::Basic(scalar, size))
            }
            "<<" | ">>" if are_integers && left_size == size => {
                (left, right.cast(Scalar::Uint).splat(size), Type::Basic(a, size))
            }
            _ => return None,
        };
        // What would overflow or divide by zero is an error between WGSL's constants, and the source lets it happen.
        let divisors = right.numbers.as_deref().unwrap_or_default();
        let is_refused = match operator {
            "/" | "%" => are_integers && divisors.contains(&0.0),
            "<<" | ">>" => divisors.iter().any(|&bits| bits >= 32.0),
            _ => false,
        };
        let right = if is_refused { self.hide_constant(&right) } else { right };
        Some(self.unchecked_infix(left, operator, right, ty))
    }

    /// Leaves a constant result that WGSL would refuse to be worked out at run time.
    pub fn unchecked_infix(&mut self, left: Value, operator: &str, right: Value, ty: Type) -> Value {
        let left = if constant::overflows(&left, operator, &right, &ty) { self.hide_constant(&left) } else { left };
        infix(left, operator, right, ty)
    }

    /// Applies an arithmetic operator where a side is a matrix. `*` is the product of linear algebra.
    pub fn matrix(&mut self, left: Value, operator: &str, right: Value) -> Option<Value> {
        let left = left.cast(Scalar::Float);
        let right = right.cast(Scalar::Float);
        let ty = match (&left.ty, operator, &right.ty) {
            (&Type::Matrix(inner, rows), "*", &Type::Matrix(columns, other)) => {
                (inner == other).then_some(Type::Matrix(columns, rows))?
            }
            (&Type::Matrix(inner, size), "*", &Type::Basic(_, other @ 2..))
            | (&Type::Basic(_, other @ 2..), "*", &Type::Matrix(size, inner)) => {
                (inner == other).then_some(Type::floats(size))?
            }
            (ty @ Type::Matrix(..), "*", &Type::FLOAT) | (&Type::FLOAT, "*", ty @ Type::Matrix(..)) => ty.clone(),
            (ty, "+" | "-", other) if ty == other => ty.clone(),
            (ty @ Type::Matrix(..), _, other) | (other, _, ty) if other == ty || *other == Type::FLOAT => {
                return self.by_column(left.clone(), operator, right.clone(), ty.clone());
            }
            _ => return None,
        };
        let product = self.unchecked_infix(left, operator, right, ty);
        Some(Value { purity: product.purity.max(Purity::Immutable), ..product })
    }

    /// Applies an operator to matrices column by column. Either side may be a scalar.
    pub fn by_column(&mut self, left: Value, operator: &str, right: Value, ty: Type) -> Option<Value> {
        let [left, right] = self.repeatable_pair([left, right]).map(|side| side.elements());
        let columns = (0..left.len().max(right.len()))
            .map(|at| self.arithmetic(left[at % left.len()].clone(), operator, right[at % right.len()].clone()));
        Some(Value::construct(ty, &columns.collect::<Option<Vec<_>>>()?))
    }
}

/// Joins two values, with the brackets that WGSL wants.
pub fn infix(left: Value, operator: &str, right: Value, ty: Type) -> Value {
    let (precedence, loosest_left, loosest_right) = match operator {
        "*" | "/" | "%" => (Precedence::Product, Precedence::Product, Precedence::Unary),
        "+" | "-" => (Precedence::Sum, Precedence::Sum, Precedence::Product),
        "&&" => (Precedence::And, Precedence::And, Precedence::Relation),
        "||" => (
            Precedence::Or,
            if left.precedence == Precedence::Or { Precedence::Or } else { Precedence::Relation },
            Precedence::Relation,
        ),
        "<<" | ">>" | "&" | "|" | "^" => (Precedence::Bits, Precedence::Unary, Precedence::Unary),
        _ => (Precedence::Relation, Precedence::Sum, Precedence::Sum),
    };
    let numbers = constant::operation(&left, operator, &right, &ty);
    let mut text = if left.precedence > loosest_left { left.bracketed_text(loosest_left) } else { left.text };
    text.extend([" ", operator, " ", &right.bracketed_text(loosest_right)]);
    Value { precedence, numbers, ..Value::new(text, ty, left.purity.max(right.purity)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_are_written_only_where_wgsl_needs_them() {
        let name = |text: &str| Value::new(text, Type::INT, Purity::Mutable);
        let join = |left, operator, right| infix(left, operator, right, Type::INT);
        let difference = || join(name("a"), "-", name("b"));
        assert_eq!(join(difference(), "-", difference()).text, "a - b - (a - b)");
        assert_eq!(join(difference(), "<<", name("c")).text, "(a - b) << c");
        assert_eq!(join(join(name("a"), "&&", name("b")), "||", name("c")).text, "(a && b) || c");
    }
}
