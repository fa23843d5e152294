//! This module works out what each expression stands for.

use naga::{Expression, Literal, RelationalFunction, ScalarKind};

use super::shape::{Shape, check_width};
use super::state::{Data, Lowering, MISTYPED, Meaning, Place, Pointer, Scope};
use crate::bytecode::graph::Value;
use crate::bytecode::operation::Operation;
use crate::bytecode::unsupported::{Result, Unsupported};
use crate::ir;

impl Lowering<'_> {
    /// Returns what an expression stands for. One that no statement emits, such as a literal, is lowered at first use.
    #[inline]
    pub fn meaning(&mut self, scope: &mut Scope, handle: ir::Value) -> Result<Meaning> {
        self.emit(scope, handle)?;
        scope.meanings[handle.index()].ok_or(MISTYPED)
    }

    /// Lowers an expression, unless that has been done.
    #[inline]
    pub fn emit(&mut self, scope: &mut Scope, handle: ir::Value) -> Result<()> {
        if scope.meanings[handle.index()].is_none() {
            self.expression(scope, handle)?;
        }
        Ok(())
    }

    #[inline]
    pub fn data(&mut self, scope: &mut Scope, handle: ir::Value) -> Result<Data> {
        self.meaning(scope, handle)?.data()
    }

    /// Returns the one word of a scalar.
    pub fn word(&mut self, scope: &mut Scope, handle: ir::Value) -> Result<Value> {
        let data = self.data(scope, handle)?;
        Ok(self.first_word(data))
    }

    fn expression(&mut self, scope: &mut Scope, handle: ir::Value) -> Result<()> {
        let expression = &scope.expressions[handle];
        scope.meanings[handle.index()] = Some(match *expression {
            Expression::Constant(constant) => self.constants[constant.index()],
            Expression::FunctionArgument(index) => scope.arguments[index as usize],
            Expression::GlobalVariable(global) => self.globals[global.index()],
            Expression::LocalVariable(local) => Meaning::Pointer(scope.locals[local.index()]),
            Expression::AccessIndex { base, index } => {
                let base = self.meaning(scope, base)?;
                self.access(base, |lowering, whole| Ok(lowering.part_at(whole, index)))?
            }
            Expression::Access { base, index } => {
                let base = self.meaning(scope, base)?;
                let index = self.word(scope, index)?;
                self.access(base, |lowering, whole| lowering.element_at(whole, index))?
            }
            _ => Meaning::Data(self.value(scope, expression)?),
        });
        Ok(())
    }

    /// Returns a part of a value, or the pointer to a part of what a pointer points at.
    fn access(&mut self, base: Meaning, part: impl FnOnce(&mut Self, Pointer) -> Result<Pointer>) -> Result<Meaning> {
        if let Meaning::Data(data) = base {
            let part = part(self, Pointer::new(data.shape, Place::Words, data.start))?;
            return self.load(part).map(Meaning::Data);
        }
        part(self, base.pointer()?).map(Meaning::Pointer)
    }

    fn value(&mut self, scope: &mut Scope, expression: &Expression) -> Result<Data> {
        match *expression {
            Expression::Literal(literal) => self.literal(literal),
            Expression::ZeroValue(ty) => self.zeros(self.shapes.of(ty)),
            Expression::Compose { ty, ref components } => self.compose(scope, self.shapes.of(ty), components),
            Expression::Splat { size, value } => {
                let scalar = self.data(scope, value)?;
                Ok(self
                    .make(Shape::vector(scalar.shape.kind(), size.into()), |lowering, _| lowering.first_word(scalar)))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.data(scope, vector)?;
                Ok(self.make(Shape::vector(vector.shape.kind(), size.into()), |lowering, index| {
                    lowering.words[vector.start as usize + pattern[index as usize] as usize]
                }))
            }
            Expression::Load { pointer } => {
                let pointer = self.meaning(scope, pointer)?.pointer()?;
                self.load(pointer)
            }
            Expression::ArrayLength(array) => {
                let array = self.meaning(scope, array)?.pointer()?;
                self.array_length(array)
            }
            Expression::Unary { op, expr } => {
                let operand = self.data(scope, expr)?;
                Ok(self.unary(op, operand))
            }
            Expression::Binary { op, left, right } => {
                let left = self.data(scope, left)?;
                let right = self.data(scope, right)?;
                Ok(self.binary(op, left, right))
            }
            Expression::Select { condition, accept, reject } => {
                let operands = [self.data(scope, accept)?, self.data(scope, reject)?, self.data(scope, condition)?];
                Ok(self.zip(operands[0].shape.kind(), operands, |builder, [accept, reject, condition]| {
                    builder.select(condition, accept, reject)
                }))
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let operation = if fun == RelationalFunction::All { Operation::And } else { Operation::Or };
                let argument = self.data(scope, argument)?;
                let words = self.words_of(argument).to_vec();
                let result =
                    words[1..].iter().fold(words[0], |so_far, &word| self.builder.binary(operation, so_far, word));
                Ok(self.scalar(ScalarKind::Bool, result))
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let first = self.data(scope, arg)?;
                let second = arg1.map_or(Ok(first), |argument| self.data(scope, argument))?;
                let third = arg2.map_or(Ok(first), |argument| self.data(scope, argument))?;
                self.math(fun, [first, second, third])
            }
            Expression::As { expr, kind, convert } => {
                let operand = self.data(scope, expr)?;
                let Some(width) = convert else { return Ok(self.zip(kind, [operand], |_, [word]| word)) };
                check_width(kind, width)?;
                Ok(self.convert(operand, kind))
            }
            Expression::Derivative { axis, ctrl, expr } => {
                let operand = self.data(scope, expr)?;
                Ok(self.derivative(axis, ctrl, operand))
            }
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } | Expression::ImageQuery { .. } => {
                self.texture(scope, expression)
            }
            _ => Err(Unsupported::Feature("an extension of WGSL")),
        }
    }

    fn literal(&mut self, literal: Literal) -> Result<Data> {
        let word = match literal {
            Literal::F32(number) => number.to_bits(),
            Literal::U32(number) => number,
            Literal::I32(number) => number.cast_unsigned(),
            Literal::Bool(holds) => holds.into(),
            _ => return Err(Unsupported::Feature("`f16`")),
        };
        let word = self.builder.word(word);
        Ok(self.scalar(literal.scalar_kind(), word))
    }

    fn compose(&mut self, scope: &mut Scope, shape: Shape, components: &[ir::Value]) -> Result<Data> {
        self.spend(self.shapes.words(shape) as usize)?;
        // Lowering a component adds words, so all are lowered before the first is copied.
        for &component in components {
            self.emit(scope, component)?;
        }
        let start = self.words.len() as u32;
        for &component in components {
            let data = self.data(scope, component)?;
            self.words.extend_from_within(data.start as usize..(data.start + self.shapes.words(data.shape)) as usize);
        }
        Ok(Data { shape, start })
    }
}
