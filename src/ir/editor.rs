//! This module replaces expressions in the middle of a function.
//!
//! naga wants each expression to come after its operands, and to be named by an `Emit` statement. An edit may ignore
//! both rules: it overwrites an expression with one that uses new operands, and [`restore_order`] then mends the
//! function.

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Handle, Literal, MathFunction, Module, Scalar, Span, Statement,
    Type, TypeInner, UniqueArena, VectorSize,
};

use super::writer::{Value, add_type, emit_at};
use super::{operands, walk};

/// Returns the type of each expression, unless the function is invalid or uses an extension that we do not edit.
pub fn types_of(module: &Module, function: &Function) -> Option<Vec<TypeResolution>> {
    let is_known =
        function.expressions.iter().all(|(_, expression)| operands::of_expression(&mut expression.clone()).is_some());
    let has_unknown_statement = walk::any(&function.body, |statement| {
        let is_simple = !matches!(statement, Statement::Emit(_) | Statement::Switch { .. });
        is_simple && operands::blocks(statement).is_empty() && operands::of_statement(&mut statement.clone()).is_none()
    });
    if !is_known || has_unknown_statement {
        return None;
    }
    let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
    let mut typifier = Typifier::new();
    let resolve = |(handle, _)| {
        typifier.grow(handle, &function.expressions, &context).ok()?;
        Some(typifier[handle].clone())
    };
    function.expressions.iter().map(resolve).collect()
}

/// Lets `edit` change each function. It sees the types that the expressions had before any change.
pub fn edit_functions(module: &mut Module, mut edit: impl FnMut(&mut Editor)) {
    let all_types: Vec<_> = walk::functions(module).map(|function| types_of(module, function)).collect();
    let mut functions: Vec<Function> = walk::functions_mut(module).map(std::mem::take).collect();
    for (function, types) in functions.iter_mut().zip(all_types) {
        let Some(types) = types else { continue };
        let mut editor = Editor { module, function, types, is_changed: false };
        edit(&mut editor);
        if editor.is_changed {
            restore_order(function);
        }
    }
    for (place, function) in walk::functions_mut(module).zip(functions) {
        *place = function;
    }
}

/// Edits the expressions of one function.
pub struct Editor<'a> {
    /// The module's functions are empty during the edit.
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    types: Vec<TypeResolution>,
    is_changed: bool,
}

impl Editor<'_> {
    /// Returns a copy of the function's expressions, which the caller can walk while it edits them.
    pub fn expressions(&self) -> Vec<(Value, Expression)> {
        self.function.expressions.iter().map(|(handle, expression)| (handle, expression.clone())).collect()
    }

    /// Returns the type of an expression that was there before the edit.
    pub fn type_of(&self, value: Value) -> &TypeInner {
        self.types[value.index()].inner_with(&self.module.types)
    }

    /// Returns that type as a handle, through which a struct keeps its name.
    pub fn type_handle_of(&mut self, value: Value) -> Handle<Type> {
        match self.types[value.index()].clone() {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => add_type(self.module, inner),
        }
    }

    /// Adds an expression. It is evaluated where it is first used, so it may serve only one statement or replaced
    /// expression.
    pub fn add(&mut self, expression: Expression) -> Value {
        self.is_changed = true;
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    pub fn replace(&mut self, value: Value, expression: Expression) {
        self.is_changed = true;
        overwrite(self.function, value, expression);
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    /// Adds a scalar, or a vector that has it in each component.
    pub fn splat(&mut self, literal: Literal, size: Option<VectorSize>) -> Value {
        let value = self.add(Expression::Literal(literal));
        size.map_or(value, |size| self.add(Expression::Splat { size, value }))
    }

    pub fn convert(&mut self, expr: Value, to: Scalar) -> Value {
        self.add(Expression::As { expr, kind: to.kind, convert: Some(to.width) })
    }

    pub fn math(&mut self, fun: MathFunction, arg: Value, others: &[Value]) -> Value {
        let other = |index: usize| others.get(index).copied();
        self.add(Expression::Math { fun, arg, arg1: other(0), arg2: other(1), arg3: other(2) })
    }
}

/// Puts `expression` in place of `value`. If that was in scope from the start of the function, as an argument is,
/// its replacement is evaluated there.
pub fn overwrite(function: &mut Function, value: Value, expression: Expression) {
    if function.expressions[value].needs_pre_emit() && !expression.needs_pre_emit() {
        let emit = Statement::Emit(naga::Range::new_from_bounds(value, value));
        function.body.splice(0..0, Block::from_vec(vec![emit]));
    }
    function.expressions[value] = expression;
}

/// Numbers the expressions anew, each after its operands, and emits each one that no statement emits before its first
/// use.
pub fn restore_order(function: &mut Function) {
    let old = function.expressions.take();
    let mut reorderer = Reorderer { copies: vec![None; old.len()], old, new: Arena::new() };
    function.body = reorderer.block(std::mem::take(&mut function.body));
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| reorderer.value(init, &mut Block::new()));
    }
    let names = std::mem::take(&mut function.named_expressions).into_iter();
    function.named_expressions = names.filter_map(|(old, name)| Some((reorderer.copies[old.index()]?, name))).collect();
    function.expressions = reorderer.new;
}

