//! This module builds the program that draws one tile of a picture, and tells which effects can be drawn so.

use std::sync::Arc;

use super::program::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::{Content, Effect, ResourceKind};
use crate::gpu::Gpu;
use crate::pipeline::{Pipeline, PipelineDesc, StageCode, Stages, Variant};
use crate::rewrite::tile::{Tile, draw_tile};

/// Fails, with the reason, if a pixel may depend on pixels outside its tile.
pub fn check_tiling(effect: &Effect) -> Result<(), Diagnostic> {
    for (layer, pass) in effect.all_passes() {
        for resource in pass.usage.reads.iter().chain(&pass.writes).map(|name| &layer.resources[name]) {
            let reason = match &resource.kind {
                ResourceKind::Texture(Content::Buffer(buffer)) if buffer.extent.follows_screen() => {
                    "is a buffer that grows with the picture"
                }
                ResourceKind::Texture(Content::Screen | Content::SceneDepth | Content::PreviousFrame) => {
                    "reaches any pixel of the picture"
                }
                _ if pass.writes_screen && pass.writes.iter().any(|name| layer.resources[name].id == resource.id) => {
                    "is written while the picture is drawn"
                }
                _ => continue,
            };
            let message = format!("this effect cannot be drawn in tiles: `{}` {reason}", resource.name.text());
            return Err(resource.name.clone().error(message));
        }
    }
    Ok(())
}

impl Program {
    /// Builds, on this thread, the pipelines that draw `tile` of the screen.
    pub fn tiled(&self, gpu: &Gpu, tile: Tile) -> Result<Self, Diagnostic> {
        let mut program = self.clone();
        let passes = self.effect.all_passes().zip(&*self.routes).filter(|((_, pass), _)| pass.writes_screen);
        for ((_, pass), routes) in passes {
            let failure = |reason| pass.name.clone().error(format!("cannot draw this pass in tiles: {reason}"));
            for route in routes {
                let whole = &self.jobs[route.main].variant;
                let job = &mut program.jobs[route.main];
                // An earlier draw may have shared this job, which is then already built for the tile.
                if !Arc::ptr_eq(&job.variant, whole) {
                    continue;
                }
                let pipeline_desc = Arc::new(describe_for_tile(&whole.pipeline_desc, tile).map_err(failure)?);
                job.pipeline = Arc::new(Pipeline::build(gpu, &pipeline_desc).map_err(failure)?);
                job.variant = Arc::new(Variant { pipeline_desc, ..Variant::clone(whole) });
            }
        }
        Ok(program)
    }
}

fn describe_for_tile(whole: &PipelineDesc, tile: Tile) -> Result<PipelineDesc, String> {
    let Stages::Render { vertex, fragment } = &whole.stages else { return Err("it is a compute pass".into()) };
    let for_tile = |code: &StageCode| -> Result<StageCode, String> {
        let mut module = code.to_module()?;
        draw_tile(&mut module, tile);
        Ok(StageCode::from_module(module))
    };
    let stages = Stages::Render { vertex: for_tile(vertex)?, fragment: fragment.as_ref().map(for_tile).transpose()? };
    PipelineDesc::new(&whole.label, stages, whole.fixed.clone(), whole.bindings.clone())
}
