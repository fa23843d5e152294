//! No shader hangs the tool, and none that was cut short is taken for a picture.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use shaderlive::internals::compile::Program;
use shaderlive::internals::diagnostic::Diagnostic;
use shaderlive::internals::export::PictureReader;
use shaderlive::internals::gpu::{Gpu, Quirks};
use shaderlive::internals::live::{Activity, FrameRequest, Player, Session};
use shaderlive::internals::params::{Edit, Inputs, ParameterStore, UserValues};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::render::{Executor, Pace};

use crate::support::{Folder, effect, eventually, gpu, plain, shader};

/// The guard as lavapipe gets it, and as a GPU does.
fn both_guards() -> [Gpu; 2] {
    let mut polling = gpu();
    polling.driver.quirks = Quirks::of_backend(polling.device.adapter_info().backend);
    polling.limits.loop_rounds = Some(20_000);
    // However busy the machine is, these loops must run out of rounds and not of time.
    polling.limits.frame_seconds = Some(60.0);
    [gpu(), polling]
}

fn draw(gpu: &Gpu, text: &str, size: [u32; 2]) -> Result<[u8; 3], Diagnostic> {
    let effect = effect(text);
    let values = UserValues::default().values(&effect);
    let program = Arc::new(Program::build(gpu, &Plan::new(effect, values.clone(), gpu.driver)?)?);
    let (mut executor, (integrals, keyboard, moment)) = (Executor::new(gpu.clone(), true), Default::default());
    executor.draw(
        &program,
        &Inputs { values: &values, integrals: &integrals, keyboard: &keyboard, moment, size },
        Pace::Advance,
    )?;
    executor.verify()?;
    Ok(PictureReader::new(gpu.clone()).read(executor.picture().unwrap()).unwrap().pixel(0, 0))
}

fn calling(body: &str) -> String {
    format!("fn work(uv: vec2f) -> f32 {{ var x = uv.x;\n{body}\nreturn x; }}\n{}", plain("vec3f(work(uv))"))
}

#[track_caller]
fn assert_is_stopped_at(text: &str, culprit: &str) {
    for gpu in both_guards() {
        let problem = draw(&gpu, text, [64, 64]).expect_err(text);
        assert!(problem.message.contains("this loop did not end"), "{problem} for {text}");
        assert_eq!(problem.place().text(), culprit, "{text}");
    }
}

#[test]
fn an_endless_loop_is_an_error_at_that_loop() {
    let compute = |body: &str| {
        format!(
            "@group(0) @binding(0) var screen: texture_storage_2d<rgba16float, write>; var<workgroup> w: f32;
            @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {{ var x = f32(id.x);
            {body} textureStore(screen, id.xy, vec4f(x)); }}"
        )
    };
    for (text, culprit) in [
        (calling("loop { x += 1.0; }"), "loop"),
        (calling("while x > -1.0 { for (var i = 0; i < 100; i++) { x = fract(x * 1.1); } }"), "while x > -1.0"),
        (calling("for (var i = 0; i < 100; i++) { while x > -1.0 { x = fract(x * 1.1); } }"), "while x > -1.0"),
        (
            calling("while x > -1.0 { if x > 5.0 { while x > 7.0 { x /= 2.0; } } x = fract(x * 1.1); }"),
            "while x > -1.0",
        ),
        (calling("for (var i = 0; i < 4; i++) { x += 1.0; i = 0; }"), "for (var i = 0; i < 4; i++)"),
        (calling("for (var i = 0; i < 4; i += 0) { x += 1.0; }"), "for (var i = 0; i < 4; i += 0)"),
        (calling("for (var i = 3u; i >= 0u; i--) { x += 1.0; }"), "for (var i = 3u; i >= 0u; i--)"),
        (calling("var i = 0; let old = i; for (; i < 4; i = old + 1) { x += 1.0; }"), "for (; i < 4; i = old + 1)"),
        (
            calling("loop { if x > -1.0 { continue; } continuing { break if x < -1.0; } } if x > 0.0 { discard; }"),
            "loop",
        ),
        (compute("while x > -1.0 { x = abs(x); }"), "while x > -1.0"),
        (
            compute("while workgroupUniformLoad(&w) == 0.0 { x += 1.0; workgroupBarrier(); }"),
            "while workgroupUniformLoad(&w) == 0.0",
        ),
    ] {
        assert_is_stopped_at(&text, culprit);
    }
}

#[test]
fn an_endless_loop_in_a_vertex_stage_is_an_error_too() {
    let text = "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { var x = f32(i);
        while x > -1.0 { x = abs(x); } return vec4f(x); }
        // @draw(vertices(3), vertex = corner)
        @fragment fn main() -> @location(0) vec4f { return vec4f(1); }";
    assert_is_stopped_at(text, "while x > -1.0");
}