struct Reorderer {
    old: Arena<Expression>,
    new: Arena<Expression>,
    copies: Vec<Option<Value>>,
}

impl Reorderer {
    fn value(&mut self, value: Value, block: &mut Block) -> Value {
        if let Some(copy) = self.copies[value.index()] {
            return copy;
        }
        let mut expression = self.old[value].clone();
        for operand in operands::of_expression(&mut expression).unwrap_or_default() {
            *operand = self.value(*operand, block);
        }
        if let Expression::ImageSample { offset: Some(offset), .. } = &mut expression {
            *offset = self.value(*offset, block);
        }
        let copy = emit_at(&mut self.new, block, expression, self.old.get_span(value));
        *self.copies[value.index()].insert(copy)
    }

    fn block(&mut self, old: Block) -> Block {
        let mut new = Block::with_capacity(old.len());
        for (mut statement, span) in old.span_into_iter() {
            match &mut statement {
                Statement::Emit(range) => {
                    for value in range.clone() {
                        self.value(value, &mut new);
                    }
                    continue;
                }
                Statement::If { condition: value, .. } | Statement::Switch { selector: value, .. } => {
                    *value = self.value(*value, &mut new);
                }
                simple => {
                    for operand in operands::of_statement(simple).unwrap_or_default() {
                        *operand = self.value(*operand, &mut new);
                    }
                }
            }
            for inner in operands::blocks_mut(&mut statement) {
                *inner = self.block(std::mem::take(inner));
            }
            if let Statement::Loop { continuing, break_if: Some(condition), .. } = &mut statement {
                *condition = self.value(*condition, continuing);
            }
            new.push(statement, span);
        }
        new
    }
}

/// Lets `edit` change each expression outside functions. Its last argument adds an operand.
pub fn edit_global_expressions(
    module: &mut Module,
    edit: impl Fn(&mut UniqueArena<Type>, &mut Expression, &mut dyn FnMut(Expression) -> Value),
) {
    let mut copies: Vec<Value> = Vec::new();
    for (_, mut expression, span) in module.global_expressions.take().drain() {
        for operand in operands::of_expression(&mut expression).unwrap_or_default() {
            *operand = copies[operand.index()];
        }
        edit(&mut module.types, &mut expression, &mut |operand| module.global_expressions.append(operand, span));
        copies.push(module.global_expressions.append(expression, span));
    }
    let constants = module.constants.iter_mut().map(|(_, constant)| &mut constant.init);
    let overrides = module.overrides.iter_mut().filter_map(|(_, item)| item.init.as_mut());
    let variables = module.global_variables.iter_mut().filter_map(|(_, variable)| variable.init.as_mut());
    let sizes = module.entry_points.iter_mut().flat_map(|entry| entry.workgroup_size_overrides.iter_mut().flatten());
    for value in constants.chain(overrides).chain(variables).chain(sizes.flatten()) {
        *value = copies[value.index()];
    }
}
