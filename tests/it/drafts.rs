//! Drafts draw what exact builds draw, and never get past a check that an exact build would fail.

use std::sync::Arc;

use shaderlive::internals::compile::{BuiltJob, Program};
use shaderlive::internals::effect::Effect;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::{Activity, Session};
use shaderlive::internals::params::{ParameterStore, UserValues};
use shaderlive::internals::pipeline::{Pipeline, Plan};

use crate::support::{Folder, Still, at, effect, eventually, gpu, largest_difference, plain};

/// Lavapipe gains nothing by drafts, but runs them.
fn drafting() -> Gpu {
    let mut gpu = gpu();
    gpu.driver.drafts = true;
    gpu
}

/// `big` is large enough to be kept from inlining, and reads past the end of an array. `thrice` calls it.
fn large_function() -> String {
    let steps: String = (0..80).map(|step| format!("x = sin(x * 0.9 + table[u32(p * 9.0) + {}]);", step % 3)).collect();
    format!(
        "fn big(p: f32) -> f32 {{ var table = array(0.1, 0.2, 0.3, p); var x = p; while x < 3.0 {{ x += 0.7; }} {steps} return x; }}
        fn thrice(p: f32) -> f32 {{ return (big(p) + big(p * 0.5) + big(1.0 - p)) / 3.0; }}\n"
    )
}

fn plan(effect: &Arc<Effect>) -> Plan {
    Plan::new(effect.clone(), UserValues::default().values(effect), drafting().driver).unwrap()
}

#[test]
fn a_draft_of_each_stage_draws_the_same_picture() {
    let vertex = "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i % 2) * 1.5 - 0.9, f32(i / 2) * thrice(0.3) * 2.0 - 0.8, 0, 1); }
        // @draw(vertices(3), vertex = corner) @cull(none)
        @fragment fn main() -> @location(0) vec4f { return vec4f(1); }";
    let compute = "@group(0) @binding(0) var screen: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy, vec4f(thrice(f32(id.x) / 32), f32(id.y) / 32, 0, 1)); }";
    for stage in [&plain("thrice(uv.x), uv.y, 0"), vertex, compute] {
        let (gpu, plan) = (drafting(), plan(&effect(&(large_function() + stage))));
        let (exact, variant) = (Program::build(&gpu, &plan).unwrap(), plan.jobs[0].lifted.clone());
        let pipeline = Arc::new(Pipeline::build(&gpu, &variant.pipeline_desc).unwrap());
        let draft = Program { jobs: vec![BuiltJob { pipeline, variant, ..exact.jobs[0].clone() }], ..exact.clone() };
        assert!(draft.has_draft() && !exact.has_draft());
        let [exact, draft] = [exact, draft]
            .map(|it| Still::new(gpu.clone()).draw(&Arc::new(it), &plan.values, at([32, 32], 0.0)).unwrap());
        assert!(exact.pixels.iter().any(|pixel| *pixel != exact.pixels[0]), "{stage}");
        assert!(largest_difference(&exact, &draft) <= 2, "{stage}");
    }
}

#[test]
fn what_wgpu_would_refuse_gets_no_draft() {
    let oversized = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;
        // @threads(1)
        @compute @workgroup_size(1024, 1024) fn main() { out[0] = thrice(out[1]); }\n";
    let plan = plan(&effect(&(large_function() + oversized + &plain("uv, 0").replace("main", "show"))));
    let [exact, draft] =
        [&plan.jobs[0].exact, &plan.jobs[0].lifted].map(|it| Pipeline::build(&drafting(), &it.pipeline_desc).err());
    assert!(plan.jobs[0].lifted.pipeline_desc.is_draft && exact.is_some());
    assert_eq!(draft, exact);
}

#[test]
fn a_number_edit_shows_as_a_draft_until_the_exact_build_is_in() {
    let (folder, text) = (Folder::new(), |gain: f32| large_function() + &plain(&format!("thrice(uv.x) * {gain}, uv")));
    let path = folder.write("a.wgsl", text(0.5));
    let (wake, woken) = std::sync::mpsc::sync_channel(0);
    // Each update waits until it has been looked at, so none is missed.
    let mut session =
        Session::open(&drafting(), &path, ParameterStore::new(&path, UserValues::default()), None, move || {
            _ = wake.send(())
        })
        .unwrap();
    let mut until = |activity, has_draft| {
        eventually(&format!("{activity:?}"), || {
            let _ = woken.try_recv();
            session.update();
            session.status().activity == activity && session.program().is_some_and(|it| it.has_draft() == has_draft)
        })
    };
    until(Activity::Idle, false);
    folder.write("a.wgsl", text(0.7));
    until(Activity::Drafting, true);
    until(Activity::Idle, false);
    drop(woken);
}
