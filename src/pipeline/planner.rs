//! This module describes the pipelines of one pass, and refuses a pass that a driver would take minutes over.

use std::ops::Range;
use std::sync::Arc;

use naga::Module;
use naga::valid::ModuleInfo;

use super::bindings;
use super::desc::{PipelineDesc, StageCode, Stages};
use super::fixed::FixedState;
use super::interpreter_bindings::Interpreted;
use crate::diagnostic::Diagnostic;
use crate::effect::{Effect, Pass, VertexStage};
use crate::gpu::Driver;
use crate::ir;
use crate::rewrite::extract::{self, Extraction, LiftedNumbers, Unsupported};
use crate::rewrite::guard;
use crate::rewrite::second_uv::carry_second_uv;

/// A pass may have this many operations with all its calls inlined. Drivers take minutes and gigabytes well below it.
const MAX_OPERATIONS: usize = 5_000_000;
const USUAL_CALL_DEPTH: usize = 16;
/// No GPU gives one thread more memory than this, and drivers take minutes to find that out.
const MAX_OWN_BYTES: u64 = 512 << 10;

/// One way to build a pipeline.
#[derive(Clone, Debug)]
pub struct Variant {
    pub pipeline_desc: Arc<PipelineDesc>,
    /// This has the name of the variable at each binding.
    pub resources: Vec<String>,
    /// A lifted pipeline reads these in place of its literals.
    pub numbers: Option<Vec<u32>>,
    /// This has the index of each float in `numbers`, and the range of text that it came from.
    pub floats: Vec<(usize, Range<usize>)>,
    /// A preview has its bytecode here. Its `resources` are still those of the exact build.
    pub interpreted: Option<Arc<Interpreted>>,
}

/// Describes the pipelines of one pass. Its methods take no vertex stage for a compute pass.
pub struct PassPlanner<'a> {
    pub layer: &'a Effect,
    /// The stages are extracted from this: the layer's module with its overrides filled in, or a probe's copy of that.
    pub module: &'a Module,
    pub info: &'a ModuleInfo,
    pub pass: &'a Pass,
    pub driver: Driver,
}

impl PassPlanner<'_> {
    /// Returns the variant that has its numbers in the code.
    pub fn exact(&self, vertex: Option<&VertexStage>, fixed: &FixedState) -> Result<Variant, String> {
        self.variant(vertex, fixed, None, Vec::new())
    }

    /// Returns the variant that reads its numbers from a buffer. Given the `exact` one, it guards loops more cheaply.
    pub fn lifted(
        &self,
        vertex: Option<&VertexStage>,
        fixed: &FixedState,
        exact: Option<&Variant>,
    ) -> Result<Variant, String> {
        let exact_modules = exact.into_iter().flat_map(|exact| exact.pipeline_desc.stages.modules());
        let counted_loops = exact_modules.map(guard::counted_when_lifted).collect();
        self.variant(vertex, fixed, Some(LiftedNumbers::default()), counted_loops)
    }

    /// `counted_loops` has a list for each stage that the user wrote, or is empty.
    fn variant(
        &self,
        vertex: Option<&VertexStage>,
        fixed: &FixedState,
        lifted: Option<LiftedNumbers>,
        counted_loops: Vec<Vec<bool>>,
    ) -> Result<Variant, String> {
        let disguises_uniforms = self.driver.quirks.inlines_uniforms;
        let mut extraction = Extraction { lifted, disguises_uniforms, ..Extraction::default() };
        let mut counted_loops = counted_loops.into_iter();
        let mut extract_stage = |index| match extract::entry_point(self.module, self.info, index, &mut extraction) {
            Ok(module) => {
                Ok(StageCode::Ir { module: Box::new(module), counted_loops: counted_loops.next().unwrap_or_default() })
            }
            Err(Unsupported) => Err("this pass uses a WGSL extension that is not supported"),
        };
        let mut stages = match vertex {
            None => Stages::Compute(extract_stage(self.pass.entry)?),
            Some(vertex) => {
                let vertex = match vertex {
                    VertexStage::Generated(text) => StageCode::Wgsl(text.clone()),
                    VertexStage::Own(index) => extract_stage(*index)?,
                };
                // A shadow needs the fragment stage only for its holes.
                let needs_fragment = !fixed.targets.is_empty() || self.pass.usage.discards;
                Stages::Render { vertex, fragment: needs_fragment.then(|| extract_stage(self.pass.entry)).transpose()? }
            }
        };
        if let Some(location) = fixed.second_uv
            && let Stages::Render { vertex: StageCode::Ir { module: vertex, .. }, fragment } = &mut stages
            && let Some(StageCode::Ir { module: fragment, .. }) = fragment
        {
            carry_second_uv(vertex, fragment, location);
        }
        let entries = (0..).zip(&extraction.resources).map(|(binding, (name, stages))| {
            let visibility = stages.iter().copied().map(wgpu_naga_bridge::map_naga_stage).collect();
            bindings::entry(binding, visibility, bindings::of_variable(self.layer, name, self.driver))
        });
        let desc = PipelineDesc::new(self.pass.name.text(), stages, fixed.clone(), entries.collect())?;
        let (numbers, floats) = extraction.lifted.map(|lifted| (lifted.bits, lifted.floats)).unzip();
        Ok(Variant {
            pipeline_desc: Arc::new(desc),
            resources: extraction.resources.into_keys().collect(),
            numbers,
            floats: floats.unwrap_or_default(),
            interpreted: None,
        })
    }

    /// Refuses what the driver would take minutes over.
    pub(super) fn check_limits(&self, exact: &Variant) -> Result<(), Diagnostic> {
        let refuse = |message: String, advice: &str| Err(self.pass.name.clone().error(message).note(advice));
        for module in exact.pipeline_desc.stages.modules() {
            let costs = ir::costs(module);
            let of_entry_point = costs.last().copied().unwrap_or_default();
            // A driver inlines into every function, so a long chain of calls costs it the square of its length.
            let in_all = costs.into_iter().fold(0, usize::saturating_add);
            if of_entry_point.max(in_all / USUAL_CALL_DEPTH) > MAX_OPERATIONS {
                let message =
                    format!("with every call inlined, this pass is past the limit of {MAX_OPERATIONS} operations");
                return refuse(message, "call a large function from a loop, not many times over");
            }
            if ir::own_memory(module) > MAX_OWN_BYTES {
                let message = format!("the variables of a pass may take {} KiB at most", MAX_OWN_BYTES >> 10);
                return refuse(message, "keep large arrays in a storage buffer");
            }
        }
        Ok(())
    }
}
