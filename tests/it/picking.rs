//! Values at a pixel, against values worked out by hand.

use std::sync::Arc;

use serde_json::{Value, json};
use shaderlive::internals::compile::{Prober, Program};
use shaderlive::internals::params::{Inputs, UserValues};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::probe::{Focus, ProbeGoal, ProbedVariable, SiteRole};
use shaderlive::internals::render::{CaptureRequest, Executor, Pace, PassCapture, Readings, Subject};

use crate::commands::run;
use crate::support::{Folder, effect, gpu, image_file, plain, read_png, shaders};

#[track_caller]
fn pick(folder: &Folder, arguments: &str) -> Value {
    let (status, out, error) = run(folder, &format!("render {arguments}"));
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&out).unwrap()
}

/// Each value as `name line value`.
fn listed(report: &Value) -> Vec<String> {
    let spell = |it: &Value| format!("{} {} {}", it["name"].as_str().unwrap(), it["line"], it["value"]);
    report["values"].as_array().unwrap().iter().map(spell).collect()
}

const FLOW: &str = "#include \"part.wgsl\"
struct Pair { a: u32, on: bool }
@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    let x = floor(p.x);
    let same = x; let two = 2;
    var sum = 0.5;
    for (var i = 0; i < i32(x); i++) {
        if i == 1 { continue; }
        sum += f32(i * two);
    }
    if x > 5.0 {
        let far = Pair(7u, true);
        discard;
    }
    let pointer = &sum;
    halve(pointer);
    return vec4f(sum, same, -1.0, 1.0);
}";
const PART: &str = "// A part.\nfn halve(value: ptr<function, f32>) {\n    *value /= 2.0;\n}";

#[test]
fn picked_values_follow_branches_loops_calls_and_discard() {
    let folder = Folder::new();
    folder.write("a.wgsl", FLOW);
    folder.write("part.wgsl", PART);
    let report = pick(&folder, "a.wgsl --size 8x8 --pick 4,2");
    assert_eq!(
        listed(&report),
        [
            "p 3 [4.5,2.5,0.0,1.0]",
            "x 4 4.0",
            "same 5 4.0",
            "two 5 2",
            "sum 6 0.5",
            "i 7 3",
            "sum 9 10.5",
            "*value 3 5.25",
            "return 17 [5.25,4.0,-1.0,1.0]"
        ]
    );
    assert_eq!((&report["color"], &report["discarded"]), (&json!([5.25, 4.0, -1.0, 1.0]), &json!(false)));
    assert_eq!(
        (&report["values"][6]["history"], &report["values"][7]["file"]),
        (&json!([0.5, 4.5, 10.5]), &json!("part.wgsl"))
    );
    assert_eq!(report["loops"], json!([{ "file": "a.wgsl", "line": 7, "rounds": 4 }]));

    let report = pick(&folder, "a.wgsl --size 8x8 --pick 6,7 -o a.png");
    assert!(listed(&report).ends_with(&["far.a 12 7".into(), "far.on 12 true".into()]) && report["discarded"] == true);
    assert!(folder.path("a.png").exists());
    assert!(run(&folder, "render a.wgsl --size 8x8 --pick 8,0").2.contains("outside the picture"));
}

#[test]
fn opengl_picks_the_same_values() {
    let folder = Folder::new();
    folder.write("a.wgsl", FLOW);
    folder.write("part.wgsl", PART);
    let on = |backend| listed(&pick(&folder, &format!("a.wgsl --size 8x8 --pick 4,2 --backend {backend}")));
    assert_eq!(on("gl"), on("vulkan"));
}

#[test]
fn a_long_pass_is_logged_whole_or_refused() {
    let folder = Folder::new();
    let write = |count: usize, head: &str| {
        let body = format!("var sum = 0.0;\n{head} {{\n{}}} return vec4f(sum);", "sum += 1;\n".repeat(count));
        folder.write("a.wgsl", format!("@fragment fn main() -> @location(0) vec4f {{ {body} }}"))
    };
    write(100, "");
    let expected: Vec<_> = (1..=100).map(|count| format!("sum {} {count}.0", count + 2)).collect();
    assert_eq!(listed(&pick(&folder, "a.wgsl --size 2x2 --pick 0,0"))[1..=100], expected);
    for (count, head, message) in [(1600, "while sum < 9", "can log 1500 at most"), (4000, "", "room for 3500 at most")]
    {
        write(count, head);
        let (status, _, said) = run(&folder, "render a.wgsl --size 2x2 --pick 0,0");
        assert!(status == 1 && said.contains(message), "{said}");
    }
}

