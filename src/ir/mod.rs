//! Writing and walking naga's IR, for the steps that add to a shader.

mod editor;
mod inputs;
pub mod operands;
mod retype;

use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement,
    Type, TypeInner,
};

pub use editor::{Editor, edit_functions, edit_global_expressions, overwrite, restore_order, types_of};
pub use inputs::{Inputs, inputs_of, supply_inputs};
pub use retype::replace_types;

pub type Value = Handle<Expression>;
pub type Global = Handle<GlobalVariable>;

/// Adds `expression` to a function's `expressions`, evaluated at the end of `block`.
pub fn emit(expressions: &mut Arena<Expression>, block: &mut Block, expression: Expression) -> Value {
    emit_at(expressions, block, expression, Span::UNDEFINED)
}

fn emit_at(expressions: &mut Arena<Expression>, block: &mut Block, expression: Expression, span: Span) -> Value {
    let by_statement = matches!(
        expression,
        Expression::CallResult(_) | Expression::AtomicResult { .. } | Expression::WorkGroupUniformLoadResult { .. }
    );
    let needs_emit = !by_statement && !expression.needs_pre_emit();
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
        self.emit(Expression::Literal(naga::Literal::U32(number)))
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.emit(Expression::Binary { op, left, right })
    }

    pub fn with_number(&mut self, left: Value, op: BinaryOperator, number: u32) -> Value {
        let right = self.number(number);
        self.binary(left, op, right)
    }

    /// A pointer to a member of a global.
    pub fn member(&mut self, global: Global, index: u32) -> Value {
        let base = self.emit(Expression::GlobalVariable(global));
        self.emit(Expression::AccessIndex { base, index })
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Expression::Load { pointer })
    }

    pub fn get(&mut self, global: Global) -> Value {
        let pointer = self.emit(Expression::GlobalVariable(global));
        self.load(pointer)
    }

    pub fn set(&mut self, global: Global, value: Value) {
        let pointer = self.emit(Expression::GlobalVariable(global));
        self.push(Statement::Store { pointer, value });
    }

    pub fn set_number(&mut self, global: Global, number: u32) {
        let value = self.number(number);
        self.set(global, value);
    }

    /// Returns the new count.
    pub fn increment(&mut self, counter: Global) -> Value {
        let before = self.get(counter);
        let after = self.with_number(before, BinaryOperator::Add, 1);
        self.set(counter, after);
        after
    }

    /// Statements for another block of the same function.
    pub fn nested(&mut self, write: impl FnOnce(&mut Writer)) -> Block {
        let mut inner = Writer::new(self.expressions);
        write(&mut inner);
        inner.block
    }

    pub fn when(&mut self, condition: Value, write: impl FnOnce(&mut Writer)) {
        let accept = self.nested(write);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }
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
    let (ty, memory_decorations) = (add_type(module, inner), Default::default());
    let variable = GlobalVariable { name: None, space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Every function of a module, each after those that it calls.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().map(|(_, function)| function).chain(module.entry_points.iter().map(|entry| &entry.function))
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    module.functions.iter_mut().map(|(_, function)| function).chain(entry_points)
}

/// Every statement of a block, each after those inside it.
pub fn visit<'a>(block: &'a Block, see: &mut impl FnMut(&'a Statement, Span)) {
    for (statement, span) in block.span_iter() {
        operands::blocks(statement).into_iter().for_each(|inner| visit(inner, see));
        see(statement, *span);
    }
}

/// The same, for changing each statement where it is.
pub fn visit_mut(block: &mut Block, change: &mut impl FnMut(&mut Statement, Span)) {
    for (statement, span) in block.span_iter_mut() {
        operands::blocks_mut(statement).into_iter().for_each(|inner| visit_mut(inner, change));
        change(statement, span.map_or(Span::UNDEFINED, |span| *span));
    }
}

pub fn any(block: &Block, holds: impl Fn(&Statement) -> bool) -> bool {
    let mut found = false;
    visit(block, &mut |statement, _| found |= holds(statement));
    found
}

/// Lets `write` put other statements in place of each, in the order of [`visit`].
pub fn rewrite(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    write: &mut impl FnMut(&mut Writer, Statement, Span),
) {
    let mut writer = Writer::new(expressions);
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        operands::blocks_mut(&mut statement).into_iter().for_each(|inner| rewrite(writer.expressions, inner, write));
        write(&mut writer, statement, span);
    }
    *block = writer.block;
}

/// Turns the entry point into a plain function. Returns that, and an empty entry point of the same signature.
pub fn demote_entry_point(module: &mut Module) -> (Handle<Function>, Function) {
    let mut inner = std::mem::take(&mut module.entry_points[0].function);
    let outer = Function { arguments: inner.arguments.clone(), result: inner.result.clone(), ..Function::default() };
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    inner.result.iter_mut().for_each(|result| result.binding = None);
    (module.functions.append(inner, Span::UNDEFINED), outer)
}

/// Runs `first` before the entry point, and `last` however it ends, by a `discard` too.
pub fn surround(module: &mut Module, first: impl FnOnce(&mut Writer), last: impl Fn(&mut Writer)) {
    for function in functions_mut(module).filter(|function| any(&function.body, |it| matches!(it, Statement::Kill))) {
        rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            if matches!(statement, Statement::Kill) {
                last(writer);
            }
            writer.block.push(statement, span);
        });
    }
    let (function, mut outer) = demote_entry_point(module);
    let mut writer = Writer::new(&mut outer.expressions);
    first(&mut writer);
    let arguments = (0..outer.arguments.len() as u32).map(|index| writer.emit(Expression::FunctionArgument(index)));
    let arguments = arguments.collect();
    let result = outer.result.is_some().then(|| writer.emit(Expression::CallResult(function)));
    writer.push(Statement::Call { function, arguments, result });
    last(&mut writer);
    writer.push(Statement::Return { value: result });
    outer.body = writer.block;
    module.entry_points[0].function = outer;
}

/// The operations in a block, given those of each function once it is inlined.
pub fn block_cost(block: &Block, functions: &[usize]) -> usize {
    let mut cost = 0_usize;
    visit(block, &mut |statement, _| {
        let own = if let Statement::Call { function, .. } = statement { functions[function.index()] } else { 0 };
        cost = cost.saturating_add(own).saturating_add(1);
    });
    cost
}

/// The operations in the entry point once every call is inlined.
pub fn cost(module: &Module) -> usize {
    costs(module).pop().unwrap_or_default()
}

/// The same for each of [`functions`].
pub fn costs(module: &Module) -> Vec<usize> {
    let mut costs = Vec::new();
    functions(module).for_each(|function| costs.push(block_cost(&function.body, &costs)));
    costs
}

/// The bytes of the variables that are not resources.
pub fn own_memory(module: &Module) -> u64 {
    let globals = module.global_variables.iter().filter(|(_, it)| it.binding.is_none()).map(|(_, it)| it.ty);
    let locals = functions(module).flat_map(|function| function.local_variables.iter()).map(|(_, it)| it.ty);
    globals.chain(locals).map(|ty| u64::from(module.types[ty].inner.size(module.to_ctx()))).sum()
}

pub fn writes_resources(module: &Module) -> bool {
    module.global_variables.iter().any(|(_, variable)| {
        matches!(variable.space, AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE))
            || matches!(
                module.types[variable.ty].inner,
                TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. }
            )
    })
}
