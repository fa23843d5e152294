//! This module readies a pass's draws, with their models posed, and puts them in order.

use glam::Mat4;

use super::bindings::{Bindings, DrawResources};
use super::draw_call::{DrawCall, Vertices};
use super::poses::{PoseKey, PosedModel};
use super::work::Dispatch;
use crate::assets::{Pose, SlotModel};
use crate::bytecode::QUAD_WORKGROUP_PIXELS;
use crate::compile::Program;
use crate::effect::{Draw, Effect, Geometry};
use crate::gpu::{Bound, Gpu, GpuModel};
use crate::params::{DrawInputs, Inputs};
use crate::pipeline::{DrawJobs, Run};

/// This is a draw whose uniforms are filled.
pub struct ReadyDraw {
    pub job: usize,
    pub call: DrawCall,
    /// A draw of blended parts has the distance of each of its runs from the eye here.
    pub distances: Option<Vec<f32>>,
}

pub struct DrawPreparer<'a> {
    pub program: &'a Program,
    pub inputs: &'a Inputs<'a>,
    pub bindings: &'a mut Bindings,
    pub gpu: &'a Gpu,
    pub encoder: &'a mut wgpu::CommandEncoder,
}

impl DrawPreparer<'_> {
    /// `job` is one of the route's, or a probe's copy of that.
    pub fn prepare(
        &mut self,
        layer: &Effect,
        draw: &Draw,
        route: &DrawJobs,
        job: usize,
        run: DrawInputs,
        bound: Vec<Bound>,
    ) -> Option<ReadyDraw> {
        let values = self.inputs.values;
        let program = self.program;
        let batch = route.batch.as_deref();
        let mut materials = None;
        let mut distances = None;
        let (source, count) = match &draw.geometry {
            Geometry::Vertices { count, .. } => (Vertices::Generated, values.count(count)),
            Geometry::Mesh { slot, .. } => {
                let model = &**program.assets.get(slot)?.model()?;
                let posed = self.posed(draw, slot, model);
                materials = batch.map(|batch| (model, &batch.materials));
                distances = batch.filter(|batch| batch.state.is_blended).map(|batch| {
                    let pose = posed.as_ref().map(|posed| &*posed.pose);
                    distances_of(model, pose, &batch.runs, run.eye.view * run.model)
                });
                let vertices = posed.map_or_else(|| model.vertices.clone(), |posed| posed.vertices);
                (Vertices::Mesh { vertices, indices: model.indices.clone() }, model.index_count())
            }
        };
        let built = &program.jobs[job];
        let call = DrawCall {
            pipeline: built.pipeline.clone(),
            groups: self.bindings.prepare(job, built, layer, self.inputs, &run, DrawResources { bound, materials }),
            source,
            runs: batch.map_or_else(|| [Run { vertices: 0..count, material: 0, part: 0 }].into(), |it| it.runs.clone()),
            topology: built.variant.pipeline_desc.fixed.primitive.topology,
            instances: values.count(&draw.instances),
        };
        Some(ReadyDraw { job, call, distances })
    }

    /// Returns `None` for a model that stands still.
    fn posed(&mut self, draw: &Draw, slot: &str, model: &GpuModel) -> Option<PosedModel> {
        let poser = model.poser.as_ref()?;
        let names =
            SlotModel { effect: &self.program.effect, values: self.inputs.values, slot, outline: &model.outline };
        let key = PoseKey { model: model.serial, animation: names.animation(draw.model.animation_slot.as_ref()?)? };
        Some(self.bindings.poses.posed(self.gpu, self.encoder, poser, key, self.inputs.moment.time))
    }
}

/// `to_eye` takes the model into the eye's space.
fn distances_of(model: &GpuModel, pose: Option<&Pose>, runs: &[Run], to_eye: Mat4) -> Vec<f32> {
    let centre = |part: usize| match model.poser.as_ref().zip(pose) {
        Some((poser, pose)) => poser.rig.centre_of(part, pose),
        None => model.outline.parts[part].centre,
    };
    // A host's camera may look along either direction of z.
    runs.iter().map(|run| to_eye.transform_point3(centre(run.part)).z.abs()).collect()
}

/// Returns a dispatch for each draw that is interpreted in quads, and binds the buffer that lies between the two.
pub fn dispatch_quads(
    gpu: &Gpu,
    ready: &mut [ReadyDraw],
    program: &Program,
    bindings: &mut Bindings,
    size: [u32; 2],
) -> Vec<Dispatch> {
    let dispatch = |(ordinal, ReadyDraw { job, call, .. }): (usize, &mut ReadyDraw)| {
        call.groups.output = Some(bindings.quad_outputs.group(gpu, &program.jobs[*job], ordinal, size)?);
        let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(QUAD_WORKGROUP_PIXELS[axis]));
        Some(Dispatch {
            pipeline: call.pipeline.clone(),
            groups: call.groups.clone(),
            workgroups: [across, down, 1],
            placement: bindings.placement_slot(*job),
        })
    };
    ready.iter_mut().enumerate().filter_map(dispatch).collect()
}

/// Blended parts come last, from the farthest to the nearest, whichever draws they belong to.
pub fn in_order(ready: &[ReadyDraw]) -> Vec<DrawCall> {
    let mut calls = Vec::new();
    let mut blended = Vec::new();
    for (index, draw) in ready.iter().enumerate() {
        match &draw.distances {
            None => calls.push(draw.call.clone()),
            Some(distances) => blended.extend(distances.iter().zip(draw.call.runs.iter()).map(|it| (index, it))),
        }
    }
    blended.sort_by(|(_, (one, _)), (_, (other, _))| other.total_cmp(one));
    for runs in blended.chunk_by(|(one, _), (other, _)| one == other) {
        let call = ready[runs[0].0].call.clone();
        calls.push(DrawCall { runs: runs.iter().map(|(_, (_, run))| Run::clone(run)).collect(), ..call });
    }
    calls
}
