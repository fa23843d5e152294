//! Looking into a pass shows what the pass saw, and leaves the effect's state alone.

use std::sync::Arc;

use shaderlive::internals::compile::{Prober, Program};
use shaderlive::internals::export::PictureReader;
use shaderlive::internals::params::{Inputs, Moment, UserValues};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::probe::ProbeGoal;
use shaderlive::internals::render::{CaptureRequest, Executor, Pace, PassCapture, Subject};

use crate::commands::run;
use crate::support::{Folder, effect, gpu};

/// On a screen of one pixel, each channel counts frames in another kind of storage.
const COUNTERS: &str = "@group(0) @binding(0) var<storage, read_write> atomic_count: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> plain_count: u32;
@group(0) @binding(2) var texel_count: texture_storage_2d<r32uint, read_write>; // @buffer
@fragment fn main() -> @location(0) vec4f {
    let counts = vec3u(atomicAdd(&atomic_count, 1u), plain_count, textureLoad(texel_count, vec2(0)).r);
    plain_count += 1u;
    textureStore(texel_count, vec2(0), counts.bbbb + 1u);
    return vec4f(vec3f(counts) / 255.0, 1.0);
}";

#[test]
fn picking_and_painting_move_no_state_on_whether_the_clock_runs_or_not() {
    let (gpu, effect) = (gpu(), effect(COUNTERS));
    let values = UserValues::default().values(&effect);
    let program = Program::build(&gpu, &Plan::new(effect, values.clone(), gpu.driver).unwrap()).unwrap();
    let probe = |goal| Arc::new(Prober::new(gpu.clone(), false).build(&program, 0, goal).unwrap());
    let program = Arc::new(program.with_probes([ProbeGoal::Log, ProbeGoal::PaintRounds].map(probe)));
    let (integrals, keyboard) = Default::default();
    let mut executor = Executor::new(gpu.clone(), false);
    let paces = [Pace::Advance, Pace::Advance, Pace::Redraw, Pace::Redraw, Pace::Advance];
    for (exposure, pace) in (0_u8..).zip(paces) {
        let request = CaptureRequest {
            subject: Subject::Painting,
            pick: Some([0.5; 2]),
            exposure: exposure.into(),
            ..CaptureRequest::default()
        };
        executor.capture.get_or_insert_with(|| PassCapture::new(&gpu)).ask(&request);
        let moment = Moment::default();
        let inputs = Inputs { values: &values, integrals: &integrals, keyboard: &keyboard, moment, size: [1; 2] };
        executor.draw(&program, &inputs, pace).unwrap();
    }
    let trace = executor.capture.as_ref().unwrap().read().unwrap().trace;
    assert!(trace.is_some_and(|trace| !trace.events.is_empty()), "the probe never ran");
    assert_eq!(PictureReader::new(gpu).read(executor.picture().unwrap()).unwrap().pixel(0, 0), [2; 3]);
}

#[test]
fn picked_values_are_those_from_before_the_pass_wrote() {
    let folder = Folder::new();
    folder.write("counters.wgsl", COUNTERS);
    folder.write(
        "feedback.wgsl",
        "@group(0) @binding(0) var sum: texture_2d<f32>; // @buffer
        // @target(sum)
        @fragment fn add() -> @location(0) vec4f { let counts = textureLoad(sum, vec2(0), 0).rgb; return vec4f(counts + 1, 1); }
        @fragment fn show() -> @location(0) vec4f { return textureLoad(sum, vec2(0), 0); }",
    );
    for effect in ["counters.wgsl", "feedback.wgsl --pass add"] {
        let (status, out, said) = run(&folder, &format!("render {effect} --size 1x1 --pick 0,0 --fps 1 --time 3"));
        assert_eq!(status, 0, "{said}");
        let counts = &serde_json::from_str::<serde_json::Value>(&out).unwrap()["values"][0]["value"];
        assert!((0..3).all(|channel| counts[channel].as_f64() == Some(3.0)), "{effect}: {counts}");
    }
}
