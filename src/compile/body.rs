//! Copies one function for [`super::extract`], lifting its numbers if asked to.

use std::collections::HashMap;

use naga::valid::FunctionInfo;
use naga::{Arena, Block, Expression, Function, Handle, Literal, MathFunction, ScalarKind, Span, Statement, TypeInner};

use super::extract::{Copier, MAX_NUMBERS, Unsupported};
use crate::ir::{emit, operands};

type Value = Result<Handle<Expression>, Unsupported>;

/// The arena that a constant expression lives in.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Function,
    Module,
}

pub(super) struct Body<'a, 'm> {
    copier: &'a mut Copier<'m>,
    from: &'m Function,
    info: &'m FunctionInfo,
    to: Function,
    copies: Vec<Option<Handle<Expression>>>,
    locals: Vec<Handle<naga::LocalVariable>>,
    /// Where each of the function's own numbers went.
    slots: HashMap<Handle<Expression>, u32>,
}

impl<'a, 'm> Body<'a, 'm> {
    pub fn new(copier: &'a mut Copier<'m>, from: &'m Function, info: &'m FunctionInfo) -> Result<Self, Unsupported> {
        let mut to = Function { arguments: from.arguments.clone(), result: from.result.clone(), ..Function::default() };
        to.arguments.iter_mut().for_each(|argument| (argument.name, argument.ty) = (None, copier.ty(argument.ty)));
        to.result.iter_mut().for_each(|result| result.ty = copier.ty(result.ty));
        let copies = vec![None; from.expressions.len()];
        let mut body = Self { copier, from, info, to, copies, locals: Vec::new(), slots: HashMap::new() };
        let mut block = Block::new();
        for (_, local) in from.local_variables.iter() {
            // An initialiser must be constant, so one with lifted numbers becomes a store.
            let is_late = body.copier.shared.numbers.is_some() && body.copier.is_small(local.ty);
            let value = local.init.map(|init| body.constant(init, Home::Function, is_late, &mut block)).transpose()?;
            let copy =
                naga::LocalVariable { name: None, ty: body.copier.ty(local.ty), init: value.filter(|_| !is_late) };
            let copy = body.to.local_variables.append(copy, Span::UNDEFINED);
            body.locals.push(copy);
            if let Some(value) = value.filter(|_| is_late) {
                let pointer = emit(&mut body.to.expressions, &mut block, Expression::LocalVariable(copy));
                block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
            }
        }
        block.extend_block(body.block(&from.body)?);
        body.to.body = block;
        Ok(body)
    }

