//! This module puts a new entry point around an old one, to run code before and after it or to change what passes.

use naga::{
    Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, Module, Span, Statement, Type, TypeInner,
};

use super::editor::{overwrite, restore_order, types_of};
use super::walk::{discards, functions_mut, visit};
use super::writer::{Value, Writer, rewrite};

/// Returns the inputs of an entry point, with the members of each struct in its place.
pub fn inputs_of(module: &Module, entry: &Function) -> Vec<FunctionArgument> {
    entry.arguments.iter().flat_map(|argument| inputs_in(module, argument)).collect()
}

fn inputs_in(module: &Module, argument: &FunctionArgument) -> Vec<FunctionArgument> {
    let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else { return vec![argument.clone()] };
    let as_input = |member: &naga::StructMember| FunctionArgument {
        name: member.name.clone(),
        ty: member.ty,
        binding: member.binding.clone(),
    };
    members.iter().map(as_input).collect()
}

pub fn is_position(binding: &Option<Binding>) -> bool {
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
}

/// Turns an entry point into a plain function, and lets `write` make a new entry point, which should call it.
/// What `write` returns is the new entry point's result.
pub fn wrap_entry_point(module: &mut Module, entry: usize, write: impl FnOnce(&mut Wrapper) -> Option<Value>) {
    let mut inner = std::mem::take(&mut module.entry_points[entry].function);
    let mut outer = Function { name: inner.name.clone(), result: inner.result.clone(), ..Function::default() };
    let inner_arguments = inner.arguments.clone();
    inner.name = inner.name.map(|name| format!("{name}_body"));
    for argument in &mut inner.arguments {
        argument.binding = None;
    }
    if let Some(result) = &mut inner.result {
        result.binding = None;
    }
    let inner = module.functions.append(inner, Span::UNDEFINED);

    let writer = Writer::new(&mut outer.expressions);
    let mut wrapper = Wrapper { writer, module, inputs: &mut outer.arguments, inner, inner_arguments };
    let value = write(&mut wrapper);
    wrapper.writer.push(Statement::Return { value });
    outer.body = wrapper.writer.block;
    module.entry_points[entry].function = outer;
}

/// A new entry point, as it is being written. It takes only the inputs that it asks for.
pub struct Wrapper<'a> {
    pub writer: Writer<'a>,
    pub module: &'a Module,
    inputs: &'a mut Vec<FunctionArgument>,
    inner: Handle<Function>,
    /// These are the old entry point's arguments, with the bindings that they had.
    inner_arguments: Vec<FunctionArgument>,
}

impl Wrapper<'_> {
    /// Returns the value of an input, which the new entry point takes once, however often it is asked for.
    pub fn input(&mut self, input: &FunctionArgument) -> Value {
        let is_same = |known: &FunctionArgument| {
            known.binding == input.binding || is_position(&known.binding) && is_position(&input.binding)
        };
        let index = self.inputs.iter().position(is_same).unwrap_or_else(|| {
            self.inputs.push(input.clone());
            self.inputs.len() - 1
        });
        self.writer.emit(Expression::FunctionArgument(index as u32))
    }

    pub fn builtin(&mut self, builtin: BuiltIn, ty: Handle<Type>) -> Value {
        self.input(&FunctionArgument { name: None, ty, binding: Some(Binding::BuiltIn(builtin)) })
    }

    /// Calls the old entry point with the inputs that it had, and returns its result.
    pub fn call(&mut self) -> Option<Value> {
        self.call_with(|_, _| None)
    }

    /// Calls the old entry point like [`Self::call`], but with the value that `replace` gives for an input, if any.
    pub fn call_with(
        &mut self,
        mut replace: impl FnMut(&mut Self, &FunctionArgument) -> Option<Value>,
    ) -> Option<Value> {
        let mut arguments = Vec::new();
        for argument in self.inner_arguments.clone() {
            let inputs = inputs_in(self.module, &argument);
            let value_of = |input| replace(self, input).unwrap_or_else(|| self.input(input));
            let components: Vec<Value> = inputs.iter().map(value_of).collect();
            arguments.push(match self.module.types[argument.ty].inner {
                TypeInner::Struct { .. } => self.writer.emit(Expression::Compose { ty: argument.ty, components }),
                _ => components[0],
            });
        }
        let has_result = self.module.functions[self.inner].result.is_some();
        let result = has_result.then(|| self.writer.emit(Expression::CallResult(self.inner)));
        self.writer.push(Statement::Call { function: self.inner, arguments, result });
        result
    }
}

