//! Lets any pointer be an argument. naga can pass only the address of a whole `function` or `private` variable.
//!
//! A function gets a copy for each shape of pointer that it is called with. For `advance(&rays[i].t)` the copy takes
//! `&rays` and `i`, and works out `&rays[i].t` itself. It names a storage, uniform or workgroup variable directly.

use std::collections::HashMap;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{
    AddressSpace, Arena, Expression, Function, FunctionArgument, Handle, Module, Span, Statement, Type, TypeInner,
};

use super::SyntaxError;
use crate::ir::{self, Global, Value};

/// Calls that pass on pointers to several members can double the copies at each level.
const MOST_COPIED_EXPRESSIONS: usize = 1_000_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Root {
    Global(Global),
    /// A whole variable, whose address is passed in an argument of this type.
    Passed(Handle<Type>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Step {
    Fixed(u32),
    /// An index that is passed in an argument of this type.
    Passed(Handle<Type>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    root: Root,
    steps: Vec<Step>,
}

/// A function, with a path for each argument that naga cannot pass.
type Signature = (Handle<Function>, Vec<Option<Path>>);

fn can_be_passed(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Function | AddressSpace::Private)
}

fn takes_other_spaces(module: &Module, function: &Function) -> bool {
    let mut spaces = function.arguments.iter().filter_map(|argument| module.types[argument.ty].inner.pointer_space());
    !spaces.all(can_be_passed)
}

/// Whether a call passes the address of a member or an element.
fn passes_parts(module: &Module, function: &Function) -> bool {
    ir::any(&function.body, |statement| {
        let Statement::Call { function: callee, arguments, .. } = statement else { return false };
        module.functions[*callee].arguments.iter().zip(arguments).any(|(parameter, &argument)| {
            module.types[parameter.ty].inner.pointer_space().is_some()
                && matches!(function.expressions[argument], Expression::Access { .. } | Expression::AccessIndex { .. })
        })
    })
}

pub fn specialize(module: &mut Module) -> Result<(), SyntaxError> {
    let is_needed = ir::functions(module).any(|it| takes_other_spaces(module, it) || passes_parts(module, it));
    // What is wrong with a function that has no types is left for validation to report.
    if !is_needed || ir::functions(module).any(|function| ir::types_of(module, function).is_none()) {
        return Ok(());
    }
    let plain = module.functions.iter().filter(|(_, function)| !takes_other_spaces(module, function));
    let plain: Vec<Signature> =
        plain.map(|(handle, function)| (handle, vec![None; function.arguments.len()])).collect();
    let mut copier = Copier { module, functions: Arena::new(), copies: HashMap::new(), copied_expressions: 0 };
    for signature in plain {
        copier.copy(signature)?;
    }
    for index in 0..copier.module.entry_points.len() {
        let mut function = std::mem::take(&mut copier.module.entry_points[index].function);
        copier.redirect_calls(&mut function)?;
        copier.module.entry_points[index].function = function;
    }
    module.functions = copier.functions;
    Ok(())
}

struct Copier<'a> {
    /// It keeps the original functions until the end.
    module: &'a mut Module,
    functions: Arena<Function>,
    copies: HashMap<Signature, Handle<Function>>,
    copied_expressions: usize,
}

impl Copier<'_> {
    fn copy(&mut self, signature: Signature) -> Result<Handle<Function>, SyntaxError> {
        if let Some(&copy) = self.copies.get(&signature) {
            return Ok(copy);
        }
        let (original, paths) = &signature;
        let span = self.module.functions.get_span(*original);
        let mut function = self.module.functions[*original].clone();
        if paths.iter().any(Option::is_some) {
            self.copied_expressions += function.expressions.len() + 1;
            if self.copied_expressions > MOST_COPIED_EXPRESSIONS {
                let limit = format!("the limit of {MOST_COPIED_EXPRESSIONS} expressions");
                return Err(SyntaxError::at(
                    span,
                    format!("with a copy for each pointer that they take, functions pass {limit}"),
                ));
            }
            take_paths(&mut function, paths);
        }
        self.redirect_calls(&mut function)?;
        let copy = self.functions.append(function, span);
        self.copies.insert(signature, copy);
        Ok(copy)
    }

    fn redirect_calls(&mut self, function: &mut Function) -> Result<(), SyntaxError> {
        let Some(types) = ir::types_of(self.module, function) else { return Ok(()) };
        let mut outcome = Ok(());
        ir::visit_mut(&mut function.body, &mut |statement, span| {
            if let Statement::Call { function: callee, arguments, result } = statement
                && outcome.is_ok()
            {
                outcome = self.redirect(callee, arguments, &function.expressions, &types, span);
                result.iter().for_each(|&result| function.expressions[result] = Expression::CallResult(*callee));
            }
        });
        outcome
    }

    fn redirect(
        &mut self,
        callee: &mut Handle<Function>,
        arguments: &mut Vec<Value>,
        expressions: &Arena<Expression>,
        types: &[TypeResolution],
        span: Span,
    ) -> Result<(), SyntaxError> {
        let parameters = self.module.functions[*callee].arguments.clone();
        let mut paths = vec![None; parameters.len()];
        for (index, argument) in std::mem::take(arguments).into_iter().enumerate() {
            let is_pointer = |it: &&FunctionArgument| self.module.types[it.ty].inner.pointer_space().is_some();
            let Some(parameter) = parameters.get(index).filter(is_pointer) else {
                arguments.push(argument);
                continue;
            };
            let found = &types[argument.index()];
            if !self.module.compare_types(found, &TypeResolution::Handle(parameter.ty)) {
                let name = self.module.functions[*callee].name.as_deref().unwrap_or_default();
                let wanted = self.module.to_ctx().type_to_string(parameter.ty);
                let found = self.module.to_ctx().type_resolution_to_string(found);
                let message = format!("argument {} of `{name}` must be `{wanted}`, not `{found}`", index + 1);
                return Err(SyntaxError::at(span, message));
            }
            let path = self.path_of(argument, expressions, types, arguments);
            paths[index] = Some(path).filter(|path| matches!(path.root, Root::Global(_)) || !path.steps.is_empty());
        }
        *callee = self.copy((*callee, paths))?;
        Ok(())
    }

    /// Adds to `passed` what the call must pass in place of `pointer`.
    fn path_of(
        &mut self,
        pointer: Value,
        expressions: &Arena<Expression>,
        types: &[TypeResolution],
        passed: &mut Vec<Value>,
    ) -> Path {
        match expressions[pointer] {
            Expression::AccessIndex { base, index } => {
                let mut path = self.path_of(base, expressions, types, passed);
                path.steps.push(Step::Fixed(index));
                path
            }
            Expression::Access { base, index } => {
                let mut path = self.path_of(base, expressions, types, passed);
                path.steps.push(Step::Passed(self.pass(index, types, passed)));
                path
            }
            Expression::GlobalVariable(global) if !can_be_passed(self.module.global_variables[global].space) => {
                Path { root: Root::Global(global), steps: Vec::new() }
            }
            _ => Path { root: Root::Passed(self.pass(pointer, types, passed)), steps: Vec::new() },
        }
    }

    /// Returns the type of the argument that takes `value`.
    fn pass(&mut self, value: Value, types: &[TypeResolution], passed: &mut Vec<Value>) -> Handle<Type> {
        passed.push(value);
        let inner: TypeInner = types[value.index()].inner_with(&self.module.types).clone();
        ir::add_type(self.module, inner)
    }
}