    /// For an entry point, once everything that it calls has been copied.
    pub fn initialise_globals(&mut self) -> Result<(), Unsupported> {
        let mut block = Block::new();
        for (variable, init) in std::mem::take(&mut self.copier.late_initialisers) {
            let value = self.constant(init, Home::Module, true, &mut block)?;
            let pointer = emit(&mut self.to.expressions, &mut block, Expression::GlobalVariable(variable));
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
        self.to.body.splice(0..0, block);
        if let Some(zero) = self.copier.zero {
            // Through an index that is itself loaded, which is what the driver does not follow.
            let mut block = Block::new();
            let (index, numbers) = (self.load_number(0, &mut block), self.copier.numbers());
            let mut emit = |expression| emit(&mut self.to.expressions, &mut block, expression);
            let base = emit(Expression::GlobalVariable(numbers));
            let base = emit(Expression::Access { base, index });
            let pointer = emit(Expression::AccessIndex { base, index: 0 });
            let (value, pointer) = (emit(Expression::Load { pointer }), emit(Expression::GlobalVariable(zero)));
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
            self.to.body.splice(0..0, block);
        }
        Ok(())
    }

    pub fn finish(self) -> Function {
        self.to
    }

    fn block(&mut self, from: &Block) -> Result<Block, Unsupported> {
        let mut to = Block::with_capacity(from.len());
        for (statement, &span) in from.span_iter() {
            let copy = match statement {
                Statement::Emit(range) => {
                    // Constants are copied where they are used: how naga orders them depends on their spelling.
                    for handle in range.clone() {
                        if !self.is_small_constant(handle) {
                            self.value(handle, &mut to)?;
                        }
                    }
                    continue;
                }
                Statement::Block(inner) => Statement::Block(self.block(inner)?),
                Statement::If { condition, accept, reject } => Statement::If {
                    condition: self.value(*condition, &mut to)?,
                    accept: self.block(accept)?,
                    reject: self.block(reject)?,
                },
                Statement::Switch { selector, cases } => {
                    let selector = self.value(*selector, &mut to)?;
                    let copy =
                        |case: &naga::SwitchCase| Ok(naga::SwitchCase { body: self.block(&case.body)?, ..*case });
                    Statement::Switch { selector, cases: cases.iter().map(copy).collect::<Result<_, _>>()? }
                }
                Statement::Loop { body, continuing, break_if } => {
                    let (body, mut continuing) = (self.block(body)?, self.block(continuing)?);
                    let break_if = break_if.map(|condition| self.value(condition, &mut continuing)).transpose()?;
                    Statement::Loop { body, continuing, break_if }
                }
                simple => {
                    let mut copy = simple.clone();
                    if let Statement::Call { function, .. } = &mut copy {
                        *function = self.copier.function(*function)?;
                    }
                    for operand in operands::of_statement(&mut copy).ok_or(Unsupported)? {
                        *operand = self.value(*operand, &mut to)?;
                    }
                    copy
                }
            };
            to.push(copy, span);
        }
        Ok(to)
    }

    fn value(&mut self, handle: Handle<Expression>, block: &mut Block) -> Value {
        if let Some(copy) = self.copies[handle.index()] {
            return Ok(copy);
        }
        if self.is_small_constant(handle) {
            return self.constant(handle, Home::Function, true, block);
        }
        let mut expression = self.from.expressions[handle].clone();
        self.copier.retype(&mut expression);
        match &mut expression {
            Expression::Constant(constant) => *constant = self.copier.constant(*constant)?,
            Expression::GlobalVariable(variable) => *variable = self.copier.global(*variable)?,
            Expression::LocalVariable(local) => *local = self.locals[local.index()],
            Expression::CallResult(function) => *function = self.copier.function(*function)?,
            Expression::ImageSample { offset: Some(offset), .. } => {
                *offset = self.constant(*offset, Home::Function, false, block)?
            }
            _ => {}
        }
        let is_power = matches!(expression, Expression::Math { fun: MathFunction::Pow, .. });
        for (index, operand) in operands::of_expression(&mut expression).ok_or(Unsupported)?.into_iter().enumerate() {
            // Drivers turn `pow(x, 2.0)` into a product, which unlike a real power works for a negative x.
            *operand = if is_power && index == 1 && self.is_small_whole_number(*operand, Home::Function) {
                self.constant(*operand, Home::Function, false, block)?
            } else {
                self.value(*operand, block)?
            };
        }
        let mut copy = emit(&mut self.to.expressions, block, expression);
        if let Expression::Load { pointer } = self.from.expressions[handle]
            && self.type_of(pointer).pointer_space() == Some(naga::AddressSpace::Uniform)
            && let Some((size, scalar @ naga::Scalar { width: 4, .. })) = self.type_of(handle).vector_size_and_scalar()
            && self.copier.shared.disguise_uniforms
        {
            let bits = emit(
                &mut self.to.expressions,
                block,
                Expression::As { expr: copy, kind: ScalarKind::Uint, convert: None },
            );
            copy = self.read_bits_as(bits, size, scalar.kind, block);
        }
        self.copies[handle.index()] = Some(copy);
        Ok(copy)
    }

    fn type_of(&self, handle: Handle<Expression>) -> &'m TypeInner {
        self.info[handle].ty.inner_with(&self.copier.from.types)
    }

