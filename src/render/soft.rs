//! This module decides whether a frame can be drawn soft, at a fraction of its size, and at which fraction.
//!
//! Nothing that outlasts the frame may depend on a soft pass, so passes that keep state always run in full.

use super::costs::{Costs, PassKey, Quality};
use crate::compile::Program;
use crate::effect::{ColorMask, Content, Effect, Extent, FrameMemory, Pass, Resource};
use crate::gpu;

/// A soft frame has the full width divided by one of these. Past the last, too little of a picture is left.
const DIVISORS: [u32; 6] = [1, 2, 3, 4, 6, 8];
/// The divisor of the last frame is kept until it takes this many times the budget, so that a drag does not shimmer.
const TOLERANCE: f64 = 1.6;
/// A buffer is drawn soft only if it takes this share of the budget. One that holds data is seldom so heavy.
const HEAVY_BUFFER: f64 = 0.25;

/// This says how a frame is reduced.
#[derive(Clone, Debug, PartialEq)]
pub struct Softness {
    pub divisor: u32,
    /// These passes draw a buffer small, and enlarge it. Every pass on the screen draws small.
    pub buffer_passes: Vec<usize>,
}

pub struct SoftFrame {
    pub softness: Softness,
    /// The frame is expected to take this long, unless its passes have never been timed.
    pub seconds: Option<f64>,
}

impl Softness {
    pub const NONE: Self = Self { divisor: 1, buffer_passes: Vec::new() };

    pub fn size_of(&self, full: [u32; 2]) -> [u32; 2] {
        full.map(|side| side.div_ceil(self.divisor))
    }

    pub fn reduces(&self, index: usize, pass: &Pass) -> bool {
        self.divisor > 1 && (pass.writes_screen || self.buffer_passes.contains(&index))
    }

    pub fn quality_of(&self, program: &Program, index: usize, pass: &Pass) -> Quality {
        if is_interpreted(program, index) {
            Quality::Preview
        } else if self.reduces(index, pass) {
            Quality::Soft
        } else {
            Quality::Full
        }
    }

    /// Returns how long a frame should take, or `None` if no pass has been timed.
    pub fn frame_seconds(&self, costs: &Costs, program: &Program) -> Option<f64> {
        let passes = program.effect.all_passes().enumerate().filter(|(_, (_, pass))| !pass.schedule.once);
        let of_passes = passes.filter_map(|(index, (_, pass))| {
            let share = if self.reduces(index, pass) { f64::from(self.divisor).powi(-2) } else { 1.0 };
            costs.frame_seconds(PassKey::Pass(index), self.quality_of(program, index, pass), share)
        });
        of_passes.chain(costs.frame_seconds(PassKey::Shadows, Quality::Full, 1.0)).reduce(|a, b| a + b)
    }
}

/// Returns the sharpest frame that fits `budget_seconds`, or else the softest. Returns `None` if the effect's state
/// would depend on it.
pub fn choose(costs: &Costs, program: &Program, budget_seconds: f64, last_divisor: Option<u32>) -> Option<SoftFrame> {
    let effect = &program.effect;
    if !can_be_soft(effect) {
        return None;
    }
    let mut buffer_passes = Vec::new();
    for (index, (layer, pass)) in effect.all_passes().enumerate().filter(|(_, (_, pass))| !pass.writes_screen) {
        let keeps_state = effect.memory != FrameMemory::None || pass.schedule.once;
        if keeps_state && is_interpreted(program, index) {
            return None;
        }
        let seconds = costs.frame_seconds(PassKey::Pass(index), Softness::NONE.quality_of(program, index, pass), 1.0);
        let is_heavy = seconds.map_or(is_interpreted(program, index), |it| it > HEAVY_BUFFER * budget_seconds);
        if !keeps_state && is_heavy && fills_pictures(layer, pass) {
            buffer_passes.push(index);
        }
    }
    let frames = DIVISORS.map(|divisor| {
        let softness = Softness { divisor, buffer_passes: buffer_passes.clone() };
        SoftFrame { seconds: softness.frame_seconds(costs, program), softness }
    });
    let fits = |frame: &SoftFrame| {
        let tolerance = if Some(frame.softness.divisor) == last_divisor { TOLERANCE } else { 1.0 };
        frame.seconds.is_some_and(|seconds| seconds <= budget_seconds * tolerance)
    };
    let chosen = frames.iter().position(fits).unwrap_or(DIVISORS.len() - 1);
    frames.into_iter().nth(chosen)
}

fn is_interpreted(program: &Program, pass: usize) -> bool {
    program.routes[pass].iter().any(|route| program.jobs[route.main].is_preview())
}

fn can_be_soft(effect: &Effect) -> bool {
    let passes = || effect.all_passes();
    let is_redrawn = |id: &String| {
        let mut repeated = passes().filter(|(_, pass)| !pass.schedule.once);
        repeated.any(|(layer, pass)| pass.writes.iter().any(|name| layer.resources[name].id == *id))
    };
    let is_unfit = |(layer, pass): (&Effect, &Pass)| {
        let stores_by_pixel = pass.writes_screen && !pass.usage.writes.is_empty();
        // Buffers are soft only in an effect without state.
        let may_be_soft = |resource: &Resource| {
            matches!(resource.content(), Some(Content::Screen | Content::SceneDepth))
                || effect.memory == FrameMemory::None && is_redrawn(&resource.id)
        };
        let keeps_soft_result =
            pass.schedule.once && pass.usage.reads.iter().any(|name| may_be_soft(&layer.resources[name]));
        stores_by_pixel || keeps_soft_result
    };
    effect.memory < FrameMemory::Everything && !passes().any(is_unfit)
}

/// Returns whether a pass replaces every texel of buffers that follow the screen's size and can be filtered.
fn fills_pictures(layer: &Effect, pass: &Pass) -> bool {
    let Some(raster) = pass.raster() else { return false };
    let state = &raster.state;
    let is_picture = |name: &String| {
        layer.resources[name].buffer().is_some_and(|buffer| {
            let sample_type = gpu::texture_format(buffer.format).sample_type(None, None);
            matches!(buffer.extent, Extent::Scale(_))
                && matches!(sample_type, Some(wgpu::TextureSampleType::Float { .. }))
        })
    };
    let leaves_gaps = !raster.covers || pass.usage.discards || state.has_depth_or_stencil();
    !leaves_gaps
        && !state.may_blend()
        && state.color_mask.is_always(ColorMask::Rgba)
        && raster.targets.iter().all(is_picture)
}
