//! This module has GLSL's rules for binary operators: `*` multiplies matrices, and `==` compares whole values.

use super::pass::Glsl;
use crate::dialect::c_like::constant;
use crate::dialect::c_like::operator::infix;
use crate::dialect::c_like::translator::{Translated, Translator};
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::{Purity, Value};

impl Translator<'_, Glsl<'_>> {
    pub fn glsl_binary(&mut self, left: Value, operator: &str, right: Value) -> Translated<Option<Value>> {
        Ok(match (&left.ty, operator, &right.ty) {
            (Type::Basic(..), "<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | "^^", _) => {
                test(left, operator, right)
            }
            (Type::Basic(..), _, Type::Basic(..)) => self.arithmetic(left, operator, right),
            (ty @ (Type::Matrix(..) | Type::Array(..) | Type::Struct(_)), "==" | "!=", other) if ty == other => {
                let same = self.equal(left, right)?;
                Some(if operator == "==" { same } else { same.negated_condition() })
            }
            (Type::Matrix(..), "+" | "-" | "*" | "/", _) | (_, "+" | "-" | "*" | "/", Type::Matrix(..)) => {
                self.matrix(left, operator, right)
            }
            _ => None,
        })
    }

    fn equal(&mut self, left: Value, right: Value) -> Translated<Value> {
        self.check_size(left.ty.elements().map_or(0, |(_, count)| count * 256))?;
        let [left, right] = self.repeatable_pair([left, right]).map(|side| side.elements());
        let mut all = Value::literal(Scalar::Bool, 1.0);
        for (at, (left, right)) in left.into_iter().zip(right).enumerate() {
            let same = self.binary(left, "==", right, &self.place.clone())?;
            all = if at == 0 { same } else { infix(all, "&&", same, Type::BOOL) };
            self.check_size(all.text.len())?;
        }
        Ok(all)
    }
}

/// Applies a comparison or a logical operator to scalars or vectors. The result is always one `bool`.
fn test(left: Value, operator: &str, right: Value) -> Option<Value> {
    let (&Type::Basic(a, size), &Type::Basic(b, right_size)) = (&left.ty, &right.ty) else { return None };
    let are_numbers = a.min(b) > Scalar::Bool;
    let fits = match operator {
        "==" | "!=" => are_numbers || a == b,
        "&&" | "||" | "^^" => a.max(b) == Scalar::Bool && size == 1,
        _ => are_numbers && size == 1,
    };
    if !fits || size != right_size {
        return None;
    }
    let operator = if operator == "^^" { "!=" } else { operator };
    let each = infix(left.cast(a.max(b)), operator, right.cast(a.max(b)), Type::Basic(Scalar::Bool, size));
    if size == 1 {
        return Some(each);
    }
    let function = if operator == "==" { "all" } else { "any" };
    let each = [each];
    Some(Value {
        numbers: constant::call(function, &each),
        ..Value::call(function, &each, Type::BOOL, Purity::Constant)
    })
}
