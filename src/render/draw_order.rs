//! This module puts a pass's draws in order: blended parts come last, from the farthest to the nearest.

use glam::Mat4;

use super::draw_call::DrawCall;
use crate::assets::Pose;
use crate::gpu::GpuModel;
use crate::pipeline::Run;

/// This is a draw whose uniforms are filled.
pub struct ReadyDraw {
    pub job: usize,
    pub call: DrawCall,
    /// A draw of blended parts has the distance of each of its runs from the eye here.
    pub distances: Option<Vec<f32>>,
}

/// `to_eye` takes the model into the eye's space.
pub fn distances(model: &GpuModel, pose: Option<&Pose>, runs: &[Run], to_eye: Mat4) -> Vec<f32> {
    let centre = |part: usize| match model.poser.as_ref().zip(pose) {
        Some((poser, pose)) => poser.rig.centre_of(part, pose),
        None => model.outline.parts[part].centre,
    };
    // A host's camera may look along either direction of z.
    runs.iter().map(|run| to_eye.transform_point3(centre(run.part)).z.abs()).collect()
}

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
