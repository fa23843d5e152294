//! This module does the arithmetic of `#if` and `#calcdefine`, which constant expressions share.

use super::lex::{Kind, Number, Token, precedence};
use crate::diagnostic::{Diagnostic, Place};
use crate::semantics::math;

const MAX_NESTING: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    /// All numbers are integers, and a name counts as 0.
    C,
    /// `^` is a power, and there are functions. One float or float function makes all of it floats.
    ComputeToys,
}

pub fn calculate(tokens: &[Token], rules: Arithmetic, line: &Place) -> Result<Number, Diagnostic> {
    let is_float = |token: &Token| match token.kind {
        Kind::Number => matches!(Number::read(token), Ok(Number::Float(_))),
        Kind::Word => !["select", "abs", "min", "max", "sign"].contains(&&*token.text),
        _ => false,
    };
    let floats = rules == Arithmetic::ComputeToys && tokens.iter().any(is_float);
    let mut calculator = Calculator { tokens, rules, floats, line };
    let number = calculator.binary(0, 0)?;
    match calculator.tokens.first() {
        Some(extra) => Err(extra.error(format!("expected an operator, found `{}`", extra.text))),
        None if !number.is_finite() => Err(line.clone().error("this comes to no finite number")),
        None => Ok(if floats { Number::Float(number) } else { Number::Signed(number as i64) }),
    }
}

struct Calculator<'a> {
    tokens: &'a [Token],
    rules: Arithmetic,
    /// This makes `/` keep its fraction.
    floats: bool,
    line: &'a Place,
}

impl Calculator<'_> {
    fn take(&mut self, text: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.is(text)) && self.tokens.split_off_first().is_some()
    }

    fn binary(&mut self, least: u8, depth: usize) -> Result<f64, Diagnostic> {
        let mut left = self.operand(depth)?;
        while let Some(token) = self.tokens.first() {
            let is_power = self.rules == Arithmetic::ComputeToys && token.is("^");
            let level = if is_power { Some(12) } else { precedence(&token.text) };
            let Some(level) = level.filter(|&level| level >= least) else { break };
            self.tokens = &self.tokens[1..];
            let right = self.binary(level + u8::from(!is_power), depth + 1)?;
            left = if is_power { left.powf(right) } else { operate(&token.text, left, right, self.floats) };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<f64, Diagnostic> {
        let token = self.tokens.split_off_first().ok_or_else(|| self.line.clone().error("a number is missing here"))?;
        if depth > MAX_NESTING {
            return Err(token.error(format!("this is nested more than {MAX_NESTING} deep")));
        }
        Ok(match (token.kind, &*token.text) {
            (Kind::Number, _) => Number::read(token)?.value(),
            (_, "+") => self.operand(depth + 1)?,
            (_, "-") => -self.operand(depth + 1)?,
            (_, "~") => -self.operand(depth + 1)? - 1.0,
            (_, "!") => f64::from(self.operand(depth + 1)? == 0.0),
            (_, "(") => self.arguments(token, depth)?[0],
            (Kind::Word, _) if self.rules == Arithmetic::C => 0.0,
            (Kind::Word, name) if self.take("(") => function(name, &self.arguments(token, depth)?)
                .ok_or_else(|| token.error(format!("there is no function `{name}` with these arguments")))?,
            (Kind::Word, name) => return Err(token.error(format!("`{name}` is not defined as a number"))),
            (_, other) => return Err(token.error(format!("expected a number, found `{other}`"))),
        })
    }

    fn arguments(&mut self, opening: &Token, depth: usize) -> Result<Vec<f64>, Diagnostic> {
        let mut numbers = vec![self.binary(0, depth + 1)?];
        while self.take(",") {
            numbers.push(self.binary(0, depth + 1)?);
        }
        if self.take(")") { Ok(numbers) } else { Err(opening.error("this bracket is not closed")) }
    }
}

/// Applies a binary operator of C. Without `floats`, a division is that of integers.
pub fn operate(operator: &str, left: f64, right: f64, floats: bool) -> f64 {
    let a = left as i64;
    let b = right as i64;
    match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" if floats => left / right,
        "/" => (left / right).trunc(),
        "%" => left % right,
        "<<" => left * right.exp2(),
        ">>" => (left / right.exp2()).floor(),
        "&" => (a & b) as f64,
        "|" => (a | b) as f64,
        "^" => (a ^ b) as f64,
        "&&" => f64::from(left != 0.0 && right != 0.0),
        "||" => f64::from(left != 0.0 || right != 0.0),
        "^^" => f64::from((left != 0.0) != (right != 0.0)),
        "<" => f64::from(left < right),
        ">" => f64::from(left > right),
        "<=" => f64::from(left <= right),
        ">=" => f64::from(left >= right),
        "==" => f64::from(left == right),
        _ => f64::from(left != right),
    }
}

/// compute.toys' functions are WGSL's, except that it rounds halves away from zero.
fn function(name: &str, arguments: &[f64]) -> Option<f64> {
    match (name, arguments) {
        ("round", [x]) => Some(x.round()),
        ("select", &[if_false, if_true, condition]) => Some(if condition != 0.0 { if_true } else { if_false }),
        _ => math::scalar(name, arguments),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;
    use crate::dialect::lex::tokens_at;

    fn result(text: &str, rules: Arithmetic) -> Option<Number> {
        let line = File::new("a", "").place(0..0);
        calculate(&tokens_at(text, &line), rules, &line).ok()
    }

    #[test]
    fn conditions_follow_c() {
        assert_eq!(result("7 / 2 - 1 - 1 + UNDEFINED + (2 ^ 3)", Arithmetic::C), Some(Number::Signed(2)));
        assert_eq!(["1 / 0", "(1", "1 2"].map(|text| result(text, Arithmetic::C)), [None; 3]);
    }

    #[test]
    fn compute_toys_has_powers_and_floats() {
        assert_eq!(result("2 ^ 3 ^ 2 / 5", Arithmetic::ComputeToys), Some(Number::Signed(102)));
        assert_eq!(result("7 / 2 + 0.0", Arithmetic::ComputeToys), Some(Number::Float(3.5)));
    }
}
