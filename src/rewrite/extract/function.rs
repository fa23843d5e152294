//! This module copies an entry point and the functions that it calls, and lifts their numbers if asked to.

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Block, Expression, FastHashMap, Function, Handle, Literal, LocalVariable, MathFunction, Module, ScalarKind,
    Span, Statement, TypeInner, VectorSize,
};

use super::module::{Extraction, MAX_NUMBERS, ModuleCopier, Unsupported};
use crate::ir::{self, Value, operands};

/// Drivers turn a `pow` with a whole exponent up to this into a product, which works for a negative base too.
const MAX_INLINE_EXPONENT: f32 = 8.0;
/// A larger uniform that is loaded whole is left as it is: it is a table, which is read at indices that vary.
const MAX_DISGUISED_BYTES: u32 = 1024;

/// Returns a module that holds the entry point at `index`, named `main`, and what it uses.
pub fn entry_point(
    from: &Module,
    info: &ModuleInfo,
    index: usize,
    extraction: &mut Extraction,
) -> Result<Module, Unsupported> {
    let entry = &from.entry_points[index];
    let mut module = ModuleCopier::new(from, info, entry.stage, extraction);
    let mut copier = FunctionCopier::copy(&mut module, &entry.function, info.get_entry_point(index))?;
    copier.initialise_globals()?;
    let function = copier.to;
    module.to.entry_points.push(naga::EntryPoint {
        name: "main".into(),
        stage: entry.stage,
        early_depth_test: entry.early_depth_test,
        workgroup_size: entry.workgroup_size,
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    });
    Ok(module.to)
}

/// The arena that a constant expression lives in.
#[derive(Clone, Copy)]
enum ArenaKind {
    Function,
    Module,
}

/// What becomes of the literals in a constant expression.
#[derive(Clone, Copy, PartialEq)]
enum Literals {
    /// They are lifted, if this extraction lifts any.
    Lift,
    Keep,
}

struct FunctionCopier<'a, 'm> {
    module: &'a mut ModuleCopier<'m>,
    from: &'m Function,
    info: &'m FunctionInfo,
    to: Function,
    /// This has the copy of each expression, by the original's index.
    copies: Vec<Option<Value>>,
    locals: Vec<Handle<LocalVariable>>,
    /// This has the index among the lifted numbers of each of the function's own literals.
    number_indices: FastHashMap<Value, u32>,
}

impl<'a, 'm> FunctionCopier<'a, 'm> {
    fn copy(module: &'a mut ModuleCopier<'m>, from: &'m Function, info: &'m FunctionInfo) -> Result<Self, Unsupported> {
        let mut to = Function { arguments: from.arguments.clone(), result: from.result.clone(), ..Function::default() };
        for argument in &mut to.arguments {
            argument.name = None;
            argument.ty = module.ty(argument.ty);
        }
        if let Some(result) = &mut to.result {
            result.ty = module.ty(result.ty);
        }
        let copies = vec![None; from.expressions.len()];
        let mut copier =
            Self { module, from, info, to, copies, locals: Vec::new(), number_indices: FastHashMap::default() };
        let mut initialisers = Block::new();
        for (_, local) in from.local_variables.iter() {
            copier.local(local, &mut initialisers)?;
        }
        copier.to.body = copier.block(&from.body)?;
        copier.to.body.splice(0..0, initialisers);
        Ok(copier)
    }

    fn emit(&mut self, block: &mut Block, expression: Expression) -> Value {
        ir::emit(&mut self.to.expressions, block, expression)
    }

    fn store(&mut self, block: &mut Block, variable: Expression, value: Value) {
        let pointer = self.emit(block, variable);
        block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }

    fn local(&mut self, local: &LocalVariable, block: &mut Block) -> Result<(), Unsupported> {
        let is_late = self.module.initialises_late(local.ty);
        let literals = if is_late { Literals::Lift } else { Literals::Keep };
        let mut init = local.init.map(|init| self.constant(init, ArenaKind::Function, literals, block)).transpose()?;
        let stored = init.take_if(|_| is_late);
        let copy = LocalVariable { name: None, ty: self.module.ty(local.ty), init };
        let copy = self.to.local_variables.append(copy, Span::UNDEFINED);
        self.locals.push(copy);
        if let Some(value) = stored {
            self.store(block, Expression::LocalVariable(copy), value);
        }
        Ok(())
    }

    /// Starts an entry point with stores to the private variables. All that it calls must have been copied.
    fn initialise_globals(&mut self) -> Result<(), Unsupported> {
        let mut block = Block::new();
        for (variable, init) in std::mem::take(&mut self.module.late_initialisers) {
            let value = self.constant(init, ArenaKind::Module, Literals::Lift, &mut block)?;
            self.store(&mut block, Expression::GlobalVariable(variable), value);
        }
        self.to.body.splice(0..0, block);
        if let Some(zero) = self.module.opaque_zero {
            // The zero is read through an index that is itself loaded, which the driver does not follow.
            let mut block = Block::new();
            let index = self.load_number(0, &mut block);
            let numbers = self.module.numbers_uniform();
            let base = self.emit(&mut block, Expression::GlobalVariable(numbers));
            let base = self.emit(&mut block, Expression::Access { base, index });
            let pointer = self.emit(&mut block, Expression::AccessIndex { base, index: 0 });
            let value = self.emit(&mut block, Expression::Load { pointer });
            self.store(&mut block, Expression::GlobalVariable(zero), value);
            self.to.body.splice(0..0, block);
        }
        Ok(())
    }

