//! This module writes operators, with the values that WGSL gives them.

use anyhow::{Result, bail, ensure};

use super::code::{Code, Precedence};
use super::expression::scalar_of;
use super::target::Target;
use super::writer::Writer;
use crate::semantics::{Scalar, Shape, Type};
use crate::syntax::{ExpressionId, Span};

struct Operand {
    code: Code,
    shape: Shape,
    /// This is true for a constant divisor or shift with which both languages give WGSL's values.
    is_safe: bool,
    writes: bool,
}

/// The two sides of an operator, and the scalar of the left one.
struct Operands {
    left: Operand,
    right: Operand,
    scalar: Scalar,
}

impl<'t> Writer<'t> {
    pub(super) fn unary(&mut self, operator: &str, operand: ExpressionId, ty: &Type<'t>) -> Result<Code> {
        let value = self.expression(operand, scalar_of(ty))?;
        Ok(match (operator, ty) {
            // A pointer is written as what it points to.
            ("&" | "*", _) => value,
            ("!", Type::Numeric(Shape::Vector(_), _)) if self.target == Target::Glsl => Code::call("not", &[value]),
            _ => Code::new(format!("{operator}{}", value.base()), Precedence::Prefix),
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: Span,
        left: ExpressionId,
        right: ExpressionId,
        result: Scalar,
    ) -> Result<Code> {
        let symbol = self.tree.text_of(operator);
        let operands = self.operands(symbol, left, right, result)?;
        let is_broken = self.breaks_before(operator.start()) + self.breaks_before(self.tree[right].span.start()) > 0;
        match self.special(symbol, &operands)? {
            Some(code) => Ok(code),
            None => {
                // The left side is moved, so that a long chain takes linear time.
                let mut text = operands.left.code.at_least(Precedence::Binary).text;
                let right = operands.right.code.at_least(Precedence::Binary).text;
                text += &format!("{}{symbol} {right}", if is_broken { '\n' } else { ' ' });
                Ok(Code::new(text, Precedence::Binary))
            }
        }
    }

    /// Writes `target symbol= value`. Where the operator needs a function, or the target is in a buffer, the target is
    /// named twice.
    pub(super) fn compound(&mut self, symbol: &str, target: ExpressionId, value: ExpressionId) -> Result<String> {
        let operands = self.operands(symbol, target, value, scalar_of(&self.type_of(target)?))?;
        let special = self.special(symbol, &operands)?;
        let Operands { left, right, .. } = operands;
        let whole = match special {
            Some(code) => code,
            None if !self.is_in_buffer(target) => {
                return Ok(format!("{} {symbol}= {}", left.code.text, right.code.text));
            }
            None => Code::new(format!("{} {symbol} {}", left.code.text, right.code.operand()), Precedence::Binary),
        };
        ensure!(!left.writes, "an assignment to `{}`", self.excerpt(target));
        self.assignment(target, whole)
    }

    fn operands(&mut self, symbol: &str, left: ExpressionId, right: ExpressionId, result: Scalar) -> Result<Operands> {
        let left_scalar = scalar_of(&self.type_of(left)?);
        let right_scalar = scalar_of(&self.type_of(right)?);
        let scalar = match symbol {
            "==" | "!=" | "<" | ">" | "<=" | ">=" => left_scalar.common(right_scalar).unwrap_or(left_scalar).concrete(),
            _ => result,
        };
        let left = self.operand(left, scalar)?;
        let mut operand = self.operand(right, if matches!(symbol, "<<" | ">>") { Scalar::U32 } else { scalar })?;
        if matches!(symbol, "/" | "%" | "<<" | ">>") && scalar.is_integer() {
            let numbers = self.semantics.evaluate(right).and_then(|value| value.into_numeric());
            let least = i64::from(matches!(symbol, "/" | "%"));
            operand.is_safe = numbers.is_some_and(|numeric| numeric.ints().iter().all(|&it| it >= least));
        }
        Ok(Operands { left, right: operand, scalar })
    }

    fn operand(&mut self, id: ExpressionId, wanted: Scalar) -> Result<Operand> {
        let Type::Numeric(shape, _) = self.type_of(id)? else { bail!("`{}`", self.excerpt(id)) };
        let (code, traits) = self.observe(|writer| writer.expression(id, wanted))?;
        Ok(Operand { code, shape, is_safe: false, writes: traits.writes })
    }

    /// Returns `None` where the operator means the same in the other language.
    fn special(&mut self, symbol: &str, Operands { left, right, scalar }: &Operands) -> Result<Option<Code>> {
        let shape = if left.shape == Shape::Scalar { right.shape } else { left.shape };
        let scalar = scalar.concrete();
        let is_glsl = self.target == Target::Glsl;
        let is_vector = matches!(shape, Shape::Vector(_));
        let both = || [left.code.clone(), right.code.clone()];
        let joined = |symbol: &str, right: String| {
            Code::new(format!("{} {symbol} {right}", left.code.clone().operand()), Precedence::Binary)
        };
        Ok(Some(match symbol {
            "*" if !is_glsl && left.shape.product(right.shape).is_some() => {
                Code::call("mul", &[right.code.clone(), left.code.clone()])
            }
            "/" if scalar.is_float() || right.is_safe => return Ok(None),
            "%" if scalar == Scalar::U32 && right.is_safe => return Ok(None),
            "/" | "%" => {
                let spread = |operand: &Operand| match operand.code.clone() {
                    code if operand.shape == shape => code,
                    code => self.spread(code, shape, scalar),
                };
                let arguments = [spread(left), spread(right)];
                let is_plain = scalar.is_float() || right.is_safe;
                let function =
                    if is_plain { self.remainder(shape, scalar) } else { self.safe_division(symbol, shape, scalar) };
                Code::call(&function?, &arguments)
            }
            "<<" | ">>" if is_glsl && !right.is_safe => {
                joined(symbol, format!("({} & 31u)", right.code.clone().operand()))
            }
            // Before 2021, HLSL works out both sides of these.
            "&&" | "||" if !is_glsl && right.writes => bail!("a call with side effects after `{symbol}`"),
            "&" | "|" if scalar == Scalar::Bool && !is_vector && !right.writes => {
                joined(&symbol.repeat(2), right.code.clone().operand())
            }
            "&" | "|" if scalar == Scalar::Bool => {
                let whole = self.target.numeric(shape, Scalar::U32);
                let [left, right] = both().map(|code| Code::call(&whole, &[code]).text);
                Code::primary(format!("{}({left} {symbol} {right})", self.target.numeric(shape, scalar)))
            }
            "==" if is_glsl && is_vector => Code::call("equal", &both()),
            "!=" if is_glsl && is_vector => Code::call("notEqual", &both()),
            "<" if is_glsl && is_vector => Code::call("lessThan", &both()),
            ">" if is_glsl && is_vector => Code::call("greaterThan", &both()),
            "<=" if is_glsl && is_vector => Code::call("lessThanEqual", &both()),
            ">=" if is_glsl && is_vector => Code::call("greaterThanEqual", &both()),
            _ => return Ok(None),
        }))
    }

    /// WGSL's remainder has the sign of `a`.
    fn remainder(&mut self, shape: Shape, scalar: Scalar) -> Result<String> {
        let ty = self.target.numeric(shape, scalar);
        let whole = if scalar.is_float() { "trunc" } else { "" };
        self.helper("remainder", &ty, |_, name| {
            Ok(format!("{ty} {name}({ty} a, {ty} b) {{ return a - b * {whole}(a / b); }}"))
        })
    }

    /// WGSL divides an integer by 1 where its quotient would be undefined.
    fn safe_division(&mut self, symbol: &str, shape: Shape, scalar: Scalar) -> Result<String> {
        let target = self.target;
        let ty = target.numeric(shape, scalar);
        let one_if = |value: &str, number: f64| {
            let number = target.filled(shape, scalar, number);
            match (target, shape) {
                (Target::Glsl, Shape::Vector(_)) => format!("{ty}(equal({value}, {number}))"),
                _ => format!("{ty}({value} == {number})"),
            }
        };
        let mut change = one_if("b", 0.0);
        if scalar == Scalar::I32 {
            change += &format!(" + 2 * {} * {}", one_if("a", i32::MIN.into()), one_if("b", -1.0));
        }
        let (name, value) =
            if symbol == "%" { ("safe_remainder", "a - b * (a / b)") } else { ("safe_quotient", "a / b") };
        self.helper(name, &ty, |_, name| {
            Ok(format!("{ty} {name}({ty} a, {ty} b) {{\n    b += {change};\n    return {value};\n}}"))
        })
    }
}
