//! This module adds types, variables and statements to a module, in the order that naga requires.

use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, LocalVariable, Module,
    Scalar, ScalarKind, Span, Statement, Type, TypeInner, VectorSize,
};

use super::operands;

pub type Value = Handle<Expression>;
pub type Global = Handle<GlobalVariable>;

/// Adds `expression` to a function's `expressions`, to be evaluated at the end of `block`.
pub fn emit(expressions: &mut Arena<Expression>, block: &mut Block, expression: Expression) -> Value {
    emit_at(expressions, block, expression, Span::UNDEFINED)
}

pub(super) fn emit_at(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    expression: Expression,
    span: Span,
) -> Value {
    let is_result_of_statement = matches!(
        expression,
        Expression::CallResult(_) | Expression::AtomicResult { .. } | Expression::WorkGroupUniformLoadResult { .. }
    );
    let needs_emit = !is_result_of_statement && !expression.needs_pre_emit();
    let handle = expressions.append(expression, span);
    if needs_emit {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
    }
    handle
}

/// Writes a block of new statements for a function.
pub struct Writer<'a> {
    pub expressions: &'a mut Arena<Expression>,
    pub block: Block,
}

impl<'a> Writer<'a> {
    pub fn new(expressions: &'a mut Arena<Expression>) -> Self {
        Self { expressions, block: Block::new() }
    }

    pub fn emit(&mut self, expression: Expression) -> Value {
        emit(self.expressions, &mut self.block, expression)
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    pub fn number(&mut self, number: u32) -> Value {
        self.emit(Expression::Literal(Literal::U32(number)))
    }

    /// Returns a vector that has `value` in each of its four components.
    pub fn splat4(&mut self, value: Value) -> Value {
        self.emit(Expression::Splat { size: VectorSize::Quad, value })
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.emit(Expression::Binary { op, left, right })
    }

    pub fn with_number(&mut self, left: Value, op: BinaryOperator, number: u32) -> Value {
        let right = self.number(number);
        self.binary(left, op, right)
    }

    pub fn not(&mut self, expr: Value) -> Value {
        self.emit(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
    }

    pub fn min(&mut self, left: Value, right: Value) -> Value {
        let fun = naga::MathFunction::Min;
        self.emit(Expression::Math { fun, arg: left, arg1: Some(right), arg2: None, arg3: None })
    }

    /// Returns `accept` where `condition` holds, and `reject` elsewhere.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.emit(Expression::Select { condition, accept, reject })
    }

    /// Converts a value to the 32-bit type of that kind.
    pub fn convert(&mut self, expr: Value, kind: ScalarKind) -> Value {
        self.emit(Expression::As { expr, kind, convert: Some(4) })
    }

    /// Returns a member, element or component of `base`.
    pub fn part(&mut self, base: Value, index: u32) -> Value {
        self.emit(Expression::AccessIndex { base, index })
    }

    /// Returns a pointer to a member of a global.
    pub fn member(&mut self, global: Global, index: u32) -> Value {
        let base = self.emit(Expression::GlobalVariable(global));
        self.part(base, index)
    }

    /// Adds a variable to the function's `locals`, and returns a pointer to it.
    pub fn declare(&mut self, locals: &mut Arena<LocalVariable>, name: Option<&str>, ty: Handle<Type>) -> Value {
        let local = locals.append(LocalVariable { name: name.map(Into::into), ty, init: None }, Span::UNDEFINED);
        self.emit(Expression::LocalVariable(local))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn store_bool(&mut self, pointer: Value, flag: bool) {
        let value = self.emit(Expression::Literal(Literal::Bool(flag)));
        self.store(pointer, value);
    }

    pub fn get(&mut self, global: Global) -> Value {
        let pointer = self.emit(Expression::GlobalVariable(global));
        self.load(pointer)
    }

    pub fn set(&mut self, global: Global, value: Value) {
        let pointer = self.emit(Expression::GlobalVariable(global));
        self.store(pointer, value);
    }

    pub fn set_number(&mut self, global: Global, number: u32) {
        let value = self.number(number);
        self.set(global, value);
    }

    /// Adds 1 to `counter`, and returns the new count.
    pub fn increment(&mut self, counter: Global) -> Value {
        let before = self.get(counter);
        let after = self.with_number(before, BinaryOperator::Add, 1);
        self.set(counter, after);
        after
    }

    /// Writes another block of the same function, and returns it without adding it to this one.
    pub fn nested(&mut self, write: impl FnOnce(&mut Writer)) -> Block {
        let mut inner = Writer::new(self.expressions);
        write(&mut inner);
        inner.block
    }

    pub fn when(&mut self, condition: Value, write: impl FnOnce(&mut Writer)) {
        let accept = self.nested(write);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    pub fn break_when(&mut self, condition: Value) {
        self.when(condition, |writer| writer.push(Statement::Break));
    }

    /// Writes a `loop`, which runs until its body breaks.
    pub fn repeat(&mut self, write: impl FnOnce(&mut Writer)) {
        let body = self.nested(write);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }
}

/// Lets `write` put other statements in place of each one, in the order of [`super::visit`].
pub fn rewrite(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    write: &mut impl FnMut(&mut Writer, Statement, Span),
) {
    let mut writer = Writer::new(expressions);
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in operands::blocks_mut(&mut statement) {
            rewrite(writer.expressions, inner, write);
        }
        write(&mut writer, statement, span);
    }
    *block = writer.block;
}

pub fn vec4(scalar: Scalar) -> TypeInner {
    TypeInner::Vector { size: VectorSize::Quad, scalar }
}

pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

pub fn add_global(
    module: &mut Module,
    inner: TypeInner,
    space: AddressSpace,
    binding: Option<naga::ResourceBinding>,
) -> Global {
    let ty = add_type(module, inner);
    let variable =
        GlobalVariable { name: None, space, binding, ty, init: None, memory_decorations: Default::default() };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Adds a variable that each invocation has to itself, and that starts as zero.
pub fn add_private(module: &mut Module, inner: TypeInner) -> Global {
    add_global(module, inner, AddressSpace::Private, None)
}
