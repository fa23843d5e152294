//! This module describes the variant of a job whose fragment stage is interpreted. It keeps the job's vertex stage
//! and fixed state, so its key does not depend on the fragment code, and it can be built before that code is written.

use std::sync::Arc;

use naga::ScalarKind;
use wgpu::{BindGroupLayoutEntry, BindingType, ShaderStages, TextureSampleType};

use super::desc::{PipelineDesc, StageCode, Stages};
use super::fixed::FixedState;
use super::interpreter_bindings::{self, BindingSource, Interpreted};
use super::plan::Job;
use super::planner::Variant;
use crate::bytecode::{Bytecode, FULL_SCREEN_VERTEX, Interface, Interpreter, Invocation, Tuning, Unsupported, Vertex};
use crate::gpu::{Driver, SCREEN_FORMAT};
use crate::ir;

const UNEXPECTED: Unsupported = Unsupported::Feature("a stage that could not be described");

/// Returns about how many times as long an interpreted frame takes as the exact build's, until one has been timed.
/// Shaders differ by a factor of two or three.
pub fn interpreter_slowdown(driver: Driver) -> f64 {
    if driver.draws_on_cpu { 150.0 } else { 16.0 }
}

impl Job {
    /// Translates the job's fragment stage into bytecode, which takes about a millisecond.
    pub fn interpreted(&self, driver: Driver) -> Result<Variant, Unsupported> {
        if !driver.interprets {
            return Err(Unsupported::Device);
        }
        let exact = &self.exact.pipeline_desc;
        let Stages::Render { vertex, fragment: Some(fragment) } = &exact.stages else {
            return Err(Unsupported::NoFragmentStage);
        };
        let fragment = fragment.extracted().ok_or(UNEXPECTED)?;
        let translate = |vertex: Vertex| Bytecode::new(fragment, vertex, target_kinds(&exact.fixed), tuning(driver));
        let (bytecode, vertex) = match vertex.extracted() {
            Some(own) if ir::writes_resources(own) => return Err(Unsupported::WritesResource),
            Some(own) => (translate(Vertex::Own(own))?, vertex.clone()),
            None => {
                (translate(Vertex::FullScreen(&vertex.to_module().map_err(|_| UNEXPECTED)?))?, full_screen_vertex())
            }
        };
        // The vertex stage is extracted first, so its resources have the first bindings.
        let of_vertex =
            exact.bindings.iter().take_while(|entry| entry.visibility.contains(ShaderStages::VERTEX)).count();
        let (vertex_entries, _) = exact.bindings.split_at(of_vertex);
        let mut in_slots = bytecode.slots.0.iter().filter_map(|contents| contents.resource);
        if in_slots.any(|binding| cannot_be_filtered(&exact.bindings[binding as usize])) {
            return Err(Unsupported::Feature("a texture that cannot be filtered"));
        }
        Ok(Variant {
            pipeline_desc: describe(vertex, vertex_entries, bytecode.interpreter.clone(), exact.fixed.clone())?,
            interpreted: Some(Arc::new(Interpreted::new(bytecode, of_vertex))),
            ..Variant::clone(&self.exact)
        })
    }
}

/// Returns the pipelines that interpret every plain full-screen pass, the commonest first, each with blanks
/// for what it binds.
pub fn common_interpreters(driver: Driver) -> Vec<(Arc<PipelineDesc>, Vec<BindingSource>)> {
    let fixed = FixedState { targets: vec![Some(SCREEN_FORMAT.into())], ..FixedState::default() };
    let with_blanks = |has_resources| {
        let interface = Interface::full_screen(target_kinds(&fixed));
        let interpreter =
            Interpreter { interface, invocation: Invocation::Quad, has_resources, tuning: tuning(driver) };
        let blanks = interpreter.inputs().into_iter().map(interpreter_bindings::blank).collect();
        Some((describe(full_screen_vertex(), &[], interpreter, fixed.clone()).ok()?, blanks))
    };
    [false, true].into_iter().filter(|_| driver.interprets).filter_map(with_blanks).collect()
}

fn describe(
    vertex: StageCode,
    vertex_entries: &[BindGroupLayoutEntry],
    interpreter: Interpreter,
    fixed: FixedState,
) -> Result<Arc<PipelineDesc>, Unsupported> {
    let entries = interpreter_bindings::entries(vertex_entries, &interpreter);
    let code = StageCode::Interpreter { interpreter: interpreter.clone(), first_binding: vertex_entries.len() as u32 };
    let stages = match interpreter.invocation {
        Invocation::Pixel => Stages::Render { vertex, fragment: Some(code) },
        Invocation::Quad => {
            Stages::Resolved { compute: code, vertex, fragment: StageCode::Wgsl(interpreter.resolving_wgsl()) }
        }
    };
    PipelineDesc::new("interpreter", stages, fixed, entries).map(Arc::new).map_err(|_| UNEXPECTED)
}

fn full_screen_vertex() -> StageCode {
    StageCode::Wgsl(FULL_SCREEN_VERTEX.into())
}

fn tuning(driver: Driver) -> Tuning {
    Tuning {
        keeps_inner_loop_cheap: driver.quirks.runs_untaken_branches,
        shares_instructions: driver.quirks.helpers_read_zeros,
        keeps_quads_small: driver.quirks.compiles_arrays_slowly,
    }
}

fn target_kinds(fixed: &FixedState) -> Vec<ScalarKind> {
    let kind_of = |target: &wgpu::ColorTargetState| match target.format.sample_type(None, None) {
        Some(TextureSampleType::Uint) => ScalarKind::Uint,
        Some(TextureSampleType::Sint) => ScalarKind::Sint,
        _ => ScalarKind::Float,
    };
    fixed.targets.iter().flatten().map(kind_of).collect()
}

fn cannot_be_filtered(entry: &BindGroupLayoutEntry) -> bool {
    matches!(entry.ty, BindingType::Texture { sample_type: TextureSampleType::Float { filterable: false }, .. })
}