/// The middle layer is drawn first, the nearest has a hole on the right, and the farthest comes last.
pub const LAYERS: &str =
    "@vertex fn layers(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(i << 1, i) & vec2u(2)) * 2 - 1, array(0.5, 0.25, 0.75)[n], 1); }
    // @draw(vertices(3), vertex = layers, instances = 3) @cull(none) @depth(write = true)
    @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        let depth = p.z;
        if depth < 0.3 && p.x > 4.0 { discard; }
        return vec4f(depth); }";

#[test]
fn a_fragment_that_fails_the_stencil_test_does_not_count() {
    let folder = Folder::new();
    let text = "// @stencil(ref = 3, pass = replace)
        @fragment fn mark(@builtin(position) p: vec4f) -> @location(0) vec4f { if p.x > 4.0 { discard; } return vec4f(); }
        // @stencil(compare = equal, ref = 1, read_mask = 1)
        @fragment fn inside() -> @location(0) vec4f { let grey = 0.5; return vec4f(grey); }";
    folder.write("a.wgsl", text);
    let pass_at = |pixel| pick(&folder, &format!("a.wgsl --size 8x8 --pick {pixel}"));
    assert!(listed(&pass_at("1,1")).contains(&"grey 4 0.5".into()));
    assert!(!listed(&pass_at("6,1")).contains(&"grey 4 0.5".into()));
}

#[test]
fn on_a_mesh_the_visible_fragment_counts() {
    let folder = Folder::new();
    for samples in ["", "//! @samples(4)"] {
        folder.write("a.wgsl", format!("{samples}\n{LAYERS}"));
        for (pixel, depth) in [("1,1", 0.25), ("6,1", 0.5)] {
            let report = pick(&folder, &format!("a.wgsl --size 8x8 --pick {pixel}"));
            assert!(listed(&report).contains(&format!("depth 6 {depth}")) && report["color"][0] == depth, "{report}");
            assert_eq!(listed(&report).len(), 3, "{report}");
        }
    }
}

