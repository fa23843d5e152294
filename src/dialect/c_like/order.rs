//! This module keeps the source's order of evaluation, from left to right and once each, although parts of an expression
//! become statements that run ahead of it.

use super::assign::AssignTarget;
use super::module::Line;
use super::syntax::Expression;
use super::translator::{Language, Translated, Translator};
use super::value::{Purity, Value};

/// Holds a translated argument whose statements are still to be written.
pub struct Operand {
    lines: Vec<Line>,
    pub value: Value,
    /// This is set where the callee may write to the argument.
    pub target: Option<AssignTarget>,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { lines: Vec::new(), value, target: None }
    }
}

impl<L: Language> Translator<'_, L> {
    pub fn operand(&mut self, translate: impl FnOnce(&mut Self) -> Translated<Value>) -> Translated<Operand> {
        let (lines, value) = self.capture_lines(translate)?;
        Ok(Operand { lines, value, target: None })
    }

    pub fn writable_operand(&mut self, expression: &Expression) -> Translated<Operand> {
        let (lines, target) = self.capture_lines(|translator| translator.locate(expression))?;
        Ok(Operand { lines, value: target.read(), target: Some(target) })
    }

    pub fn values(&mut self, expressions: &[Expression]) -> Translated<Vec<Value>> {
        let operands = expressions.iter().map(|expression| self.operand(|translator| translator.value(expression)));
        let mut operands = operands.collect::<Translated<Vec<_>>>()?;
        Ok(self.sequence(&mut operands))
    }

    /// Writes the operands' statements, and returns their values. Each value is stored before a later statement can
    /// change it, and each target has its indices fixed.
    pub fn sequence(&mut self, operands: &mut [Operand]) -> Vec<Value> {
        let mut stored = operands.iter().rposition(|operand| !operand.lines.is_empty()).unwrap_or(0);
        // A target that WGSL cannot point at is copied by a statement, which must follow every call among the operands.
        if operands.iter().flat_map(|operand| &operand.target).any(|target| target.pointer.is_none()) {
            stored = stored.max(through_last_call(operands.iter().map(|operand| &operand.value)));
        }
        for (at, operand) in operands.iter_mut().enumerate() {
            self.lines.append(&mut operand.lines);
            if let Some(target) = &mut operand.target {
                self.fix_indices(target);
                operand.value = target.read();
            } else if at < stored {
                operand.value = self.store_if_mutable(operand.value.clone());
            }
        }
        operands.iter().map(|operand| operand.value.clone()).collect()
    }

    /// Makes the calls among `values` happen now, so that the values can be reordered or left out.
    pub fn make_calls(&mut self, values: &mut [Value]) {
        let stored = through_last_call(values.iter());
        for value in &mut values[..stored] {
            *value = self.store_if_mutable(value.clone());
        }
    }

    /// Makes both fit to be written several times, in any order.
    pub fn repeatable_pair(&mut self, mut pair: [Value; 2]) -> [Value; 2] {
        self.make_calls(&mut pair);
        pair.map(|value| self.repeatable(value))
    }
}

/// Counts the values up to and including the last one that may have effects.
fn through_last_call<'a>(mut values: impl DoubleEndedIterator<Item = &'a Value> + ExactSizeIterator) -> usize {
    values.rposition(|value| value.purity == Purity::Effectful).map_or(0, |at| at + 1)
}
