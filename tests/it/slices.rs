//! A frame that is drawn in slices, or dropped half way, leaves the pictures that whole frames would.

use std::sync::Arc;
use std::time::Duration;

use shaderlive::internals::compile::Program;
use shaderlive::internals::diagnostic::Diagnostic;
use shaderlive::internals::effect::Effect;
use shaderlive::internals::export::{Image, PictureReader};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::{Inputs, Moment, UserValues};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::render::{Executor, Pace, Softness, Step, WindowFrame};
use shaderlive::internals::source::folder;

use crate::commands::run;
use crate::support::{Folder, effect, gpu, largest_difference, load, shaders};

/// This keeps a pixel busy without changing its colour.
pub const BUSY: &str = "fn busy(seed: f32) -> f32 {
    var x = seed;
    for (var i = 0; i < 1500; i++) { x = sin(x * 3.0 + cos(x)); }
    return min(abs(x), 1.0) * 1e-6;
}\n";

pub struct Frames {
    pub executor: Executor,
    program: Arc<Program>,
    size: [u32; 2],
}

impl Frames {
    pub fn new(gpu: Gpu, effect: Arc<Effect>, size: [u32; 2]) -> Self {
        let values = UserValues::default().values(&effect);
        let program = Program::build(&gpu, &Plan::new(effect, values, gpu.driver).unwrap()).unwrap();
        Self::of(gpu, program, size)
    }

    pub fn of(gpu: Gpu, program: Program, size: [u32; 2]) -> Self {
        Self { executor: Executor::new(gpu, false), program: Arc::new(program), size }
    }

    fn start(&mut self, frame: u64, softness: Softness, patience: Duration) -> Result<bool, Diagnostic> {
        let (integrals, keyboard) = Default::default();
        let moment = Moment { frame, time: frame as f64 / 60.0, delta_time: 1.0 / 60.0, ..Moment::default() };
        let values = &self.program.plan.values;
        let inputs = Inputs { values, integrals: &integrals, keyboard: &keyboard, moment, size: self.size };
        let wake: Arc<dyn Fn() + Send + Sync> = Arc::new(|| ());
        let steps = [Step { inputs, pace: Pace::Advance }];
        self.executor.start(&self.program, &steps, WindowFrame { softness, patience, has_news: &|| false, wake: &wake })
    }

    pub fn draw(&mut self, frame: u64, softness: Softness) -> Image {
        assert!(self.start(frame, softness, Duration::MAX).unwrap());
        PictureReader::new(gpu()).read(&self.executor.finish().unwrap().unwrap()).unwrap()
    }

    /// Returns the softness that the window would choose if it had no time at all.
    pub fn softest(&self) -> Option<Softness> {
        self.executor.soft_frame(&self.program, 0.0, None).map(|frame| frame.softness)
    }
}

/// Returns a device on which a busy machine cannot make a frame too heavy.
pub fn patient_gpu() -> Gpu {
    let mut gpu = gpu();
    gpu.limits.frame_seconds = Some(600.0);
    gpu
}

/// Returns the third frame, drawn in slices of this length.
fn third_frame(effect: &Arc<Effect>, slice_seconds: f64) -> Image {
    third_frame_on(patient_gpu(), effect, slice_seconds)
}

fn third_frame_on(gpu: Gpu, effect: &Arc<Effect>, slice_seconds: f64) -> Image {
    let mut frames = Frames::new(gpu, effect.clone(), [403, 237]);
    frames.executor.slice_seconds = slice_seconds;
    (0..3).map(|frame| frames.draw(frame, Softness::NONE)).last().unwrap()
}

#[test]
fn every_example_looks_the_same_in_the_thinnest_slices() {
    let examples = folder::effects_in(shaders(), 1);
    assert!(examples.len() > 10);
    for path in examples {
        let effect = load(&path);
        assert_eq!(largest_difference(&third_frame(&effect, 0.0), &third_frame(&effect, 1e9)), 0, "{path:?}");
    }
}

#[test]
fn each_thread_of_a_sliced_dispatch_runs_once_and_knows_its_place() {
    let text = "
        @group(0) @binding(0) var<storage, read_write> runs: array<u32, 192000>;
        // @threads(400, 480, 1) @repeat(2)
        @compute @workgroup_size(4, 8)
        fn count(
            @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u,
            @builtin(local_invocation_id) local: vec3u, @builtin(num_workgroups) groups: vec3u,
        ) {
            let is_right = all(id == group * vec3(4, 8, 1) + local) && all(groups == vec3(100, 60, 1));
            runs[id.y * 400 + id.x] += u32(is_right);
        }
        @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(f32(runs[u32(at.y) * 2 * 400 + u32(at.x)]) / 255.0);
        }";
    // Only a GPU has a second slice queued while the first runs.
    for draws_on_cpu in [true, false] {
        let mut gpu = patient_gpu();
        gpu.driver.draws_on_cpu = draws_on_cpu;
        assert!(third_frame_on(gpu, &effect(text), 0.0).pixels.iter().all(|pixel| *pixel == [6; 3]));
    }
}