#[test]
fn long_loops_that_end_are_left_alone_up_to_the_budget() {
    let counting = |rounds: u32| {
        calling(&format!(
            "x = 0.0; for (var i = u32(uv.x); i < {rounds}; i++) {{ x += f32(i % 2); }} x *= 0.4 / {rounds};"
        ))
    };
    for mut gpu in both_guards() {
        assert_eq!(draw(&gpu, &counting(19_000), [2, 2]), Ok([51; 3]));
        gpu.limits.loop_rounds = Some(1000);
        assert!(draw(&gpu, &counting(19_000), [2, 2]).unwrap_err().message.contains("within 1000 rounds"));
    }
    // Many stretches, one inside the other, and each left by its own `break`.
    let nested = "x = 0.0; loop { var n = 0.0; loop { n += 1.0; if n >= 700.0 + uv.x * 0.0 { break; } } x += n; if x > 7000.0 { break; } } x /= 38500.0;";
    both_guards().iter().for_each(|gpu| assert_eq!(draw(gpu, &calling(nested), [2, 2]), Ok([51; 3])));
    // Where the driver has a cap of its own, reaching it must not pass for the loop's end.
    let mut raised = gpu();
    raised.limits.loop_rounds = Some(1_000_000);
    match (draw(&raised, &counting(100_000), [2, 2]), raised.driver.quirks.max_loop_iterations) {
        (Err(problem), Some(cap)) => assert!(problem.message.contains(&format!("this loop did not end within {cap}"))),
        (drawn, _) => assert_eq!(drawn, Ok([51; 3])),
    }
}

#[test]
fn a_frame_that_is_too_heavy_is_stopped() {
    let heavy = calling("for (var i = 0; i < 15000; i++) { x = sin(x * 3.0 + cos(x)); }");
    for mut gpu in both_guards() {
        gpu.limits.frame_seconds = Some(0.05);
        let problem = draw(&gpu, &heavy, [1024, 1024]).unwrap_err();
        assert!(problem.message.contains("`main` is too heavy"), "{problem}");
    }
    let crowd = "#include <mesh>\n// @draw(sphere, instances = 1000000000)\n@fragment fn main() -> @location(0) vec4f { return vec4f(1); }";
    assert!(draw(&gpu(), crowd, [2, 2]).unwrap_err().message.contains("vertices in a frame"));
    let doubling: String =
        (1..40).map(|n| format!("fn g{n}(x: f32) -> f32 {{ return g{0}(g{0}(x)); }}\n", n - 1)).collect();
    let text = format!("fn g0(x: f32) -> f32 {{ return sin(x); }}\n{doubling}{}", plain("vec3f(g39(uv.x))"));
    assert!(draw(&gpu(), &text, [2, 2]).unwrap_err().message.contains("with every call inlined"));
}

/// A session and its player, on a clock that moves a tenth of a second a frame.
struct Stage {
    gpu: Gpu,
    session: Session,
    player: Player,
    now: Instant,
}

impl Stage {
    fn open(gpu: Gpu, path: &Path) -> Self {
        let (wake, _) = mpsc::channel();
        let session = Session::open(&gpu, path, ParameterStore::new(path, UserValues::default()), None, move || {
            _ = wake.send(())
        });
        Self { session: session.unwrap(), player: Player::new(gpu.clone(), || ()), gpu, now: Instant::now() }
    }

    fn frame(&mut self) -> Option<[u8; 3]> {
        self.session.update();
        self.now += Duration::from_millis(100);
        self.player.draw(&self.session, FrameRequest::exact(self.now, [4, 4]));
        Some(PictureReader::new(self.gpu.clone()).read(self.player.exact_picture()?).ok()?.pixel(0, 0))
    }

    #[track_caller]
    fn plays(&mut self, red: u8, problem: Option<&str>) {
        eventually(&format!("{red} with {problem:?}"), || {
            let color = self.frame();
            let found = self.player.problem().map(|found| problem.is_some_and(|words| found.message.contains(words)));
            color.is_some_and(|color| color[0] == red) && found == problem.map(|_| true)
        });
        assert_ne!(self.frame(), self.frame(), "the picture stands still");
    }
}

fn stepping(level: f32, step: &str) -> String {
    let count = format!("fn count() -> f32 {{ var x = 0.0; while x < 1.0 {{ x += {step}; }} return x; }}\n");
    count + &shader("time: f32,\nstep: f32, // @default(0.25)", &format!("count() * {level}, fract(params.time), 0"))
}

