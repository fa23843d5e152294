//! This module has HLSL's rules for operators. Each works component by component, even on matrices, and `&&`, `||` and
//! `?:` evaluate all of their operands.

use super::convert::common_type;
use super::pass::HlslTranslator;
use crate::dialect::c_like::module::Line;
use crate::dialect::c_like::operator::infix;
use crate::dialect::c_like::syntax::Expression;
use crate::dialect::c_like::translator::Translated;
use crate::dialect::c_like::types::{Scalar, Type};
use crate::dialect::c_like::value::{Purity, Value};
use crate::dialect::lex::Token;

/// A longer side of a `?:` is stored first, since naga nests only so deep.
const LONGEST_SIDE: usize = 400;

impl HlslTranslator<'_, '_> {
    pub fn hlsl_unary(&mut self, operator: &Token, operand: &Expression) -> Translated<Value> {
        let operand = self.value(operand)?;
        match operand.ty {
            Type::Basic(..) if operator.is("!") => Ok(operand.cast(Scalar::Bool).negated_condition()),
            Type::Basic(Scalar::Bool, _) => self.unary(operator, operand.cast(Scalar::Int)),
            _ => self.unary(operator, operand),
        }
    }

    pub fn hlsl_binary(&mut self, left: Value, operator: &str, right: Value) -> Option<Value> {
        let ty = common_type([&left.ty, &right.ty])?;
        let Type::Basic(scalar, size) = ty else { return self.matrix_binary(left, operator, right, ty) };
        let [left, right] = [left, right].map(|side| side.truncated(size));
        let spread = |side: Value, scalar| side.cast(scalar).splat(size);
        let truths = Type::Basic(Scalar::Bool, size);
        let number = scalar.max(Scalar::Int);
        match operator {
            "&&" | "||" => {
                let is_plain = size == 1 && right.purity < Purity::Effectful;
                let operator = if is_plain { operator } else { &operator[..1] };
                Some(infix(spread(left, Scalar::Bool), operator, spread(right, Scalar::Bool), truths))
            }
            "==" | "!=" => Some(infix(spread(left, scalar), operator, spread(right, scalar), truths)),
            "<" | ">" | "<=" | ">=" => Some(infix(spread(left, number), operator, spread(right, number), truths)),
            "%" if scalar == Scalar::Float => {
                Some(self.unchecked_infix(spread(left, scalar), "%", spread(right, scalar), ty))
            }
            "<<" | ">>" => {
                self.arithmetic(as_number(left, Scalar::Int).splat(size), operator, as_number(right, Scalar::Int))
            }
            _ => self.arithmetic(as_number(left, number), operator, as_number(right, number)),
        }
    }

    fn matrix_binary(&mut self, left: Value, operator: &str, right: Value, ty: Type) -> Option<Value> {
        let [left, right] = [left, right].map(|side| match side.ty {
            Type::Matrix(..) => self.convert(side, &ty),
            _ => side.cast(Scalar::Float),
        });
        match operator {
            "*" if left.ty == right.ty => self.by_column(left, operator, right, ty),
            "+" | "-" | "*" | "/" => self.matrix(left, operator, right),
            _ => None,
        }
    }

    /// Translates `?:`.
    pub fn choice(&mut self, parts: &[Expression; 3]) -> Translated<Value> {
        let mut values = self.values(parts)?;
        if values.iter().filter(|value| value.purity == Purity::Effectful).count() > 1 {
            self.make_calls(&mut values);
        }
        let [condition, yes, no] = [0, 1, 2].map(|at| values[at].clone());
        let sides = common_type([&yes.ty, &no.ty]).unwrap_or_else(|| yes.ty.clone());
        let (ty, condition_size) = match (&sides, common_type([&condition.ty, &sides])) {
            (&Type::Basic(scalar, _), Some(Type::Basic(_, size))) if !matches!(condition.ty, Type::Basic(_, 1)) => {
                (Type::Basic(scalar, size), size)
            }
            _ => (sides, 1),
        };
        let condition =
            self.coerce(condition, &Type::Basic(Scalar::Bool, condition_size), "a condition", &parts[0].place)?;
        let yes = self.coerce(yes, &ty, "this", &parts[1].place)?;
        let no = self.coerce(no, &ty, "like the other side, this", &parts[2].place)?;
        if !ty.is_data() {
            return Err(Self::about_type(&ty, "cannot be chosen by `?:`", &parts[1].place));
        } else if !matches!(ty, Type::Basic(..)) {
            let yes = self.store_if_mutable(yes);
            let name = self.temporary();
            self.line(format!("var {name} = {};", no.text));
            let chosen = Line { depth: 0, text: format!("{name} = {};", yes.text), place: self.place.clone() };
            self.branch(&condition, vec![chosen], Vec::new());
            return Ok(Value::new(name, ty, Purity::Immutable));
        }
        let numbers = condition.number().and_then(|holds| if holds == 0.0 { &no } else { &yes }.numbers.clone());
        let [no, yes] = [no, yes].map(|side| if side.text.len() > LONGEST_SIDE { self.store(&side) } else { side });
        Ok(Value { numbers, ..Value::call("select", &[no, yes, condition], ty, Purity::Constant) })
    }
}

/// A `bool` becomes a number of this kind; anything else stays.
fn as_number(value: Value, scalar: Scalar) -> Value {
    if matches!(value.ty, Type::Basic(Scalar::Bool, _)) { value.cast(scalar) } else { value }
}
