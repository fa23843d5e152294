//! This module decides how long a frame and its slices may take, and refuses frames that plainly cannot finish in that time.

use crate::compile::Program;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Geometry, Work};
use crate::gpu::{Gpu, Loaded};
use crate::params::Inputs;

/// Desktops reset a GPU that is busy for 2 s.
const LIVE_SECONDS: f64 = 1.5;
/// An export on a software driver gets this many times as long, since nobody watches it and nothing is reset.
const SOFTWARE_EXPORT: f64 = 40.0;
const USUAL_PIXELS: f64 = 1920.0 * 1080.0;
/// These are generous guesses at how many vertices or compute threads a device runs in a second.
const GPU_INVOCATIONS_A_SECOND: f64 = 1e10;
const SOFTWARE_INVOCATIONS_A_SECOND: f64 = 2e8;
/// A save and the window's own frames wait for about one slice. Each costs a software driver more than a GPU.
const GPU_SLICE_SECONDS: f64 = 0.002;
const SOFTWARE_SLICE_SECONDS: f64 = 0.010;
/// A frame may draw this many runs of models' parts. A model counts once against the limit on pass runs.
const MAX_PARTS: u64 = 65_536;
/// An export's slices only keep the frame budget, and the desktop, alive.
const EXPORT_SLICE_SECONDS: f64 = 0.05;

pub fn slice_seconds(gpu: &Gpu, is_export: bool) -> f64 {
    if is_export {
        EXPORT_SLICE_SECONDS
    } else if gpu.driver.draws_on_cpu {
        SOFTWARE_SLICE_SECONDS
    } else {
        GPU_SLICE_SECONDS
    }
}

pub fn seconds(gpu: &Gpu, [width, height]: [u32; 2], is_export: bool) -> f64 {
    let for_size = (f64::from(width) * f64::from(height) / USUAL_PIXELS).max(1.0);
    let for_driver = if gpu.driver.draws_on_cpu { SOFTWARE_EXPORT } else { 1.0 };
    gpu.limits.frame_seconds.unwrap_or(if is_export { LIVE_SECONDS * for_size * for_driver } else { LIVE_SECONDS })
}

/// Describes a frame that ran out of time in `pass`, and mostly in the loop at `culprit`.
pub fn stopped(pass: Place, culprit: Option<Place>) -> Diagnostic {
    let message = format!("`{}` is too heavy, so its frame was stopped", pass.text());
    let problem = match culprit {
        Some(place) => place.error(message).labelled("most rounds were spent here").see(pass, "in this pass"),
        None => pass.error(message),
    };
    problem.note("`--frame-budget SECONDS` gives a frame more time")
}

/// Refuses at once a pass whose vertices or threads could only use up the time.
pub fn check_counts(gpu: &Gpu, program: &Program, inputs: &Inputs, seconds: f64) -> Result<(), Diagnostic> {
    let values = inputs.values;
    let limit =
        seconds * if gpu.driver.draws_on_cpu { SOFTWARE_INVOCATIONS_A_SECOND } else { GPU_INVOCATIONS_A_SECOND };
    for (layer, pass) in program.effect.all_passes().filter(|(_, pass)| values.operand(&pass.schedule.enabled) != 0.0) {
        let vertices = |geometry: &Geometry| match geometry {
            Geometry::Vertices { count, .. } => f64::from(values.count(count)),
            Geometry::Mesh { slot, .. } => match program.assets.get(slot) {
                Some(Loaded::Mesh(model)) => model.index_count().into(),
                _ => 0.0,
            },
        };
        let each_run: f64 = match &pass.work {
            Work::Raster(raster) => raster
                .draws
                .iter()
                .map(|draw| vertices(&draw.geometry) * f64::from(values.count(&draw.instances)))
                .sum(),
            Work::Compute(threads) => {
                values.workgroups(layer, threads, [1; 3], inputs.size).map(f64::from).iter().product()
            }
        };
        let count = each_run * f64::from(values.count(&pass.schedule.repeat));
        if count > limit {
            let what = if pass.raster().is_some() { "vertices" } else { "threads" };
            let message = format!("`{}` is too heavy: it has {count:.0} {what} in a frame", pass.name.text());
            let note = format!("a frame may take {seconds:.1} s; `--frame-budget SECONDS` allows more");
            return Err(pass.name.clone().error(message).note(note));
        }
    }
    check_parts(program, inputs)
}

fn check_parts(program: &Program, inputs: &Inputs) -> Result<(), Diagnostic> {
    let values = inputs.values;
    let passes = program.effect.all_passes().zip(&*program.routes);
    let mut parts = 0_u64;
    for ((_, pass), routes) in passes.filter(|((_, pass), _)| values.operand(&pass.schedule.enabled) != 0.0) {
        let each_run: usize =
            routes.iter().filter_map(|route| route.batch.as_ref()).map(|batch| batch.runs.len()).sum();
        let lights = values.lights_of(&program.effect, pass).len();
        parts += u64::from(values.count(&pass.schedule.repeat)) * (lights * each_run) as u64;
        if parts > MAX_PARTS {
            let message = format!("a frame may draw {MAX_PARTS} parts of models at most, and this makes {parts}");
            return Err(pass.name.clone().error(message).note("join the meshes that share a material"));
        }
    }
    Ok(())
}
