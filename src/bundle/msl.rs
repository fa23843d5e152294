//! This module writes a module in Metal's shading language.

use std::fmt::Write;

use anyhow::{Result, ensure};
use naga::back::msl;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, ShaderStage};

use super::bindings::{BindingKind, NumberedBinding, number_bindings};
use super::module::renamed_entry_points;

/// Metal can number this many bindings of each kind.
const LIMITS: [(BindingKind, usize); 3] =
    [(BindingKind::Buffer, 31), (BindingKind::Texture, 128), (BindingKind::Sampler, 16)];

/// Returns the code, after comments that say where everything is bound and what else the engine must supply.
pub fn write(module: &Module, info: &ModuleInfo) -> Result<String> {
    let bindings = number_bindings(module, BindingKind::Buffer);
    let count = |kind| bindings.iter().filter(|numbered| numbered.kind == kind).count();
    let variables = || module.global_variables.iter().map(|(_, variable)| variable);
    let unsized_buffers =
        variables().filter(|variable| module.types[variable.ty].inner.is_dynamically_sized(&module.types));
    let unsized_buffers: Vec<_> = unsized_buffers.filter_map(|variable| variable.name.as_deref()).collect();
    for (kind, limit) in LIMITS {
        let needed = count(kind) + usize::from(kind == BindingKind::Buffer && !unsized_buffers.is_empty());
        ensure!(needed <= limit, "it needs {needed} {kind}s, and Metal numbers {limit} at most");
    }
    let resources = bindings.iter().map(|&NumberedBinding { variable, binding, kind, number }| {
        let number_as = |wanted| (kind == wanted).then_some(number);
        let target = msl::BindTarget {
            buffer: number_as(BindingKind::Buffer),
            texture: number_as(BindingKind::Texture),
            sampler: number_as(BindingKind::Sampler).map(msl::BindSamplerTarget::Resource),
            mutable: variable.space.access().contains(naga::StorageAccess::STORE),
            ..Default::default()
        };
        (binding, target)
    });
    let sizes_buffer = count(BindingKind::Buffer) as u8;
    let resources = msl::EntryPointResources {
        resources: resources.collect(),
        sizes_buffer: Some(sizes_buffer),
        ..Default::default()
    };
    let per_entry_point_map = module.entry_points.iter().map(|entry| (entry.name.clone(), resources.clone())).collect();
    let options = msl::Options {
        lang_version: (2, 3),
        per_entry_point_map,
        force_loop_bounding: false,
        fake_missing_bindings: false,
        ..Default::default()
    };
    let (code, translation) = msl::write_string(module, info, &options, &Default::default())?;
    let names: Vec<_> = translation.entry_point_names.into_iter().collect::<Result<_, _>>()?;

    let mut header = String::new();
    for NumberedBinding { variable, kind, number, .. } in &bindings {
        if let Some(name) = &variable.name {
            writeln!(header, "// {name}: {kind} {number}")?;
        }
    }
    if !unsized_buffers.is_empty() {
        let buffers = unsized_buffers.join(", ");
        writeln!(
            header,
            "// _buffer_sizes: buffer {sizes_buffer}, a uint with the size in bytes of each of: {buffers}"
        )?;
    }
    header += &renamed_entry_points(module, &names);
    for (index, entry) in
        module.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage == ShaderStage::Compute)
    {
        let [x, y, z] = entry.workgroup_size;
        writeln!(header, "// {}: dispatch threadgroups of {x} x {y} x {z}", entry.name)?;
        let shared = module.global_variables.iter().filter(|&(handle, variable)| {
            variable.space == AddressSpace::WorkGroup && !info.get_entry_point(index)[handle].is_empty()
        });
        for (slot, (_, variable)) in shared.enumerate() {
            // Metal takes such lengths in multiples of 16.
            let bytes = module.types[variable.ty].inner.size(module.to_ctx()).next_multiple_of(16);
            let name = variable.name.as_deref().unwrap_or_default();
            writeln!(header, "//   {name}: threadgroup memory {slot}, {bytes} bytes")?;
        }
    }
    Ok(header + &code)
}