/// Replaces each argument that has a path with the arguments that the path needs.
fn take_paths(function: &mut Function, paths: &[Option<Path>]) {
    let uses = function.expressions.iter().filter_map(|(handle, expression)| match *expression {
        Expression::FunctionArgument(index) => Some((handle, index as usize)),
        _ => None,
    });
    let uses: Vec<(Value, usize)> = uses.collect();
    let mut replacements = Vec::new();
    for (argument, path) in std::mem::take(&mut function.arguments).into_iter().zip(paths) {
        let mut take = |argument: FunctionArgument| {
            function.arguments.push(argument);
            Expression::FunctionArgument(function.arguments.len() as u32 - 1)
        };
        let Some(path) = path else {
            replacements.push(take(argument));
            continue;
        };
        let mut pointer = match path.root {
            Root::Global(global) => Expression::GlobalVariable(global),
            Root::Passed(ty) => take(FunctionArgument { ty, ..argument }),
        };
        for step in &path.steps {
            let base = function.expressions.append(pointer, Span::UNDEFINED);
            pointer = match *step {
                Step::Fixed(index) => Expression::AccessIndex { base, index },
                Step::Passed(ty) => {
                    let index = take(FunctionArgument { name: None, ty, binding: None });
                    Expression::Access { base, index: function.expressions.append(index, Span::UNDEFINED) }
                }
            };
        }
        replacements.push(pointer);
    }
    uses.into_iter().for_each(|(value, index)| ir::overwrite(function, value, replacements[index].clone()));
    ir::restore_order(function);
}
