//! One stage's code, guarded and ready for the driver.

use std::borrow::Cow;

use naga::{BuiltIn, Module, Statement};

use super::guard::{self, Guarded};
use super::pipeline_desc::{Code, Fixed};
use super::probe::{LOG_BYTES, PAINT_FORMAT, PROBE_BINDING};
use super::{draft, flatten, nesting};
use crate::gpu::{Driver, Gpu};
use crate::ir;
use crate::polyfill;

pub enum Shader {
    /// On a device that cannot report from this stage, or for a baseline. wgpu's own bounds apply.
    Plain(Module),
    Guarded(Guarded),
}

impl Shader {
    pub fn new(gpu: &Gpu, code: &Code, fixed: &Fixed) -> Result<Self, String> {
        let (module, counted) = match code {
            Code::Wgsl(text) => (naga::front::wgsl::parse_str(text).map_err(|error| error.to_string())?, &[][..]),
            Code::Ir(module, counted) => ((**module).clone(), &counted[..]),
        };
        let mut shader = if gpu.driver.guards.contains(stage_of(&module)) {
            Self::Guarded(guard::guard(module, counted, gpu.driver, |module| can_test_early(module, fixed)))
        } else {
            Self::Plain(module)
        };
        let (Self::Plain(module) | Self::Guarded(Guarded { module, .. })) = &mut shader;
        adapt(module, gpu.driver)?;
        Ok(shader)
    }

    fn ir(&self) -> &Module {
        let (Self::Plain(module) | Self::Guarded(Guarded { module, .. })) = self;
        module
    }

    pub fn workgroup_size(&self) -> [u32; 3] {
        self.ir().entry_points[0].workgroup_size
    }

    /// What it binds as a probe, if it is one.
    pub fn probe_binding(&self) -> Option<wgpu::BindGroupLayoutEntry> {
        let (_, variable) = self.ir().global_variables.iter().find(|(_, it)| it.binding == Some(PROBE_BINDING))?;
        let ty = match variable.space {
            naga::AddressSpace::Handle => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: PAINT_FORMAT,
                view_dimension: wgpu::TextureViewDimension::D2,
            },
            _ => super::pipeline_desc::writable_binding(LOG_BYTES),
        };
        Some(wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None })
    }

    /// Its stage, if that binds a report.
    pub fn reporting_stage(&self) -> wgpu::ShaderStages {
        match self {
            Self::Guarded(Guarded { module, reports: true, .. }) => stage_of(module),
            _ => wgpu::ShaderStages::NONE,
        }
    }

    pub fn checked(&self, gpu: &Gpu, label: Option<&str>) -> wgpu::ShaderModule {
        match self {
            // SAFETY: the guard leaves no loop that can go on for ever.
            Self::Guarded(Guarded { module, checks_rounds: true, .. }) => unsafe {
                gpu.module_whose_loops_end(label, module.clone())
            },
            // With wgpu's own count in its loops, NVIDIA's driver compiles a ray marcher in two thirds of the time.
            _ => plain(gpu, label, self.ir().clone()),
        }
    }

    pub fn skeleton(&self, gpu: &Gpu, label: Option<&str>) -> wgpu::ShaderModule {
        plain(gpu, label, draft::skeleton(self.ir()))
    }

    /// # Safety
    /// It may only go into a pipeline that wgpu has accepted with [`Self::skeleton`] in its place.
    pub unsafe fn draft(&self, gpu: &Gpu, label: Option<&str>) -> Result<wgpu::ShaderModule, String> {
        let Self::Guarded(guarded) = self else { return Err("its loops are not guarded".into()) };
        let words = draft::spirv(gpu, guarded.module.clone())?;
        // SAFETY: `spirv` validates and checks bounds, the guard ends the loops, extraction numbers the
        // bindings, and the caller vouches for the pipeline.
        Ok(unsafe { gpu.passthrough(label, words, self.workgroup_size()) })
    }
}

/// Rewrites what this driver would get wrong.
pub fn adapt(module: &mut Module, driver: Driver) -> Result<(), String> {
    if driver.quirks.compiles_glsl {
        polyfill::prepare_for_glsl(module);
    }
    if let Some(limit) = driver.quirks.max_branch_depth
        && nesting::depth(module) > limit
    {
        flatten::flatten(module);
        if nesting::depth(module) > limit {
            return Err(format!("a software driver cannot draw calls inside branches more than {limit} deep"));
        }
    }
    Ok(())
}

pub fn plain(gpu: &Gpu, label: Option<&str>, module: Module) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
}

fn stage_of(module: &Module) -> wgpu::ShaderStages {
    wgpu_naga_bridge::map_naga_stage(module.entry_points[0].stage)
}

/// Whether testing depth and stencil before a fragment stage gives the same result as after it.
fn can_test_early(module: &Module, fixed: &Fixed) -> bool {
    let Some(state) = &fixed.depth_stencil else { return false };
    let discards = ir::functions(module).any(|function| ir::any(&function.body, |it| matches!(it, Statement::Kill)));
    module.entry_points[0].stage == naga::ShaderStage::Fragment
        && !ir::writes_resources(module)
        && !decides_coverage(module)
        && (!discards || state.is_read_only(fixed.primitive.cull_mode))
}

/// Whether a fragment stage gives its own depth or samples.
pub fn decides_coverage(module: &Module) -> bool {
    let returns = |builtin| crate::effect::returns_builtin(module, &module.entry_points[0].function, builtin);
    returns(BuiltIn::FragDepth) || returns(BuiltIn::SampleMask)
}
