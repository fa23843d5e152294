//! A module as HLSL.

use anyhow::Result;
use naga::back::hlsl;
use naga::valid::ModuleInfo;
use naga::{
    Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, Module, Span, Statement, Type, TypeInner,
};

use super::languages::{renamed_entry_points, validate};

/// The code, after comments that say what else the engine must know.
pub fn write(module: &Module, info: &ModuleInfo) -> Result<String> {
    let is_counting = |entry: &naga::EntryPoint| {
        let mut inputs = entry.function.arguments.iter().flat_map(|argument| inputs_in(module, argument));
        inputs.any(|input| input.binding == Some(WORKGROUP_COUNT))
    };
    let counting: Vec<_> = (0..module.entry_points.len()).filter(|&at| is_counting(&module.entry_points[at])).collect();
    if counting.is_empty() {
        return translate(module, info);
    }
    // HLSL has no such input, and naga would pass the workgroup's id off as it.
    let mut module = module.clone();
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let binding = bindings.filter(|at| at.group == 0).map(|at| at.binding.saturating_add(1)).max().unwrap_or(0);
    let inner = TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 };
    let uniform = naga::GlobalVariable {
        name: Some("num_workgroups".into()),
        space: naga::AddressSpace::Uniform,
        binding: Some(naga::ResourceBinding { group: 0, binding }),
        ty: module.types.insert(Type { name: None, inner }, Span::UNDEFINED),
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    };
    let uniform = module.global_variables.append(uniform, Span::UNDEFINED);
    counting.into_iter().for_each(|entry| pass_count_from(uniform, &mut module, entry));
    let code = translate(&module, &validate(&module)?)?;
    Ok(format!("// num_workgroups: register b{binding}, a uint3 that holds the arguments of each Dispatch\n{code}"))
}

const WORKGROUP_COUNT: Binding = Binding::BuiltIn(BuiltIn::NumWorkGroups);

/// The argument itself, or the members of a struct.
fn inputs_in(module: &Module, argument: &FunctionArgument) -> Vec<FunctionArgument> {
    let TypeInner::Struct { members, .. } = &module.types[argument.ty].inner else { return vec![argument.clone()] };
    members
        .iter()
        .map(|it| FunctionArgument { name: it.name.clone(), ty: it.ty, binding: it.binding.clone() })
        .collect()
}

/// Moves the entry point's code into a function, and calls that with the count that `uniform` holds.
fn pass_count_from(uniform: Handle<naga::GlobalVariable>, module: &mut Module, entry: usize) {
    let mut inner = std::mem::take(&mut module.entry_points[entry].function);
    let mut outer = Function { name: inner.name.clone(), ..Function::default() };
    let mut arguments = Vec::new();
    for argument in &mut inner.arguments {
        let mut components = Vec::new();
        for input in inputs_in(module, argument) {
            components.push(if input.binding == Some(WORKGROUP_COUNT) {
                let pointer = outer.expressions.append(Expression::GlobalVariable(uniform), Span::UNDEFINED);
                emit(&mut outer, Expression::Load { pointer })
            } else {
                outer.arguments.push(input);
                outer
                    .expressions
                    .append(Expression::FunctionArgument(outer.arguments.len() as u32 - 1), Span::UNDEFINED)
            });
        }
        arguments.push(match argument.binding.take() {
            Some(_) => components[0],
            None => emit(&mut outer, Expression::Compose { ty: argument.ty, components }),
        });
    }
    inner.name = inner.name.map(|name| format!("{name}_body"));
    let function = module.functions.append(inner, Span::UNDEFINED);
    outer.body.push(Statement::Call { function, arguments, result: None }, Span::UNDEFINED);
    module.entry_points[entry].function = outer;
}

fn emit(function: &mut Function, expression: Expression) -> Handle<Expression> {
    let value = function.expressions.append(expression, Span::UNDEFINED);
    function.body.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), Span::UNDEFINED);
    value
}

fn translate(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = hlsl::Options { force_loop_bounding: false, ..Default::default() };
    let mut code = String::new();
    let written = hlsl::Writer::new(&mut code, &options, &Default::default()).write(module, info, None)?;
    let names: Vec<_> = written.entry_point_names.into_iter().collect::<Result<_, _>>()?;
    // naga reaches samplers through a heap that only wgpu fills.
    let own_register = |line: &str| {
        let (declaration, index) = line.strip_prefix("static const ")?.split_once(" = naga")?;
        let (group, binding) = index.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
        Some(format!("{declaration} : register(s{}, space{group});\n", binding.split(']').next()?))
    };
    let is_heap = |line: &str| line.contains("SamplerHeap[") || line.contains("SamplerIndexArray");
    let lines =
        code.lines().filter_map(|line| if is_heap(line) { own_register(line) } else { Some(format!("{line}\n")) });
    Ok(renamed_entry_points(module, &names) + &lines.collect::<String>())
}
