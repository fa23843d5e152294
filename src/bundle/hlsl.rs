//! This module writes a module as HLSL.

use anyhow::Result;
use naga::back::hlsl;
use naga::valid::ModuleInfo;
use naga::{Binding, BuiltIn, Module, TypeInner};

use super::module::{renamed_entry_points, validate};
use crate::ir;

const WORKGROUP_COUNT: Binding = Binding::BuiltIn(BuiltIn::NumWorkGroups);

/// Returns the code, after comments that say what else the engine must know.
pub fn write(module: &Module, info: &ModuleInfo) -> Result<String> {
    let reads_count = |entry: &naga::EntryPoint| {
        ir::inputs_of(module, &entry.function).iter().any(|input| input.binding == Some(WORKGROUP_COUNT))
    };
    let readers: Vec<_> = (0..module.entry_points.len()).filter(|&at| reads_count(&module.entry_points[at])).collect();
    if readers.is_empty() {
        return translate(module, info);
    }
    // HLSL has no input for the count of workgroups, and naga would pass the workgroup's id off as it.
    let mut module = module.clone();
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let binding = bindings.filter(|at| at.group == 0).map(|at| at.binding.saturating_add(1)).max().unwrap_or(0);
    let inner = TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 };
    let place = naga::ResourceBinding { group: 0, binding };
    let uniform = ir::add_global(&mut module, inner, naga::AddressSpace::Uniform, Some(place));
    module.global_variables[uniform].name = Some("num_workgroups".into());
    for entry in readers {
        ir::wrap_entry_point(&mut module, entry, |wrapper| {
            wrapper.call_with(|wrapper, input| {
                (input.binding == Some(WORKGROUP_COUNT)).then(|| wrapper.writer.get(uniform))
            })
        });
    }
    let code = translate(&module, &validate(&module)?)?;
    Ok(format!("// num_workgroups: register b{binding}, a uint3 that holds the arguments of each Dispatch\n{code}"))
}

fn translate(module: &Module, info: &ModuleInfo) -> Result<String> {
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
    Ok(renamed_entry_points(module, &names) + &lines.collect::<String>())
}
