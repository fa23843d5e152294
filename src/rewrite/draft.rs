//! This module writes drafts: builds in which the driver is told not to inline large functions, which is most of
//! its work.
//!
//! wgpu has no such hint, so a draft is SPIR-V that passes through it unchecked. Its [`skeleton`] is checked instead.

use std::collections::HashSet;

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Module, Statement, TypeInner};

use crate::effect::innermost;
use crate::ir::{self, Writer};

/// A lifted shader of fewer operations than this, with every call inlined, compiles sooner without calls than with.
const MIN_DRAFT_COST: usize = 4000;
/// A function is kept whole if inlining it would add this many operations. Below that, calls cost more than they save.
const MIN_COPIED_COST: usize = 300;
/// Such a function has this name in the SPIR-V. Its three letters and a NUL make one word.
const MARK: &str = "out";

/// Every Vulkan device has these capabilities. A shader that needs more gets no draft.
const ON_EVERY_DEVICE: [spv::Capability; 5] = {
    use spv::Capability::{DerivativeControl, ImageQuery, Matrix, Shader, StorageImageExtendedFormats};
    [Shader, Matrix, ImageQuery, DerivativeControl, StorageImageExtendedFormats]
};

/// Returns whether a draft is likely to be ready before the exact build.
pub fn pays(module: &Module) -> bool {
    ir::cost(module) >= MIN_DRAFT_COST && kept_whole(module).contains(&true)
}

/// Returns, for each function but the entry point, whether a draft keeps it from being inlined.
fn kept_whole(module: &Module) -> Vec<bool> {
    let mut call_counts = vec![0_usize; module.functions.len()];
    for function in ir::functions(module) {
        ir::visit(&function.body, &mut |statement, _| {
            if let Statement::Call { function, .. } = statement {
                call_counts[function.index()] += 1;
            }
        });
    }
    let mut inlined_costs = Vec::new();
    let mut kept = Vec::new();
    for ((_, function), calls) in module.functions.iter().zip(call_counts) {
        let cost = ir::block_cost(&function.body, &inlined_costs);
        // Drivers seldom meet a texture that is passed to a real call, so that is not risked.
        let takes_resource = function.arguments.iter().any(|argument| {
            matches!(module.types[argument.ty].inner, TypeInner::Image { .. } | TypeInner::Sampler { .. })
        });
        let is_kept = cost.saturating_mul(calls.saturating_sub(1)) >= MIN_COPIED_COST && !takes_resource;
        inlined_costs.push(if is_kept { 0 } else { cost });
        kept.push(is_kept);
    }
    kept
}

/// Returns the same shader with a `return` at the top of each function. wgpu finds in it every use of every input,
/// output and resource, and the driver finds nothing to compile.
pub fn skeleton(module: &Module) -> Module {
    let mut skeleton = module.clone();
    for function in ir::functions_mut(&mut skeleton) {
        let mut writer = Writer::new(&mut function.expressions);
        let value = function.result.as_ref().map(|result| writer.emit(Expression::ZeroValue(result.ty)));
        writer.push(Statement::Return { value });
        function.body.splice(0..0, writer.block);
    }
    skeleton
}

/// Validates a module, and returns SPIR-V as wgpu would write it, with all indices checked, plus the hints.
pub fn spirv(mut module: Module, capabilities: Capabilities) -> Result<Vec<u32>, String> {
    module.entry_points[0].name = "main".into();
    let kept = kept_whole(&module);
    for ((_, function), is_kept) in module.functions.iter_mut().zip(kept) {
        function.name = is_kept.then(|| MARK.into());
    }
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    let info = validator.validate(&module).map_err(|error| innermost(&error))?;
    let restrict = BoundsCheckPolicy::Restrict;
    let options = spv::Options {
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            image_load: restrict,
            binding_array: restrict,
        },
        capabilities: Some(ON_EVERY_DEVICE.into_iter().collect()),
        force_loop_bounding: false,
        use_storage_input_output_16: false,
        ..Default::default()
    };
    let mut words = spv::write_vec(&module, &info, &options, None).map_err(|error| error.to_string())?;
    forbid_inlining(&mut words);
    Ok(words)
}

/// Sets `DontInline` on each function that is named [`MARK`].
fn forbid_inlining(words: &mut [u32]) {
    const HEADER_WORDS: usize = 5;
    const OP_NAME: u32 = 5;
    const OP_FUNCTION: u32 = 54;
    const DONT_INLINE: u32 = 2;
    let mark = MARK.bytes().rfold(0, |word, byte| word << 8 | u32::from(byte));
    let mut marked = HashSet::new();
    let mut start = HEADER_WORDS;
    while let Some(&first_word) = words.get(start) {
        let opcode = first_word & 0xffff;
        let end = start + (first_word >> 16) as usize;
        match (opcode, &mut words[start + 1..end]) {
            (OP_NAME, [id, name]) if *name == mark => _ = marked.insert(*id),
            (OP_FUNCTION, [_, id, control, _]) if marked.contains(id) => *control = DONT_INLINE,
            _ => {}
        }
        start = end;
    }
}
