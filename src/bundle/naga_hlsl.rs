//! This module has naga write a module as HLSL, for what has no readable form.

use anyhow::Result;
use naga::back::hlsl;
use naga::valid::ModuleInfo;
use naga::{Binding, BuiltIn, Module, TypeInner};

use super::module::{renamed_entry_points, validate};
use crate::ir;

const WORKGROUP_COUNT: Binding = Binding::BuiltIn(BuiltIn::NumWorkGroups);

pub const COUNT: &str = "num_workgroups";

pub struct Translation {
    /// The code comes after comments that say what else the engine must know.
    pub code: String,
    pub entry_names: Vec<String>,
}

fn readers_of_count(module: &Module) -> Vec<usize> {
    let reads_count = |entry: &naga::EntryPoint| {
        ir::inputs_of(module, &entry.function).iter().any(|input| input.binding == Some(WORKGROUP_COUNT))
    };
    (0..module.entry_points.len()).filter(|&at| reads_count(&module.entry_points[at])).collect()
}

/// HLSL has no input for the count of workgroups. If the module reads it, the engine puts it at this register.
pub fn count_register(module: &Module) -> Option<u32> {
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let free = bindings.filter(|at| at.group == 0).map(|at| at.binding.saturating_add(1)).max().unwrap_or(0);
    (!readers_of_count(module).is_empty()).then_some(free)
}

pub fn count_comment(register: u32) -> String {
    format!("// {COUNT}: register b{register}, a uint3 that holds the arguments of each Dispatch\n")
}

pub fn write(module: &Module, info: &ModuleInfo) -> Result<Translation> {
    let Some(binding) = count_register(module) else { return translate(module, info) };
    // naga would pass the workgroup's id off as the count.
    let mut module = module.clone();
    let inner = TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 };
    let place = naga::ResourceBinding { group: 0, binding };
    let uniform = ir::add_global(&mut module, inner, naga::AddressSpace::Uniform, Some(place));
    module.global_variables[uniform].name = Some(COUNT.into());
    for entry in readers_of_count(&module) {
        ir::wrap_entry_point(&mut module, entry, |wrapper| {
            wrapper.call_with(|wrapper, input| {
                (input.binding == Some(WORKGROUP_COUNT)).then(|| wrapper.writer.get(uniform))
            })
        });
    }
    let translation = translate(&module, &validate(&module)?)?;
    Ok(Translation { code: count_comment(binding) + &translation.code, ..translation })
}

fn translate(module: &Module, info: &ModuleInfo) -> Result<Translation> {
    let options = hlsl::Options { force_loop_bounding: false, ..Default::default() };
    let mut code = String::new();
    let written = hlsl::Writer::new(&mut code, &options, &Default::default()).write(module, info, None)?;
    let names: Vec<_> = written.entry_point_names.into_iter().collect::<Result<_, _>>()?;
    // naga reaches samplers through a heap that only wgpu fills, so each gets a register of its own.
    let own_register = |line: &str| {
        let (declaration, index) = line.strip_prefix("static const ")?.split_once(" = naga")?;
        let (group, binding) = index.split_once("[nagaGroup")?.1.split_once("SamplerIndexArray[")?;
        Some(format!("{declaration} : register(s{}, space{group});\n", binding.split(']').next()?))
    };
    let is_heap = |line: &str| line.contains("SamplerHeap[") || line.contains("SamplerIndexArray");
    let lines =
        code.lines().filter_map(|line| if is_heap(line) { own_register(line) } else { Some(format!("{line}\n")) });
    Ok(Translation { code: renamed_entry_points(module, &names) + &lines.collect::<String>(), entry_names: names })
}
