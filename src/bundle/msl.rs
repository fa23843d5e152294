//! A module as Metal's shading language.

use std::fmt::Write;

use anyhow::{Result, ensure};
use naga::back::msl;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, ShaderStage};

use super::languages::{Language, renamed_entry_points, slots};

/// How many of each kind Metal can number.
const SLOT_LIMITS: [(&str, usize); 3] = [("buffer", 31), ("texture", 128), ("sampler", 16)];

/// The code, after comments that say what else the engine must supply.
pub fn write(module: &Module, info: &ModuleInfo) -> Result<String> {
    let slots = slots(module, Language::Msl);
    let count = |kind| slots.iter().filter(|slot| slot.2 == kind).count();
    let variables = || module.global_variables.iter().map(|(_, variable)| variable);
    let unsized_buffers = variables().filter(|it| module.types[it.ty].inner.is_dynamically_sized(&module.types));
    let unsized_buffers: Vec<_> = unsized_buffers.filter_map(|variable| variable.name.as_deref()).collect();
    for (kind, limit) in SLOT_LIMITS {
        let needed = count(kind) + usize::from(kind == "buffer" && !unsized_buffers.is_empty());
        ensure!(needed <= limit, "it needs {needed} {kind}s, and Metal numbers {limit} at most");
    }
    let resources = slots.iter().map(|&(variable, binding, kind, slot)| {
        let slot = |wanted: &str| (kind == wanted).then_some(slot);
        let target = msl::BindTarget {
            buffer: slot("buffer"),
            texture: slot("texture"),
            sampler: slot("sampler").map(msl::BindSamplerTarget::Resource),
            mutable: variable.space.access().contains(naga::StorageAccess::STORE),
            ..Default::default()
        };
        (binding, target)
    });
    let sizes_buffer = count("buffer") as u8;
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
    if !unsized_buffers.is_empty() {
        let buffers = unsized_buffers.join(", ");
        writeln!(
            header,
            "// _buffer_sizes: buffer {sizes_buffer}, a uint with the size in bytes of each of: {buffers}"
        )?;
    }
    header += &renamed_entry_points(module, &names);
    for (index, entry) in module.entry_points.iter().enumerate().filter(|(_, it)| it.stage == ShaderStage::Compute) {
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