#[test]
fn a_nan_is_traced_to_the_line_that_made_it() {
    let folder = Folder::new();
    let water = std::fs::read_to_string(shaders().join("water.wgsl")).unwrap();
    let planted = water.replace("voronoi(surface.uv * f32(params.cells))", "voronoi(sqrt(surface.uv - 2.0))");
    let line = planted.lines().position(|line| line.contains("sqrt(surface.uv")).unwrap() + 1;
    folder.write("a.wgsl", planted);
    let report = pick(&folder, "a.wgsl --size 64x36 --pick 32,24");
    assert_eq!((&report["pass"], &report["first_nan"]["line"]), (&json!("surface_color"), &json!(line)));
    assert!(listed(&report).iter().any(|value| value.starts_with("p ") && value.ends_with(r#"["NaN","NaN"]"#)));
}

#[test]
fn values_after_a_very_long_loop_and_in_another_dialect_are_found() {
    let folder = Folder::new();
    folder.write("a.glsl", "void mainImage(out vec4 color, in vec2 at) {\n  float sum = 0.;\n  for (int i = 0; i < 5000; i++) sum += 2.;\n  float last = sum + 1.;\n  color = vec4(last);\n}");
    let report = pick(&folder, "a.glsl --size 4x4 --pick 0,0");
    assert!(listed(&report).contains(&"last 4 10001.0".into()) && report["loops"][0]["rounds"] == 5000, "{report}");
}

/// One 8 x 8 frame, with probes in the last pass.
fn inspect(text: &str, goals: &[ProbeGoal], request: CaptureRequest) -> Readings {
    let (gpu, effect) = (gpu(), effect(text));
    let values = UserValues::default().values(&effect);
    let program = Program::build(&gpu, &Plan::new(effect.clone(), values.clone(), gpu.driver).unwrap()).unwrap();
    let probe = |goal: &ProbeGoal| {
        Arc::new(Prober::new(gpu.clone(), true).build(&program, effect.passes.len() - 1, goal.clone()).unwrap())
    };
    let program = Arc::new(program.with_probes(goals.iter().map(probe)));
    let (mut executor, (integrals, keyboard, moment)) = (Executor::new(gpu.clone(), false), Default::default());
    executor.capture.insert(PassCapture::new(&gpu)).ask(&request);
    executor
        .draw(
            &program,
            &Inputs { values: &values, integrals: &integrals, keyboard: &keyboard, moment, size: [8; 2] },
            Pace::Advance,
        )
        .unwrap();
    executor.capture.take().unwrap().read().unwrap()
}

#[test]
fn a_variable_or_the_rounds_become_the_picture_and_a_loop_can_be_stepped() {
    let text = FLOW.replace("#include \"part.wgsl\"", &PART.replace("// A part.", "").replace('\n', " "));
    let request = CaptureRequest { subject: Subject::Painting, pick: Some([0.45, 0.5]), ..CaptureRequest::default() };
    let sum = ProbeGoal::Paint(ProbedVariable { file: "a.wgsl".into(), line: 9, name: "sum".into() });
    // Columns past 5 are discarded, and column 0 never gets there.
    let survey = inspect(&text, &[sum], request.clone()).survey;
    assert_eq!((survey.range, survey.color()), (Some([0.5, 18.5]), Some([4.5; 4])));
    let readings = inspect(&text, &[ProbeGoal::PaintRounds, ProbeGoal::Log], request);
    assert_eq!(readings.survey.range, Some([0.0, 5.0]));

    let trace = readings.trace.unwrap();
    let site = trace.sites.iter().position(|site| site.role == SiteRole::Round).unwrap();
    let lines = |time| {
        trace.events[trace.window(Focus { site, time }).unwrap()]
            .iter()
            .map(|it| trace.sites[it.site].place.line())
            .collect::<Vec<_>>()
    };
    assert_eq!([lines(1), lines(2)], [[7, 7, 8, 8], [7, 7, 8, 9]]);
}

#[test]
fn passes_are_viewed_timed_and_switched_off_and_buffers_are_read() {
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> squares: array<u32, 4>;
        @compute @workgroup_size(1) fn fill(@builtin(global_invocation_id) id: vec3u) {{ squares[id.x] = id.x * id.x; }}\n{}{}",
        plain("3, 0, 0"),
        plain("0, 5, 0").replace("main", "second")
    );
    let seen = |request| {
        inspect(&text, &[], CaptureRequest { pick: Some([0.5; 2]), table: Some(("squares".into(), 4)), ..request })
    };
    let readings = seen(CaptureRequest { subject: Subject::Pass(1), ..CaptureRequest::default() });
    assert_eq!((readings.survey.color(), readings.milliseconds.len()), (Some([3.0, 0.0, 0.0, 1.0]), 3));
    assert_eq!(readings.table, Some((4, bytemuck::cast_slice(&[1_u32, 4, 9]).to_vec())));
    assert_eq!(seen(CaptureRequest::default()).survey.color(), Some([0.0, 5.0, 0.0, 1.0]));
    assert_eq!(
        seen(CaptureRequest { switched_off: [2].into(), ..CaptureRequest::default() }).survey.color(),
        Some([3.0, 0.0, 0.0, 1.0])
    );
}

#[test]
fn a_buffer_in_opengls_order_of_rows_is_inspected_upright() {
    let text = "@group(0) @binding(0) var rows: texture_2d<f32>; // @buffer(bottom_up)\n// @target(rows)\n\
        @fragment fn count(@builtin(position) p: vec4f) -> @location(0) vec4f {\nlet row = floor(p.y);\nreturn vec4f(row);\n}\n";
    let top = CaptureRequest { pick: Some([0.0, 0.0]), ..CaptureRequest::default() };
    let row = [ProbeGoal::Paint(ProbedVariable { file: "a.wgsl".into(), line: 7, name: "row".into() })];
    for (subject, goals) in
        [(Subject::Buffer("rows".into()), &[][..]), (Subject::Pass(1), &[]), (Subject::Painting, &row)]
    {
        let readings = inspect(&(plain("0, 0, 0") + text), goals, CaptureRequest { subject, ..top.clone() });
        assert_eq!(readings.survey.color(), Some([7.0; 4]));
    }
}

#[test]
fn a_glsl_buffer_is_picked_and_replaced_the_right_way_up() {
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform sampler2D u_buffer0;\nvoid main() {\n#ifdef BUFFER_0\nfloat row = gl_FragCoord.y;\ngl_FragColor = vec4(row);\n\
        #else\ngl_FragColor = texelFetch(u_buffer0, ivec2(gl_FragCoord.xy), 0);\n#endif\n}",
    );
    let report = pick(&folder, "a.frag --size 8x8 --pick 0,0 --pass draw_u_buffer0");
    assert!(listed(&report).contains(&"row 4 7.5".into()), "{report}");

    let photo = image_file(&folder, "a.png", [2, 2], |_, y| [255 * y as u8; 3]);
    assert_eq!(run(&folder, "render a.frag --size 2x2 --set u_buffer0_=a.png -o out.png").0, 0);
    assert_eq!(read_png(&folder.path("out.png")).pixels, read_png(&photo).pixels);
}