/// Makes a module's only entry point see what `replace` makes of an input's value, where it makes anything.
pub fn replace_inputs(
    module: &mut Module,
    mut replace: impl FnMut(&mut Writer, &FunctionArgument, Value) -> Option<Value>,
) {
    // A driver optimises the whole body once more for each function around it, so a wrapper is made only for an entry
    // point that cannot be edited.
    if types_of(module, &module.entry_points[0].function).is_none() {
        wrap_entry_point(module, 0, |wrapper| wrapper.call());
    }
    let mut entry = std::mem::take(&mut module.entry_points[0].function);
    let as_argument = |(value, expression): (Value, &Expression)| match expression {
        Expression::FunctionArgument(index) => Some((value, *index)),
        _ => None,
    };
    let arguments: Vec<(Value, u32)> = entry.expressions.iter().filter_map(as_argument).collect();
    let mut writer = Writer::new(&mut entry.expressions);
    let mut replacements = Vec::new();
    for (old, index) in arguments {
        let argument = &entry.arguments[index as usize];
        let given = writer.emit(Expression::FunctionArgument(index));
        let new = if matches!(module.types[argument.ty].inner, TypeInner::Struct { .. }) {
            let component = |(member, input)| {
                let part = writer.part(given, member);
                replace(&mut writer, &input, part).unwrap_or(part)
            };
            let components = (0..).zip(inputs_in(module, argument)).map(component).collect();
            writer.emit(Expression::Compose { ty: argument.ty, components })
        } else {
            replace(&mut writer, argument, given).unwrap_or(given)
        };
        replacements.push((old, writer.expressions[new].clone()));
    }
    let conversions = writer.block;
    for (old, expression) in replacements {
        overwrite(&mut entry, old, expression);
    }
    entry.body.splice(0..0, conversions);
    restore_order(&mut entry);
    module.entry_points[0].function = entry;
}

/// Runs `first` before a module's only entry point, and `last` however that ends, by a `discard` too.
pub fn surround(module: &mut Module, first: impl FnOnce(&mut Writer), last: impl Fn(&mut Writer)) {
    let is_return = |statement: &Statement| matches!(statement, Statement::Return { .. });
    let body = &module.entry_points[0].function.body;
    let mut returns = 0;
    visit(body, &mut |statement, _| returns += usize::from(is_return(statement)));
    // A wrapper slows the compile, so one is made only where `last` would otherwise be written many times.
    if returns != 1 || !body.last().is_some_and(is_return) {
        wrap_entry_point(module, 0, |wrapper| wrapper.call());
    }
    let write_last_before = |function: &mut Function, is_end: &dyn Fn(&Statement) -> bool| {
        rewrite(&mut function.expressions, &mut function.body, &mut |writer, statement, span| {
            if is_end(&statement) {
                last(writer);
            }
            writer.block.push(statement, span);
        });
    };
    for function in functions_mut(module).filter(|function| discards(function)) {
        write_last_before(function, &|statement| matches!(statement, Statement::Kill));
    }
    let entry = &mut module.entry_points[0].function;
    write_last_before(entry, &is_return);
    let mut writer = Writer::new(&mut entry.expressions);
    first(&mut writer);
    entry.body.splice(0..0, writer.block);
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    const FRAGMENT: &str = "
        struct Inputs { @builtin(position) @invariant pixel: vec4f, @location(0) uv: vec2f }
        @fragment fn main(inputs: Inputs, @location(1) tint: vec4f) -> @location(0) vec4f {
            return inputs.pixel * inputs.uv.x * tint;
        }";

    /// Returns the names of the inputs that the wrapped entry point takes, once it has proved valid.
    fn inputs_after(write: impl FnOnce(&mut Wrapper, Handle<Type>) -> Option<Value>) -> Vec<String> {
        let mut module = naga::front::wgsl::parse_str(FRAGMENT).unwrap();
        let color = module.entry_points[0].function.arguments[1].ty;
        wrap_entry_point(&mut module, 0, |wrapper| write(wrapper, color));
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        let inputs = inputs_of(&module, &module.entry_points[0].function);
        inputs.into_iter().map(|input| input.name.unwrap_or_default()).collect()
    }

    #[test]
    fn inputs_are_replaced_without_a_wrapper() {
        let mut module = naga::front::wgsl::parse_str(FRAGMENT).unwrap();
        let mut seen = Vec::new();
        replace_inputs(&mut module, |writer, input, value| {
            seen.extend(input.name.clone());
            Some(writer.binary(value, naga::BinaryOperator::Add, value))
        });
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        assert_eq!(seen, ["pixel", "uv", "tint"]);
        assert!(module.functions.is_empty());
    }

    #[test]
    fn an_input_is_taken_once() {
        let inputs = inputs_after(|wrapper, color| {
            wrapper.call();
            Some(wrapper.builtin(BuiltIn::Position { invariant: false }, color))
        });
        assert_eq!(inputs, ["pixel", "uv", "tint"]);
    }

    #[test]
    fn a_replaced_input_is_not_taken() {
        let inputs = inputs_after(|wrapper, color| {
            wrapper.call_with(|wrapper, input| {
                is_position(&input.binding).then(|| wrapper.writer.emit(Expression::ZeroValue(color)))
            })
        });
        assert_eq!(inputs, ["uv", "tint"]);
    }
}
