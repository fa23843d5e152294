//! This module guards one stage's code, adapts it to the driver's quirks, and hands it to wgpu.

use std::borrow::Cow;

use naga::{BuiltIn, Module};

use super::desc::StageCode;
use super::fixed::FixedState;
use crate::gpu::Gpu;
use crate::rewrite::guard::{self, BudgetSource, GuardOptions, Guarded};
use crate::rewrite::{flatten, nesting, placement};
use crate::{effect, ir, polyfill};

/// How much of the loop guard a stage gets. A compiler that refuses one of these may take the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardLevel {
    Full,
    /// FXC allows no derivative or barrier in a loop whose end depends on a writable buffer.
    ConstantBudget,
    None,
}

/// One stage, ready for the driver. Its fields are private, since `unsafe` code relies on `guarded` being true of it.
pub struct Shader {
    module: Module,
    /// A stage that cannot write a report on this device is not guarded. wgpu's own bound on loops then applies.
    guarded: Option<Guarded>,
}

impl Shader {
    pub fn new(gpu: &Gpu, code: &StageCode, fixed: &FixedState, level: GuardLevel) -> Result<Self, String> {
        let driver = gpu.driver;
        let mut module = code.to_module()?;
        let counted_loops = match code {
            StageCode::Wgsl(_) | StageCode::Interpreter { .. } => &[][..],
            StageCode::Ir { counted_loops, .. } => counted_loops,
        };
        // The interpreter follows the placement by itself. It counts its own steps too, and reports as the guard does.
        let is_interpreter = matches!(code, StageCode::Interpreter { .. });
        if !is_interpreter {
            placement::follow_placement(&mut module);
        }
        let mut guarded = None;
        if is_interpreter {
            guarded = Some(Guarded { has_long_loop: true, reports: true, has_unbounded_loop: true });
        } else if level != GuardLevel::None && driver.guards.contains(stage_of(&module)) {
            let tests_early = driver.tests_early && can_test_early(&module, fixed);
            let outcome = guard::guard(&mut module, counted_loops, guard_options(gpu, level));
            // Drivers would otherwise run a shader that writes to a buffer for hidden pixels too.
            if outcome.reports && tests_early {
                module.entry_points[0].early_depth_test = Some(naga::EarlyDepthTest::Force);
            }
            guarded = Some(outcome);
        }
        // These rewrites mend what the driver would get wrong. Loops that ended before them still end.
        if driver.quirks.compiles_glsl {
            polyfill::prepare_for_glsl(&mut module);
        }
        if driver.quirks.refuses_indexed_stores {
            polyfill::branch_on_indices(&mut module);
        }
        if let Some(limit) = driver.quirks.max_branch_depth
            && nesting::depth(&module) > limit
        {
            flatten::flatten(&mut module);
            if nesting::depth(&module) > limit {
                return Err(format!("a software driver cannot draw calls inside branches more than {limit} deep"));
            }
        }
        Ok(Self { module, guarded })
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn workgroup_size(&self) -> [u32; 3] {
        self.module.entry_points[0].workgroup_size
    }

    pub fn has_long_loop(&self) -> bool {
        self.guarded.is_some_and(|guarded| guarded.has_long_loop)
    }

    /// Returns its stage if that binds a report, and otherwise no stage.
    pub fn reporting_stage(&self) -> wgpu::ShaderStages {
        match self.guarded {
            Some(Guarded { reports: true, .. }) => stage_of(&self.module),
            _ => wgpu::ShaderStages::NONE,
        }
    }

    /// Creates a shader module that wgpu validates.
    pub fn create(&self, gpu: &Gpu, label: Option<&str>) -> wgpu::ShaderModule {
        match self.guarded {
            // SAFETY: the guard leaves no loop that can go on for ever, whatever the shader's buffers hold.
            Some(Guarded { has_unbounded_loop: true, .. }) => unsafe {
                gpu.module_whose_loops_end(label, self.module.clone())
            },
            // With wgpu's own count in its loops, NVIDIA's driver compiles a ray marcher in two thirds of the time.
            _ => create_with_all_checks(gpu, label, self.module.clone()),
        }
    }
}

fn guard_options(gpu: &Gpu, level: GuardLevel) -> GuardOptions {
    let driver = gpu.driver;
    GuardOptions {
        least_budget: gpu.loop_budget().min(driver.quirks.largest_loop_budget().unwrap_or(u32::MAX)),
        budget_source: match level {
            GuardLevel::ConstantBudget => BudgetSource::Constant,
            // Such a driver would pay for a read in every iteration.
            _ if driver.quirks.runs_untaken_branches => BudgetSource::ReadOnce,
            _ => BudgetSource::Polled,
        },
        shares_budget_with_helpers: driver.quirks.helpers_read_zeros,
        detects_driver_cap: driver.quirks.max_loop_iterations.is_some(),
        reports_beginning: driver.quirks.compiles_at_first_draw,
        memory_decorations: driver.uncached,
    }
}

fn create_with_all_checks(gpu: &Gpu, label: Option<&str>, module: Module) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
}

fn stage_of(module: &Module) -> wgpu::ShaderStages {
    wgpu_naga_bridge::map_naga_stage(module.entry_points[0].stage)
}

/// Returns whether testing depth and stencil before a fragment stage gives the same result as after it.
fn can_test_early(module: &Module, fixed: &FixedState) -> bool {
    let Some(state) = &fixed.depth_stencil else { return false };
    module.entry_points[0].stage == naga::ShaderStage::Fragment
        && !ir::writes_resources(module)
        && !decides_coverage(module)
        && (state.is_read_only(fixed.primitive.cull_mode) || !ir::functions(module).any(ir::discards))
}

/// Returns whether a fragment stage gives its own depth or samples.
pub fn decides_coverage(module: &Module) -> bool {
    let returns = |builtin| effect::returns_builtin(module, &module.entry_points[0].function, builtin);
    returns(BuiltIn::FragDepth) || returns(BuiltIn::SampleMask)
}