#[test]
fn the_last_good_version_plays_on() {
    for gpu in both_guards() {
        let folder = Folder::new();
        let mut stage = Stage::open(gpu, &folder.write("a.wgsl", stepping(0.2, "params.step")));
        stage.plays(51, None);
        folder.write("a.wgsl", stepping(0.4, "params.step * 0.0"));
        stage.plays(51, Some("did not end"));
        folder.write("a.wgsl", stepping(0.6, "params.step"));
        stage.plays(153, None);
        stage.session.edit(Edit::Set("step".into(), vec![0.0])).unwrap();
        stage.plays(153, Some("did not end"));
        stage.session.edit(Edit::Set("step".into(), vec![1.25])).unwrap();
        stage.plays(191, None);
        let later = stage.player.clock.time() + 20.0;
        folder.write("a.wgsl", stepping(0.8, &format!("f32(params.time < {later:.1})")));
        stage.plays(191, Some("did not end"));
    }
}

#[test]
fn a_number_edit_that_makes_a_counted_loop_endless_is_caught() {
    for (counter, good, bad) in [("0; i < 4; i += ", "1", "0"), ("0.0; i < 2.0; i += ", "0.5", "0.0")] {
        let count = |step| {
            format!("fn count() -> f32 {{ var x = 0.0; for (var i = {counter}{step}) {{ x += 0.05; }} return x; }}\n")
        };
        let (folder, text) =
            (Folder::new(), |step| count(step) + &shader("time: f32,", "count(), fract(params.time), 0"));
        let mut stage = Stage::open(gpu(), &folder.write("a.wgsl", text(good)));
        eventually("the lifted build", || stage.frame().is_some() && stage.session.status().activity == Activity::Idle);
        folder.write("a.wgsl", text(bad));
        stage.plays(51, Some("this loop did not end"));
    }
}

#[test]
fn a_lost_device_is_replaced_with_values_and_time_intact() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", stepping(0.2, "params.step"));
    let mut stage = Stage::open(gpu().sibling().unwrap(), &path);
    stage.plays(51, None);
    stage.session.edit(Edit::Set("step".into(), vec![2.0])).unwrap();
    stage.plays(102, None);
    folder.write("a.wgsl", stepping(0.4, "params.step"));
    stage.plays(204, None);

    stage.gpu.abandon("a test");
    assert_eq!(stage.frame(), None);
    let time = stage.player.clock.time();
    stage.gpu = gpu().sibling().unwrap();
    stage.session.move_to(&stage.gpu, &path, || ()).unwrap();
    stage.player.move_to(stage.gpu.clone());
    assert!(time > 0.0 && stage.player.clock.time() == time);
    stage.plays(102, Some("device was lost"));
    folder.write("a.wgsl", stepping(0.3, "params.step"));
    stage.plays(153, None);
    assert!(stage.session.parameter_store().can_undo());
}

#[test]
fn derivatives_after_a_loop_have_no_seam() {
    let effect = crate::support::effect(
        "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            var sum = 0.0;
            for (var round = 0.0; round < 3.0 + at.x / 1000; round += 1.0) { sum += at.x; }
            return vec4f(fwidth(sum) / 20);
        }",
    );
    let picture = crate::support::draw(&effect, crate::support::at([64, 36], 0.0));
    assert!(picture.pixels.iter().all(|pixel| pixel[0] == 51));
}

#[test]
fn a_loop_that_is_endless_only_at_a_smaller_size_fails_no_export() {
    let body = "x = 0.0; for (var i = 0u; i < 64u; i += u32(resolution.y) / 90u) { x += 0.2 / 32.0; }";
    let text = format!("@group(0) @binding(0) var<uniform> resolution: vec2f;\n{}", calling(body));
    assert_eq!(draw(&gpu(), &text, [320, 180]), Ok([51; 3]));
}

#[test]
fn a_larger_loop_budget_is_advised_only_where_the_driver_has_room_for_it() {
    let advice = |driver_cap, rounds| {
        let mut gpu = gpu();
        gpu.driver.quirks.max_loop_iterations = driver_cap;
        gpu.limits.loop_rounds = rounds;
        draw(&gpu, &calling("while x > -1.0 { x = abs(x); }"), [2, 2]).unwrap_err().notes.concat()
    };
    assert!(advice(None, Some(1000)).ends_with("`--loop-budget N` allows more"));
    assert!(advice(Some(65_535), Some(1000)).contains("`--loop-budget N` allows more: up to 65000"));
    assert!(!advice(Some(65_535), None).contains("--loop-budget"));
}