    fn callee(&mut self, handle: Handle<Function>) -> Result<Handle<Function>, Unsupported> {
        if let Some(&copy) = self.module.functions.get(&handle) {
            return Ok(copy);
        }
        let ModuleCopier { from, info, .. } = *self.module;
        let function = FunctionCopier::copy(self.module, &from.functions[handle], &info[handle])?.to;
        let copy = self.module.to.functions.append(function, Span::UNDEFINED);
        self.module.functions.insert(handle, copy);
        Ok(copy)
    }

    fn block(&mut self, from: &Block) -> Result<Block, Unsupported> {
        // The copy has a statement for each expression, and growing a block costs more than filling it.
        let length_of_copy = |statement: &Statement| match statement {
            Statement::Emit(range) => range.index_range().len(),
            _ => 1,
        };
        let mut to = Block::with_capacity(from.iter().map(length_of_copy).sum());
        for (statement, &span) in from.span_iter() {
            let copy = match statement {
                Statement::Emit(range) => {
                    // Constants are copied where they are used, since naga's order for them depends on their spelling.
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
                    let body = self.block(body)?;
                    let mut continuing = self.block(continuing)?;
                    let break_if = break_if.map(|condition| self.value(condition, &mut continuing)).transpose()?;
                    Statement::Loop { body, continuing, break_if }
                }
                simple => {
                    let mut copy = simple.clone();
                    if let Statement::Call { function, .. } = &mut copy {
                        *function = self.callee(*function)?;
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

    fn value(&mut self, handle: Value, block: &mut Block) -> Result<Value, Unsupported> {
        if let Some(copy) = self.copies[handle.index()] {
            return Ok(copy);
        }
        if self.is_small_constant(handle) {
            return self.constant(handle, ArenaKind::Function, Literals::Lift, block);
        }
        let mut expression = self.from.expressions[handle].clone();
        self.module.retype(&mut expression);
        match &mut expression {
            Expression::Constant(constant) => *constant = self.module.constant(*constant)?,
            Expression::GlobalVariable(variable) => *variable = self.module.global(*variable)?,
            Expression::LocalVariable(local) => *local = self.locals[local.index()],
            Expression::CallResult(function) => *function = self.callee(*function)?,
            Expression::ImageSample { offset: Some(offset), .. } => {
                *offset = self.constant(*offset, ArenaKind::Function, Literals::Keep, block)?
            }
            _ => {}
        }
        let is_power = matches!(expression, Expression::Math { fun: MathFunction::Pow, .. });
        for (index, operand) in operands::of_expression(&mut expression).ok_or(Unsupported)?.into_iter().enumerate() {
            let is_exponent = is_power && index == 1;
            *operand = if is_exponent && self.is_inline_exponent(*operand, ArenaKind::Function) {
                self.constant(*operand, ArenaKind::Function, Literals::Keep, block)?
            } else {
                self.value(*operand, block)?
            };
        }
        let mut copy = self.emit(block, expression);
        if self.module.extraction.disguises_uniforms
            && let Expression::Load { pointer } = self.from.expressions[handle]
            && self.type_of(pointer).pointer_space() == Some(naga::AddressSpace::Uniform)
        {
            copy = self.disguised(copy, &self.info[handle].ty, block);
        }
        self.copies[handle.index()] = Some(copy);
        Ok(copy)
    }

    /// Disguises each number in a value that was loaded from a uniform. The type is the original module's.
    fn disguised(&mut self, value: Value, ty: &TypeResolution, block: &mut Block) -> Value {
        let from = self.module.from;
        let inner = ty.inner_with(&from.types);
        if let Some((size, scalar @ naga::Scalar { width: 4, .. })) = inner.vector_size_and_scalar() {
            let bits = self.emit(block, Expression::As { expr: value, kind: ScalarKind::Uint, convert: None });
            return self.read_bits_as(bits, size, scalar.kind, block);
        }
        let (Some(whole), Some(count)) = (ty.handle(), inner.components()) else { return value };
        if inner.size(from.to_ctx()) > MAX_DISGUISED_BYTES {
            return value;
        }
        let disguise_part = |index: u32| {
            let part = self.emit(block, Expression::AccessIndex { base: value, index });
            inner.component_type(index as usize).map_or(part, |ty| self.disguised(part, &ty, block))
        };
        let components = (0..count).map(disguise_part).collect();
        let ty = self.module.ty(whole);
        self.emit(block, Expression::Compose { ty, components })
    }

    fn type_of(&self, handle: Value) -> &'m TypeInner {
        self.info[handle].ty.inner_with(&self.module.from.types)
    }

    fn arena(&self, kind: ArenaKind) -> &'m Arena<Expression> {
        match kind {
            ArenaKind::Function => &self.from.expressions,
            ArenaKind::Module => &self.module.from.global_expressions,
        }
    }

    fn is_small_constant(&self, handle: Value) -> bool {
        match self.from.expressions[handle] {
            Expression::Literal(_) | Expression::ZeroValue(_) => true,
            Expression::Constant(constant) => self.module.is_small(self.module.from.constants[constant].ty),
            Expression::Splat { value, .. } => self.is_small_constant(value),
            Expression::Compose { ty, ref components } => {
                self.module.is_small(ty) && components.iter().all(|&part| self.is_small_constant(part))
            }
            _ => false,
        }
    }

    fn is_inline_exponent(&self, handle: Value, arena: ArenaKind) -> bool {
        match self.arena(arena)[handle] {
            Expression::Literal(Literal::F32(number)) => number.fract() == 0.0 && number.abs() <= MAX_INLINE_EXPONENT,
            Expression::Constant(constant) => {
                self.is_inline_exponent(self.module.from.constants[constant].init, ArenaKind::Module)
            }
            Expression::Splat { value, .. } => self.is_inline_exponent(value, arena),
            Expression::Compose { ref components, .. } => {
                components.iter().all(|&part| self.is_inline_exponent(part, arena))
            }
            _ => false,
        }
    }

    /// Makes a fresh copy of a constant expression, so that a lifted number is loaded only where it is needed.
    fn constant(
        &mut self,
        handle: Value,
        arena: ArenaKind,
        literals: Literals,
        block: &mut Block,
    ) -> Result<Value, Unsupported> {
        let mut expression = self.arena(arena)[handle].clone();
        match &mut expression {
            Expression::Literal(literal) if literals == Literals::Lift => {
                if let Some(loaded) = self.lift(*literal, handle, arena, block) {
                    return Ok(loaded);
                }
            }
            Expression::Constant(constant) => {
                let naga::Constant { ty, init, .. } = self.module.from.constants[*constant];
                if self.module.is_small(ty) {
                    return self.constant(init, ArenaKind::Module, literals, block);
                }
                *constant = self.module.constant(*constant)?;
            }
            _ => {}
        }
        self.module.retype(&mut expression);
        for operand in operands::of_expression(&mut expression).ok_or(Unsupported)? {
            *operand = self.constant(*operand, arena, literals, block)?;
        }
        Ok(self.emit(block, expression))
    }

    /// Returns a read of the literal from the buffer, unless it has to stay in the code.
    fn lift(&mut self, literal: Literal, handle: Value, arena: ArenaKind, block: &mut Block) -> Option<Value> {
        let (bits, kind) = match literal {
            Literal::F32(number) => (number.to_bits(), ScalarKind::Float),
            Literal::I32(number) => (number.cast_unsigned(), ScalarKind::Sint),
            Literal::U32(number) => (number, ScalarKind::Uint),
            _ => return None,
        };
        let float_span = self.arena(arena).get_span(handle).to_range().filter(|_| kind == ScalarKind::Float);
        let lifted = self.module.extraction.lifted.as_mut()?;
        let indices = match arena {
            ArenaKind::Function => &mut self.number_indices,
            ArenaKind::Module => &mut self.module.number_indices,
        };
        let next = lifted.bits.len();
        if next < MAX_NUMBERS && !indices.contains_key(&handle) {
            indices.insert(handle, next as u32);
            lifted.floats.extend(float_span.map(|span| (next, span)));
            lifted.bits.push(bits);
        }
        let index = *indices.get(&handle)?;
        let bits = self.load_number(index, block);
        Some(self.read_bits_as(bits, None, kind, block))
    }

    fn load_number(&mut self, index: u32, block: &mut Block) -> Value {
        let numbers = self.module.numbers_uniform();
        let base = self.emit(block, Expression::GlobalVariable(numbers));
        let base = self.emit(block, Expression::AccessIndex { base, index: index / 4 });
        let pointer = self.emit(block, Expression::AccessIndex { base, index: index % 4 });
        self.emit(block, Expression::Load { pointer })
    }

    /// Turns `u32`s from a uniform into numbers of `kind`, disguised if they have to be.
    fn read_bits_as(
        &mut self,
        mut bits: Value,
        size: Option<VectorSize>,
        kind: ScalarKind,
        block: &mut Block,
    ) -> Value {
        if let Some(zero) = self.module.disguise() {
            let pointer = self.emit(block, Expression::GlobalVariable(zero));
            let value = self.emit(block, Expression::Load { pointer });
            let zeros = size.map_or(value, |size| self.emit(block, Expression::Splat { size, value }));
            // Lavapipe traces operands from the left to find uniforms. With the zero there it gives up at once,
            // before the other operand can overflow its table of them.
            let op = naga::BinaryOperator::ExclusiveOr;
            bits = self.emit(block, Expression::Binary { op, left: zeros, right: bits });
        }
        self.emit(block, Expression::As { expr: bits, kind, convert: None })
    }
}