    fn arena(&self, home: Home) -> &'m Arena<Expression> {
        if home == Home::Module { &self.copier.from.global_expressions } else { &self.from.expressions }
    }

    fn is_small_constant(&self, handle: Handle<Expression>) -> bool {
        match self.from.expressions[handle] {
            Expression::Literal(_) | Expression::ZeroValue(_) => true,
            Expression::Constant(constant) => self.copier.is_small(self.copier.from.constants[constant].ty),
            Expression::Splat { value, .. } => self.is_small_constant(value),
            Expression::Compose { ty, ref components } => {
                self.copier.is_small(ty) && components.iter().all(|&part| self.is_small_constant(part))
            }
            _ => false,
        }
    }

    fn is_small_whole_number(&self, handle: Handle<Expression>, home: Home) -> bool {
        match self.arena(home)[handle] {
            Expression::Literal(Literal::F32(number)) => number.fract() == 0.0 && number.abs() <= 8.0,
            Expression::Constant(constant) => {
                self.is_small_whole_number(self.copier.from.constants[constant].init, Home::Module)
            }
            Expression::Splat { value, .. } => self.is_small_whole_number(value, home),
            Expression::Compose { ref components, .. } => {
                components.iter().all(|&part| self.is_small_whole_number(part, home))
            }
            _ => false,
        }
    }

    /// A fresh copy of a constant expression, so that a lifted number is loaded only where it is needed.
    fn constant(&mut self, handle: Handle<Expression>, home: Home, lift: bool, block: &mut Block) -> Value {
        let mut expression = self.arena(home)[handle].clone();
        match &mut expression {
            Expression::Literal(literal) if lift => {
                if let Some(loaded) = self.lift(*literal, handle, home, block) {
                    return Ok(loaded);
                }
            }
            Expression::Constant(constant) if self.copier.is_small(self.copier.from.constants[*constant].ty) => {
                return self.constant(self.copier.from.constants[*constant].init, Home::Module, lift, block);
            }
            Expression::Constant(constant) => *constant = self.copier.constant(*constant)?,
            _ => {}
        }
        self.copier.retype(&mut expression);
        for operand in operands::of_expression(&mut expression).ok_or(Unsupported)? {
            *operand = self.constant(*operand, home, lift, block)?;
        }
        Ok(emit(&mut self.to.expressions, block, expression))
    }

    fn lift(
        &mut self,
        literal: Literal,
        handle: Handle<Expression>,
        home: Home,
        block: &mut Block,
    ) -> Option<Handle<Expression>> {
        let (bits, kind) = match literal {
            Literal::F32(number) => (number.to_bits(), ScalarKind::Float),
            Literal::I32(number) => (number.cast_unsigned(), ScalarKind::Sint),
            Literal::U32(number) => (number, ScalarKind::Uint),
            _ => return None,
        };
        let span = self.arena(home).get_span(handle).to_range().filter(|_| kind == ScalarKind::Float);
        let numbers = self.copier.shared.numbers.as_mut()?;
        let slots = if home == Home::Module { &mut self.copier.global_slots } else { &mut self.slots };
        if numbers.len() < MAX_NUMBERS && !slots.contains_key(&handle) {
            slots.insert(handle, numbers.len() as u32);
            self.copier.shared.floats.extend(span.map(|span| (numbers.len(), span)));
            numbers.push(bits);
        }
        let slot = *slots.get(&handle)?;
        let bits = self.load_number(slot, block);
        Some(self.read_bits_as(bits, None, kind, block))
    }

    fn load_number(&mut self, slot: u32, block: &mut Block) -> Handle<Expression> {
        let numbers = self.copier.numbers();
        let mut emit = |expression| emit(&mut self.to.expressions, block, expression);
        let base = emit(Expression::GlobalVariable(numbers));
        let base = emit(Expression::AccessIndex { base, index: slot / 4 });
        let pointer = emit(Expression::AccessIndex { base, index: slot % 4 });
        emit(Expression::Load { pointer })
    }

    /// Turns `u32`s from a uniform into numbers of `kind`, disguised if they have to be.
    fn read_bits_as(
        &mut self,
        mut bits: Handle<Expression>,
        size: Option<naga::VectorSize>,
        kind: ScalarKind,
        block: &mut Block,
    ) -> Handle<Expression> {
        let zero = self.copier.shared.disguise_uniforms.then(|| self.copier.zero());
        let mut emit = |expression| emit(&mut self.to.expressions, block, expression);
        if let Some(zero) = zero {
            let pointer = emit(Expression::GlobalVariable(zero));
            let value = emit(Expression::Load { pointer });
            // On the left: the driver gives up at this operand, before the other can overflow a table of its.
            let left = size.map_or(value, |size| emit(Expression::Splat { size, value }));
            bits = emit(Expression::Binary { op: naga::BinaryOperator::ExclusiveOr, left, right: bits });
        }
        emit(Expression::As { expr: bits, kind, convert: None })
    }
}
