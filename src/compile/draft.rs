//! Drafts: builds in which the driver is told not to inline large functions, which is most of its work.
//!
//! wgpu has no such hint, so a draft is SPIR-V that passes through it unchecked. Its [`skeleton`] is checked instead.

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{Expression, Module, Statement, TypeInner};

use crate::gpu::Gpu;
use crate::ir::{self, Writer};

/// Operations in a lifted shader with every call inlined. A smaller one compiles sooner without calls than with.
const DRAFT_FROM: usize = 4000;
/// A function is kept whole if inlining it would add this many operations. Below that, calls cost more than they save.
const COPIED_OPERATIONS: usize = 300;
/// The name that marks such a function in the SPIR-V: three letters and a NUL, so one word.
const MARK: &str = "out";

/// A shader that needs more gets no draft.
const ON_EVERY_DEVICE: [spv::Capability; 5] = {
    use spv::Capability::{DerivativeControl, ImageQuery, Matrix, Shader, StorageImageExtendedFormats};
    [Shader, Matrix, ImageQuery, DerivativeControl, StorageImageExtendedFormats]
};

/// Whether a draft is likely to be ready before the exact build.
pub fn pays(module: &Module) -> bool {
    ir::cost(module) >= DRAFT_FROM && kept_whole(module).contains(&true)
}

/// For each function but the entry point, whether a draft keeps it from being inlined.
fn kept_whole(module: &Module) -> Vec<bool> {
    let mut calls = vec![0_usize; module.functions.len()];
    for function in ir::functions(module) {
        ir::visit(&function.body, &mut |statement, _| {
            if let Statement::Call { function, .. } = statement {
                calls[function.index()] += 1;
            }
        });
    }
    let mut costs = Vec::new();
    let decide = |((_, function), calls): ((_, &naga::Function), usize)| {
        let cost = ir::block_cost(&function.body, &costs);
        // Drivers seldom meet a texture that is passed to a real call, so that is not risked.
        let takes_resource = function.arguments.iter().any(|argument| {
            matches!(module.types[argument.ty].inner, TypeInner::Image { .. } | TypeInner::Sampler { .. })
        });
        let is_kept = cost.saturating_mul(calls.saturating_sub(1)) >= COPIED_OPERATIONS && !takes_resource;
        costs.push(if is_kept { 0 } else { cost });
        is_kept
    };
    module.functions.iter().zip(calls).map(decide).collect()
}

/// The same shader with a `return` at the top of each function. wgpu finds in it every use of every input, output
/// and resource, and the driver finds nothing to compile.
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

/// SPIR-V as wgpu would write it, with all bounds checked, plus the hints.
pub fn spirv(gpu: &Gpu, mut module: Module) -> Result<Vec<u32>, String> {
    module.entry_points[0].name = "main".into();
    let kept = kept_whole(&module);
    for ((_, function), is_kept) in module.functions.iter_mut().zip(kept) {
        function.name = is_kept.then(|| MARK.into());
    }
    let (features, downlevel) = (gpu.device.features(), gpu.downlevel_flags());
    let info = wgpu_naga_bridge::create_validator(features, downlevel, naga::valid::ValidationFlags::all())
        .validate(&module)
        .map_err(|error| crate::effect::innermost(&error))?;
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

fn forbid_inlining(words: &mut [u32]) {
    const HEADER_WORDS: usize = 5;
    const OP_NAME: u32 = 5;
    const OP_FUNCTION: u32 = 54;
    const DONT_INLINE: u32 = 2;
    let mark = MARK.bytes().rfold(0, |word, byte| word << 8 | u32::from(byte));
    let (mut marked, mut rest) = (std::collections::HashSet::new(), &mut words[HEADER_WORDS..]);
    while let Some(&head) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_mut(head as usize >> 16);
        match (head & 0xffff, instruction) {
            (OP_NAME, [_, id, name]) if *name == mark => _ = marked.insert(*id),
            (OP_FUNCTION, [_, _, id, control, _]) if marked.contains(id) => *control = DONT_INLINE,
            _ => {}
        }
    }
}
