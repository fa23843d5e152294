//! Supplying a compute entry point's inputs from somewhere other than the driver.

use naga::{Binding, Expression, Function, FunctionArgument, Module, Span, Statement, TypeInner};

use super::{Value, Writer};

/// The inputs of an entry point, with the members of each struct in its place.
pub fn inputs_of(module: &Module, entry: &Function) -> Vec<FunctionArgument> {
    entry.arguments.iter().flat_map(|argument| inputs_in(module, argument)).collect()
}

fn inputs_in(module: &Module, argument: &FunctionArgument) -> Vec<FunctionArgument> {
    let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else { return vec![argument.clone()] };
    members
        .iter()
        .map(|it| FunctionArgument { name: it.name.clone(), ty: it.ty, binding: it.binding.clone() })
        .collect()
}

/// A new entry point as it is being written.
pub struct Inputs<'a> {
    pub writer: Writer<'a>,
    arguments: &'a mut Vec<FunctionArgument>,
}

impl Inputs<'_> {
    /// The value of an input, which the new entry point then takes once, however often it is asked for.
    pub fn take(&mut self, input: FunctionArgument) -> Value {
        let index = self.arguments.iter().position(|known| known.binding == input.binding).unwrap_or_else(|| {
            self.arguments.push(input);
            self.arguments.len() - 1
        });
        self.writer.emit(Expression::FunctionArgument(index as u32))
    }
}

/// Moves the code of a compute entry point into a function, and calls that with each input that `supply` gives a value for.
pub fn supply_inputs(module: &mut Module, entry: usize, supply: impl Fn(&mut Inputs, &Binding) -> Option<Value>) {
    let mut inner = std::mem::take(&mut module.entry_points[entry].function);
    let mut outer = Function { name: inner.name.clone(), ..Function::default() };
    let mut inputs = Inputs { writer: Writer::new(&mut outer.expressions), arguments: &mut outer.arguments };
    let mut arguments = Vec::new();
    for argument in &mut inner.arguments {
        let value = |input: FunctionArgument| {
            let supplied = input.binding.as_ref().and_then(|binding| supply(&mut inputs, binding));
            supplied.unwrap_or_else(|| inputs.take(input))
        };
        let components: Vec<Value> = inputs_in(module, argument).into_iter().map(value).collect();
        argument.binding = None;
        arguments.push(match module.types[argument.ty].inner {
            TypeInner::Struct { .. } => inputs.writer.emit(Expression::Compose { ty: argument.ty, components }),
            _ => components[0],
        });
    }
    inner.name = inner.name.map(|name| format!("{name}_body"));
    let function = module.functions.append(inner, Span::UNDEFINED);
    inputs.writer.push(Statement::Call { function, arguments, result: None });
    outer.body = inputs.writer.block;
    module.entry_points[entry].function = outer;
}