#[test]
fn many_primitives_are_blended_in_their_order_whatever_the_slices() {
    let text = "
        struct Corner { @builtin(position) at: vec4f, @location(0) color: vec3f }
        @vertex fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
            let seed = f32(instance * 7 + vertex / 3);
            let middle = sin(seed * vec2(1.3, 2.9));
            let offset = vec2(f32(vertex % 3 == 1), f32(vertex % 3 == 2)) * 0.1;
            return Corner(vec4(middle + offset, 0, 1), fract(seed * vec3(0.11, 0.37, 0.73)));
        }
        // @draw(vertices(21), instances = 10000) @blend(alpha) @cull(none)
        @fragment fn main(corner: Corner) -> @location(0) vec4f { return vec4(corner.color, 0.5); }";
    let effect = effect(text);
    let whole = third_frame(&effect, 1e9);
    assert!(whole.pixels.iter().filter(|pixel| **pixel != [0; 3]).count() > 5000);
    assert_eq!(largest_difference(&third_frame(&effect, 0.0), &whole), 0);
}

#[test]
fn a_dropped_frame_leaves_no_trace_in_the_state() {
    let text = format!(
        "{BUSY}
        @group(0) @binding(0) var count: texture_2d<f32>; // @buffer(data)
        @group(0) @binding(1) var<storage, read_write> total: u32;
        // @threads(1, 1, 1)
        @compute @workgroup_size(1) fn add() {{ total += 1; }}
        // @target(count)
        @fragment fn step(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            return vec4f(round(textureLoad(count, vec2u(at.xy), 0).r) + 1.0 + busy(at.x));
        }}
        @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            return vec4f(textureLoad(count, vec2u(at.xy), 0).r, f32(total), 0, 255) / 255.0;
        }}"
    );
    let mut frames = Frames::new(patient_gpu(), effect(&text), [256, 256]);
    frames.draw(0, Softness::NONE);
    frames.draw(1, Softness::NONE);
    for _ in 0..3 {
        assert!(frames.start(2, Softness::NONE, Duration::ZERO).unwrap());
        // By then some slices have run, and which ones must not matter.
        gpu().wait().unwrap();
        assert!(frames.executor.drop_frame());
    }
    assert!(frames.draw(2, Softness::NONE).pixels.iter().all(|pixel| *pixel == [3, 3, 0]));
}

#[test]
fn a_frame_that_fails_does_not_seed_the_state_again() {
    let text = "
        @group(0) @binding(0) var count: texture_2d<f32>; // @buffer(data)
        @group(0) @binding(1) var<uniform> frame: u32;
        // @target(count) @once(restart)
        @fragment fn seed() -> @location(0) vec4f { return vec4f(10); }
        // @target(count)
        @fragment fn step() -> @location(0) vec4f { return textureLoad(count, vec2u(0), 0) + f32(frame != 2); }
        @fragment fn show() -> @location(0) vec4f {
            var x = 0.0;
            while x < 1 { x += f32(frame != 2); }
            return textureLoad(count, vec2u(0), 0) * x / 255;
        }";
    let mut frames = Frames::new(patient_gpu(), effect(text), [4, 4]);
    frames.draw(0, Softness::NONE);
    frames.draw(1, Softness::NONE);
    assert!(frames.start(2, Softness::NONE, Duration::MAX).unwrap());
    assert!(frames.executor.finish().unwrap().is_err());
    assert_eq!(frames.draw(3, Softness::NONE).pixel(0, 0), [13; 3]);
}

#[test]
fn overdraw_and_loops_run_out_of_time_on_every_back_end() {
    let folder = Folder::new();
    let overdraw = "
        @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i == 1) * 4 - 1, f32(i == 2) * 4 - 1, 0, 1);
        }
        // @draw(vertices(3), instances = 1000000) @blend(add)
        @fragment fn main() -> @location(0) vec4f { return vec4f(1e-6); }";
    let loops = format!("{BUSY}// @repeat(1000)\n{}", crate::support::plain("vec3f(busy(uv.x))"));
    for text in [overdraw, &loops] {
        folder.write("a.wgsl", text);
        for backend in ["vulkan", "gl"] {
            let call = format!("render a.wgsl -o a.png --size 256x256 --frame-budget 0.1 --backend {backend}");
            let (status, _, said) = run(&folder, &call);
            assert!(status == 1 && said.contains("`main` is too heavy, so its frame was stopped"), "{said}");
        }
    }
    assert!(!folder.path("a.png").exists());
}
